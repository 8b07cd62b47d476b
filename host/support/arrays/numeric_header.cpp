#include "host/support/arrays/numeric_header.hpp"

#include <algorithm>

#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

/// Whether a column starts with a whole number that is unlike those below it: none of them is
/// whole, or it lies further from them than they spread.
bool starts_unlike_rest(std::span<const Cells> rows, std::size_t column) {
  if (!is_unsigned_whole(rows[0][column])) return false;
  bool has_whole = false;
  double least = infinity;
  double most = -infinity;
  for (const Cells& row : rows.subspan(1)) {
    const std::string_view cell = column < row.size() ? row[column] : "";
    const std::optional<double> value = number_in(cell);
    if (!value) continue;
    has_whole = has_whole || is_unsigned_whole(cell.substr(cell.starts_with('-') ? 1 : 0));
    least = std::min(least, *value);
    most = std::max(most, *value);
  }
  const double first = number_in(rows[0][column]).value_or(0);
  return !has_whole || (rows.size() > 2 && std::max(least - first, first - most) > most - least);
}

}  // namespace

bool is_unsigned_whole(std::string_view cell) {
  return !cell.empty() && std::all_of(cell.begin(), cell.end(), is_digit);
}

bool counts_from_zero(std::span<const std::string_view> cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return !cells.empty();
}

bool is_header_of_pandas(const Cells& cells) {
  return !cells.empty() && cells[0].empty() && counts_from_zero(std::span(cells).subspan(1));
}

bool may_start_with_header(std::span<const Cells> rows) {
  if (rows.size() < 2 || rows[0].empty()) return false;
  const auto has_fraction = [](const Cells& row) {
    return !row.empty() && row[0].find_first_of(".,") != nowhere;
  };
  if (counts_from_zero(rows[0]) &&
      (rows[0].size() > 1 || std::any_of(rows.begin(), rows.end(), has_fraction)))
    return true;
  for (std::size_t column = 0; column < rows[0].size(); ++column) {
    if (!starts_unlike_rest(rows, column)) return false;
  }
  return true;
}

}  // namespace clprec
