// Each function is run once, from top to bottom, on random integers modulo a prime. There, +, -, *
// and / are exact, so a sum that gives zero does so for all inputs, but for a chance of one in
// 2^31.
#include "host/precision/compensation.hpp"

#include <algorithm>
#include <random>

namespace clprec {
namespace {

constexpr std::uint64_t field_prime = (std::uint64_t{1} << 31) - 1;

std::uint64_t field_inverse(std::uint64_t x) {
  std::uint64_t result = 1;
  for (std::uint64_t power = field_prime - 2; power != 0; power >>= 1, x = x * x % field_prime) {
    if ((power & 1) != 0) result = result * x % field_prime;
  }
  return result;
}

struct ExactTerm {
  enum class Kind : std::uint8_t {
    unknown,
    converted,
    negated,
    sum,
    difference,
    product,
    quotient,
    fused
  };

  Kind kind;
  /// The indices of earlier terms.
  std::vector<std::size_t> operands{};
  const SyntaxNode* node = nullptr;
  std::uint64_t value = 0;

  std::uint64_t computed(const std::function<std::uint64_t(std::size_t)>& value_of) const {
    std::array<std::uint64_t, 3> x{};
    std::transform(operands.begin(), operands.end(), x.begin(), value_of);
    switch (kind) {
      case Kind::unknown:
        return value;
      case Kind::converted:
        return x[0];
      case Kind::negated:
        return (field_prime - x[0]) % field_prime;
      case Kind::sum:
        return (x[0] + x[1]) % field_prime;
      case Kind::difference:
        return (x[0] + field_prime - x[1]) % field_prime;
      case Kind::product:
        return x[0] * x[1] % field_prime;
      case Kind::quotient:
        return x[0] * field_inverse(x[1]) % field_prime;
      case Kind::fused:
        break;
    }
    return (x[0] * x[1] + x[2]) % field_prime;
  }
};

class ExactRun {
 public:
  ExactRun(const SyntaxTree& tree, Compensation& found) : tree_(tree), found_(found) {}

  /// Runs a statement or an expression, and returns the index of its value among the terms.
  std::size_t run(const SyntaxNode& node) {
    const std::vector<SyntaxNode>& children = node.children;
    if (is_unevaluated(node) || node.is("FloatingLiteral") || node.is("IntegerLiteral"))
      return constant(node);
    if (node.is("IfStmt") || node.is("ConditionalOperator") || node.is("SwitchStmt") ||
        is_loop(node))
      return run_branches(node);
    if (const SyntaxNode* value = node.initializer()) {
      const std::size_t term = run(*value);
      return assign(Place{node.name, node.id, {node.id}}, term);
    }
    if (changes_operand(node)) return run_assignment(node);
    if (node.op == "LValueToRValue") return load(node);
    if (node.is("ParenExpr") || node.op == "NoOp" || node.op == "VectorSplat")
      return run(children[0]);
    std::vector<std::size_t> operands;
    for (const SyntaxNode& child : std::span(children).subspan(node.is("CallExpr") ? 1 : 0))
      operands.push_back(run(child));
    return operate(kind_of(node, node.op, operands.size()), node, operands);
  }

 private:
  using Kind = ExactTerm::Kind;

  /// An lvalue, such as "a[i].x": its text, its variable, and every variable that it mentions.
  struct Place {
    std::string text;
    std::uint64_t root = 0;
    std::set<std::uint64_t> variables{};

    bool operator<(const Place& other) const {
      return std::tie(root, text) < std::tie(other.root, other.text);
    }
  };

  static bool is_loop(const SyntaxNode& node) {
    return node.is("ForStmt") || node.is("WhileStmt") || node.is("DoStmt");
  }

  /// Taking an address counts too, since a call may then store there.
  static bool changes_operand(const SyntaxNode& node) {
    return node.op == "=" || node.is("CompoundAssignOperator") || node.op == "++" ||
           node.op == "--" || (node.op == "&" && node.is("UnaryOperator"));
  }

  Kind kind_of(const SyntaxNode& node, std::string_view op, std::size_t operands) const {
    if (!node.type->is_real()) return Kind::unknown;
    if (op == "FloatingCast") return Kind::converted;
    if (op == "-") return operands == 1 ? Kind::negated : Kind::difference;
    if (op == "+") return operands == 1 ? Kind::converted : Kind::sum;
    if (op == "*" && operands == 2) return Kind::product;
    if (op == "/") return Kind::quotient;
    return calls_built_in(tree_, node, Effect::multiplies_and_adds) ? Kind::fused : Kind::unknown;
  }

  std::size_t unknown() {
    terms_.push_back({Kind::unknown, {}, nullptr, 1 + random_() % (field_prime - 1)});
    return terms_.size() - 1;
  }

  std::size_t constant(const SyntaxNode& node) {
    const auto [entry, is_new] = constants_.try_emplace(std::string(tree_.text_of(node)));
    if (is_new) entry->second = unknown();
    return entry->second;
  }

  std::size_t operate(Kind kind, const SyntaxNode& node, const std::vector<std::size_t>& operands) {
    if (kind == Kind::unknown) return unknown();
    ExactTerm term{kind, operands, &node};
    term.value = term.computed([this](std::size_t t) { return terms_[t].value; });
    terms_.push_back(term);
    // x - x recovers nothing, and neither does arithmetic on an earlier zero.
    const bool cancels = term.value == 0 && operands.size() > 1 && operands[0] != operands.back() &&
                         terms_[operands[0]].value != 0 && terms_[operands.back()].value != 0;
    if (cancels) note_recovery();
    return terms_.size() - 1;
  }

  /// The last term is a recovery. It rests on each operation without which it is not zero.
  void note_recovery() {
    const std::size_t last = terms_.size() - 1;
    found_.recoveries.insert(terms_[last].node);
    std::set<std::size_t> tried;
    for (std::vector<std::size_t> open{last}; !open.empty();) {
      const std::size_t t = open.back();
      open.pop_back();
      if (terms_[t].kind == Kind::unknown || !tried.insert(t).second) continue;
      std::vector<std::uint64_t> values{(terms_[t].value + 1) % field_prime};
      for (std::size_t later = t + 1; later <= last; ++later)
        values.push_back(terms_[later].computed(
            [&](std::size_t o) { return o < t ? terms_[o].value : values[o - t]; }));
      if (values.back() == 0) continue;
      found_.operations.insert(terms_[t].node);
      open.append_range(terms_[t].operands);
    }
  }

  Place place_of(const SyntaxNode& node) const {
    Place place{std::string(tree_.text_of(node.bare()))};
    std::erase_if(place.text, [](char c) { return c == ' ' || c == '\n' || c == '(' || c == ')'; });
    node.visit([&place](const SyntaxNode& part) {
      if (!part.is("DeclRefExpr")) return;
      if (place.variables.empty()) place.root = part.target;
      place.variables.insert(part.target);
    });
    return place;
  }

  std::size_t load(const SyntaxNode& node) {
    bool is_plain = true;
    node.visit([&](const SyntaxNode& part) {
      is_plain = is_plain && !changes_operand(part) && !part.is("CallExpr");
    });
    if (!is_plain || !node.type->is_real()) {
      for (const SyntaxNode& child : node.children) run(child);
      return unknown();
    }
    const auto [entry, is_new] = known_.try_emplace(place_of(node));
    if (is_new) entry->second = unknown();
    return entry->second;
  }

  /// Forgets each place that overlaps `changed`, or that is found through it, as a[i] is through i.
  void forget(const Place& changed) {
    std::erase_if(known_, [&changed](const auto& entry) {
      const Place& place = entry.first;
      return place.root == changed.root
                 ? place.text.starts_with(changed.text) || changed.text.starts_with(place.text) ||
                       place.text.starts_with('*')
                 : place.variables.contains(changed.root);
    });
  }

  std::size_t assign(const Place& place, std::size_t term) {
    forget(place);
    return known_[place] = term;
  }

  std::size_t run_assignment(const SyntaxNode& node) {
    const SyntaxNode& target = node.children[0];
    std::size_t term = node.children.size() == 2 ? run(node.children[1]) : unknown();
    if (node.is("CompoundAssignOperator"))
      term = operate(kind_of(node, node.op.substr(0, 1), 2), node, {load(target), term});
    return assign(place_of(target), term);
  }

  std::size_t run_branches(const SyntaxNode& node) {
    const auto forget_changes = [&] {
      node.visit([this](const SyntaxNode& part) {
        if (changes_operand(part)) forget(place_of(part.children[0]));
      });
    };
    if (is_loop(node)) forget_changes();
    const std::map<Place, std::size_t> before = known_;
    for (const SyntaxNode& child : node.children) {
      run(child);
      known_ = before;
    }
    forget_changes();
    return unknown();
  }

  const SyntaxTree& tree_;
  Compensation& found_;
  std::vector<ExactTerm> terms_;
  /// The term that each place holds now, and that of each constant's text.
  std::map<Place, std::size_t> known_;
  std::map<std::string, std::size_t> constants_;
  std::mt19937_64 random_;
};

}  // namespace

Compensation compensation_in(const Dataflow& flow) {
  Compensation found;
  for (const SyntaxNode* function : flow.functions) ExactRun(flow.tree, found).run(*function);
  return found;
}

}  // namespace clprec
