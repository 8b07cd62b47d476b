// The lines, cells and numbers of a text array. Everything here throws InputError.
#pragma once

#include <optional>

#include "host/support/arrays/formats.hpp"

namespace clprec {

inline constexpr auto nowhere = std::string_view::npos;

inline constexpr std::size_t longest_line = std::size_t{64} << 20;

/// Lines with any ending, from UTF-8 or UTF-16.
class Lines {
 public:
  explicit Lines(Source source);

  /// Valid until the next call. Empty at the end.
  std::optional<std::string_view> next();

 private:
  bool fill();

  Source source_;
  /// For UTF-16, which byte of each pair is the low one.
  std::optional<int> low_byte_;
  std::string buffer_;
  std::size_t start_ = 0;
};

/// A blank separator stands for any run of blanks and tabs. Quotes, a comment and empty cells at
/// the end are removed.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// Decimal, hex or Fortran's, with a point or a comma. Empty if it is no number.
std::optional<double> number_in(std::string_view cell);

/// Such as 1,234: its mark could as well group thousands.
bool could_be_thousands(std::string_view cell, char mark);

/// Updates the digits of `info`.
void count_digits(std::string_view cell, ArrayInfo& info);

}  // namespace clprec
