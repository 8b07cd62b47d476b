// A statement of the user's code, as a report names it.
#pragma once

#include "host/precision/model.hpp"

namespace clprec {

struct Statement {
  /// Where it starts, with the file's name as it is shown.
  SourceLine line;
  /// The user's text of the whole statement, on one line.
  std::string text{};
  /// The statement with its macros expanded, if they hide the arithmetic. Otherwise empty.
  std::string expansion{};
  /// The function that it is in, and the launched kernels that reach that function.
  std::string function{};
  std::vector<std::string> kernels{};

  /// Such as "sum.h:4, in add_up, called by total".
  std::string place() const;
};

Statement statement_of(const PrecisionModel& model, const Site& site);

/// The lines from `first` to `last`, joined. A macro's arguments count as on the line of its name,
/// so further lines are taken while a parenthesis is open.
std::string joined_lines(std::string_view text, std::size_t first, std::size_t last);

/// Such as "sum.h:4", without the file's folder.
std::string short_place(const SourceLine& line);

}  // namespace clprec
