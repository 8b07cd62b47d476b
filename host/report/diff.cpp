#include "host/report/diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/model/job.hpp"
#include "host/model/strictness.hpp"
#include "reference/numbers/counts.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// Text that identifies the inputs which the user gave. Empty for generated inputs.
std::string user_inputs(const Run& run) {
  if (run.has_generated_inputs()) return "";
  // Without a fingerprint, two files of one name may still differ.
  return run.setup.contains("inputs") ? run.setup.at("inputs") : run.input_source + run.fingerprint;
}

std::string impl_of(const DeviceResult& device) {
  return device.results.empty() || device.results[0].impl.empty() ? "the built-ins"
                                                                  : device.results[0].impl;
}

/// What the old device claims and the new one does not, as far as the rules depend on it.
std::vector<std::string> dropped_claims(const DeviceInfo& before, const DeviceInfo& after) {
  std::vector<std::string> claims;
  if (before.profile == OpenClProfile::full && after.profile == OpenClProfile::embedded)
    claims.emplace_back("the full profile");
  if (after.opencl() < before.opencl())
    claims.push_back(fmt::format("OpenCL {:.1f}", before.opencl() / 100.0));
  for (const Format* format : all_formats) {
    if (!before.type(*format).supported || !after.type(*format).supported) continue;
    const Traits old = before.traits(*format);
    const Traits now = after.traits(*format);
    if (old.subnormals && !now.subnormals)
      claims.push_back(fmt::format("subnormals in {}", format->name));
    if (old.inf_nan && !now.inf_nan)
      claims.push_back(fmt::format("infinities in {}", format->name));
    if (old.rounding != now.rounding && old.rounding == Rounding::nearest_even)
      claims.push_back(fmt::format("rounding to nearest in {}", format->name));
  }
  return claims;
}

void add_changes(const DeviceResult& before, const DeviceResult& after, InputsAlike inputs,
                 const DiffOptions& options, DeviceDiff& diff) {
  const auto old_cases = by_key(before.results);
  const auto new_cases = by_key(after.results);
  std::size_t other_counts = 0;
  for (const CaseResult& result : after.results) {
    const auto found = old_cases.find(result.key());
    const CaseResult* old = found != old_cases.end() ? found->second : nullptr;
    if (auto change = inputs.old_rules == inputs.new_rules
                          ? compare_cases(old, &result, inputs, options)
                          : compare_across_rules(old, result, inputs, options)) {
      if (!change->replay.empty()) change->replay += after.selector;
      diff.changes.push_back(std::move(*change));
    } else if (result.status != Status::skip) {
      ++diff.unchanged;
    }
    if (inputs.same && old != nullptr && is_judged(old->status) && is_judged(result.status) &&
        old->inputs != result.inputs)
      ++other_counts;
  }
  for (const CaseResult& old : before.results) {
    if (new_cases.contains(old.key())) continue;
    if (auto change = compare_cases(&old, nullptr, inputs, options))
      diff.changes.push_back(std::move(*change));
  }
  if (other_counts != 0)
    diff.notes.push_back(
        fmt::format("{} had another number of inputs, so only the verdicts are compared.",
                    counted(other_counts, "case")));
  std::stable_sort(diff.changes.begin(), diff.changes.end(),
                   [](const CaseChange& a, const CaseChange& b) { return a.kind < b.kind; });
}

}  // namespace

std::string why_inputs_differ(const Run& before, const Run& after) {
  if (before.generator != after.generator)
    return fmt::format("generator {} and {}", before.generator, after.generator);
  if (user_inputs(before) != user_inputs(after)) {
    return before.input_source == after.input_source
               ? before.input_source + " has changed"
               : before.input_source + " and " + after.input_source;
  }
  if (before.seed != after.seed) return fmt::format("seed {} and {}", before.seed, after.seed);
  const bool listed =
      before.input_source.starts_with("file ") || before.input_source.starts_with("replay ");
  return before.effort == after.effort || listed
             ? ""
             : fmt::format("effort {} and {}", before.effort, after.effort);
}

Diff compare_runs(const Run& before, const Run& after, const DiffOptions& options) {
  if (before.strict != after.strict) {
    Run alike = before;
    set_strictness(alike, after.strict);
    return compare_runs(alike, after, options);
  }
  const std::string difference = why_inputs_differ(before, after);
  const InputsAlike inputs{.same = difference.empty(),
                           .same_domain = user_inputs(before) == user_inputs(after),
                           .old_rules = before.rules,
                           .new_rules = after.rules,
                           .both_know_disputes = both_record("disputed", before, after),
                           .adds_constants = after.adds_constants};
  Diff diff{"", inputs.same, {}, {}};
  if (before.options != after.options)
    diff.notes.push_back(fmt::format("The build options were '{}', and are now '{}'.",
                                     before.options, after.options));
  if (before.rules != after.rules) {
    diff.notes.emplace_back(
        "The two runs were judged by different versions of clprec's rules. What only one of them "
        "checks is no regression. A new baseline guards that too.");
  } else if (before.opencl_layers != after.opencl_layers) {
    diff.notes.push_back(fmt::format("OPENCL_LAYERS was '{}', and is now '{}'.",
                                     before.opencl_layers, after.opencl_layers));
  }
  if (!inputs.same) {
    if (options.fail_on_bits || options.fail_on_growth)
      throw InputError(fmt::format(
          "--fail-on needs runs with the same inputs, but these differ: {}", difference));
    diff.notes.push_back(fmt::format(
        "The inputs differ ({}). Verdicts are compared, and largest errors where both runs tried "
        "every input; counts and bits are not. A new failure may be one that the old inputs "
        "missed.",
        difference));
  }
  const Matches matches = match_devices(before, after, options.pairs);
  for (const auto& [b, a] : matches) {
    const DeviceResult& old = before.devices[b];
    const DeviceResult& now = after.devices[a];
    DeviceDiff& pair =
        diff.devices.emplace_back(DeviceDiff{device_name(old.device), device_name(now.device), a});
    if (pair.before == pair.after && !old.driver_build.empty() && !now.driver_build.empty()) {
      pair.notes.emplace_back(old.driver_build == now.driver_build
                                  ? "The driver's library is the same in both runs."
                                  : "The driver's library is another build.");
    }
    if (impl_of(old) != impl_of(now) && !old.results.empty() && !now.results.empty())
      pair.notes.push_back(fmt::format("This sets {} against {}.", impl_of(now), impl_of(old)));
    const std::vector<std::string> dropped = dropped_claims(old.device, now.device);
    if (!dropped.empty())
      pair.notes.push_back(fmt::format("Only the old device claims {}.", fmt::join(dropped, ", ")));
    InputsAlike of_pair = inputs;
    of_pair.laxer = !dropped.empty() ||
                    math_options_in(after.options).are_laxer_than(math_options_in(before.options));
    of_pair.same_driver = !old.driver_build.empty() && old.driver_build == now.driver_build;
    add_changes(old, now, of_pair, options, pair);
    if (std::any_of(pair.changes.begin(), pair.changes.end(),
                    [](const CaseChange& c) { return !c.before; }))
      pair.notes.emplace_back(
          "The baseline lacks some of this run's cases, so it cannot vouch for them.");
  }
  if (options.matched_only || !options.pairs.empty()) return diff;
  for (std::size_t b = 0; b < before.devices.size(); ++b) {
    if (std::none_of(matches.begin(), matches.end(), [b](const Match& m) { return m.before == b; }))
      diff.devices.push_back({device_name(before.devices[b].device), "", std::nullopt});
  }
  const bool any_missing = diff.devices.size() > matches.size();
  for (std::size_t a = 0; a < after.devices.size(); ++a) {
    if (std::any_of(matches.begin(), matches.end(), [a](const Match& m) { return m.after == a; }))
      continue;
    DeviceDiff& added =
        diff.devices.emplace_back(DeviceDiff{"", device_name(after.devices[a].device), a});
    if (any_missing) added.notes.emplace_back("--pair OLD=NEW compares two different devices.");
    add_changes({}, after.devices[a], inputs, options, added);
  }
  return diff;
}

}  // namespace clprec
