// What the study of a workload's precision found. docs/clprec.schema.json has the fields.
#pragma once

#include "host/measure/errors.hpp"
#include "host/model/type_choice.hpp"
#include "host/precision/nonfinite.hpp"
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
  OutputChoice choice{};

  bool are_asked() const { return tolerance || ranks_lines || !references.empty(); }
};

/// The most that random rounding moves any element of an output.
struct Spread {
  double absolute = 0;
  double ulps = 0;
  /// Null for integers.
  const Format* format = nullptr;
};

/// Whether the code, as the user wrote it, keeps to --tolerance.
enum class ToleranceVerdict : std::uint8_t { unknown, meets, misses };
inline constexpr std::array<std::string_view, 3> tolerance_verdict_names{"unknown", "meets",
                                                                         "misses"};

/// How the low parts of compensated arithmetic count in an output's error.
enum class LowPartUse : std::uint8_t {
  /// It has none.
  none,
  /// Each is added to its high part.
  added,
  /// They are left out, since their high parts are not beside them.
  left_out
};

struct OutputFinding {
  std::string name;
  /// The kernel that wrote it last.
  std::string kernel;
  RelativeTo relative_to;
  /// The widest type of its floating-point numbers. Null if it has none.
  const Format* format = nullptr;
  /// The error of the code as the user wrote it, on the device where that error is largest.
  OutputError error{};
  /// How far random rounding in double moves the reference.
  std::optional<OutputError> reference_error{};
  std::optional<Spread> spread{};
  /// Storage that must keep its type is rounded in the reference too. If that moves the output by
  /// more than `error`, the true error is unknown, and this is an estimate of its size. It is
  /// infinite if there is no estimate.
  std::optional<double> possible_error{};
  /// How far the reference differs from itself when it runs again. Zero if no further than another
  /// order of sums in double explains.
  double repeat_error = 0;
  /// How far the rounding of the kernels' float and half arguments can move it.
  double argument_error = 0;
  LowPartUse low_parts = LowPartUse::none;
  ToleranceVerdict as_written = ToleranceVerdict::unknown;
  /// Where its NaNs and infinities start. Traced only for --lines.
  NonfiniteTrace nonfinite{};

  /// How far the reference may be off. `reference_error` must have been measured.
  double uncertainty() const { return std::max(reference_error.value().largest(), repeat_error); }
};

/// How a line makes its error.
enum class LineCause : std::uint8_t {
  cancellation,
  long_sum,
  built_in,
  constant,
  branch,
  range,
  rounding,
  compensation
};
constexpr std::string_view name_of(LineCause cause) {
  return name_in(std::array{"cancellation", "long-sum", "built-in", "constant", "branch", "range",
                            "rounding", "compensation"},
                 cause);
}

struct LineFinding : Statement {
  /// What mending the line gains, as a share of that of all lines, from 0 to 1.
  double share = 0;
  /// The largest error that is left when the line and its `needs` compute in double. Empty if that
  /// was not run.
  std::optional<double> mended_error{};
  /// The lines that must be in double with it: those that supply its operands, or with
  /// `needs_users` those that use its result.
  std::vector<SourceLine> needs{};
  bool needs_users = false;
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
  /// What a recommendation of mixed types widens, and to which type.
  std::vector<Candidate> widened{};
  const Format* wide = &binary64;
  /// The kernels' parameters whose type the recommendation changes.
  std::vector<std::string> host_changes{};
  std::vector<TypeTrial> trials{};
  /// Unset if there is no recommendation, or its change cannot be written as a patch. An empty text
  /// says that nothing needs to change.
  std::optional<std::string> patch{};
  /// The lines of the patch that no file on disk has, before and after, as text for the summary.
  std::string change_by_hand{};
  std::vector<ReferenceFinding> references{};
  /// Clauses that say what was not checked. The summary adds them to a PASS verdict.
  std::vector<std::string> unchecked{};
  std::vector<std::string> notes{};
  /// The text of each file that has a ranked line.
  std::map<std::string, std::string> sources{};

  /// The largest `uncertainty` of any output.
  double uncertainty() const;
  /// Whether `error` is within --tolerance even with the errors of the reference and of rounded
  /// float arguments added.
  bool surely_meets(double error) const {
    return error + uncertainty() + argument_error.value_or(0) <= questions.tolerance.value();
  }
};

/// Returns 1 if the code misses the tolerance or rounding does not explain a --reference array, and
/// otherwise 3 if a question has no answer.
ExitStatus exit_status(const PrecisionFindings& findings);
/// The reason for that status, for the summary's last line. Empty if there is nothing to say.
std::string verdict_clause(const PrecisionFindings& findings);
/// Whether any output's true error is unknown.
bool has_unknown_error(const PrecisionFindings& findings);
/// Whether the reference changes from run to run in any output.
bool differs_from_itself(const PrecisionFindings& findings);
/// The names of the outputs that pass the test, cut to a few.
std::vector<std::string> outputs_that(const PrecisionFindings& findings,
                                      const std::function<bool(const OutputFinding&)>& test);

}  // namespace clprec
