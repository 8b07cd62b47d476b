#include "host/tools/digits/digits.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "host/precision/findings_text.hpp"
#include "host/support/terminal.hpp"
#include "host/tools/digits/amplified_runs.hpp"
#include "host/tools/digits/any_device.hpp"
#include "host/tools/digits/confirming_runs.hpp"
#include "host/tools/digits/double_trials.hpp"
#include "host/tools/digits/faithfulness.hpp"
#include "host/tools/digits/judge_output.hpp"
#include "host/tools/digits/line_search.hpp"
#include "host/tools/digits/references.hpp"

namespace clprec {
namespace {

/// Two come first, to show what changes without random rounding. The last leaves its files.
constexpr std::size_t plain_runs = 3;
/// The last random runs, whose kernels' arguments are compared with the plain run's.
constexpr std::uint32_t watched_runs = 4;

class DigitsStudy {
 public:
  explicit DigitsStudy(const DigitsConfig& config)
      : config_(config),
        references_(references_of(config)),
        imagines_devices_(config.imagines_devices || !references_.empty()),
        measurement_(config),
        findings_{.program = config.record.program,
                  .tolerance = config.tolerance,
                  .moves_arguments = !config.has_exact_arguments} {}

  DigitsFindings run() {
    announce();
    if (run_first() && run_plain())
      check_rewriting(measurement_, measurement_.plain_traffic, findings_);
    if (goes_on()) check_steadiness();
    if (goes_on()) round_at_random();
    for (const ProbingRun& probe : probes) {
      if (goes_on()) run_probe(probe);
    }
    if (goes_on()) shake();
    if (goes_on()) look_for_shared_errors(measurement_, measurement_.outputs, {});
    if (goes_on() && config_.tolerance) run_widened();
    if (goes_on())
      confirm_misses(measurement_, measurement_.outputs, {}, findings_.moves_arguments);
    if (goes_on() && imagines_devices_) imagine_devices();
    note_doubts();
    if (goes_on() && config_.ranks_lines) explain();
    if (measurement_.runner.has_swapped()) run_last();
    if (findings_.problem.empty()) judge();
    findings_.runs = measurement_.runner.runs_done();
    return std::move(findings_);
  }

 private:
  bool goes_on() const { return findings_.problem.empty() && findings_.failure.empty(); }
  Repeatability repeatability() const { return measurement_.repeatability(); }

  void announce() {
    // One run checks the rewriting.
    const std::size_t usual = plain_runs + 1 + probes.size() + usual_amplified_runs + config_.runs +
                              (imagines_devices_ ? imagined_devices : 0);
    // One run of the check is usual, and the shaken run takes its place here. A tolerance adds the
    // run in double.
    const std::size_t further =
        most_runs_of_check + most_amplified_runs - usual_amplified_runs +
        most_confirming_runs(config_) + (config_.tolerance ? 1 : 0) +
        (config_.ranks_lines ? most_runs_of_search() + most_runs_of_trials(config_) : 0);
    measurement_.runner.planned_runs = usual;
    const std::string text =
        fmt::format("clprec: the program will run {} times, and up to {} times more {}.", usual,
                    further, config_.ranks_lines ? "for --lines" : "if a check needs that");
    std::fputs(wrapped(text).c_str(), stderr);
  }

  bool run_first() {
    ProgramRun run = measurement_.run({.activity = "plain", .notes_traffic = true});
    if (!run.failure.empty()) {
      findings_.problem = "as it is, the program " + run.failure;
      return false;
    }
    measurement_.plain_traffic = std::move(run.traffic);
    findings_.devices = measurement_.plain_traffic.devices();
    for (std::size_t o = 0; o < run.outputs.size(); ++o) {
      measurement_.outputs.emplace_back(std::move(run.outputs[o]), config_);
      for (const NamedReference& reference : references_) {
        if (auto reading = reference.read_for(measurement_.runner.sources()[o]))
          reference_readings_.emplace_back(o, std::move(*reading));
      }
    }
    if (std::ranges::all_of(measurement_.outputs, [](const auto& o) { return o.size() == 0; }))
      findings_.problem = measurement_.runner.unread_output().empty()
                              ? "the program puts out no number; name its results with --file"
                              : "its output cannot be read: " + measurement_.runner.unread_output();
    return goes_on();
  }

  bool run_plain() {
    const ProgramRun run = measurement_.run({.activity = "plain", .notes_traffic = true});
    if (!run.failure.empty()) {
      if (goes_on()) findings_.problem = "in a further plain run, the program " + run.failure;
      return false;
    }
    measurement_.add(run, &OutputMoves::repeated);
    kernels_not_rerun_.merge(measurement_.plain_traffic.kernels_missing_in(run.traffic));
    if (run.traffic.reads_same_as(measurement_.plain_traffic)) return true;
    measurement_.results_repeat = false;
    if (run.traffic.is_sent_other_data_than(measurement_.plain_traffic))
      measurement_.is_sent_other_data = true;
    if (measurement_.is_sent_other_data) check_steadiness();
    return goes_on();
  }

  void run_last() {
    measurement_.runner.planned_runs = measurement_.runner.runs_done() + 1;
    std::vector<std::vector<std::size_t>> known;
    known.reserve(measurement_.outputs.size());
    for (const OutputMoves& output : measurement_.outputs)
      known.push_back(output.seen_to_change_by_themselves(repeatability()));
    if (run_plain()) measurement_.runner.leave_files();
    if (goes_on()) check_steadiness();
    for (std::size_t o = 0; o < known.size(); ++o) {
      OutputMoves& output = measurement_.outputs[o];
      for (const std::size_t i : output.seen_to_change_by_themselves(repeatability())) {
        if (!std::ranges::binary_search(known[o], i)) withdraw_what_may_rest_on(output, i);
      }
    }
  }

  /// A number that changes slowly, such as the free memory, has passed for a result until now.
  void withdraw_what_may_rest_on(OutputMoves& output, std::size_t i) {
    const auto since = [&] {
      return fmt::format(
          "since only the last run showed that {} of {} changes by itself; --skip-line leaves it "
          "out",
          number_and_place(output, i), output.plain.name);
    };
    if (std::exchange(output.miss_evidence, MissEvidence::none) == MissEvidence::confirmed)
      findings_.notes.push_back(fmt::format("No miss is confirmed, {}.", since()));
    if (findings_.lines.empty() && findings_.trials.empty()) return;
    findings_.unanswered.push_back("no line is ranked, " + since());
    findings_.lines.clear();
    findings_.sources.clear();
    findings_.trials.clear();
    findings_.conclusion.clear();
    if (findings_.need) findings_.need = DoubleNeed::unknown;
  }

  /// Sets the problem if plain runs differ in a way that would hide what rounding does.
  void check_steadiness() {
    for (const OutputMoves& output : measurement_.outputs) {
      const std::string number = first_with_role(output, repeatability(), NumberRole::unsteady);
      if (number.empty() || !findings_.problem.empty()) continue;
      findings_.problem = fmt::format(
          "{} changes from one plain run to the next. {}", number,
          measurement_.is_sent_other_data
              ? "The program sends other data to its device each time. If those are unseeded "
                "random numbers, give it a fixed seed. --skip-line leaves out a time"
              : "If the program uses random numbers, give it a fixed seed. Otherwise it may have a "
                "race, which clprec analyze looks for. --skip-line leaves out a time");
    }
  }

  /// False if the program fails, which is a finding.
  bool add_run(const RerunPlan& plan, Envelope OutputMoves::* series, const char* circumstance) {
    const ProgramRun run = measurement_.run(plan);
    if (!run.failure.empty()) {
      findings_.failure = fmt::format("{}, the program {}", circumstance, run.failure);
    } else if (run.kernels.names.empty()) {
      findings_.problem = "a later run launches no kernel, so the program may keep its results";
    } else {
      measurement_.add(run, series);
      if (measurement_.lost_argument.empty())
        measurement_.lost_argument = measurement_.plain_traffic.first_lost_argument(run.traffic);
    }
    return goes_on();
  }

  void round_at_random() {
    const auto runs = static_cast<std::uint32_t>(config_.runs);
    for (std::uint32_t r = 0; r < runs; ++r, ++findings_.random_runs) {
      if (!add_run({"rounding at random", SwappedCode{}, measurement_.at_random(r, runs),
                    r + watched_runs >= runs},
                   &OutputMoves::random, "under random rounding"))
        return;
    }
  }

  void run_probe(const ProbingRun& probe) {
    const ProgramRun run =
        measurement_.run({probe.activity, SwappedCode{}, measurement_.once(probe.way)});
    if (run.failure.empty()) return measurement_.add(run, probe.series);
    findings_.doubts.push_back(fmt::format("it is unknown whether {}, since if {}, the program {}",
                                           probe.question, probe.change, run.failure));
  }

  bool has_dependent_number() const {
    return std::ranges::any_of(measurement_.outputs, [this](const OutputMoves& output) {
      return depends_on_rounding(output, repeatability());
    });
  }

  /// Tells the results among the numbers that stay from the constants.
  void shake() {
    if (!config_.tolerance && !imagines_devices_ && has_dependent_number()) return;
    ++measurement_.runner.planned_runs;
    const ProgramRun run = measurement_.run({"telling results from constants", SwappedCode{},
                                             measurement_.once(RoundingWay::shaken), true});
    measurement_.add(run, &OutputMoves::shaken);
    is_exact_ = run.traffic.reads_same_as(measurement_.plain_traffic);
  }

  /// Only less noise moves a result that is at its limit, such as a flag that every run sets. It
  /// also tells a wrong count from one that only random rounding spoils.
  void run_widened() {
    // Such a kernel is a doubt of its own.
    if (!measurement_.kernels.unswapped.empty()) return;
    if (!measurement_.kernels.have_double) {
      findings_.notes.emplace_back(
          "The verdict is not checked against double inside the kernels, since the device lacks "
          "it.");
      return;
    }
    ++measurement_.runner.planned_runs;
    const ProgramRun run =
        measurement_.run({"trying double inside the kernels",
                          {{SwappedCode::strict, "", measurement_.kernels.names}}});
    if (run.obstacle().empty()) return measurement_.add(run, &OutputMoves::widened);
    findings_.doubts.push_back(
        "the results cannot be checked with the kernels in double inside, since " + run.obstacle());
  }

  void imagine_devices() {
    for (std::uint32_t device = 0; device < imagined_devices; ++device) {
      RoundingControl control = measurement_.at_random(0, 1);
      control.device = device;
      if (!add_run({"imagining another device", {{SiteForm::imagines_devices}}, control},
                   &OutputMoves::on_devices, "with the results that another device may give"))
        return;
    }
  }

  void note_doubts() {
    const LaunchedKernels& kernels = measurement_.kernels;
    findings_.unswapped = kernels.unswapped;
    std::vector<std::string> names;
    for (const auto& [name, why] : kernels.unswapped) names.push_back(name);
    if (!names.empty())
      findings_.doubts.push_back(fmt::format("{} without random rounding: {}",
                                             counted(names.size(), "kernel", "runs", "run"),
                                             fmt::join(at_most(names, 5), ", ")));
    if (!kernels_not_rerun_.empty())
      findings_.doubts.push_back(fmt::format(
          "only the first run launches {}, so the program may keep results from it",
          fmt::join(at_most(std::vector(kernels_not_rerun_.begin(), kernels_not_rerun_.end()), 5),
                    ", ")));
    if (measurement_.may_stop_early())
      findings_.doubts.push_back(fmt::format(
          "{} has no right digit, and nothing shows that the iteration makes up for that. "
          "If it stops before it converges, every run may have the same error. "
          "A solver that stops at a tolerance can be judged",
          measurement_.lost_argument));
    std::set<std::string> unfollowed = kernels.rounding.unfollowed;
    unfollowed.merge(measurement_.plain_traffic.image_roundings(kernels.written_images));
    if (!unfollowed.empty())
      findings_.doubts.push_back(
          fmt::format("random rounding does not reach into {}", fmt::join(unfollowed, ", ")));
    if (!measurement_.runner.unread_output().empty())
      findings_.notes.push_back(
          fmt::format("Standard output is not judged: {}.", measurement_.runner.unread_output()));
    if (!goes_on() || has_dependent_number()) return;
    if (is_exact_) {
      findings_.notes.emplace_back("No rounding in the kernels changes what the program reads.");
    } else {
      findings_.doubts.emplace_back(
          "no number is seen to depend on the kernels' rounding, so too few digits are printed to "
          "tell, or only counts that are at their limit");
    }
  }

  void explain() {
    bool moves = false;
    bool meets = config_.tolerance.has_value();
    for (const OutputMoves& output : measurement_.outputs) {
      const OutputDigits digits = judge_output(output, repeatability(), config_.tolerance);
      moves = moves || digits.error.value_or(0) != 0;
      meets = meets && digits.verdict == ToleranceVerdict::meets;
    }
    if (meets && findings_.doubts.empty()) findings_.need = DoubleNeed::nothing;
    if (!moves) {
      findings_.notes.emplace_back("No line is ranked, since no number moves.");
      return;
    }
    measurement_.runner.planned_runs +=
        most_runs_of_search(measurement_.kernels.rounding.lines.size());
    search_lines(measurement_, findings_);
    if (!meets) try_double_inside(measurement_, findings_);
  }

  void judge() {
    for (std::size_t o = 0; o < measurement_.outputs.size(); ++o) {
      const OutputMoves& output = measurement_.outputs[o];
      OutputDigits digits = judge_output(output, repeatability(), config_.tolerance);
      if (output.random.runs == 0)
        digits.error = digits.digits = digits.median_digits = std::nullopt;
      const bool is_unsure = !findings_.doubts.empty() || !findings_.failure.empty();
      if (digits.verdict == ToleranceVerdict::meets && is_unsure)
        digits.verdict = ToleranceVerdict::unknown;
      const bool is_idle = o == 0 && digits.judged == 0 && digits.doubts.empty();
      if (imagines_devices_) answer_for_devices(o, is_idle, digits);
      if (o == 0 && digits.verdict != ToleranceVerdict::meets && !is_unsure &&
          !config_.files.empty())
        digits.notes.emplace_back("To judge only the files, give --skip-line '*'.");
      if (!is_idle || digits.set_aside != 0) findings_.outputs.push_back(std::move(digits));
    }
    // The user's options are no part of the rewritten code, so their effect is among the moves.
    if (measurement_.kernels.use_fast_math)
      findings_.notes.emplace_back(
          "The program is built with fast math, whose errors count. --lines ranks no line by "
          "them.");
  }

  void answer_for_devices(std::size_t o, bool is_idle, OutputDigits& digits) {
    const OutputMoves& output = measurement_.outputs[o];
    const std::string obstacle = !findings_.failure.empty() ? "the program fails"
                                 : !findings_.doubts.empty()
                                     ? findings_.doubts[0]
                                     : add_device_tolerance(output, repeatability(), digits);
    if (!obstacle.empty() && !is_idle)
      findings_.unanswered.push_back(fmt::format(
          "no tolerance for other devices is given for {}, since {}", digits.name, obstacle));
    if (digits.tolerance) {
      const OutputSource& source = measurement_.runner.sources()[o];
      const std::string own = o == 0 ? "this.log" : source.file;
      const std::size_t stem = own.rfind('/', array_path(own).size()) + 1;
      digits.command +=
          fmt::format(" {} {}", shell_word(o == 0 ? "other.log" : "other-" + own.substr(stem)),
                      shell_word(own));
    }
    for (const auto& [place, reading] : reference_readings_) {
      if (place != o) continue;
      ReferenceFinding& found =
          findings_.references.emplace_back(ReferenceFinding{digits.name, reading.name});
      found.evidence = fmt::format("There is no tolerance, since {}.", obstacle);
      if (digits.tolerance)
        judge_reference(output, repeatability(), *digits.tolerance, reading, found);
      if (found.verdict != ReferenceVerdict::not_rounding || !measurement_.kernels.use_fast_math)
        continue;
      found.verdict = ReferenceVerdict::unknown;
      found.evidence += " But under fast math, a device may err by more.";
    }
  }

  const DigitsConfig& config_;
  std::vector<NamedReference> references_;
  bool imagines_devices_;
  Measurement measurement_;
  DigitsFindings findings_;
  std::set<std::string> kernels_not_rerun_;
  /// Each with the index of its output.
  std::vector<std::pair<std::size_t, OutputReading>> reference_readings_;
  /// The shaken run has read the plain run's bits, so no result is inexact.
  bool is_exact_ = false;
};

}  // namespace

DigitsFindings find_digits(const DigitsConfig& config) { return DigitsStudy(config).run(); }

}  // namespace clprec
