#include "host/tools/digits/marked_lines.hpp"

#include <algorithm>
#include <numeric>

#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

constexpr std::size_t most_kept_lines = 2000;

/// Where the digits start that a move makes doubtful: those worth at most twice as much.
std::size_t first_doubtful_digit(std::string_view number, double unit, double move) {
  if (unit == 0 || move == infinity) return 0;
  std::size_t start = std::min(number.find_first_of("eEdD"), number.size());
  for (std::size_t at = start; at > 0 && unit <= 2 * move; --at) {
    if (!is_digit(number[at - 1])) continue;
    start = at - 1;
    unit *= 10;
  }
  return start;
}

MarkedLine marked_line(std::size_t index, const OutputMoves& moves, const NumberSigns& signs) {
  const PrintedLine& line = moves.plain.lines[index];
  MarkedLine marked{index + 1};
  std::size_t done = 0;
  const auto take_up_to = [&](std::size_t end, DigitMark kind) {
    if (end > done) marked.parts.emplace_back(line.text.substr(done, end - done), kind);
    done = end;
  };
  for (std::size_t i = line.first; i < line.end; ++i) {
    if (signs.marks[i] == DigitMark::none) continue;
    const auto& [place, begin, end, printed] = moves.plain.numbers[i];
    const std::string_view number = std::string_view(line.text).substr(begin, end - begin);
    const bool is_doubtful = signs.marks[i] == DigitMark::doubtful;
    const double unseen = std::max(moves.shared_error(i).estimate, moves.widened.largest(i));
    const std::size_t sure =
        is_doubtful ? first_doubtful_digit(number, printed_unit(moves.plain.values[i], printed),
                                           std::max(moves.largest_move(i), unseen))
                    : 0;
    take_up_to(begin + sure, DigitMark::none);
    take_up_to(sure == 0 ? end : begin + std::min(number.find_first_of("eEdD"), number.size()),
               signs.marks[i]);
    marked.error = std::max(marked.error, signs.errors[i]);
  }
  take_up_to(line.text.size(), DigitMark::none);
  return marked;
}

}  // namespace

std::vector<std::size_t> telling_lines(const std::vector<double>& errors, std::size_t most) {
  std::vector<std::size_t> lines(errors.size());
  std::iota(lines.rbegin(), lines.rend(), 0);
  if (lines.size() > most) {
    std::stable_sort(lines.begin() + most / 2, lines.end(),
                     [&errors](std::size_t a, std::size_t b) { return errors[a] > errors[b]; });
    lines.resize(most);
  }
  std::ranges::sort(lines);
  return lines;
}

std::vector<MarkedLine> marked_lines(const OutputMoves& moves, const NumberSigns& signs) {
  const OutputReading& plain = moves.plain;
  std::vector<double> errors(plain.lines.size());
  for (std::size_t i = 0; i < plain.numbers.size(); ++i)
    errors[plain.numbers[i].line] = std::max(errors[plain.numbers[i].line], signs.errors[i]);
  std::vector<MarkedLine> lines;
  for (const std::size_t line : telling_lines(errors, most_kept_lines))
    lines.push_back(marked_line(line, moves, signs));
  return lines;
}

}  // namespace clprec
