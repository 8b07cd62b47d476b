// `clprec compare`: compares two arrays, and optionally measures both against a more precise third.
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
  /// The third array is all zeros, so `normwise` has the norms of the differences themselves.
  bool is_absolute = false;

  /// Which array has the smaller norm-wise error: 0 for A, or 1 for B. Empty for a tie.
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
  /// Each log's text from that place on. Empty if that log has no such line.
  std::optional<std::string> a;
  std::optional<std::string> b;
};

struct LogDifferences {
  /// How many lines differ in their text, and the first few.
  std::uint64_t differing_lines = 0;
  std::vector<TextDifference> texts;
  /// Where the worst numbers are, keyed by their index among the compared numbers.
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
  /// Clauses for the PASS line that say what was not compared in these files.
  std::set<std::string> limits{};
  /// Only with --numbers.
  std::optional<LogDifferences> logs{};

  /// Elements outside the tolerance, and lines whose text differs.
  std::uint64_t mismatches() const {
    return differences.mismatches + (logs ? logs->differing_lines : 0);
  }
};

/// If a text has too few digits to tell neighbouring values apart, adds a note and widens
/// `resolution` to match. Also adds a note if it is compared as double but holds only floats.
void check_digits(const std::string& name, const PrintedDigits& printed,
                  ArrayComparison& comparison, Resolution& resolution);

/// `type` is the format of --type, or null to take it from the files. Throws InputError.
ArrayComparison compare_files(const std::array<std::string, 2>& names,
                              const std::optional<std::string>& reference, const Format* type,
                              CompareTolerance allowance);

ExitStatus exit_status(const ArrayComparison& comparison);
/// The summary's last line, which starts with PASS, FAIL or UNKNOWN.
std::string verdict_text(const ArrayComparison& comparison);

std::string summary(const ArrayComparison& comparison);
std::string json_document(const ArrayComparison& comparison);

}  // namespace clprec
