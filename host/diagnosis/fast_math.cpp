#include "host/diagnosis/fast_math.hpp"

#include <fmt/format.h>

#include "host/diagnosis/liberties.hpp"

namespace clprec {

std::string advice_to_drop(const std::set<std::string>& options) {
  return fmt::format("Drop {} from the build options.", fmt::join(options, " and "));
}

std::optional<DifferenceCause> blame_options(const UserKernel& kernel, const Target& target,
                                             const Sizes& local, const Observations& seen) {
  if (!seen.relaxed.is_gross()) return std::nullopt;
  const std::set<std::string> all = relaxing_options(kernel);
  std::set<std::string> dropped = all;
  RepeatNoise noise = seen.noise;
  try {
    const KernelRun plain = kernel.run(target, {.local = local, .dropped = all});
    const auto change_with = [&](const KernelVariant& variant) {
      return difference_between(kernel.run(target, variant), plain);
    };
    // An output that any change of rounding upsets is no fault of the options.
    const RunDifference rounding =
        change_with({.local = local, .switched = {CauseKind::contraction}, .dropped = all});
    for (const OutputDifference& output : rounding.outputs)
      noise[output.place] = std::max(noise[output.place], output.differences.normwise);
    if (!seen.relaxed.beyond(noise).is_gross()) return std::nullopt;
    for (const std::string& option : all) {
      KernelVariant fewer{.local = local, .dropped = dropped};
      fewer.dropped.erase(option);
      if (!fewer.dropped.empty() && !change_with(fewer).beyond(noise).is_gross())
        dropped = fewer.dropped;
    }
  } catch (const KernelFailure&) {
    // The options that are left stay suspects together.
  }
  const RunDifference found = seen.relaxed.beyond(noise);
  return DifferenceCause{
      .kind = CauseKind::fast_math,
      .device = "",
      .evidence = fmt::format("The results with and without {} are far apart: {}.",
                              fmt::join(dropped, " and "), found.text()),
      .change = advice_to_drop(dropped),
      .fails = found.exceeds_tolerance(),
      .difference = found,
      .bars_tolerance = true};
}

}  // namespace clprec
