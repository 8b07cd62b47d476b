// The part of a program that one kernel can reach, judged by names alone. Every branch of an #if
// counts, so the part may be too large, but is never too small.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace clprec {

/// A function, a declaration or a #define.
struct Definition {
  std::vector<std::string> tokens{};
  bool is_included = false;

  bool is_macro() const { return tokens[0] == "#"; }
};

struct Reach {
  std::vector<Definition> definitions{};
  /// Every token of those definitions.
  std::set<std::string> words{};
  /// The names that any #if, #ifdef or #elif tests.
  std::set<std::string> conditions{};
  /// False if names may be hidden: by ##, or in a file that could not be read.
  bool is_complete = true;

  /// The first word that starts with one of `starts`. Empty if there is none.
  std::string word_starting(std::initializer_list<std::string_view> starts) const;
  /// Whether it names this scalar type, or a vector of it.
  bool uses_type(std::string_view scalar) const;
};

Reach reach_of(const std::string& kernel, const std::string& source,
               const std::vector<std::string>& included);

}  // namespace clprec
