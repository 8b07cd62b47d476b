#include "host/precision/recommend.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <list>

#include "host/precision/findings_text.hpp"
#include "host/precision/luck.hpp"
#include "host/precision/spread.hpp"
#include "host/precision/verdicts.hpp"
#include "host/support/stopwatch.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// A simulation rounds a little differently from the real code, and other inputs may be harder. So
/// the search for mixed types aims below the tolerance, by each of these factors in turn.
constexpr std::array search_margins{2.0, 4.0, 16.0};

std::string effect_text(double error) {
  return error == infinity ? "can change an integer, or a result that is zero or not finite"
                           : "can move the results by " + relative_text(error);
}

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
        from_arguments_(findings.argument_error.value_or(0)),
        reference_error_(findings.uncertainty()),
        luck_test_(study, tolerance_, inputs.random_seconds) {
    for (const OutputFinding& output : findings.outputs) {
      own_error_ = std::max(own_error_, output.error.largest());
      own_errors_.push_back(output.error);
    }
  }

  std::optional<TypePlan> run() {
    const std::string obstacle = why_no_type(study_, inputs_, findings_);
    std::optional<TypePlan> plan;
    if (obstacle.empty())
      plan = reference_error_ > tolerance_ / 2 ? beyond_the_reference() : cheapest();
    if (!obstacle.empty()) findings_.conclusion = obstacle;
    if (findings_.recommendation && surely_meets(own_error_))
      findings_.as_written = ToleranceVerdict::meets;
    judge_outputs(study_, inputs_, own_errors_, findings_);
    if (inputs_.devices.size() > 1 && !findings_.trials.empty())
      findings_.notes.emplace_back("Each error is the largest on any of the devices.");
    if (luck_test_.has_failed()) findings_.notes.emplace_back(luck_is_untested);
    // The error that was seen is real, but the whole may be larger.
    if (!obstacle.empty() && findings_.as_written == ToleranceVerdict::misses)
      findings_.conclusion.insert(0, "The error that can be seen is too large already. ");
    const auto unsure = outputs_that(findings_, [this](const OutputFinding& o) {
      return inputs_.unsure_outputs.contains(o.name) && !o.error.is_within(tolerance_);
    });
    if (!unsure.empty())
      findings_.conclusion += fmt::format(
          " The error shown for {} is too large, but may only come from giving the reference what "
          "the host computed in float.",
          fmt::join(unsure, ", "));
    findings_.conclusion.insert(0, outputs_that_meet_text(findings_));
    return plan;
  }

 private:
  bool surely_meets(double error) const { return findings_.surely_meets(error); }

  /// The sentence that says why half is not enough.
  const char* why_not_half() const {
    return lucky_.contains(TypeChoice::f16) ? "Half meets it only by luck." : "Half misses.";
  }

  /// The sentence that says why float is not enough. The trial of float must have run.
  std::string why_not_float() const {
    if (const auto luck = lucky_.find(TypeChoice::f32); luck != lucky_.end())
      return fmt::format("Float meets it only by luck: {}.", luck->second);
    const double error = trial_for(TypeChoice::f32).error + reference_error_;
    const std::string moves = "the rounding of float arguments " + effect_text(from_arguments_);
    if (error <= tolerance_)
      return fmt::format("Float meets it only if the arguments are exact{}: {}.",
                         inputs_.rounded_arguments ? "" : ", as --exact-arguments would state",
                         moves);
    const auto is_near = [this](const OutputError& own) { return own.worst <= tolerance_; };
    if (model_.rounds_in_reference() && own_error_ == infinity &&
        std::ranges::all_of(own_errors_, is_near))
      return "Float changes an integer, which may hold the bits of a float.";
    return surely_meets(0) ? "Float misses." : fmt::format("Float misses, and {}.", moves);
  }

  const TypeTrial& trial_for(TypeChoice choice) const {
    return *std::find_if(findings_.trials.begin(), findings_.trials.end(),
                         [choice](const TypeTrial& t) { return t.types == choice; });
  }

  std::optional<TypePlan> cheapest() {
    const bool is_downward = model_.widest == &binary64;
    // Code in float may keep some data in half. If it misses, that data must become float too.
    const bool has_half = std::any_of(model_.candidates.begin(), model_.candidates.end(),
                                      [](const Candidate& c) { return c.format == &binary16; });
    const bool stays = model_.widest == &binary32 && (!has_half || surely_meets(own_error_));
    const TypePlan in_float{stays ? nullptr : &binary32};
    const TypePlan in_half{model_.widest == &binary16 || has_only_half_buffers() ? nullptr
                                                                                 : &binary16};
    // Where results are NaN or infinite, the few that are left are no ground for a narrower type.
    const bool may_try_half = tolerance_ >= pow2(-binary16.precision - 1) || is_exact();
    if ((in_half.is_own() || (may_try_half && !has_nonfinite())) && meets(TypeChoice::f16, in_half))
      return conclude(TypeChoice::f16, in_half, "Half meets");
    if (const auto accumulating = with_float_inside())
      return conclude(
          TypeChoice::mixed, *accumulating,
          fmt::format("{} With {} in float, the code meets", why_not_half(), named(*accumulating)));
    if (meets(TypeChoice::f32, in_float)) {
      if (is_downward) trial_of(TypeChoice::f64, {});
      return conclude(
          TypeChoice::f32, in_float,
          has_half && !stays ? fmt::format("{} Float meets", why_not_half()) : "Float meets");
    }
    // An argument on the edge of a decision, such as a bin's bound, is no ground for a wider type.
    if (from_arguments_ == infinity && !inputs_.rounded_arguments &&
        trial_for(TypeChoice::f32).error + reference_error_ <= tolerance_) {
      findings_.conclusion = why_not_float();
      return std::nullopt;
    }
    std::optional<TypePlan> mixed;
    if (tolerance_ >= pow2(-binary32.precision) && surely_meets(0)) mixed = search(in_float);
    // Code that has some double may need more of it.
    const TypePlan all{is_downward && surely_meets(own_error_) ? nullptr : &binary64};
    const bool double_meets = meets(TypeChoice::f64, all);
    const bool keeps_floats =
        all.is_own() && std::ranges::any_of(model_.candidates, [](const Candidate& c) {
          return c.kind != Candidate::Kind::arithmetic && c.format != &binary64;
        });
    if (keeps_floats)
      findings_.notes.emplace_back(
          "The trial of double is the code as written, which keeps some narrower types.");
    if (mixed)
      return conclude(
          TypeChoice::mixed, *mixed,
          fmt::format("{} {} {} in double, the code meets", why_not_float(),
                      is_as_written(*mixed) ? "Change nothing: with" : "With", named(*mixed)));
    if (double_meets)
      return conclude(TypeChoice::f64, all,
                      fmt::format("{} No {} was found that suffices. {} meets", why_not_float(),
                                  all.is_own() ? "cheaper choice" : "smaller change",
                                  keeps_floats ? "As written, the code" : "Double"));
    if (const double apart = trial_for(TypeChoice::f64).error;
        apart > explained_distance * reference_error_) {
      findings_.conclusion = fmt::format(
          "Float misses. With its types changed to double, the code is {} from the reference, "
          "which "
          "rounding does not explain. It may depend on its types in another way, as through "
          "sizeof.",
          relative_text(apart));
      return std::nullopt;
    }
    findings_.conclusion =
        "Float misses. Two ways of computing in double differ by more than the tolerance too.";
    findings_.recommendation = TypeChoice::none;
    return std::nullopt;
  }

  /// Whether a plan of float and double has the very types that the user wrote.
  bool is_as_written(const TypePlan& plan) const {
    for (std::size_t c = 0; c < model_.candidates.size(); ++c) {
      const Candidate& candidate = model_.candidates[c];
      if (plan.widened.contains(c)
              ? candidate.format != &binary64
              : candidate.format != &binary32 && candidate.kind != Candidate::Kind::arithmetic)
        return false;
    }
    return true;
  }

  /// Such code gains nothing if its float arguments and variables become half too.
  bool has_only_half_buffers() const {
    std::set<const Format*> formats;
    for (const BufferFamily& family : model_.buffers.families) {
      for (const PackedNumber& number : family.packing.numbers)
        formats.insert(number.element->format);
    }
    formats.erase(nullptr);
    return model_.widest == &binary32 && formats == std::set{&binary16};
  }

  bool has_nonfinite() const {
    return std::any_of(study_.reads.begin(), study_.reads.end(),
                       [](const Study::Read& read) { return read.scale->nonfinite != 0; });
  }

  /// A plan that makes some of the code's half variables float, and leaves the host's data as it
  /// is.
  std::optional<TypePlan> with_float_inside() {
    if (model_.widest == &binary64 || surely_meets(own_error_)) return std::nullopt;
    std::map<Candidate::Kind, std::vector<std::size_t>> by_kind;
    TypePlan all{.wide = &binary32};
    for (std::size_t c = 0; c < model_.candidates.size(); ++c) {
      const Candidate& candidate = model_.candidates[c];
      if (candidate.format != &binary16 || candidate.kind == Candidate::Kind::host_data) continue;
      by_kind[candidate.kind].push_back(c);
      all.widened.insert(c);
    }
    const double attainable = all.widened.empty() ? infinity : simulated_error(all);
    if (attainable > tolerance_) return std::nullopt;
    for (const double margin : search_margins) {
      TypePlan plan = all;
      for (const auto& [kind, some] : by_kind) drop(plan, some, goal_for(attainable, margin));
      if (!plan.widened.empty() && meets(TypeChoice::mixed, plan)) return plan;
    }
    forget_mixed_trial();
    return std::nullopt;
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
    const std::string moves = effect_text(reference_error_);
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
    const Format* needed = plan.added_type();
    if (needed == &binary16 && !model_.why_unpatchable(plan).empty()) return false;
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
          const OutputErrors errors = study.errors_of(variant, device, [&](Replay& replay) {
            if (is_first)
              trial.seconds = std::min(trial.seconds.value_or(infinity), replay.seconds());
          });
          trial.error = std::max(trial.error, largest_of(errors));
          if (is_own) keep_largest(errors, own_errors_);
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

  /// Whether the plan meets the tolerance, on fresh inputs too, and if it is a change, not by luck.
  /// Inputs on which it misses are kept in `missed_draws_`, for the search for mixed types.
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
    if (!surely_meets(trial.error)) return false;
    check_luck(choice, plan);
    // The code as written is judged by the error that it has, and its luck is only told.
    return plan.is_own() || !lucky_.contains(choice);
  }

  /// A plan may meet the tolerance only because its roundings cancel. A search among many plans is
  /// likely to find such a one, if a few numbers set the error.
  void check_luck(TypeChoice choice, const TypePlan& plan) {
    progress_(fmt::format("trying {} with random rounding", name_of(choice)));
    lucky_.erase(choice);
    // The search fits its plans to the missed draws, so those are no evidence.
    const std::size_t draws =
        inputs_.is_all_fresh && missed_draws_.empty() ? inputs_.fresh.size() : 0;
    const double error = luck_test_.error_without_luck(plan, {draws, trial_for(choice).error});
    if (error <= tolerance_) return;
    lucky_[choice] = "other roundings " + effect_text(error);
    if (choice == TypeChoice::f16 && !plan.is_own())
      findings_.notes.push_back(
          fmt::format("Half meets {:g} only by luck: {}.", tolerance_, lucky_[choice]));
  }

  double simulated_error(const TypePlan& plan) {
    progress_(fmt::format("trying {} in {}", plan.widened.size(), plan.wide->name));
    double error = largest_of(study_.errors_of(model_.simulated(plan)));
    for (const Study& other : missed_draws_)
      error = std::max(error, largest_of(other.errors_of(model_.simulated(plan))));
    // Once a plan was lucky, the search also rounds each of its plans at random.
    if (!lucky_.empty() && error <= tolerance_)
      error = std::max(error, luck_test_.error_without_luck(plan));
    return error + reference_error_ + from_arguments_;
  }

  /// Removes from `plan.widened` as many of `some` as it can while the error stays within `goal`.
  /// `is_hopeless` says that removing them all is already known to fail.
  void drop(TypePlan& plan, std::span<const std::size_t> some, double goal,
            bool is_hopeless = false) {
    TypePlan fewer = plan;
    for (const std::size_t candidate : some) fewer.widened.erase(candidate);
    if (some.empty() || (!is_hopeless && simulated_error(fewer) <= goal)) {
      plan = fewer;
    } else if (some.size() > 1) {
      const std::size_t before = plan.widened.size();
      drop(plan, some.first(some.size() / 2), goal);
      drop(plan, some.subspan(some.size() / 2), goal,
           before - plan.widened.size() == some.size() / 2);
    }
  }

  /// Aims `margin` times below the tolerance. But it accepts `attainable`, the least error without
  /// a change to the host's data, if that meets the tolerance.
  double goal_for(double attainable, double margin) const {
    return attainable > tolerance_
               ? tolerance_ / margin
               : std::min(std::max(tolerance_ / margin, 1.01 * attainable), tolerance_);
  }

  void forget_mixed_trial() {
    std::erase_if(findings_.trials,
                  [](const TypeTrial& trial) { return trial.types == TypeChoice::mixed; });
  }

  std::optional<TypePlan> search(const TypePlan& start) {
    for (const double margin : search_margins) {
      TypePlan plan = start;
      std::map<Candidate::Kind, std::vector<std::size_t>> by_kind;
      for (std::size_t c = 0; c < model_.candidates.size(); ++c) {
        by_kind[model_.candidates[c].kind].push_back(c);
        plan.widened.insert(c);
      }
      TypePlan inside = plan;
      for (const std::size_t c : by_kind[Candidate::Kind::host_data]) inside.widened.erase(c);
      const double goal = goal_for(simulated_error(inside), margin);
      for (const auto& [kind, some] : by_kind) drop(plan, some, goal);
      const auto is_widened = [&plan](std::size_t c) { return plan.widened.contains(c); };
      const std::vector<std::size_t>& of_host = by_kind[Candidate::Kind::host_data];
      const std::vector<std::size_t>& variables = by_kind[Candidate::Kind::variable];
      if (!of_host.empty() && std::all_of(of_host.begin(), of_host.end(), is_widened) &&
          std::all_of(variables.begin(), variables.end(), is_widened))
        break;
      if (!plan.widened.empty() && meets(TypeChoice::mixed, plan)) return plan;
    }
    forget_mixed_trial();
    return std::nullopt;
  }

  std::string named(const TypePlan& plan) const {
    std::vector<std::string> names;
    for (const std::size_t c : plan.widened) {
      const Candidate& candidate = model_.candidates[c];
      const std::string place =
          short_place({model_.workload.shown_name(candidate.line.file), candidate.line.number});
      const std::string name =
          candidate.kind == Candidate::Kind::arithmetic
              ? "the arithmetic at " + place
              : fmt::format("{} ({})", fmt::join(at_most(candidate.names, 4), "/"), place);
      if (!std::ranges::contains(names, name)) names.push_back(name);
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
    if (const auto luck = lucky_.find(choice); luck != lucky_.end())
      findings_.conclusion +=
          fmt::format(" But that is luck, and other inputs may miss it: {}.", luck->second);
    findings_.recommendation = choice;
    for (const std::size_t c : plan.widened) findings_.widened.push_back(model_.candidates[c]);
    findings_.wide = plan.wide;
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
  double reference_error_;
  /// The largest error of the code as written.
  double own_error_ = 0;
  OutputErrors own_errors_;
  std::list<Study> missed_draws_;
  LuckTest luck_test_;
  /// For each choice whose last plan met the tolerance only by luck, a clause that shows it.
  std::map<TypeChoice, std::string> lucky_;
};

}  // namespace

std::optional<TypePlan> recommend(const Study& study, const RecommendInputs& inputs,
                                  const StudyProgress& progress, PrecisionFindings& findings) {
  return Recommender(study, inputs, progress, findings).run();
}

}  // namespace clprec
