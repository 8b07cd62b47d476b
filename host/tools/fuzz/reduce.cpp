#include "host/tools/fuzz/reduce.hpp"

#include "reference/fuzz/simplify.hpp"

namespace clprec {
namespace {

/// Whether `candidate` may replace the failing program. One with no fewer operations must have the
/// same symptom. Otherwise it may have hit another bug, which could be known and hide this one.
bool may_stand_for(const Failing& failing, const fuzz::Program& candidate,
                   const fuzz::Mismatch* mismatch) {
  const auto operations = [](const fuzz::Program& program) {
    return std::count_if(program.nodes.begin(), program.nodes.end(),
                         [](const fuzz::Node& node) { return !node.is_leaf(); });
  };
  return operations(candidate) < operations(failing.program) ||
         symptom_of(candidate, failing.kind(), mismatch) == failing.symptom();
}

/// Replaces `failing` by the candidate if that fails by itself, in the same way.
bool take_if_failing(TrialRunner& runner, const fuzz::Program& candidate, Failing& failing) {
  Failing simpler{candidate, runner.alone(candidate)};
  if (simpler.trial.failure != failing.kind() ||
      !may_stand_for(failing, candidate, simpler.mismatch()))
    return false;
  failing = std::move(simpler);
  return true;
}

/// One step of reduction for a wrong result. Many candidates run in one kernel, and only those that
/// show a wrong result are run alone.
bool step_together(TrialRunner& runner, std::span<const fuzz::Program> candidates,
                   Failing& failing) {
  constexpr std::size_t most_at_once = 32;
  int tries_alone = 4;
  for (std::size_t first = 0; first < candidates.size() && tries_alone > 0; first += most_at_once) {
    const auto some = candidates.subspan(first, std::min(most_at_once, candidates.size() - first));
    const Trial trial = runner.together(some);
    for (std::size_t i = 0; i < trial.judgements.size(); ++i) {
      const std::optional<fuzz::Mismatch>& mismatch = trial.judgements[i].mismatch;
      if (mismatch && may_stand_for(failing, some[i], &*mismatch) && tries_alone-- > 0 &&
          take_if_failing(runner, some[i], failing))
        return true;
    }
  }
  return false;
}

/// One step of reduction for a crash or a failed build, which does not show which candidate caused
/// it. The candidates are therefore bisected.
bool step_by_halves(TrialRunner& runner, std::span<const fuzz::Program> candidates,
                    Failing& failing) {
  while (candidates.size() > 1) {
    const std::size_t half = candidates.size() / 2;
    const bool fails = runner.together(candidates.first(half)).failure == failing.kind();
    candidates = fails ? candidates.first(half) : candidates.subspan(half);
  }
  return !candidates.empty() && take_if_failing(runner, candidates[0], failing);
}

/// One step of reduction for a hang. Each hang costs a whole deadline, so the candidates are tried
/// one by one.
bool step_alone(TrialRunner& runner, std::span<const fuzz::Program> candidates, Failing& failing) {
  constexpr std::size_t most_tries = 40;
  return std::any_of(
      candidates.begin(), candidates.begin() + std::min(most_tries, candidates.size()),
      [&](const fuzz::Program& candidate) { return take_if_failing(runner, candidate, failing); });
}

}  // namespace

std::string_view symptom_of(const fuzz::Program& program, ProgramFailure kind,
                            const fuzz::Mismatch* mismatch) {
  if (mismatch == nullptr) return name_in(program_failure_names, kind);
  const double got = mismatch->got;
  const auto involves = [&](bool (*is)(double)) {
    return is(got) || std::all_of(mismatch->allowed.begin(), mismatch->allowed.end(), is);
  };
  if (got == unwritten_value) return "unwritten";
  if (mismatch->is_zero_sign()) return "zero-sign";
  if (involves([](double value) { return std::isnan(value); })) return "nan";
  if (involves([](double value) { return std::isinf(value); })) return "infinity";
  const Format& format = *program.nodes[program.outputs[mismatch->output]].type.format;
  const auto is_next = [&](double legal) {
    return legal == format.step(got, 1) || legal == format.step(got, -1);
  };
  return std::any_of(mismatch->allowed.begin(), mismatch->allowed.end(), is_next) ? "rounding"
                                                                                  : "value";
}

const fuzz::Mismatch* Failing::mismatch() const {
  if (trial.judgements.empty()) return nullptr;
  const std::optional<fuzz::Mismatch>& found = trial.judgements[0].mismatch;
  return found ? &*found : nullptr;
}

std::optional<Failing> isolate(TrialRunner& runner, const fuzz::Program& program, std::size_t row) {
  // The source stays the same, so all these share one build.
  std::vector<std::vector<std::size_t>> choices{{row}};
  for (std::size_t other = 0; other < program.rows; ++other)
    choices.insert(choices.end(), {{row, other}, {other, row}});
  // A driver that vectorises across work-items has other code for groups of one, and may use it for
  // a large shared kernel too.
  for (const std::size_t group_size : {program.group_size, std::size_t{1}}) {
    for (const std::vector<std::size_t>& rows : choices) {
      fuzz::Program few = fuzz::with_rows(program, rows);
      few.group_size = group_size;
      const Trial trial = runner.alone(few);
      if (trial.failure == ProgramFailure::wrong_result) return Failing{few, trial};
      if (trial.failure) break;
    }
  }
  return std::nullopt;
}

Failing reduce(TrialRunner& runner, Failing failing,
               const std::function<bool(const Failing&)>& is_done) {
  const auto step = failing.kind() == ProgramFailure::wrong_result ? step_together
                    : failing.kind() == ProgramFailure::hang       ? step_alone
                                                                   : step_by_halves;
  while (!is_done(failing)) {
    const fuzz::Mismatch* mismatch = failing.mismatch();
    const std::vector<fuzz::Program> candidates = fuzz::simpler_programs(
        failing.program, runner.oracle(), mismatch != nullptr ? mismatch->lane : 0);
    if (step(runner, candidates, failing)) continue;
    // Without the pragma, the program is shorter and its fault more common.
    fuzz::Program by_default = failing.program;
    by_default.may_contract = true;
    if (failing.program.may_contract || !take_if_failing(runner, by_default, failing)) break;
  }
  return failing;
}

}  // namespace clprec
