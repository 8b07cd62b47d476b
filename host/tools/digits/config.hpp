// What `clprec digits` is asked. docs/digits.md explains the command.
#pragma once

#include "host/measure/errors.hpp"
#include "host/recording/record.hpp"

namespace clprec {

/// The name of the output that is the program's standard output.
inline constexpr const char* standard_output_name = "stdout";

struct DigitsConfig {
  /// Its trace is not used.
  RecordConfig record{};
  /// How many runs round at random.
  std::uint64_t runs = 8;
  std::uint64_t seed = 0;
  /// Each is a path, which suffixes may follow.
  std::vector<std::string> files{};
  /// No number is judged on a line that holds one of these texts or patterns.
  std::vector<std::string> skipped_lines{};
  std::optional<double> tolerance{};
  Measure measure = Measure::automatic;
  bool ranks_lines = false;
  bool imagines_devices = false;
  bool has_exact_arguments = false;
  /// Each is FILE or PATH=FILE.
  std::vector<std::string> references{};
  /// In seconds, for each run with rewritten kernels. Without it, the earlier runs set the limit.
  std::optional<double> time_limit{};
};

}  // namespace clprec
