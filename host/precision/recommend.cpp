#include "host/precision/recommend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "host/precision/findings_text.hpp"
#include "host/support/stopwatch.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

class Recommender {
 public:
  Recommender(const Study& study, const RecommendInputs& inputs, const StudyProgress& progress,
              PrecisionFindings& findings)
      : study_(study),
        model_(study.model),
        inputs_(inputs),
        progress_(progress),
        findings_(findings),
        tolerance_(findings.questions.tolerance.value()),
        from_arguments_(findings.argument_error.value_or(0)) {
    for (const OutputFinding& output : findings.outputs) {
      reference_error_ = std::max(reference_error_, output.reference_error.value().largest());
      own_error_ = std::max(own_error_, output.error.largest());
    }
  }

  std::optional<TypePlan> run() {
    if (!inputs_.blind_spot.empty()) {
      // The error that was seen is real, but the whole may be larger.
      if (misses_as_written()) findings_.as_written = ToleranceVerdict::misses;
      findings_.conclusion = fmt::format(
          "{}No type can be said to meet {:g}, since {}.",
          misses_as_written() ? "The error that can be seen is too large already. " : "",
          tolerance_, inputs_.blind_spot);
      return std::nullopt;
    }
    if (shows_nothing()) {
      findings_.conclusion =
          "Every floating-point result is zero, infinite or NaN, so these inputs show nothing.";
      return std::nullopt;
    }
    std::optional<TypePlan> plan =
        reference_error_ > tolerance_ / 2 ? beyond_the_reference() : cheapest();
    if (misses_as_written() || findings_.recommendation == TypeChoice::none) {
      findings_.as_written = ToleranceVerdict::misses;
    } else if (findings_.recommendation && surely_meets(own_error_)) {
      findings_.as_written = ToleranceVerdict::meets;
    }
    return plan;
  }

 private:
  bool misses_as_written() const {
    double error = own_error_;
    if (error == infinity && model_.rounds_in_reference()) {
      // An integer that changes may hold the bits of a float, which one rounding changes.
      error = 0;
      for (const OutputFinding& output : findings_.outputs)
        error = std::max(error, output.error.worst);
    }
    return error > tolerance_ + reference_error_;
  }

  /// Whether `error` is within the tolerance even with the errors of the reference and of rounded
  /// float arguments added.
  bool surely_meets(double error) const {
    return error + reference_error_ + from_arguments_ <= tolerance_;
  }

  /// The sentence that says why float is not enough. The trial of float must have run.
  std::string why_not_float() const {
    const double error = trial_for(TypeChoice::f32).error + reference_error_;
    std::string moves = fmt::format("the rounding of float arguments can move the results by {}",
                                    relative_text(from_arguments_));
    if (error <= tolerance_)
      return fmt::format("Float meets it only if the arguments are exact{}: {}.",
                         inputs_.rounded_arguments ? "" : ", as --exact-arguments would state",
                         moves);
    return surely_meets(0) ? "Float misses." : fmt::format("Float misses, and {}.", moves);
  }

  const TypeTrial& trial_for(TypeChoice choice) const {
    return *std::find_if(findings_.trials.begin(), findings_.trials.end(),
                         [choice](const TypeTrial& t) { return t.types == choice; });
  }

  std::optional<TypePlan> cheapest() {
    const bool is_downward = model_.widest == &binary64;
    const TypePlan in_float{model_.widest == &binary32 ? nullptr : &binary32};
    if (tolerance_ >= pow2(-binary16.precision - 1) || is_exact()) {
      const TypePlan in_half{model_.widest == &binary16 ? nullptr : &binary16};
      if (meets(TypeChoice::f16, in_half)) return conclude(TypeChoice::f16, in_half, "Half meets");
    }
    if (meets(TypeChoice::f32, in_float)) {
      if (is_downward) trial_of(TypeChoice::f64, {});
      return conclude(TypeChoice::f32, in_float, "Float meets");
    }
    std::optional<TypePlan> mixed;
    if (tolerance_ >= pow2(-binary32.precision) && surely_meets(0)) mixed = search(in_float);
    // Code that has some double may need more of it.
    const TypePlan all{is_downward && surely_meets(own_error_) ? nullptr : &binary64};
    const bool double_meets = meets(TypeChoice::f64, all);
    if (mixed)
      return conclude(
          TypeChoice::mixed, *mixed,
          fmt::format("{} With {} in double, the code meets", why_not_float(), named(*mixed)));
    if (double_meets)
      return conclude(TypeChoice::f64, all,
                      why_not_float() + " No smaller change was found to do. Double meets");
    findings_.conclusion =
        "Float misses. Two ways of computing in double differ by more than the tolerance too.";
    findings_.recommendation = TypeChoice::none;
    return std::nullopt;
  }

  bool shows_nothing() const {
    bool has_real = false;
    for (const Study::Read& read : study_.reads) {
      if (read.scale->has_digits) return false;
      has_real = has_real || read.scale->relative_to != RelativeTo::exact;
    }
    return has_real && std::all_of(findings_.outputs.begin(), findings_.outputs.end(),
                                   [](const OutputFinding& o) { return o.error.is_within(0); });
  }

  /// Whether the user's code has no error at all, in which case a narrower type may have none
  /// either.
  bool is_exact() const {
    return model_.widest != &binary64 &&
           std::all_of(findings_.outputs.begin(), findings_.outputs.end(),
                       [](const OutputFinding& o) { return o.error.is_within(0); });
  }

  std::optional<TypePlan> beyond_the_reference() {
    const bool keeps_types = model_.rounds_in_reference();
    const std::string moves = reference_error_ == infinity
                                  ? "changes an integer, or a result that is zero or not finite"
                                  : "moves the results by " + relative_text(reference_error_);
    if (keeps_types || reference_error_ <= tolerance_) {
      findings_.conclusion =
          fmt::format("The reference is not accurate enough to tell: rounding in double{} {}.",
                      keeps_types ? ", and where the code must keep its type," : "", moves);
    } else {
      findings_.recommendation = TypeChoice::none;
      findings_.conclusion = fmt::format(
          "Not even double meets {:g}: rounding in double {}. It takes a better conditioned "
          "method.",
          tolerance_, moves);
    }
    return std::nullopt;
  }

  bool can_run(const Target& device, const TypePlan& plan) const {
    const Format* needed = plan.doubled.empty() ? plan.base : &binary64;
    return needed == nullptr || device.info.type(*needed).supported;
  }

  /// Runs the code with the plan's types on each device that has them. If it runs on none, the
  /// types are simulated.
  TypeTrial run_on(const Study& study, const TypePlan& plan, bool is_timed) {
    const bool is_own = plan.is_own();
    TypeTrial trial{};
    for (const Target* device : inputs_.devices) {
      if (!can_run(*device, plan)) {
        trial.left_out.insert(device->info.name);
        continue;
      }
      try {
        const WorkloadVariant variant =
            is_own ? as_recorded(model_.workload) : model_.retyped(plan);
        const bool is_first = !trial.seconds;
        const Stopwatch clock;
        // The first launch of a kernel may compile it.
        for (int i = 0; i == 0 || (is_timed && is_first && i < 5 &&
                                   (i < 2 ? trial.seconds < 1.0 : clock.seconds() < 1));
             ++i) {
          trial.error = std::max(
              trial.error, largest_of(study.errors_of(variant, device, [&](Replay& replay) {
                if (is_first)
                  trial.seconds = std::min(trial.seconds.value_or(infinity), replay.seconds());
              })));
        }
      } catch (const std::runtime_error& failure) {
        if (is_own) throw;
        trial.left_out.insert(device->info.name);
        std::string why = failure.what();
        std::replace(why.begin(), why.end(), '\n', ' ');
        if (is_timed) findings_.notes.push_back("With other types, the code did not run: " + why);
      }
    }
    if (!trial.seconds) trial.error = largest_of(study.errors_of(model_.simulated(plan)));
    return trial;
  }

  TypeTrial& trial_of(TypeChoice choice, const TypePlan& plan) {
    progress_(fmt::format("trying {}", name_of(choice)));
    std::erase_if(findings_.trials,
                  [choice](const TypeTrial& trial) { return trial.types == choice; });
    TypeTrial& trial = findings_.trials.emplace_back(run_on(study_, plan, true));
    trial.types = choice;
    return trial;
  }

  /// Whether the plan meets the tolerance, on fresh inputs too. Inputs on which it misses are kept
  /// in `missed_draws_`, for the search for mixed types.
  bool meets(TypeChoice choice, const TypePlan& plan) {
    TypeTrial& trial = trial_of(choice, plan);
    if (plan.is_own()) trial.error = std::max(trial.error, own_error_);
    if (choice == TypeChoice::f64) return trial.error + reference_error_ <= tolerance_;
    for (auto fresh = inputs_.fresh.begin();
         surely_meets(trial.error) && fresh != inputs_.fresh.end(); ++fresh) {
      progress_(fmt::format("trying {} on fresh inputs", name_of(choice)));
      missed_draws_.emplace_back(model_, *fresh, study_.target, findings_.questions.measure);
      trial.error = std::max(trial.error, run_on(missed_draws_.back(), plan, false).error);
      if (surely_meets(trial.error) || choice == TypeChoice::f16) missed_draws_.pop_back();
    }
    if (plan.is_own()) own_error_ = trial.error;
    return surely_meets(trial.error);
  }

  double simulated_error(const TypePlan& plan) const {
    progress_(fmt::format("trying {} in double", plan.doubled.size()));
    double error = largest_of(study_.errors_of(model_.simulated(plan)));
    for (const Study& other : missed_draws_)
      error = std::max(error, largest_of(other.errors_of(model_.simulated(plan))));
    return error + reference_error_ + from_arguments_;
  }

  /// Removes from `plan.doubled` as many of `some` as it can while the error stays within `goal`.
  /// `is_hopeless` says that removing them all is already known to fail.
  void drop(TypePlan& plan, std::span<const std::size_t> some, double goal,
            bool is_hopeless = false) const {
    TypePlan fewer = plan;
    for (const std::size_t candidate : some) fewer.doubled.erase(candidate);
    if (some.empty() || (!is_hopeless && simulated_error(fewer) <= goal)) {
      plan = fewer;
    } else if (some.size() > 1) {
      const std::size_t before = plan.doubled.size();
      drop(plan, some.first(some.size() / 2), goal);
      drop(plan, some.subspan(some.size() / 2), goal,
           before - plan.doubled.size() == some.size() / 2);
    }
  }

  std::optional<TypePlan> search(const TypePlan& start) {
    // The simulation rounds a little differently from the real code, and other inputs may be
    // harder. So the search aims below the tolerance, by a growing margin.
    for (const double margin : {2, 4, 16}) {
      TypePlan plan = start;
      std::map<Candidate::Kind, std::vector<std::size_t>> by_kind;
      for (std::size_t c = 0; c < model_.candidates.size(); ++c) {
        by_kind[model_.candidates[c].kind].push_back(c);
        plan.doubled.insert(c);
      }
      TypePlan inside = plan;
      for (const std::size_t c : by_kind[Candidate::Kind::host_data]) inside.doubled.erase(c);
      const double attainable = simulated_error(inside);
      const double goal =
          attainable > tolerance_
              ? tolerance_ / margin
              : std::min(std::max(tolerance_ / margin, 1.01 * attainable), tolerance_);
      for (const auto& [kind, some] : by_kind) drop(plan, some, goal);
      const auto is_doubled = [&plan](std::size_t c) { return plan.doubled.contains(c); };
      const std::vector<std::size_t>& of_host = by_kind[Candidate::Kind::host_data];
      const std::vector<std::size_t>& variables = by_kind[Candidate::Kind::variable];
      if (!of_host.empty() && std::all_of(of_host.begin(), of_host.end(), is_doubled) &&
          std::all_of(variables.begin(), variables.end(), is_doubled))
        break;
      if (!plan.doubled.empty() && meets(TypeChoice::mixed, plan)) return plan;
    }
    std::erase_if(findings_.trials,
                  [](const TypeTrial& trial) { return trial.types == TypeChoice::mixed; });
    return std::nullopt;
  }

  std::string named(const TypePlan& plan) const {
    std::vector<std::string> names;
    for (const std::size_t c : plan.doubled) {
      const auto& [kind, own, line] = model_.candidates[c];
      names.push_back(
          kind == Candidate::Kind::arithmetic
              ? fmt::format("the arithmetic of line {}", line.number)
              : fmt::format("{} (line {})", fmt::join(at_most(own, 4), "/"), line.number));
    }
    return fmt::format("{}", fmt::join(at_most(names, 12), ", "));
  }

  std::optional<TypePlan> conclude(TypeChoice choice, const TypePlan& plan,
                                   const std::string& claim) {
    const TypeTrial& trial = trial_for(choice);
    const bool is_fresh = !inputs_.fresh.empty() && choice != TypeChoice::f64;
    findings_.conclusion = fmt::format(
        "{} {:g} on these inputs{}{}{}.", claim, tolerance_,
        is_fresh ? fmt::format(" and on {} fresh draws", inputs_.fresh.size()) : "",
        findings_.scope,
        !trial.seconds ? ", in a simulation: the changed code did not run on the device"
        : trial.left_out.empty()
            ? ""
            : fmt::format(", but it did not run on {}", fmt::join(trial.left_out, " or ")));
    findings_.recommendation = choice;
    for (const std::size_t c : plan.doubled) findings_.needs_double.push_back(model_.candidates[c]);
    return plan.is_own() ? std::nullopt : std::optional(plan);
  }

  const Study& study_;
  const PrecisionModel& model_;
  const RecommendInputs& inputs_;
  const StudyProgress& progress_;
  PrecisionFindings& findings_;
  double tolerance_;
  /// How far the rounding of float arguments can move any output.
  double from_arguments_;
  /// The largest error of the reference.
  double reference_error_ = 0;
  /// The largest error of the code as written.
  double own_error_ = 0;
  std::list<Study> missed_draws_;
};

}  // namespace

std::optional<TypePlan> recommend(const Study& study, const RecommendInputs& inputs,
                                  const StudyProgress& progress, PrecisionFindings& findings) {
  return Recommender(study, inputs, progress, findings).run();
}

}  // namespace clprec
