#include "host/diagnosis/miscompilation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/diagnosis/experiments.hpp"
#include "host/diagnosis/liberties.hpp"
#include "host/measure/value_text.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

std::vector<const Target*> devices_of(const Build& a, const Build& b) {
  std::vector<const Target*> devices{a.target, b.target};
  std::erase(devices, nullptr);
  return devices;
}

}  // namespace

KernelRun BuildJudge::run(const Build& build, std::optional<Replacement> replaced) const {
  KernelVariant variant = strict_variant(kernel_, build.local, replaced);
  if (!build.is_optimised) variant.switched.insert(CauseKind::optimisation);
  if (build.target != nullptr) return kernel_.run(*build.target, variant);
  OclgrindRun simulated = oclgrind_.run(variant, Oclgrind::Check::none, true);
  if (!simulated.result)
    throw KernelFailure("on Oclgrind, " + simulated.problem, KernelFailure::Kind::other);
  return std::move(*simulated.result);
}

std::string BuildJudge::name_of(const Build& build, const Build& other) const {
  return fmt::format(
      "{}{}{}", build.label,
      build.target != other.target ? ""
      : !build.is_optimised        ? " with -cl-opt-disable"
      : other.is_optimised         ? ""
                                   : " with the optimiser",
      build.local == other.local ? "" : " in work-groups of " + shape_text(build.local));
}

/// A clause that says why undefined behaviour cannot be ruled out, or nothing if it can. It checks
/// the strict variant, since with its built-ins replaced a kernel may take other paths.
std::string BuildJudge::undefined_behaviour(const Sizes& local) const {
  const KernelVariant optimised = strict_variant(kernel_, local, Replacement::argument);
  KernelVariant plain = optimised;
  plain.switched.insert(CauseKind::optimisation);
  const OclgrindRun first = oclgrind_.run(plain, Oclgrind::Check::none, true);
  if (!first.problem.empty() || !first.reports.empty())
    return "without its built-ins, the kernel does not run cleanly on Oclgrind";
  const OclgrindRun checked = oclgrind_.run(plain, Oclgrind::Check::integers, true);
  if (!checked.problem.empty())
    return "Oclgrind cannot check the kernel's casts and divisions: " + checked.problem;
  if (!checked.reports.empty())
    return "on Oclgrind, a float does not fit the integer that it is cast to, or an integer is "
           "divided by zero";
  // Oclgrind's optimiser is LLVM's, and may share a driver's fault. So it is compared only with
  // itself, with and without the assumptions that undefined behaviour breaks.
  const OclgrindRun assuming = oclgrind_.run(optimised, Oclgrind::Check::none, true);
  const OclgrindRun forgiving = oclgrind_.run(optimised, Oclgrind::Check::forgiving, true);
  if (!assuming.result || !forgiving.result)
    return "Oclgrind cannot run the kernel with its optimiser";
  if (difference_between(*assuming.result, *forgiving.result).differs())
    return "on Oclgrind, the results depend on a signed overflow, or on pointers that alias where "
           "they must not";
  return "";
}

std::string BuildJudge::doubt_about(const Build& a, const Build& b, const RunDifference& strict) {
  const std::vector<const Target*> compared = devices_of(a, b);
  // A fault of the kernel is worth finding, even if there is another doubt.
  for (const Build* build : {&a, &b}) faults_.check_closely(build->local);
  std::string doubt = remaining_liberty(kernel_, compared, a.target != b.target, strict);
  for (const Build* build : {&a, &b})
    doubt = doubt.empty() ? faults_.check_closely(build->local) : doubt;
  if (doubt.empty()) doubt = undefined_behaviour(a.local);
  if (!doubt.empty()) return doubt;
  std::vector<const Target*> all(devices_.size());
  std::transform(devices_.begin(), devices_.end(), all.begin(),
                 [](const Build& build) { return build.target; });
  const std::optional<bool> matters =
      flushing_matters(kernel_, all, strict_variant(kernel_, a.local, Replacement::argument));
  if (matters) return *matters ? "the results change if subnormals are flushed" : "";
  const auto may_flush = [](const Target* target) {
    return !target->info.type(binary32).subnormals;
  };
  return kernel_.reach.uses(binary32) && std::any_of(compared.begin(), compared.end(), may_flush)
             ? "the device may flush subnormals, and no other device shows that flushing changes "
               "nothing"
             : "";
}

/// Another compiler whose strict variant gives `result`.
std::optional<Build> BuildJudge::supporter_of(const KernelRun& result, const Build& a,
                                              const Build& b) const {
  std::vector<Build> others = devices_;
  others.push_back({nullptr, "Oclgrind", {}, false});
  for (Build& other : others) {
    other.local = a.local;
    try {
      if (other.target != a.target && other.target != b.target &&
          !difference_between(run(other, Replacement::argument), result).differs())
        return other;
    } catch (const KernelFailure&) {
      continue;  // A compiler that cannot run the kernel supports neither side.
    }
  }
  return std::nullopt;
}

BuildJudgement BuildJudge::judge_strictly(const Build& a, const Build& b, const RunDifference& seen,
                                          const RepeatNoise& noise) {
  const KernelRun ours = run(a, Replacement::argument);
  const KernelRun theirs = run(b, Replacement::argument);
  const RunDifference strict = difference_between(ours, theirs).beyond(noise);
  if (!strict.differs())
    return {BuildVerdict::unknown,
            "they agree once the built-ins are taken out, which may also hide a compiler's fault"};
  if (seen.is_small() || strict.is_small()) {
    const std::string liberty =
        remaining_liberty(kernel_, devices_of(a, b), a.target != b.target, strict);
    return {BuildVerdict::unknown, liberty.empty()
                                       ? "they differ even without contraction and inexact "
                                         "built-ins, but only as much as a reordered sum would"
                                       : liberty};
  }
  if (std::string doubt = doubt_about(a, b, strict); !doubt.empty())
    return {BuildVerdict::unknown, doubt};
  const auto repeats = [this](const Build& build, const KernelRun& result) {
    return build.target == nullptr ||
           !difference_between(run(build, Replacement::argument), result).differs();
  };
  if (!repeats(a, ours) || !repeats(b, theirs))
    return {BuildVerdict::unknown, "a second run gives other results"};

  std::optional<Build> supporter = supporter_of(theirs, a, b);
  const bool is_first_wrong = supporter.has_value();
  if (!supporter) supporter = supporter_of(ours, a, b);
  const Build& wrong = is_first_wrong ? a : b;
  if (supporter && wrong.target == nullptr)
    return {BuildVerdict::unknown,
            fmt::format("{} agrees with {}, so Oclgrind is the likelier to be wrong",
                        supporter->label, a.label)};
  const OutputDifference& output = seen.outputs[0];
  const Mismatch one = output.worst_element();
  const std::string evidence = fmt::format(
      "{}[{}] is {} on {}, but {} on {}; {}. They still differ with no rounding, contraction or "
      "flushing left to choose, "
      "and Oclgrind finds no fault in the kernel. {}",
      output.name, one.index, value_text(output.format, one.a, one.a_remainder), name_of(a, b),
      value_text(output.format, one.b, one.b_remainder), name_of(b, a), seen.text(),
      supporter ? fmt::format("{} sides with {}, so {} is wrong.", supporter->label,
                              name_of(is_first_wrong ? b : a, wrong),
                              name_of(wrong, is_first_wrong ? b : a))
                : "No other compiler settles which of the two is wrong.");
  return {
      BuildVerdict::miscompiled,
      "",
      {CauseKind::miscompilation,
       supporter || a.target == b.target ? wrong.label : fmt::format("{} and {}", a.label, b.label),
       evidence,
       "Report it to the driver's vendor. First rule out a signed overflow or a pointer of the "
       "wrong type, which Oclgrind may miss.",
       true, seen, true}};
}

BuildJudgement BuildJudge::judge(const Build& a, const Build& b, const RunDifference& seen,
                                 const RepeatNoise& noise) {
  const auto agree = [&](std::optional<Replacement> replaced) {
    return !difference_between(run(a, replaced), run(b, replaced)).beyond(noise).differs();
  };
  const auto agree_in_double = [&] {
    try {
      return !replaceable_built_ins(kernel_.reach).empty() && agree(Replacement::wider);
    } catch (const KernelFailure&) {
      return false;  // A device may lack double.
    }
  };
  try {
    if (agree(std::nullopt) || agree_in_double()) return {BuildVerdict::legal};
    // The fault may be that of Oclgrind's optimiser.
    if (b.target == nullptr && b.is_optimised)
      return judge(a, {nullptr, b.label, b.local, false}, seen, noise);
    return judge_strictly(a, b, seen, noise);
  } catch (const KernelFailure& failure) {
    return {BuildVerdict::unknown,
            fmt::format("the kernel does not run without its rounding freedoms: {}",
                        first_line(failure.what()))};
  }
}

std::optional<DifferenceCause> BuildJudge::judge_repeats(const Build& build,
                                                         const RunDifference& seen) {
  if (may_vary(kernel_, seen) || !faults_.check_closely(build.local).empty()) return std::nullopt;
  DifferenceCause cause{
      .kind = CauseKind::nondeterminism,
      .device = build.label,
      .evidence = fmt::format("Repeats on the same inputs differ: {}. The kernel has no atomics, "
                              "and Oclgrind finds no fault in it.",
                              seen.text()),
      .change = fmt::format("Suspect {} or its driver, and test them with clprec soak.",
                            build.target->info.name),
      .fails = seen.exceeds_tolerance(),
      .difference = seen};
  try {
    if (varies(kernel_, *build.target, {build.local, {CauseKind::optimisation}}) ||
        !varies(kernel_, *build.target, {build.local}))
      return cause;
  } catch (const KernelFailure&) {
    return cause;
  }
  cause.kind = CauseKind::miscompilation;
  cause.evidence += " With -cl-opt-disable they are identical, and without it they differ again.";
  cause.change = fmt::format("Report it to the vendor of {}.", build.target->info.platform);
  cause.fails = cause.bars_tolerance = true;
  return cause;
}

}  // namespace clprec
