// `clprec compare`: two files, and perhaps a third that is more precise.
#pragma once

#include <map>
#include <set>

#include "host/measure/differences.hpp"
#include "host/support/arrays/array.hpp"
#include "host/support/exit_status.hpp"

namespace clprec {

/// How near each of the two arrays is to the third.
struct ReferenceDistance {
  std::string name;
  std::array<double, 2> normwise{};
  std::array<std::uint64_t, 2> closer{};

  /// 0 or 1, by the norm-wise error. Empty for a tie.
  std::optional<std::size_t> winner() const {
    return normwise[0] == normwise[1]
               ? std::nullopt
               : std::optional<std::size_t>(normwise[0] < normwise[1] ? 0 : 1);
  }
};

/// A line and a column of log A, from 1.
struct LogPlace {
  std::size_t line = 0;
  std::size_t column = 0;
};

struct TextDifference {
  LogPlace place;
  /// How each log goes on from there. Empty if it has no such line.
  std::optional<std::string> a;
  std::optional<std::string> b;
};

struct LogDifferences {
  /// How many lines differ in their text, and the first few.
  std::uint64_t differing_lines = 0;
  std::vector<TextDifference> texts;
  /// The places of the worst numbers, by their index.
  std::map<std::uint64_t, LogPlace> places;
  /// How many lines pass in one reading of their commas and fail in another, and the first.
  std::uint64_t ambiguous_lines = 0;
  std::size_t first_ambiguous_line = 0;
};

struct ArrayComparison {
  std::array<std::string, 2> names;
  CompareTolerance allowance;
  std::vector<std::size_t> shape{};
  /// The format in which ulps are counted. Null for integers.
  const Format* format = nullptr;
  Differences differences{};
  bool too_few_digits = false;
  std::optional<ReferenceDistance> reference{};
  std::vector<std::string> notes{};
  /// What a PASS does not cover in these files, as clauses of its sentence.
  std::set<std::string> limits{};
  /// Only with --numbers.
  std::optional<LogDifferences> logs{};

  /// Elements outside the tolerance, and lines whose text differs.
  std::uint64_t mismatches() const {
    return differences.mismatches + (logs ? logs->differing_lines : 0);
  }
};

/// Notes text that cannot tell neighbouring values apart, and widens `resolution` to match. Also
/// notes text that holds only floats.
void check_digits(const std::string& name, const PrintedDigits& printed,
                  ArrayComparison& comparison, Resolution& resolution);

/// `type` may be null. Throws InputError.
ArrayComparison compare_files(const std::array<std::string, 2>& names,
                              const std::optional<std::string>& reference, const Format* type,
                              CompareTolerance allowance);

ExitStatus exit_status(const ArrayComparison& comparison);
/// The summary's last line, which starts with PASS, FAIL or UNKNOWN.
std::string verdict_text(const ArrayComparison& comparison);

std::string summary(const ArrayComparison& comparison);
std::string json_document(const ArrayComparison& comparison);

}  // namespace clprec
