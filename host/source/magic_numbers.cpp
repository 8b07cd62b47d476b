#include "host/source/magic_numbers.hpp"

#include <cmath>

namespace clprec {
namespace {

using Initializers = std::map<std::uint64_t, const SyntaxNode*>;

/// The magnitude of a literal, also behind a variable, a sign or a cast. Zero for anything else.
double constant_size(const SyntaxNode& node, const Initializers& initializers, int depth = 0) {
  constexpr int deepest = 16;
  const SyntaxNode& value = node.bare();
  if (value.is("FloatingLiteral") || value.is("IntegerLiteral"))
    return std::atof(value.value.c_str());
  const SyntaxNode* inner = nullptr;
  if (value.is("DeclRefExpr") && initializers.contains(value.target))
    inner = initializers.at(value.target);
  if (value.is("CStyleCastExpr") || (value.is("UnaryOperator") && value.op == "-"))
    inner = value.children.data();
  if (value.is("CallExpr") && value.children[0].bare().name == "copysign")
    inner = &value.children.at(1);
  return inner != nullptr && depth < deepest ? constant_size(*inner, initializers, depth + 1) : 0;
}

/// The constant whose ulp is 1, or 1.5 times a power of two that leaves at most eight bits after
/// the point, as the index of a table needs.
bool is_magic(double size, const Format& format) {
  constexpr int most_fraction_bits = 8;
  const int fraction_bits = size > 0 ? format.precision - 1 - std::ilogb(size) : -1;
  const double significand = size > 0 ? std::ldexp(size, -std::ilogb(size)) : 0;
  return (significand == 1 && fraction_bits == 0) ||
         (significand == 1.5 && fraction_bits >= 0 &&
          fraction_bits <= (format.bytes > 2 ? most_fraction_bits : 0));
}

}  // namespace

std::set<const SyntaxNode*> sums_with_magic_numbers(const SyntaxTree& tree,
                                                    const SyntaxNode& function) {
  Initializers initializers;
  const auto note = [&initializers](const SyntaxNode& node) {
    if (const SyntaxNode* value = node.initializer()) initializers[node.id] = value;
  };
  for (const SyntaxNode& declaration : tree.declarations) note(declaration);
  std::map<double, std::array<std::set<const SyntaxNode*>, 2>> sums;
  function.visit([&](const SyntaxNode& node) {
    note(node);
    const bool adds = node.op == "+" || node.op == "+=";
    if (node.children.size() != 2 || !node.type->is_real() ||
        (!adds && node.op != "-" && node.op != "-="))
      return;
    for (const SyntaxNode& operand : node.children) {
      const Format& format = *node.type->element->format;
      // Clang prints only as many digits as the literal's type needs.
      const double size = format.round(constant_size(operand, initializers));
      if (is_magic(size, format)) sums[size].at(adds ? 0 : 1).insert(&node);
    }
  });
  std::set<const SyntaxNode*> found;
  for (auto& [size, by_sign] : sums) {
    if (by_sign[0].empty() || by_sign[1].empty()) continue;
    found.merge(by_sign[0]);
    found.merge(by_sign[1]);
  }
  return found;
}

}  // namespace clprec
