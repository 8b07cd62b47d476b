// Joins separately compiled units into one source, which means what the linked program does.
#pragma once

#include <deque>

#include "host/source/edits.hpp"

namespace clprec {

/// A static function, type or other name that is private to a unit is declared once if the units
/// agree on it, as when it comes from a shared header. Otherwise the later unit's gets a new name,
/// such as `scale_2`.
class LinkedUnits {
 public:
  /// Throws ClangFailure.
  explicit LinkedUnits(const std::vector<UserSource>& sources);

  /// Turns edits of `expanded`, which is `text` preprocessed, into sorted edits of one unit's
  /// preprocessed text. Throws ClangFailure.
  std::vector<Edit> edits_of(std::size_t unit, std::string_view expanded, const Edits& edits) const;

  std::deque<SyntaxTree> units;
  /// The joined source. It needs no macros and includes nothing.
  std::string text;

 private:
  std::string with_old_names(std::string_view code) const;

  /// For each token of each unit, the index of the token of `text` that stands for it.
  std::vector<std::vector<std::size_t>> places_;
  /// The user's name for each new name.
  std::map<std::string, std::string, std::less<>> old_names_;
};

}  // namespace clprec
