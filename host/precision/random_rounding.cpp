#include "host/precision/random_rounding.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/precision/dataflow.hpp"
#include "host/precision/strict.hpp"
#include "host/source/chosen_constants.hpp"
#include "host/source/cut_bits.hpp"
#include "host/source/packing.hpp"

namespace clprec {
namespace {

bool is_comparison(const SyntaxNode& node) {
  static const std::set<std::string> signs{"==", "!=", "<", ">", "<=", ">="};
  return node.is("BinaryOperator") && signs.contains(node.op);
}

/// The sign of + - * / on floating-point numbers, also in `+=` or `++`. Otherwise 0.
char arithmetic_sign(const SyntaxNode& node) {
  const bool updates = node.is("CompoundAssignOperator") || node.op == "++" || node.op == "--";
  if (!updates && !node.is("BinaryOperator")) return 0;
  const SourceType& computed = node.other_type ? *node.other_type : *node.type;
  return computed.is_real() && std::string_view("+-*/").find(node.op[0]) != std::string_view::npos
             ? node.op[0]
             : '\0';
}

KernelJumps jumps_of(const SyntaxNode& node) {
  const auto is_real = [](const SyntaxNode& part) { return part.type && part.type->is_real(); };
  if (std::ranges::none_of(node.children, is_real)) return KernelJumps::none;
  if (is_comparison(node) || node.op == "FloatingToBoolean") return KernelJumps::by_comparison;
  if (node.op == "FloatingToIntegral" || (node.is("CompoundAssignOperator") && !is_real(node)))
    return KernelJumps::to_whole_numbers;
  if (!node.is("CallExpr")) return KernelJumps::none;
  const BuiltInCall call(node);
  if (call.has(Effect::converts) && !is_real(node)) return KernelJumps::to_whole_numbers;
  if (call.function == nullptr || !call.function->in_formulas.jumps) return KernelJumps::none;
  return is_real(node) ? KernelJumps::to_whole_numbers : KernelJumps::by_comparison;
}

/// What stands within any parentheses, casts and signs.
const SyntaxNode& unsigned_part(const SyntaxNode& node) {
  const SyntaxNode& bare = node.bare();
  const bool passes = bare.is("CStyleCastExpr") || (bare.is("UnaryOperator") && bare.op == "-");
  return passes ? unsigned_part(bare.children.at(0)) : bare;
}

/// The product that a compiler may fuse with a sum of which this is a term, or null. It computes a
/// product of constants by itself.
const SyntaxNode* fusable_product(const SyntaxNode& term) {
  if (term.is("ParenExpr")) return fusable_product(term.children.at(0));
  if (!term.is("BinaryOperator") || term.op != "*") return nullptr;
  bool varies = false;
  term.visit([&varies](const SyntaxNode& part) { varies = varies || part.is("DeclRefExpr"); });
  return varies ? &term : nullptr;
}

class RandomRewriter {
 public:
  RandomRewriter(const SyntaxTree& tree, RoundingStyle style, RoundingLines& lines)
      : tree_(tree), sites_(style), lines_(lines) {
    const std::vector<std::string_view> pragmas = contraction_pragmas(tree.expanded.text);
    contracts_ = pragmas.empty() || !std::ranges::all_of(pragmas, turns_contraction_off);
  }

  RandomRounding run() {
    for (const SyntaxNode& node : tree_.declarations) survey(node);
    for (const SyntaxNode* function : functions_that_cut_bits(tree_))
      facts_[function].unfollowed.insert("the integer code on a float's bits in " + function->name);
    for (const SyntaxNode& node : tree_.declarations) {
      if (node.is("FunctionDecl") && tree_.definition(node.id) != nullptr) rewrite_function(node);
    }
    RandomRounding result{fmt::format("{}{}{}", rewriting_prelude(), sites_.definitions(calls_),
                                      without_contraction(edits_.applied_to(tree_.expanded.text))),
                          {}};
    for (const SyntaxNode& node : tree_.declarations) {
      if (!node.is_kernel() || tree_.definition(node.id) != &node) continue;
      KernelRounding& kernel = result.kernels[node.name];
      for (const SyntaxNode* function : tree_.reached_from({&node})) kernel.add(facts_[function]);
    }
    return result;
  }

 private:
  bool names_linear_filter(const SyntaxNode& declaration) const {
    bool does = tree_.text_of(declaration).find("CLK_FILTER_LINEAR") != std::string_view::npos;
    declaration.visit([&](const SyntaxNode& node) {
      does = does || (node.is("DeclRefExpr") && linear_filters_.contains(node.target));
    });
    return does;
  }

  /// Finds the constants, and the values that must stay since the code looks for them.
  void survey(const SyntaxNode& declaration) {
    if (declaration.is("FunctionDecl")) {
      on_purpose_.merge(sums_with_magic_numbers(tree_, declaration));
      if (names_linear_filter(declaration))
        facts_[&declaration].unfollowed.insert("a sampler that interpolates");
    } else if (names_linear_filter(declaration)) {
      declaration.visit([this](const SyntaxNode& node) { linear_filters_.insert(node.id); });
    }
    declaration.visit([this](const SyntaxNode& node) {
      if (is_constant_variable(node) && node.type->item().space != "__global")
        constants_.emplace(node.id, &node);
      if (!is_comparison(node)) return;
      for (const SyntaxNode& operand : node.children) {
        const SyntaxNode& part = unsigned_part(operand);
        if (part.is("FloatingLiteral")) compared_values_.insert(part.value);
        if (part.is("DeclRefExpr") && node.op.ends_with("=") && node.op[0] != '<' &&
            node.op[0] != '>')
          tested_for_equality_.insert(part.target);
      }
    });
  }

  void rewrite_function(const SyntaxNode& function) {
    const bool starts = tree_.definition(function.id)->is_kernel();
    add_site_parameter(tree_, function,
                       starts ? "struct clprec_words clprec_control" : "CLPREC_STATE", edits_);
    const SyntaxNode* body = function.child("CompoundStmt");
    if (body == nullptr) return;
    function_ = &function;
    if (starts) {
      std::string start =
          " struct clprec_state clprec_own; CLPREC_STATE = &clprec_own;"
          " clprec_start(clprec, clprec_control);";
      for (const SyntaxNode* parameter : function.all("ParmVarDecl"))
        start += moves_of_argument(*parameter);
      edits_.insert(body->begin + 1, start);
    }
    statement_ = body;
    walk(*body, *body);
  }

  /// Statements that move each floating-point number of an argument.
  std::string moves_of_argument(const SyntaxNode& parameter) {
    const SourceType& type = *parameter.type;
    if (type.inner || type.form == SourceType::Form::other || parameter.name.empty() ||
        tested_for_equality_.contains(parameter.id))
      return "";
    statement_ = &parameter;
    std::string moves;
    for (const PackedNumber& number : packing_of(type).numbers) {
      if (number.element->format == nullptr) continue;
      const std::string site = sites_.given({SourceType::Form::number, number.element}, true);
      if (site.empty()) continue;
      // The parameter may be const, but it is the kernel's own copy.
      moves += fmt::format(" {0} = {1}{0});",
                           fmt::format("*(private {}*)((private char*)&{} + {})",
                                       number.element->name, parameter.name, number.offset),
                           open_site(site, parameter.name));
    }
    return moves;
  }

  /// The text that opens the call of a site's function, on the line of the current statement.
  std::string open_site(const std::string& name, const std::string& argument = "") {
    const StatementPlace place = place_of(tree_, *function_, *statement_);
    const SourceLine& end = tree_.expanded.line_at(statement_->end - 1);
    const std::uint32_t line =
        lines_.number_of({place, function_->name, argument,
                          end.file == place.line.file ? end.number : place.line.number,
                          std::string(tree_.text_of(*statement_).substr(0, 400))});
    facts_[function_].lines.insert(line);
    ++calls_;
    return fmt::format("{}(clprec, {}, ", name, line);
  }

  void wrap_in(const std::string& site, const SyntaxNode& node, const std::string& more = "") {
    if (!site.empty()) edits_.wrap(node, open_site(site), more + ")");
  }

  /// The term of a sum whose product is rounded with that sum, or null. Clang prefers the first.
  const SyntaxNode* fused_term(const SyntaxNode& node) const {
    const char sign = arithmetic_sign(node);
    if (!contracts_ || (sign != '+' && sign != '-') || on_purpose_.contains(&node)) return nullptr;
    const auto found = std::ranges::find_if(node.children, fusable_product);
    return found != node.children.end() ? &*found : nullptr;
  }

  void operate(const SyntaxNode& node, char sign) {
    const SourceType& type = node.other_type ? *node.other_type : *node.type;
    const SyntaxNode* term = fused_term(node);
    const std::string open = open_site(
        term != nullptr ? sites_.sum_with_product(type, sign, term == node.children.data())
                        : sites_.arithmetic(type, sign));
    if (term != nullptr)
      list_operands(*term, addresses_of(fusable_product(*term)->children), edits_);
    if (node.is("BinaryOperator")) {
      list_operands(node, addresses_of(node.children), edits_);
      return edits_.wrap(node, open, ")");
    }
    const SourceType& stored = *node.children[0].type;
    const std::string narrowing = stored.is_real() ? sites_.conversion(type, *stored.element) : "";
    const std::string store = narrowing.empty() ? "(" : open_site(narrowing);
    rewrite_update(tree_, node, {store + open, ", ", "))", nullptr, stored.element}, edits_);
  }

  void rewrite_call(const SyntaxNode& node) {
    if (const SyntaxNode* callee = tree_.callee(node)) {
      return add_site_argument(tree_, node, callee->name,
                               callee->is_kernel() ? "clprec->control" : "clprec", edits_);
    }
    const BuiltInCall call(node);
    KernelRounding& facts = facts_[function_];
    facts.has_atomics = facts.has_atomics || call.has(Effect::atomic);
    if (rounds_inside(call)) facts.unfollowed.insert(call.name);
    if (call.has(Effect::stores_as_half)) {
      wrap_in(sites_.rounding_to_half(*call.arguments[0].type), call.arguments[0]);
    } else if (call.has(Effect::converts) && node.type->is_real()) {
      wrap_in(sites_.conversion(*call.arguments[0].type, *node.type->element), call.arguments[0]);
    } else if (const std::string site = sites_.built_in(call); !site.empty()) {
      list_operands(node, addresses_of(call.arguments), edits_);
      wrap_in(site, node);
    }
  }

  /// A literal that is not in arithmetic may mark a missing value, which the code then looks for.
  void round_literal(const SyntaxNode& node, const SyntaxNode& user) {
    const bool computes = arithmetic_sign(user) != 0 || user.is("CallExpr");
    if (node.is_leading_part || is_comparison(user) || on_purpose_.contains(&user) ||
        (!computes && compared_values_.contains(node.value)))
      return;
    const Element& element = *node.type->element;
    const std::string digits(tree_.text_of(node));
    const long double meant = std::strtold(digits.c_str(), nullptr);
    const double rounded = element.format->round(static_cast<double>(meant));
    const double lost = element.format->round(static_cast<double>(meant - rounded));
    if (lost != 0 && std::isfinite(lost))
      wrap_in(sites_.literal(*node.type), node,
              fmt::format(", {:a}{}", lost, element.format->narrow() ? "f" : ""));
  }

  /// Whether an lvalue is, or lies in, a constant that the program initialises.
  bool is_in_constant(const SyntaxNode& place) const {
    const SyntaxNode& bare = place.bare();
    if (!bare.is("DeclRefExpr")) {
      return (bare.is("ArraySubscriptExpr") || bare.is("MemberExpr") ||
              bare.is("ExtVectorElementExpr")) &&
             is_in_constant(bare.children.at(0));
    }
    const auto found = constants_.find(bare.target);
    if (found == constants_.end() || tested_for_equality_.contains(bare.target)) return false;
    bool has_two_parts = false;
    found->second->visit(
        [&](const SyntaxNode& part) { has_two_parts = has_two_parts || part.is_leading_part; });
    return !has_two_parts;
  }

  void rewrite_cast(const SyntaxNode& node) {
    const SyntaxNode& operand = node.children.at(0);
    if (node.op == "LValueToRValue" && is_in_constant(operand)) {
      wrap_in(sites_.given(*node.type, false), node);
    } else if (node.op == "VectorSplat" && node.is("ImplicitCastExpr")) {
      edits_.wrap(node, fmt::format("({})(", vector_name(*node.type->element, node.type->lanes)),
                  ")");
    } else if (node.op == "FloatingCast" || node.op == "IntegralToFloating") {
      const SyntaxNode& value = unsigned_part(operand);
      const bool is_small = value.is("IntegerLiteral") && value.value.size() < 4;
      const bool is_sought = value.is("FloatingLiteral") && compared_values_.contains(value.value);
      if (!is_small && !is_sought)
        wrap_in(sites_.conversion(*operand.type, *node.type->element), operand);
    }
  }

  /// `user` is the nearest node above that does more than hand the value on.
  void walk(const SyntaxNode& node, const SyntaxNode& user, bool is_fused = false) {
    if ((node.end == 0 && !node.is("InitListExpr")) || is_constant_variable(node)) return;
    if (is_unevaluated(node)) {
      if (node.is_in_macro && node.type->is_real() && tree_.text_of(node).starts_with("M_"))
        wrap_in(sites_.given(*node.type, false), node);
      return;
    }
    const bool hands_on = &unsigned_part(node) != &node;
    const SyntaxNode* const outer = statement_;
    const SyntaxNode* const term = fused_term(node);
    for (const SyntaxNode& child : node.children) {
      if (holds_statements(node)) statement_ = &child;
      walk(child, hands_on ? user : node, &child == term || (is_fused && node.is("ParenExpr")));
    }
    statement_ = outer;
    KernelJumps& jumps = facts_[function_].jumps;
    jumps = std::max(jumps, jumps_of(node));
    if (const char sign = arithmetic_sign(node); sign != 0) {
      if (!is_fused && !on_purpose_.contains(&node)) operate(node, sign);
    } else if (node.is("CallExpr")) {
      rewrite_call(node);
    } else if (node.is("FloatingLiteral")) {
      round_literal(node, user);
    } else if (node.kind.ends_with("CastExpr") && node.type->is_real()) {
      rewrite_cast(node);
    } else if (node.is("GCCAsmStmt") && std::ranges::any_of(node.children, [](auto& n) {
                 return n.type->base().is_real();
               })) {
      facts_[function_].unfollowed.insert("assembly on floating-point numbers");
      facts_[function_].has_atomics = true;
    }
  }

  const SyntaxTree& tree_;
  RandomSites sites_;
  RoundingLines& lines_;
  bool contracts_;
  std::set<const SyntaxNode*> on_purpose_;
  std::map<std::uint64_t, const SyntaxNode*> constants_;
  std::set<std::string> compared_values_;
  /// The ids of the variables that are operands of == or !=.
  std::set<std::uint64_t> tested_for_equality_;
  /// The ids of the samplers and constants at file scope that have CLK_FILTER_LINEAR in them.
  std::set<std::uint64_t> linear_filters_;
  /// Where the walk is.
  const SyntaxNode* function_ = nullptr;
  const SyntaxNode* statement_ = nullptr;
  Edits edits_;
  std::size_t calls_ = 0;
  /// Those of each function alone.
  std::map<const SyntaxNode*, KernelRounding> facts_;
};

}  // namespace

std::uint32_t RoundingLines::number_of(const RoundingLine& line) {
  const auto [entry, is_new] =
      numbers_.emplace(std::tuple(line.place.line, line.place.column, line.argument), lines.size());
  if (is_new) lines.push_back(line);
  std::size_t& last = lines[entry->second].last_line;
  last = std::max(last, line.last_line);
  return entry->second;
}

RandomRounding round_at_random(const SyntaxTree& tree, RoundingStyle style, RoundingLines& lines) {
  return RandomRewriter(tree, style, lines).run();
}

}  // namespace clprec
