#include "host/precision/instrument.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/precision/compensation.hpp"
#include "host/precision/memory_edits.hpp"
#include "host/precision/site_edits.hpp"
#include "host/precision/strict.hpp"
#include "host/source/clang.hpp"
#include "host/source/packing.hpp"
#include "kernels/sources.hpp"

namespace clprec {
namespace {

std::function<std::vector<std::string>(const Element&)> spelled(std::vector<std::string> pieces) {
  return [pieces = std::move(pieces)](const Element& /*element*/) { return pieces; };
}

/// In the rewritten code, every floating-point value is a double, except in storage that must keep
/// its type.
class Instrumenter {
 public:
  explicit Instrumenter(const Dataflow& flow)
      : flow_(flow), tree_(flow.tree), text_(tree_.expanded.text) {}

  Instrumented run() {
    retype_declarations(tree_, tree_.declarations, choice_, edits_);
    for (const SyntaxNode* node : flow_.reached_code()) {
      if (node->is("FunctionDecl")) add_table_parameter(*node);
      function_ = statement_ = node;
      walk(*node);
    }
    widen_memory_code(flow_, [](int /*storage*/) { return &binary64; }, edits_);
    flow_.drop_other_code(edits_);
    flow_.scale_byte_offsets(choice_, edits_);
    return {fmt::format("{}{}{}{}", rewriting_prelude(), kernels::rounding, operations_.definitions,
                        edits_.applied_to(text_)),
            std::move(sites_), std::move(rounded_constants_)};
  }

 private:
  [[noreturn]] void decline(const SyntaxNode& node, std::string_view what) const {
    const SourceLine& line = tree_.line_of(node);
    throw ClangFailure(
        fmt::format("{}:{} has {}, which clprec cannot rewrite", line.file, line.number, what));
  }

  bool is_wide(int storage) const { return storage != no_storage && !flow_.keeps_type(storage); }

  /// Gives each function but a kernel a unique name, since overloads would clash once all use
  /// double.
  std::string new_name(const SyntaxNode& definition) const {
    return definition.is_kernel() ? definition.name
                                  : fmt::format("clprec_{}_{}", definition.name,
                                                &definition - tree_.declarations.data());
  }

  void add_table_parameter(const SyntaxNode& function) {
    edits_.replace(function.name_begin, function.name_begin + function.name.size(),
                   new_name(*tree_.definition(function.id)));
    add_site_parameter(tree_, function, "CLPREC_TABLE", edits_);
  }

  void add_site(const SyntaxNode& node, SiteKind kind, const Format& format, int storage,
                const std::string& name) {
    const bool computes = kind != SiteKind::store;
    const StatementPlace place = place_of(tree_, *function_, *statement_);
    sites_.push_back({.line = place.line,
                      .kind = kind,
                      .format = &format,
                      .expression = flow_.expression_of.at(&node),
                      .storage = storage,
                      .name = name,
                      .statement = statement_,
                      .function = function_,
                      .column = place.column,
                      .is_compensated = computes && compensation_.operations.contains(&node),
                      .recovers_error = computes && compensation_.recoveries.contains(&node)});
  }

  /// Adds a site, and returns the text that opens the call of the operation's function there.
  std::string open_site(const Operation& operation, const SyntaxNode& node, SiteKind kind,
                        const SourceType& rounds_as, int storage = no_storage,
                        const std::string& name = "") {
    add_site(node, kind, *rounds_as.element->format, storage, name.empty() ? operation.sign : name);
    return fmt::format("{}(clprec_table, {}, ", operations_.function_for(operation),
                       sites_.size() - 1);
  }

  std::string open_rounding(const SyntaxNode& node, const SourceType& type, SiteKind kind,
                            int storage = no_storage) {
    return open_site({type, {type}, spelled({"", ""}), "", kind != SiteKind::constant}, node, kind,
                     type, storage);
  }

  /// Adds a store site, and returns the text to put before and after the stored value.
  std::pair<std::string, std::string> around_store(const SyntaxNode& node, const SourceType& type,
                                                   int storage) {
    const std::string site = open_rounding(node, type, SiteKind::store, storage);
    if (!flow_.keeps_type(storage)) return {site, ")"};
    return {conversion_to(*type.element, type.lanes) + site, "))"};
  }

  /// The same for the value of a vstore_half, which works on a device without half too.
  std::pair<std::string, std::string> around_half_store(const SyntaxNode& node, int storage) {
    SourceType half = *node.type;
    half.element = &element_of(binary16);
    const Operation rounding{.result = *node.type,
                             .operands = {*node.type},
                             .spelling = spelled({"", ""}),
                             .is_exact = true,
                             .can_round_to_half = true};
    return {open_site(rounding, node, SiteKind::store, half, storage), ")"};
  }

  void operate(const SyntaxNode& node, bool decides) {
    const bool is_call = node.is("CallExpr");
    const std::span<const SyntaxNode> operands = std::span(node.children).subspan(is_call ? 1 : 0);
    const bool is_conversion = node.kind.ends_with("CastExpr");
    const SyntaxNode& value = operands[0].bare();
    if (is_conversion && !decides && value.is("IntegerLiteral") && value.value.size() < 4) {
      if (node.is("CStyleCastExpr")) return retype_cast(tree_, node, wide_, edits_);
      return edits_.wrap(node, conversion_to(wide_, 1), ")");
    }
    Operation operation{.result = *node.type, .operands = {}, .spelling = {}, .is_choice = decides};
    const SourceType* real = node.type.get();
    for (const SyntaxNode& operand : operands) {
      SourceType& type = operation.operands.emplace_back(*operand.type);
      if (decides && type.is_real()) real = operand.type.get();
      if (!type.inner || !is_wide(flow_.storage_at(operand))) continue;
      SourceType pointee = *type.inner;
      pointee.element = &wide_;
      type.inner = std::make_shared<SourceType>(pointee);
    }
    SiteKind kind = decides ? SiteKind::choice : SiteKind::other;
    std::string name;
    if (is_call) {
      const BuiltInCall call(node);
      operation.spelling = [call](const Element& element) { return call.spelling(element); };
      const Function* function = call.function;
      const Bound bound =
          function != nullptr ? function->bound(Type::f32, false) : Bound{Bound::Form::exact};
      const bool adds = function != nullptr && function->in_formulas.adds;
      operation.is_choice = decides || (function != nullptr && function->in_formulas.jumps);
      operation.is_exact = bound.form == Bound::Form::exact || operation.is_choice;
      operation.is_fused = adds && function->is_math && operands.size() == 3;
      kind = operation.is_choice  ? SiteKind::choice
             : operation.is_fused ? SiteKind::sum
             : operation.is_exact ? SiteKind::other
                                  : SiteKind::built_in;
      name = call.name;
      operation.function = function;
    } else if (is_conversion) {
      operation.is_exact = true;
      operation.spelling = [result = node.type](const Element& element) {
        return std::vector<std::string>{
            conversion_to(result->is_real() ? element : *result->element, 1), ")"};
      };
    } else {
      operation.spelling =
          operands.size() == 1 ? spelled({node.op, ""}) : spelled({"", " " + node.op + " ", ""});
      operation.sign = decides ? "" : node.op;
      operation.term = product_terms_[&node];
      if (node.op == "+" || node.op == "-") kind = SiteKind::sum;
    }
    if (node.op == "&&" || node.op == "||") {
      // These operators stay, since a function call would evaluate both sides.
      if (node.type->lanes > 1)
        edits_.wrap(node, conversion_to(*node.type->element, node.type->lanes), ")");
      return;
    }
    list_operands(node, addresses_of(operands), edits_);
    edits_.wrap(node, open_site(operation, node, kind, *real, no_storage, name), ")");
  }

  void update(const SyntaxNode& node) {
    const SyntaxNode& place = node.children.at(0);
    const bool has_operand = node.children.size() == 2;
    const SourceType& type = *place.type;
    const SourceType& computed = has_operand ? *node.other_type : type;
    if (type.element == nullptr || !computed.is_real()) decline(node, "this kind of assignment");
    const int storage = flow_.storage_at(place);
    const std::string sign = node.op.substr(0, 1);
    const std::string open =
        open_site({computed, {computed, computed}, spelled({"", " " + sign + " ", ""}), sign}, node,
                  sign == "+" || sign == "-" ? SiteKind::sum : SiteKind::other, computed);
    const auto [before, after] =
        type.is_real() ? around_store(node, type, storage)
                       : std::pair(open_site({type,
                                              {computed},
                                              spelled({conversion_to(*type.element, 1), ")"}),
                                              "",
                                              true,
                                              false,
                                              true},
                                             node, SiteKind::choice, computed),
                                   std::string(")"));
    rewrite_update(tree_, node,
                   {before + open + conversion_to(wide_, type.lanes), "), ", ")" + after,
                    is_wide(storage) ? &wide_ : nullptr, &wide_},
                   edits_);
  }

  void pass(const SyntaxNode& node) {
    const SourceType& type = *node.type;
    if (node.is("CStyleCastExpr") || node.is("CompoundLiteralExpr"))
      retype_cast(tree_, node, wide_, edits_);
    if (node.is("ImplicitCastExpr") && node.op == "VectorSplat")
      edits_.wrap(node, fmt::format("({})(", vector_name(wide_, type.lanes)), ")");
    if (node.op == "FloatingCast" && type.element->bytes < node.children[0].type->element->bytes)
      edits_.wrap(node, open_rounding(node, type, SiteKind::other), ")");
    if (node.is("ConditionalOperator") && node.children[0].type->lanes > 1) {
      const auto [before, after] = around_mask(*node.children[0].type, wide_);
      edits_.wrap(node.children[0], before, after);
    }
  }

  /// Gives a sizeof the value that it has in the user's code.
  void keep_size(const SyntaxNode& node) {
    if (!node.is("UnaryExprOrTypeTraitExpr") || node.name != "sizeof" || node.is_in_macro) return;
    const SourceType& type = node.other_type ? *node.other_type : *node.children.at(0).type;
    if (const Packing packing = packing_of(type); packing.has_reals())
      edits_.replace(node.begin, node.end, fmt::format("((size_t){})", packing.bytes));
  }

  double value_of(const SyntaxNode& literal) const {
    return std::atof(respelled(tree_, literal, wide_).c_str());
  }

  bool may_round(const SyntaxNode& node, ValueRole role) const {
    if (!node.type->is_real() || !node.type->element->format->narrow()) return false;
    if (role != ValueRole::literal) return node.is("BinaryOperator");
    return node.is_in_macro || node.type->element->format->round(value_of(node)) != value_of(node);
  }

  /// A constant's initialiser cannot call a function, so it is only widened to double. The constant
  /// is rounded where it is used. `is_operand` is set within the initialiser's arithmetic.
  void widen_constants(const SyntaxNode& node, int storage, bool is_operand = false) {
    if (const auto found = flow_.destinations.find(&node); found != flow_.destinations.end())
      storage = found->second;
    const bool widens = !flow_.keeps_type(storage) && node.type->is_real();
    const ValueRole role = flow_.role_of(node);
    if (is_wide(storage) &&
        (may_round(node, role) || inexact_constants_.contains(flow_.storage_at(node))))
      inexact_constants_.try_emplace(storage, constant_, function_);
    if (widens && role == ValueRole::literal)
      return edits_.replace(node.begin, node.end, respelled(tree_, node, wide_));
    if (flow_.keeps_type(storage) && may_round(node, role))
      rounded_constants_.insert(constant_->name);
    if (is_unevaluated(node)) return keep_size(node);
    if (widens && (node.is("CStyleCastExpr") || node.is("CompoundLiteralExpr")))
      retype_cast(tree_, node, wide_, edits_);
    const bool computes = widens && node.is("BinaryOperator") && node.type->lanes == 1;
    for (const SyntaxNode& child : node.children)
      widen_constants(child, storage, is_operand || computes);
    if (computes && !is_operand) add_folded_site(node);
  }

  /// One rounding of the widened result need not give the bits of an initialiser's arithmetic. So
  /// the user's text stays beside the widened one, and a macro chooses.
  void add_folded_site(const SyntaxNode& node) {
    const Format* narrowest = &binary64;
    // The other constants that it reads are double by now.
    Edits narrowing;
    node.visit([&](const SyntaxNode& part) {
      if (part.op == "LValueToRValue" && part.type->is_real() && part.type->lanes == 1)
        narrowing.wrap(part, conversion_to(*part.type->element, 1), ")");
      if (part.type->is_real() && part.type->element->format->bytes < narrowest->bytes)
        narrowest = part.type->element->format;
    });
    edits_.wrap(node,
                fmt::format("({} ? {} : ", macro_of_folded_site(sites_.size()),
                            edited(text_, node.begin, node.end, narrowing.sorted())),
                ")");
    add_site(node, SiteKind::constant, *narrowest, no_storage, "");
    sites_.back().is_folded = true;
  }

  /// Gives the read of an inexact constant a site, which counts as on that constant's line.
  void round_if_constant(const SyntaxNode& read) {
    const auto found = inexact_constants_.find(flow_.storage_at(read));
    if (found == inexact_constants_.end()) return;
    const std::pair here(statement_, function_);
    std::tie(statement_, function_) = found->second;
    edits_.wrap(read, open_rounding(read, *read.type, SiteKind::constant, found->first), ")");
    std::tie(statement_, function_) = here;
  }

  void rewrite_other(const SyntaxNode& node) {
    if (const SyntaxNode* callee = node.is("CallExpr") ? tree_.callee(node) : nullptr) {
      add_site_argument(tree_, node, new_name(*callee), "clprec_table", edits_);
    } else if (node.is("CStyleCastExpr") && node.type->inner && node.type->base().is_real() &&
               !flow_.keeps_type(flow_.storage_at(node))) {
      retype_cast(tree_, node, wide_, edits_);
    } else if (is_unevaluated(node)) {
      keep_size(node);
    } else if (node.is("GCCAsmStmt") &&
               std::any_of(node.children.begin(), node.children.end(),
                           [](const SyntaxNode& n) { return n.type->base().is_real(); })) {
      decline(node, "assembly on floating-point numbers");
    }
  }

  /// Such a copy gets no site: if it rounded, a compare-and-swap loop would never end.
  bool copies_swapped_bits(const SyntaxNode& value, int storage) const {
    return is_wide(storage) && flow_.storages[storage].is_swapped &&
           flow_.storage_at(value) == storage;
  }

  /// `is_place` is set for an lvalue that is not read here.
  void walk(const SyntaxNode& node, bool is_place = false) {
    if (node.end == 0 && !node.is("InitListExpr")) return;
    retype_declarations(tree_, node.children, choice_, edits_);
    if (is_constant_variable(node)) {
      constant_ = &node;
      return widen_constants(node, no_storage);
    }
    const ValueRole role = flow_.role_of(node);
    note_product_terms(node, product_terms_);
    for (std::size_t i = 0; !is_unevaluated(node) && i < node.children.size(); ++i) {
      const bool takes_place = node.op == "=" || node.op == "&" || node.op == "LValueToRValue" ||
                               role == ValueRole::updates ||
                               (is_place && !node.is("CompoundLiteralExpr"));
      const SyntaxNode* const outer = statement_;
      if (holds_statements(node)) statement_ = &node.children[i];
      walk(node.children[i], takes_place && i == 0 && node.children[0].type->is_real());
      statement_ = outer;
    }
    rewrite_other(node);
    if (role == ValueRole::literal) {
      edits_.replace(node.begin, node.end, respelled(tree_, node, wide_));
      const double value = value_of(node);
      if (node.is_in_macro || binary16.round(value) != value)
        edits_.wrap(node, open_rounding(node, *node.type, SiteKind::constant), ")");
    }
    if (role == ValueRole::passes) pass(node);
    if (role == ValueRole::computes || role == ValueRole::decides)
      operate(node, role == ValueRole::decides);
    if (role == ValueRole::updates) update(node);
    const bool is_read = (role == ValueRole::leaf || role == ValueRole::updates) && !is_place;
    if (is_read && role == ValueRole::leaf) round_if_constant(node);
    if (is_read && flow_.keeps_type(flow_.storage_at(node)))
      edits_.wrap(node, conversion_to(wide_, node.type->lanes), ")");
    if (const auto found = flow_.destinations.find(&node);
        found != flow_.destinations.end() && !copies_swapped_bits(node, found->second)) {
      const bool becomes_half = flow_.stored_as_half.contains(&node);
      const auto [before, after] = becomes_half && is_wide(found->second)
                                       ? around_half_store(node, found->second)
                                       : around_store(node, *node.type, found->second);
      sites_.back().is_stored_as_half = becomes_half && !is_wide(found->second);
      // A list in braces needs a cast before it can be a function's argument.
      const std::string cast =
          text_[node.begin] == '{' ? fmt::format("({})", vector_name(wide_, node.type->lanes)) : "";
      edits_.wrap(node, before + cast, after);
    }
  }

  const Dataflow& flow_;
  const SyntaxTree& tree_;
  const std::string& text_;
  const Element& wide_ = element_of(binary64);
  const ElementChoice choice_ = [this](const SyntaxNode& declaration) {
    return is_wide(flow_.storage_of(declaration)) ? &wide_ : nullptr;
  };
  const Compensation compensation_ = compensation_in(flow_);
  /// Where the walk is.
  const SyntaxNode* function_ = nullptr;
  const SyntaxNode* statement_ = nullptr;
  const SyntaxNode* constant_ = nullptr;
  Edits edits_;
  OperationTable operations_;
  std::map<const SyntaxNode*, ProductTerm> product_terms_;
  std::vector<Site> sites_;
  /// For each widened storage that an inexact constant fills: that constant, and its function.
  std::map<int, std::pair<const SyntaxNode*, const SyntaxNode*>> inexact_constants_;
  std::set<std::string> rounded_constants_;
};

}  // namespace

std::string macro_of_folded_site(std::size_t site) { return fmt::format("CLPREC_ROUNDS_{}", site); }

Instrumented instrument(const Dataflow& flow) { return Instrumenter(flow).run(); }

}  // namespace clprec
