// What the study of a workload's precision found. docs/clprec.schema.json has the fields.
#pragma once

#include "host/measure/errors.hpp"
#include "host/model/type_choice.hpp"
#include "host/precision/model.hpp"
#include "host/support/exit_status.hpp"

namespace clprec {

/// The options that `kernel` and `analyze` share.
struct PrecisionQuestions {
  std::optional<double> tolerance{};
  Measure measure = Measure::automatic;
  bool ranks_lines = false;
  bool wants_patch = false;
  /// For each --reference, the name of an output and the file of the array to compare it with.
  std::vector<std::pair<std::string, std::string>> references{};

  bool are_asked() const { return tolerance || ranks_lines || !references.empty(); }
};

/// The most that random rounding moves any element of an output.
struct Spread {
  double absolute = 0;
  double ulps = 0;
  /// Null for integers.
  const Format* format = nullptr;
};

struct OutputFinding {
  std::string name;
  RelativeTo relative_to;
  /// The error of the code as the user wrote it, on the device where that error is largest.
  OutputError error{};
  /// How far random rounding in double moves the reference.
  std::optional<OutputError> reference_error{};
  std::optional<Spread> spread{};
  /// Storage that must keep its type is rounded in the reference too. If that moves the output by
  /// more than `error`, the true error is unknown, and this is an estimate of its size. It is
  /// infinite if there is no estimate.
  std::optional<double> possible_error{};
};

/// How a line makes its error.
enum class LineCause : std::uint8_t {
  cancellation,
  long_sum,
  built_in,
  constant,
  branch,
  range,
  rounding
};
constexpr std::string_view name_of(LineCause cause) {
  return name_in(
      std::array{"cancellation", "long-sum", "built-in", "constant", "branch", "range", "rounding"},
      cause);
}

struct LineFinding {
  SourceLine line;
  std::string text;
  /// The line's share of the error of all lines, from 0 to 1.
  double share = 0;
  /// Empty if the line was not examined.
  std::optional<LineCause> how{};
  std::string detail{};
  /// The name of the output in which the line causes the largest error.
  std::string output{};
};

/// Whether rounding explains the array of a --reference.
enum class ReferenceVerdict : std::uint8_t { unknown, rounding, not_rounding };
constexpr std::string_view name_of(ReferenceVerdict verdict) {
  return name_in(std::array{"unknown", "rounding", "not-rounding"}, verdict);
}

struct ReferenceFinding {
  std::string name;
  std::string file;
  ReferenceVerdict verdict = ReferenceVerdict::unknown;
  std::string evidence{};
};

/// The result of running the code with one choice of types.
struct TypeTrial {
  TypeChoice types;
  /// The largest error of any output. Infinite if an integer changes.
  double error = 0;
  /// The running time. Empty if the types were only simulated.
  std::optional<double> seconds{};
  /// The devices on which it did not run.
  std::set<std::string> left_out{};
};

/// Whether the code, as the user wrote it, keeps to --tolerance.
enum class ToleranceVerdict : std::uint8_t { unknown, meets, misses };
inline constexpr std::array<std::string_view, 3> tolerance_verdict_names{"unknown", "meets",
                                                                         "misses"};

struct PrecisionFindings {
  PrecisionQuestions questions{};
  /// Why nothing can be concluded. If this is set, the only other results are `notes`.
  std::string problem{};
  /// Whether the rewritten code was shown to give the original's bits.
  bool is_faithful = false;
  std::string reference_device{};
  std::vector<OutputFinding> outputs{};
  std::vector<LineFinding> lines{};
  ToleranceVerdict as_written = ToleranceVerdict::unknown;
  /// How far the rounding of the kernels' float and half arguments can move any output.
  std::optional<double> argument_error{};
  /// The limits of the verdict, as a phrase that starts with a comma. Empty if there are none.
  std::string scope{};
  /// Empty if no type can be recommended.
  std::optional<TypeChoice> recommendation{};
  std::string conclusion{};
  std::vector<Candidate> needs_double{};
  /// The kernels' parameters whose type the recommendation changes.
  std::vector<std::string> host_changes{};
  std::vector<TypeTrial> trials{};
  /// Unset if there is no recommendation, or its change cannot be written as a patch. An empty text
  /// says that nothing needs to change.
  std::optional<std::string> patch{};
  std::vector<ReferenceFinding> references{};
  /// Clauses that say what was not checked. The summary adds them to a PASS verdict.
  std::vector<std::string> unchecked{};
  std::vector<std::string> notes{};
  /// The text of each file that has a ranked line.
  std::map<std::string, std::string> sources{};
};

/// Returns 1 if the code misses the tolerance or rounding does not explain a --reference array, and
/// otherwise 3 if a question has no answer.
ExitStatus exit_status(const PrecisionFindings& findings);
/// The reason for that status, for the summary's last line. Empty if there is nothing to say.
std::string verdict_clause(const PrecisionFindings& findings);
/// Whether any output's true error is unknown.
bool has_unknown_error(const PrecisionFindings& findings);

}  // namespace clprec
