// What the code that one kernel can reach uses.
#pragma once

#include "host/source/syntax.hpp"

namespace clprec {

struct Reach {
  /// The built-ins that it calls, its types, and "local", "struct", "union" and "asm".
  std::set<std::string> words{};
  /// The macros that it tests, if they are not the user's.
  std::set<std::string> conditions{};
  /// A variable, a cast or a conversion is of double. A constant does not count.
  bool declares_double = false;
  bool divides_floats = false;
  bool turns_contraction_on = false;
  /// False if Clang did not read it, so that nothing is known.
  bool is_complete = false;

  /// The first word that starts with one of `starts`. Empty if there is none.
  std::string word_starting(std::initializer_list<std::string_view> starts) const;
  /// Whether it has this scalar type, or a vector of it.
  bool uses_type(std::string_view scalar) const { return words.contains(std::string(scalar)); }
};

Reach reach_of(const SyntaxTree& tree, const std::string& kernel);

/// Calls `visit` for each node of the functions that the kernel reaches.
void visit_reached(const SyntaxTree& tree, const std::string& kernel,
                   const std::function<void(const SyntaxNode&)>& visit);

}  // namespace clprec
