// The numbers that one run of a program has put out, in a text or in an array.
#pragma once

#include <optional>

#include "host/support/arrays/array.hpp"

namespace clprec {

struct PrintedNumber {
  std::size_t line;
  /// Where it is in that line's text.
  std::size_t begin;
  std::size_t end;
  PrintedDigits printed;
};

struct PrintedLine {
  std::string text;
  /// The text without blanks, and with a NUL for each number.
  std::string words;
  /// The indices of its numbers.
  std::size_t first;
  std::size_t end;
};

struct OutputReading {
  std::string name;
  std::vector<double> values{};
  /// Empty for a text, which has lines.
  std::optional<ArrayInfo> array{};
  std::vector<PrintedLine> lines{};
  std::vector<PrintedNumber> numbers{};
};

/// Whether a number has no point, and too few digits to be a fraction that printf's %g has rounded.
inline bool is_count(const PrintedDigits& printed) {
  return printed.decimals == 0 && !printed.has_exponents && printed.digits < 6;
}
/// What the last digit of a value is worth, if it is printed so. Zero for an exact notation.
double printed_unit(double value, const PrintedDigits& printed);

/// Whether the file is read as an array, and not as a text with numbers in it.
bool is_array_file(const std::string& name);
/// Reads an output. `file` is a path, which suffixes may follow. Throws InputError.
OutputReading read_output(const std::string& name, const std::string& file, bool as_array);

/// One run's numbers in the order of another's.
struct PairedNumbers {
  /// For each number of the first run, the index of its partner, or `unpaired`. Empty if each has
  /// its own index.
  std::vector<std::size_t> partners{};
  /// The lines of each run that have no partner.
  std::vector<std::size_t> lost_lines{};
  std::vector<std::size_t> new_lines{};

  static constexpr std::size_t unpaired = SIZE_MAX;
  std::size_t partner_of(std::size_t index) const {
    return partners.empty() ? index : partners[index];
  }
};
PairedNumbers paired_with(const OutputReading& first, const OutputReading& other);

}  // namespace clprec
