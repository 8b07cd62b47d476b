#include "host/diagnosis/checked_casts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/model/kernel_source.hpp"
#include "host/precision/built_ins.hpp"
#include "host/precision/dataflow.hpp"
#include "kernels/sources.hpp"

namespace clprec {
namespace {

/// The function that rounds as the convert_ function of this name does. A cast has no name.
std::string_view rounding_of_conversion(const std::string& name) {
  return name.ends_with("_rte")   ? "rint"
         : name.ends_with("_rtp") ? "ceil"
         : name.ends_with("_rtn") ? "floor"
                                  : "trunc";
}

bool is_integer_type(const SourceType& type) {
  return type.form == SourceType::Form::number && !type.is_real();
}

class CastRewriter {
 public:
  explicit CastRewriter(const SyntaxTree& tree) : tree_(tree), text_(tree.expanded.text) {}

  CheckedCasts run(const std::vector<const SyntaxNode*>& reached) {
    for (const SyntaxNode& node : tree_.declarations) {
      checks_ = std::ranges::contains(reached, &node);
      if (node.is("FunctionDecl")) walk(node);
    }
    const bool has_double = std::ranges::any_of(
        sites_, [](const CastSite& site) { return site.from->format == &binary64; });
    return {fmt::format("{}{}\nCLPREC_CAST_CHECK(float)\n{}{}{}", without_inline, kernels::casts,
                        has_double ? pragma_for(binary64) + "CLPREC_CAST_CHECK(double)\n" : "",
                        definitions_, edits_.applied_to(text_)),
            std::move(sites_)};
  }

 private:
  /// Adds a site, and returns the text that opens its check of a value. Two parentheses close it.
  std::string open_check(const SyntaxNode& node, const SourceType& from, const Element& to,
                         const std::string& conversion = "") {
    const Element& real = from.element->format == &binary16 ? element_of(binary32) : *from.element;
    const int bits = 8 * to.bytes - (to.is_signed() ? 1 : 0);
    std::vector<std::string> lanes;
    for (int lane = 0; lane < from.lanes; ++lane) {
      const std::string x = from.lanes == 1 ? "x" : fmt::format("x.s{:x}", lane);
      lanes.push_back(fmt::format("clprec_check_{}(site, {}, {}({}), {:d}, 0x1p{}f)", real.name, x,
                                  rounding_of_conversion(conversion), x, to.is_signed(), bits));
    }
    const std::string body = fmt::format("(global uint* site, {0} x) {{ return ({0})({1}); }}\n",
                                         vector_name(real, from.lanes), fmt::join(lanes, ", "));
    const auto [entry, is_new] = names_.emplace(body, fmt::format("clprec_cast{}", names_.size()));
    if (is_new)
      definitions_ += fmt::format("{} {}{}", vector_name(real, from.lanes), entry->second, body);
    sites_.push_back({tree_.line_of(node), from.element, &to});
    return fmt::format("{}(clprec_casts + {}, {}", entry->second,
                       words_of_cast * (sites_.size() - 1), conversion_to(real, from.lanes));
  }

  /// For an assignment such as `n += 0.5f`, which must evaluate its left side once.
  void check_update(const SyntaxNode& node) {
    // A vector's lanes have no address, so the pointer is to the whole vector.
    const SyntaxNode* whole = &node.children[0].bare();
    std::string selector;
    while (whole->is("ExtVectorElementExpr") && !whole->children[0].type->inner) {
      const SyntaxNode& vector = whole->children[0];
      selector.insert(0, text_, vector.end, whole->end - vector.end);
      whole = &vector.bare();
    }
    if (node.begin != whole->begin) edits_.replace(node.begin, whole->begin, " ");
    edits_.replace(
        whole->end, node.children[1].begin,
        fmt::format("); (*clprec_place){0} = {1}(*clprec_place){0} {2} (", selector,
                    open_check(node, *node.other_type, *node.type->element), node.op[0]));
    const SourceType address{.form = SourceType::Form::pointer, .inner = whole->type};
    edits_.wrap(node, fmt::format("({{ {} = &(", declaration_text(address, "clprec_place")),
                "))); })");
  }

  void check(const SyntaxNode& node) {
    if (node.is("CompoundAssignOperator")) {
      if (node.other_type->is_real()) check_update(node);
      return;
    }
    const bool is_call = calls_built_in(tree_, node, Effect::open_out_of_range);
    if (!is_call && node.op != "FloatingToIntegral") return;
    const SyntaxNode& value = node.children.back();
    if (value.type->is_real())
      edits_.wrap(value,
                  open_check(node, *value.type, *node.type->element, built_in_called(tree_, node)),
                  "))");
  }

  /// Passes the table to each of the user's functions.
  void pass_table(const SyntaxNode& node) {
    if (node.is("CallExpr") && tree_.callee(node) != nullptr)
      edits_.insert(text_.find('(', node.children[0].end) + 1,
                    node.children.size() > 1 ? "clprec_casts, " : "clprec_casts");
    if (node.is("FunctionDecl") && tree_.definition(node.id) != nullptr)
      add_first_parameter(tree_, node, "global uint* clprec_casts", edits_);
  }

  void walk(const SyntaxNode& node) {
    if (is_constant_variable(node) || node.is("ConstantExpr") || node.kind.ends_with("Attr"))
      return;
    for (const SyntaxNode& child : node.children) walk(child);
    if (node.end == 0) return;
    pass_table(node);
    if (checks_ && !is_unevaluated(node) && is_integer_type(*node.type)) check(node);
  }

  const SyntaxTree& tree_;
  const std::string& text_;
  /// Whether a launched kernel reaches the function that is being rewritten.
  bool checks_ = false;
  Edits edits_;
  std::vector<CastSite> sites_;
  /// The functions that check a value: the name for each body, and their text.
  std::map<std::string, std::string> names_;
  std::string definitions_;
};

}  // namespace

CheckedCasts with_checked_casts(const SyntaxTree& tree,
                                const std::vector<const SyntaxNode*>& kernels) {
  return CastRewriter(tree).run(tree.reached_from(kernels));
}

}  // namespace clprec
