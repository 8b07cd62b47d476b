#include "host/source/chosen_constants.hpp"

#include <fmt/format.h>

#include <algorithm>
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

/// The significant digits of a decimal literal. Zero for a hexadecimal one, which is exact anyway.
int digits_of(std::string_view text) {
  if (text.find_first_of("xX") != std::string_view::npos) return 0;
  text = text.substr(0, text.find_first_of("eEfFhH"));
  text.remove_prefix(std::min(text.find_first_of("123456789"), text.size()));
  text = text.substr(0, text.find_last_of("123456789") + 1);
  return static_cast<int>(text.size() - std::count(text.begin(), text.end(), '.'));
}

void find_float_literals(SyntaxNode& node, std::vector<SyntaxNode*>& literals) {
  if (node.is("FloatingLiteral") && !node.is_in_macro && node.type->element->format == &binary32)
    literals.push_back(&node);
  for (SyntaxNode& child : node.children) find_float_literals(child, literals);
}

/// Marks those of `own` that spell a float, and have a far smaller partner there or in `shared`.
void mark_among(const SyntaxTree& tree, const std::vector<SyntaxNode*>& own,
                const std::vector<SyntaxNode*>& shared) {
  // A number that a person picks, such as 0.9999f, is meant as written. It has at most the digits
  // that float always keeps, and it takes two more to tell a float from its neighbours.
  constexpr int most_picked_digits = std::numeric_limits<float>::digits10;
  const auto value_of = [&tree](const SyntaxNode* literal) {
    return std::atof(std::string(tree.text_of(*literal)).c_str());
  };
  std::set<double> computed;
  for (const auto* literals : {&own, &shared}) {
    for (const SyntaxNode* literal : *literals) {
      if (digits_of(tree.text_of(*literal)) > most_picked_digits)
        computed.insert(value_of(literal));
    }
  }
  for (SyntaxNode* literal : own) {
    const int digits = digits_of(tree.text_of(*literal));
    const double written = value_of(literal);
    if (digits < most_picked_digits + 2 || *computed.begin() > written * 0x1p-8) continue;
    literal->is_leading_part =
        std::atof(fmt::format("{:.{}g}", binary32.round(written), digits).c_str()) == written;
  }
}

}  // namespace

void mark_leading_parts(SyntaxTree& tree) {
  std::vector<SyntaxNode*> at_file_scope;
  for (SyntaxNode& node : tree.declarations) {
    if (node.is("VarDecl")) find_float_literals(node, at_file_scope);
  }
  mark_among(tree, at_file_scope, {});
  for (SyntaxNode& node : tree.declarations) {
    std::vector<SyntaxNode*> own;
    if (node.is("FunctionDecl")) find_float_literals(node, own);
    if (!own.empty()) mark_among(tree, own, at_file_scope);
  }
}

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
