#include "host/report/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/report/faults/faults.hpp"
#include "host/report/migration.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/text.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

/// A sort key that orders cases as plan_jobs does. Cases that this version lacks go last.
auto order_of(const CaseKey& key, Standard standard) {
  const Format* format = find_format(key.type);
  const Function* function = function_of(key, standard);
  const std::optional<Mode> mode = mode_named(key.mode);
  return std::tuple(mode ? static_cast<std::size_t>(*mode) : mode_texts.size(),
                    function != nullptr ? function - functions_of(standard).data()
                                        : std::ssize(functions_of(standard)),
                    std::find(all_formats.begin(), all_formats.end(), format) - all_formats.begin(),
                    key);
}

std::string device_mismatch(const DeviceResult& part, const DeviceResult& other) {
  const DeviceInfo& a = part.device;
  const DeviceInfo& b = other.device;
  if (device_name(a) != device_name(b) || a.version != b.version)
    return fmt::format("its device or driver is {}, not {}", device_name(a), device_name(b));
  if (part.driver_build != other.driver_build)
    return fmt::format("it comes from another build of the driver for {}", device_name(a));
  return "";
}

void check_shards(const std::vector<Run>& parts) {
  for (const Run& part : parts) {
    if (!part.shard)
      throw InputError(
          fmt::format("{} is no shard; 'clprec report' shows several whole runs", part.path));
    if (part.unfinished)
      throw InputError(fmt::format("{} is unfinished; go on with --resume", part.path));
    std::string problem = mismatch(part, parts[0]);
    if (part.strict != parts[0].strict) problem = "only one of them was made with --strict";
    if (part.version != parts[0].version)
      problem = fmt::format("it comes from clprec {}, not {}", part.version, parts[0].version);
    if (part.rules != parts[0].rules) problem = "another version of clprec judged it";
    if (part.shard->count != parts[0].shard->count)
      problem = fmt::format("it is one of {} shards, not of {}", part.shard->count,
                            parts[0].shard->count);
    if (!problem.empty())
      throw InputError(
          fmt::format("{} does not go with {}: {}", part.path, parts[0].path, problem));
  }
  const unsigned count = parts[0].shard->count;
  std::vector<std::vector<std::string>> paths(count);
  for (const Run& part : parts) paths[part.shard->index - 1].push_back(part.path);
  std::vector<std::string> problems;
  for (unsigned i = 0; i < count; ++i) {
    if (paths[i].empty()) problems.push_back(fmt::format("shard {}/{} is missing", i + 1, count));
    if (paths[i].size() > 1)
      problems.push_back(fmt::format("shard {}/{} is repeated, in {}", i + 1, count,
                                     fmt::join(paths[i], " and ")));
  }
  if (!problems.empty())
    throw InputError(fmt::format("{}", fmt::join(at_most(problems, 40), "\n")));
}

template <class T>
void add_missing(std::vector<T>& all, const std::vector<T>& more) {
  for (const T& item : more) {
    if (!std::ranges::contains(all, item)) all.push_back(item);
  }
}

void join_diffs(Diff& diff, const Run& part) {
  if (!part.diff || part.diff->known != diff.known ||
      part.diff->devices.size() != diff.devices.size())
    throw InputError(fmt::format(
        "{} was compared with its baseline in another way than the first shard", part.path));
  add_missing(diff.limits, part.diff->limits);
  for (std::size_t d = 0; d < diff.devices.size(); ++d) {
    DeviceDiff& all = diff.devices[d];
    const DeviceDiff& more = part.diff->devices[d];
    const Standard standard =
        more.place ? part.devices.at(*more.place).device.standard : Standard::opencl;
    all.unchanged += more.unchanged;
    all.changes.append_range(more.changes);
    std::multimap<std::pair<ChangeKind, decltype(order_of({}, {}))>, CaseChange> sorted;
    for (const CaseChange& change : all.changes)
      sorted.emplace(std::pair(change.kind, order_of(change.key, standard)), change);
    std::transform(sorted.begin(), sorted.end(), all.changes.begin(),
                   [](const auto& entry) { return entry.second; });
    add_missing(all.notes, more.notes);
  }
}

}  // namespace

void absorb(DeviceResult& device, DeviceResult added) {
  std::map<CaseKey, std::size_t> places;
  for (const CaseResult& result : device.results) places.emplace(result.key(), places.size());
  for (CaseResult& result : added.results) {
    const auto [place, is_new] = places.emplace(result.key(), places.size());
    (is_new ? device.results.emplace_back() : device.results[place->second]) = std::move(result);
  }
  device.incidents.append_range(added.incidents);
}

void finish_run(Run& run) {
  for (DeviceResult& device : run.devices) {
    std::map<decltype(order_of({}, {})), CaseResult> sorted;
    for (CaseResult& result : device.results) {
      if (result.screen == ScreenPlace::device) run.screen = ScreenPlace::device;
      auto order = order_of(result.key(), result.standard);
      sorted.emplace(std::move(order), std::move(result));
    }
    device.results.clear();
    for (auto& [order, result] : sorted) device.results.push_back(std::move(result));
  }
  find_faults(run);
}

std::string mismatch(const Run& part, const Run& other) {
  if (part.generator != other.generator || part.rules > other.rules)
    return fmt::format("it comes from clprec {}, which has other inputs or newer rules",
                       part.version);
  if (part.opencl_layers != other.opencl_layers && both_record("opencl_layers", part, other))
    return fmt::format("its OPENCL_LAYERS is '{}', not '{}'", part.opencl_layers,
                       other.opencl_layers);
  if (part.effort != other.effort)
    return fmt::format("its --effort is {}, not {}", part.effort, other.effort);
  if (part.seed != other.seed)
    return fmt::format("its --seed is {}, not {}", part.seed, other.seed);
  std::map<std::string, std::string> flags{
      {"inputs", "--inputs, --range or --replay"},
      {"options", "-D, -I or --options"},
      {"includes", "version of a file that --impl or --options includes"},
      {"environment", "value of a driver's environment variable"}};
  for (int version = 1; version <= rules_version; ++version)
    flags[cases_key(version)] = "--function, --type, --width or --mode";
  for (const auto& [one, another] : {std::tie(part, other), std::tie(other, part)}) {
    for (const auto& [name, value] : one.setup) {
      if (another.unrecorded.contains(name)) continue;
      if (!another.setup.contains(name) || another.setup.at(name) != value)
        return fmt::format("it was made with another {}",
                           flags.contains(name) ? flags.at(name) : "--" + name);
    }
  }
  if (part.devices.size() != other.devices.size())
    return fmt::format("it has {}, not {}", counted(part.devices.size(), "device"),
                       other.devices.size());
  for (std::size_t d = 0; d < part.devices.size(); ++d) {
    if (std::string problem = device_mismatch(part.devices[d], other.devices[d]); !problem.empty())
      return problem;
  }
  return "";
}

Run merge_shards(std::vector<Run> parts) {
  check_shards(parts);
  std::sort(parts.begin(), parts.end(),
            [](const Run& a, const Run& b) { return a.shard->index < b.shard->index; });
  Run run = std::move(parts[0]);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    run.seconds += parts[i].seconds;
    if (run.diff) join_diffs(*run.diff, parts[i]);
    add_missing(run.unavailable, parts[i].unavailable);
    for (std::size_t d = 0; d < run.devices.size(); ++d) {
      if (run.devices[d].behaviour.empty())
        run.devices[d].behaviour = parts[i].devices[d].behaviour;
      absorb(run.devices[d], std::move(parts[i].devices[d]));
    }
  }
  for (DeviceResult& device : run.devices) {
    device.shard_cases = device.cases;
    if (const std::uint64_t cases = device.cases.value_or(run.cases);
        device.results.size() != cases) {
      throw InputError(fmt::format("the shards hold {} cases of {}, but the run has {}",
                                   device.results.size(), device_name(device.device), cases));
    }
  }
  run.shard.reset();
  run.shard_cases = run.cases;

  finish_run(run);
  return run;
}

}  // namespace clprec
