#include "host/source/cut_bits.hpp"

#include <cstdlib>
#include <optional>
#include <utility>

#include "host/source/effects.hpp"

namespace clprec {
namespace {

/// The bits of an integer literal, also behind casts and a `~`.
std::optional<std::uint64_t> literal_bits(const SyntaxNode& node) {
  const SyntaxNode& value = node.bare();
  if (value.is("IntegerLiteral")) return std::strtoull(value.value.c_str(), nullptr, 10);
  if (value.is("CStyleCastExpr")) return literal_bits(value.children.at(0));
  if (value.op == "~") return literal_bits(value.children.at(0)).transform(std::bit_not{});
  return std::nullopt;
}

/// Which bits of a significand an operation keeps.
enum class KeptBits : std::uint8_t { none, only_leading, last };

KeptBits kept_by(const SyntaxNode& node, const Element& real) {
  const auto stored = static_cast<std::uint64_t>(real.format->precision - 1);
  if (node.op == ">>" || node.op == ">>=") {
    const std::uint64_t places = literal_bits(node.children.at(1)).value_or(1);
    return places == 0 ? KeptBits::last : places < stored ? KeptBits::only_leading : KeptBits::none;
  }
  if ((node.op != "&" && node.op != "&=") || node.children.size() != 2) return KeptBits::last;
  const auto mask =
      literal_bits(node.children[1]).or_else([&node] { return literal_bits(node.children[0]); });
  if (mask && *mask << (64 - stored) == 0) return KeptBits::none;
  return mask && *mask % 2 == 1 ? KeptBits::last : KeptBits::only_leading;
}

/// Follows the bits of floating-point numbers through integers and pointers to them, whatever the
/// order of the statements.
class BitFollower {
 public:
  explicit BitFollower(const SyntaxTree& tree) : tree_(tree) {}

  std::set<const SyntaxNode*> run() {
    for (std::size_t known = SIZE_MAX; std::exchange(known, holders_.size()) != holders_.size();) {
      for (const SyntaxNode& declaration : tree_.declarations) {
        function_ = &declaration;
        follow(declaration);
      }
    }
    return cutting_;
  }

 private:
  /// The floating-point type whose uncut significand the node's value may hold, or null.
  const Element* follow(const SyntaxNode& node) {
    std::vector<const Element*> of_children;
    const Element* real = nullptr;
    for (const SyntaxNode& child : node.children) {
      of_children.push_back(follow(child));
      if (real == nullptr) real = of_children.back();
    }
    hand_on(node, of_children);
    const Element* integer = node.type->base().element;
    if (integer == nullptr || integer->format != nullptr || gives_truth_value(node)) return nullptr;
    if (node.is("ArraySubscriptExpr")) real = of_children.at(0);
    if (real == nullptr) real = source_of(node);
    if (real == nullptr) return nullptr;
    const KeptBits kept = kept_by(node, *real);
    const bool cuts = kept == KeptBits::only_leading || (integer->bytes == 2 && real->bytes > 2);
    if (cuts) cutting_.insert(function_);
    return cuts || kept == KeptBits::none ? nullptr : real;
  }

  static bool gives_truth_value(const SyntaxNode& node) {
    static const std::set<std::string> signs{"==", "!=", "<", ">", "<=", ">=", "&&", "||", "!"};
    return signs.contains(node.op);
  }

  /// The type whose bits an integer gets at this very node.
  const Element* source_of(const SyntaxNode& node) const {
    const SyntaxNode* callee = node.is("CallExpr") ? tree_.callee(node) : nullptr;
    if (const auto found = holders_.find(callee != nullptr ? callee->id : node.target);
        found != holders_.end())
      return found->second;
    if (node.children.empty()) return nullptr;
    const SourceType& operand = node.children.back().type->base();
    if (node.is("MemberExpr") && operand.record != nullptr && operand.record->op == "union") {
      for (const SyntaxNode* member : operand.record->all("FieldDecl")) {
        if (member->type->item().is_real()) return member->type->item().element;
      }
    }
    const bool reinterprets = node.is("AsTypeExpr") ||
                              calls_built_in(tree_, node, Effect::reinterprets) ||
                              (node.kind.ends_with("CastExpr") && node.type->inner);
    return reinterprets && operand.is_real() ? operand.element : nullptr;
  }

  /// Notes the variable, member, parameter or function that gets the bits of a child.
  void hand_on(const SyntaxNode& node, const std::vector<const Element*>& of_children) {
    const auto note = [this](std::uint64_t id, const Element* real) {
      if (real != nullptr && id != 0) holders_.emplace(id, real);
    };
    if (node.is("CompoundAssignOperator") || node.op == "=")
      note(declaration_of(node.children.at(0)), of_children.at(1));
    std::vector<const SyntaxNode*> parameters;
    if (const SyntaxNode* callee = node.is("CallExpr") ? tree_.callee(node) : nullptr)
      parameters = callee->all("ParmVarDecl");
    for (std::size_t i = 0; i < of_children.size(); ++i) {
      if (node.is("VarDecl")) note(node.id, of_children[i]);
      if (node.is("ReturnStmt")) note(function_->id, of_children[i]);
      if (i != 0 && i <= parameters.size()) note(parameters[i - 1]->id, of_children[i]);
    }
  }

  /// The id of the variable or member in which an lvalue lies, or through which it is reached.
  static std::uint64_t declaration_of(const SyntaxNode& place) {
    return place.target != 0 || place.children.empty() ? place.target
                                                       : declaration_of(place.children[0]);
  }

  const SyntaxTree& tree_;
  const SyntaxNode* function_ = nullptr;
  /// By the ids of their declarations.
  std::map<std::uint64_t, const Element*> holders_;
  std::set<const SyntaxNode*> cutting_;
};

}  // namespace

std::set<const SyntaxNode*> functions_that_cut_bits(const SyntaxTree& tree) {
  return BitFollower(tree).run();
}

}  // namespace clprec
