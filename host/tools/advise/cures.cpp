#include "host/tools/advise/cures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/tools/advise/formula_runner.hpp"
#include "host/tools/advise/formula_trial.hpp"
#include "reference/formula/rewriting.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// Each trial builds and runs a kernel, and takes about as long as the formula's own.
constexpr int most_rewriting_trials = 8;

/// Checks on some samples that the rewritten formula has the same exact values. It may not, if a
/// name is assigned twice.
bool means_the_same(const FormulaQuestion& question, const Formula& rewritten) {
  ExactFormula exact(rewritten);
  const Samples& samples = question.samples;
  for (std::size_t i = 0; i < samples.size(); i += samples.size() / 32 + 1) {
    const ExactValue& wanted = samples.truths[i].result;
    const ExactValue found = exact.at(samples.row(i)).result;
    if (wanted.is_known() && (!found.is_known() || std::abs(found.value() - wanted.value()) >
                                                       1e-12 * std::abs(wanted.value())))
      return false;
  }
  return true;
}

bool is_singularity(const MissCause& cause) { return cause.kind == MissKind::singularity; }

/// Rewritings, one after another, and how the formula does with them all.
struct Cure {
  std::vector<Rewriting> steps;
  /// The index of the first formula's cause that the first step answers.
  std::size_t cause;
  TypeAdvice after;

  bool leaves_only_singularity() const {
    return after.causes.size() == 1 && is_singularity(after.causes[0]);
  }
  bool is_whole() const { return after.meets || leaves_only_singularity(); }
};

class CureSearch {
 public:
  CureSearch(const FormulaQuestion& question, const Target& target, const Format& type)
      : question_(question), target_(target), type_(type) {}

  /// The best cure that starts with the steps of `cure`. A step that gains nothing by itself is
  /// still followed, since two parts of a formula may fail at the same inputs.
  Cure best_from(const Cure& cure) {
    const Formula& formula = cure.steps.empty() ? question_.formula : cure.steps.back().formula;
    Cure best = cure;
    for (std::size_t c = 0; c < cure.after.causes.size(); ++c) {
      const std::optional<std::size_t> node = cure.after.causes[c].node;
      for (Rewriting& step :
           node ? rewritings_of(formula, *node, target_.info.standard) : std::vector<Rewriting>()) {
        if (best.is_whole() || trials_ == most_rewriting_trials) return best;
        if (!means_the_same(question_, step.formula)) continue;
        ++trials_;
        Cure next{cure.steps, cure.steps.empty() ? c : cure.cause, {}};
        try {
          next.after = try_in_type(question_, step.formula, target_, type_, cure.after.hard_inputs);
        } catch (const LacksFunction&) {
          continue;
        }
        next.steps.push_back(std::move(step));
        if (!next.is_whole()) next = best_from(next);
        if (next.is_whole() || next.after.misses < best.after.misses) best = std::move(next);
      }
    }
    return best;
  }

 private:
  const FormulaQuestion& question_;
  const Target& target_;
  const Format& type_;
  int trials_ = 0;
};

std::string rewritings_text(const std::vector<Rewriting>& steps) {
  std::vector<std::string> texts;
  texts.reserve(steps.size());
  for (const Rewriting& step : steps)
    texts.push_back(fmt::format("'{}' as {}", step.part, step.replacement));
  return fmt::format("{}", fmt::join(texts, ", and "));
}

}  // namespace

void try_rewritings(const FormulaQuestion& question, const Target& target, const Format& type,
                    TypeAdvice& advice) {
  const Cure cure = CureSearch(question, target, type).best_from({{}, 0, advice});
  if (cure.steps.empty() || (!cure.is_whole() && 2 * cure.after.misses >= advice.misses)) return;
  const Rewriting& first = cure.steps[0];
  MissCause& cause = advice.causes[cure.cause];
  cause.cure = fmt::format(
      "Write {}: {}.",
      cure.steps.size() == 1 && first.part == cause.operation ? "it as " + first.replacement
                                                              : rewritings_text(cure.steps),
      cure.after.meets ? fmt::format("{} then meets the tolerance", type.name)
      : cure.is_whole()
          ? "that cures all but the singularity"
          : fmt::format("the misses then fall from {} to {}", advice.misses, cure.after.misses));
  cause.operation = first.part;
  cause.rewriting = first.replacement;
  if (cure.after.meets)
    advice.rewritten = {std::string(trimmed(cure.steps.back().formula.text)),
                        rewritings_text(cure.steps), cure.after.estimated_to_meet};
  // Before the rewriting, the larger errors around that point may have hidden it.
  if (cure.leaves_only_singularity() &&
      std::none_of(advice.causes.begin(), advice.causes.end(), is_singularity))
    advice.causes.push_back(cure.after.causes[0]);
}

}  // namespace clprec
