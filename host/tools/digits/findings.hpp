// What `clprec digits` found. docs/clprec.schema.json has the fields.
#pragma once

#include "host/precision/findings.hpp"
#include "host/trace/step.hpp"

namespace clprec {

enum class DigitMark : std::uint8_t { none, doubtful, set_aside, too_few_digits };
constexpr std::string_view name_of(DigitMark mark) {
  return name_in(std::array{"none", "doubtful", "set-aside", "too-few-digits"}, mark);
}

/// A line of the program's text.
struct MarkedLine {
  /// Counted from 1.
  std::size_t number;
  std::vector<std::pair<std::string, DigitMark>> parts{};
  /// The largest error of its judged numbers.
  double error = 0;
};

/// What another device's output may differ by. Each number is within `atol`, or else within both
/// `rtol` and `ulp`.
struct DeviceTolerance {
  double ulp = 0;
  double rtol = 0;
  double atol = 0;
};

struct OutputDigits {
  std::string name;
  bool is_text = false;
  std::size_t judged = 0;
  std::size_t set_aside = 0;
  /// Of the judged numbers, those that no run moves. Nothing is known of their errors.
  std::size_t constants = 0;
  /// The largest relative error of any number, and the digits that it leaves. A number's error is
  /// estimated by the root mean square of its moves. Empty if no number is judged.
  std::optional<double> error{};
  std::optional<double> digits{};
  /// The largest relative move in any run.
  double bound = 0;
  /// The most that an error which every rounding shares may be. Empty if there is no sign of one.
  std::optional<double> shared_error{};
  /// For an array: the digits of its median element.
  std::optional<double> median_digits{};
  RelativeTo relative_to = RelativeTo::element;
  /// The number with that error, such as "0.25 in line 3". Empty if nothing moves.
  std::string worst{};
  ToleranceVerdict verdict = ToleranceVerdict::unknown;
  /// Random rounding moves it beyond the tolerance, and it is not yet known to miss.
  bool awaits_confirming = false;
  /// How random rounding changes the text or the shape, as a clause. Empty if it does not.
  std::string change_of_form{};
  /// Clauses that say why it cannot be said to meet a tolerance.
  std::vector<std::string> doubts{};
  std::vector<std::string> notes{};
  /// All lines of a short text, or the most telling ones of a long one.
  std::vector<MarkedLine> lines{};
  std::size_t all_lines = 0;
  /// For --any-device. Without a tolerance, `command` is empty, and a note says why.
  std::optional<DeviceTolerance> tolerance{};
  std::string command{};
};

struct RankedLine : Statement {
  /// The parameter's name, if this stands for the host's rounding of an argument.
  std::string argument{};
  /// Its part of the squared moves of all lines, from 0 to 1.
  double share = 0;
};

/// What it takes to meet the tolerance.
enum class DoubleNeed : std::uint8_t { unknown, nothing, inside_kernels, arguments, buffers };
constexpr std::string_view name_of(DoubleNeed need) {
  return name_in(std::array{"unknown", "nothing", "inside-kernels", "arguments", "buffers"}, need);
}

/// Runs in which some kernels compute in double, while their arguments and buffers keep their
/// types.
struct DoubleTrial {
  std::vector<std::string> kernels;
  bool moves_arguments = true;
  /// The largest error that is left. Empty if the trial did not run.
  std::optional<double> error{};
  ToleranceVerdict verdict = ToleranceVerdict::unknown;
};

/// What the rewritten kernels give while nothing rounds at random.
enum class Faithfulness : std::uint8_t {
  unchecked,
  plain_bits,
  /// The plain run's output. What the program reads from its device differs, or is unknown.
  plain_output,
  /// The results of the user's code when it is built without contraction and fast math.
  strict_bits,
  /// The order of atomics changes the results, so no bits can be compared.
  not_comparable,
  other_bits
};
constexpr std::string_view name_of(Faithfulness faithfulness) {
  return name_in(std::array{"unchecked", "plain-bits", "plain-output", "strict-bits",
                            "not-comparable", "other-bits"},
                 faithfulness);
}

struct DigitsFindings {
  std::vector<std::string> program{};
  /// Those on which the program launches kernels.
  std::vector<step::Device> devices{};
  std::optional<double> tolerance{};
  std::size_t runs = 0;
  std::size_t random_runs = 0;
  bool moves_arguments = true;
  Faithfulness faithfulness = Faithfulness::unchecked;
  /// Why nothing can be concluded, as a clause. If this is set, there are no outputs.
  std::string problem{};
  /// How the program fails when its kernels round otherwise, as a clause.
  std::string failure{};
  /// Clauses that say why any error may be larger than its estimate.
  std::vector<std::string> doubts{};
  /// For each kernel that ran without random rounding, the reason.
  std::map<std::string, std::string> unswapped{};
  std::vector<OutputDigits> outputs{};
  std::vector<RankedLine> lines{};
  /// The text of each file that has a ranked line.
  std::map<std::string, std::string> sources{};
  std::vector<DoubleTrial> trials{};
  /// Empty unless --lines and --tolerance are given.
  std::optional<DoubleNeed> need{};
  /// What the trials show, in a sentence or two.
  std::string conclusion{};
  std::vector<ReferenceFinding> references{};
  /// Clauses that say which of --lines and --any-device has no answer, and why.
  std::vector<std::string> unanswered{};
  std::vector<std::string> notes{};

  /// The chance that a number's largest move is at least its error, since each run is as likely to
  /// end beyond the exact value as short of it.
  double confidence() const { return 1 - std::pow(0.5, static_cast<double>(random_runs)); }
};

/// Sentences on what was not checked, and on how the errors were measured.
std::vector<std::string> remarks_on_method(const DigitsFindings& findings);
ExitStatus exit_status(const DigitsFindings& findings);
std::string closing_line(const DigitsFindings& findings);
std::string summary(const DigitsFindings& findings);
std::string json_document(const DigitsFindings& findings);
std::string digits_page(const DigitsFindings& findings);

}  // namespace clprec
