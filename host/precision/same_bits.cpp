#include "host/precision/same_bits.hpp"

#include <fmt/format.h>

#include "host/precision/built_ins.hpp"
#include "host/precision/dataflow.hpp"
#include "host/precision/math_header.hpp"
#include "host/precision/site_edits.hpp"
#include "host/precision/strict.hpp"
#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

/// The header's name for a built-in, without its prefix and its ending. Empty if there is none.
std::string_view name_in_header(std::string_view built_in) {
  for (const std::string_view prefix : {"native_", "half_", "fast_"}) {
    if (built_in.starts_with(prefix)) built_in.remove_prefix(prefix.size());
  }
  const auto found = header_functions().find(built_in);
  return found != header_functions().end() ? *found : "";
}

/// Whether the source has included the header under CLPREC_OVERLOADS.
bool has_overloading_header(const SyntaxTree& tree) {
  return has_math_header(tree) &&
         !std::ranges::contains(tree.declarations, "clprec_sinf", &SyntaxNode::name);
}

/// The type in which a site computes.
const SourceType& type_of_site(const SyntaxNode& node) {
  return node.other_type ? *node.other_type : *node.type;
}

std::optional<InexactSite> site_at(const SyntaxTree& tree, const SyntaxNode& node) {
  if (!type_of_site(node).is_real()) return std::nullopt;
  const Format& format = *type_of_site(node).element->format;
  if (node.op == "/" || node.op == "/=") {
    // A compiler rounds a quotient of constants correctly, and may need it as a constant.
    bool varies = false;
    node.visit([&varies](const SyntaxNode& part) { varies = varies || part.is("DeclRefExpr"); });
    if (!varies || !format.narrow()) return std::nullopt;
    return InexactSite{&node, "/", "clprec_dividef"};
  }
  const std::string called = built_in_called(tree, node);
  const std::string_view name = name_in_header(called);
  if (name.empty() || (!format.narrow() && (name == "sqrt" || name == "fma"))) return std::nullopt;
  // A half is computed in float. That would round fma twice, and fits no pointer to a half.
  if (&format == &binary16 && name == "fma") return std::nullopt;
  if (&format == &binary16 && name == "sincos") return InexactSite{&node, called, ""};
  return InexactSite{&node, called, fmt::format("clprec_{}{}", name, format.narrow() ? "f" : "")};
}

void add_sites(const SyntaxTree& tree, const SyntaxNode& node, std::vector<InexactSite>& sites) {
  if (is_constant_variable(node) || is_unevaluated(node)) return;
  for (const SyntaxNode& child : node.children) add_sites(tree, child, sites);
  if (const std::optional<InexactSite> site = site_at(tree, node)) sites.push_back(*site);
}

}  // namespace

std::vector<InexactSite> inexact_sites(const SyntaxTree& tree,
                                       const std::vector<const SyntaxNode*>& functions) {
  std::vector<InexactSite> sites;
  for (const SyntaxNode* function : functions) {
    if (!is_from_math_header(*function)) add_sites(tree, *function, sites);
  }
  if (has_overloading_header(tree)) use_overloads(sites);
  return sites;
}

void use_overloads(std::span<InexactSite> sites) {
  for (InexactSite& site : sites) {
    const std::string_view name = site.name == "/" ? "divide" : name_in_header(site.name);
    if (!site.replacement.empty()) site.replacement = fmt::format("clprec_{}", name);
  }
}

void inline_functions_of_three_lanes(const SyntaxTree& tree, std::span<const InexactSite> changed,
                                     Edits& edits) {
  const auto has_site = [changed](const SyntaxNode* function) {
    return std::ranges::any_of(changed, [function](const InexactSite& site) {
      return site.node->begin >= function->begin && site.node->end <= function->end;
    });
  };
  for (const SyntaxNode& node : tree.declarations) {
    if (tree.definition(node.id) != &node || node.is_kernel() ||
        node.child("AlwaysInlineAttr") != nullptr || node.child("NoInlineAttr") != nullptr)
      continue;
    bool has_three_lanes = node.type->lanes == 3;
    for (const SyntaxNode* parameter : node.all("ParmVarDecl"))
      has_three_lanes = has_three_lanes || parameter->type->lanes == 3;
    if (has_three_lanes && std::ranges::any_of(tree.reached_from({&node}), has_site))
      edits.insert(node.begin, "__attribute__((always_inline)) ");
  }
}

void call_header_at(const SyntaxTree& tree, const InexactSite& site, Edits& edits) {
  const SyntaxNode& node = *site.node;
  const SourceType& type = type_of_site(node);
  const bool is_half = type.element->format == &binary16;
  const auto to_float = [is_half](int lanes) {
    return is_half ? conversion_to(element_of(binary32), lanes) : "";
  };
  const std::string to_own = is_half ? conversion_to(*type.element, type.lanes) : "";
  const std::string close = is_half ? ")" : "";
  if (node.op == "/=") {
    const SourceType& target = *node.children[0].type;
    return rewrite_update(tree, node,
                          {to_own + site.replacement + "(" + to_float(target.lanes),
                           close + ", " + to_float(node.children[1].bare().type->lanes),
                           close + ")" + close, nullptr, target.element},
                          edits);
  }
  const bool is_call = node.is("CallExpr");
  for (const SyntaxNode& operand : std::span(node.children).subspan(is_call ? 1 : 0)) {
    if (is_half && operand.type->is_real())
      edits.wrap(operand, to_float(operand.bare().type->lanes), ")");
  }
  if (is_call) {
    const SyntaxNode& name = node.children[0].bare();
    edits.replace(name.begin, name.end, site.replacement);
  } else {
    list_operands(node, addresses_of(node.children), edits);
    // The operator may follow a word without a blank, as in return-x/y.
    const bool follows_word = node.begin != 0 && is_word(tree.expanded.text[node.begin - 1]);
    edits.wrap(node, (follows_word && !is_half ? " " : "") + site.replacement + "(", ")");
  }
  if (is_half) edits.wrap(node, " " + to_own, ")");
}

BuildOptions options_for_header(const BuildOptions& options) {
  BuildOptions kept = options_of_rewriting(options);
  // The header needs `static`, which these versions lack.
  for (const char* older : {"-cl-std=CL1.0", "-cl-std=CL1.1"}) std::erase(kept.flags, older);
  return kept;
}

ProgramUnit with_same_bits(const SyntaxTree& tree, bool rounds_divide_sqrt) {
  std::vector<const SyntaxNode*> functions;
  for (const SyntaxNode& node : tree.declarations) {
    if (node.is("FunctionDecl")) functions.push_back(&node);
  }
  Edits edits;
  std::vector<InexactSite> sites = inexact_sites(tree, functions);
  std::erase_if(sites, [](const InexactSite& site) { return site.replacement.empty(); });
  for (const InexactSite& site : sites) call_header_at(tree, site, edits);
  inline_functions_of_three_lanes(tree, sites, edits);
  const bool needs_header = !sites.empty() && !has_math_header(tree);
  BuildOptions options = options_for_header(tree.source.options);
  // The program's own operators give each device's NaN anyway.
  options.macros.emplace_back("CLPREC_ANY_NAN");
  if (rounds_divide_sqrt) {
    options.macros.emplace_back("CLPREC_ROUNDED_DIVIDE_SQRT");
    options.flags.emplace_back("-cl-fp32-correctly-rounded-divide-sqrt");
  }
  return {
      fmt::format("#pragma OPENCL FP_CONTRACT OFF\n{}{}{}", needs_header ? math_header() : "",
                  rewriting_prelude(), without_contraction(edits.applied_to(tree.expanded.text))),
      options.for_driver()};
}

}  // namespace clprec
