#include "host/runner/replays.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "host/model/lanes.hpp"
#include "host/report/load.hpp"
#include "host/support/fingerprint.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

std::vector<RepeatedLaunch> replays_of(Job job, int width, const std::vector<Witness>& calls) {
  job.widths = {width};
  std::vector<RepeatedLaunch> replays;
  std::set<std::pair<std::vector<std::string>, std::uint64_t>> seen;
  for (const Witness& call : calls) {
    // A literal call is the same in every work-item.
    if (!seen.emplace(call.vector, job.mode == Mode::folded ? 0 : call.launch_size).second)
      continue;
    about_file(job.name(), [&] {
      if (!is_launch_size(call.launch_size, width))
        throw InputError(
            fmt::format("a launch size must be from 1 to {}", largest_device_launch / width));
      replays.push_back({parse_lanes(job, call.vector), call.launch_size, width, call.vector});
    });
  }
  return replays;
}

void check_replayable(const CaseResult& result, bool has_impl) {
  if (function_of(result) == nullptr || !mode_named(result.mode)) {
    throw InputError(fmt::format("this version has no case '{} {} {} {}'", result.function,
                                 result.type, result.width, result.mode));
  }
  // Code is compiled only if the command line names it.
  if (!result.impl.empty() && !has_impl)
    throw InputError(fmt::format("its results are those of {0}; add --impl {0}", result.impl));
}

}  // namespace

void use_saved_run(const std::string& path, bool has_impl, RunPlan& plan) {
  const Run saved = load_run(path);
  about_file(path, [&] {
    std::map<CaseKey, std::vector<Witness>> calls;
    std::multiset<std::string> errors;
    for (const DeviceResult& device : saved.devices) {
      for (const CaseResult& result : device.results) {
        if (result.status == Status::error) errors.insert(result.function);
        if (result.witnesses.empty() && result.disputed.empty() && !result.worst) continue;
        check_replayable(result, has_impl);
        auto& of_case = calls[result.key()];
        of_case.append_range(result.witnesses);
        of_case.append_range(result.disputed);
        if (result.worst) of_case.push_back(*result.worst);
      }
    }
    if (!saved.options.empty() && saved.options != plan.jobs.front().options)
      plan.notes.push_back(
          fmt::format("{}: that run had --options {}", path, shell_word(saved.options)));
    if (!errors.empty()) {
      plan.notes.push_back(fmt::format(
          "{}: {} ended in an error, with no call to replay; run these functions again: {}", path,
          counted(errors.size(), "case"), fmt::join(std::set(errors.begin(), errors.end()), ",")));
    }
    std::vector<Job> jobs;
    std::string inputs;
    for (const Job& selected : plan.jobs) {
      for (const int width : selected.widths) {
        const auto found = calls.find(selected.key(width));
        if (found == calls.end()) continue;
        Job& job = jobs.emplace_back(selected);
        job.widths = {width};
        job.work = work::Replay{replays_of(job, width, found->second)};
        for (const RepeatedLaunch& replay : std::get<work::Replay>(job.work).launches)
          inputs += fmt::format("{} {};", fmt::join(replay.vector, " "), replay.launch_size);
      }
    }
    if (jobs.empty()) throw InputError("it holds no witness or worst case of the selected cases");
    plan.jobs = std::move(jobs);
    plan.run.setup["inputs"] = fingerprint(inputs);
  });
  plan.run.input_source = "replay " + path;
}

void add_known_failures(const DeviceResult& before, std::vector<Job>& jobs) {
  const auto cases = by_key(before.results);
  for (Job& job : jobs) {
    auto* sweep = std::get_if<work::Sweep>(&job.work);
    // A call on literals would need a separate program.
    if (sweep == nullptr || job.mode == Mode::folded) continue;
    for (const int width : job.widths) {
      const auto found = cases.find(job.key(width));
      if (found == cases.end()) continue;
      for (RepeatedLaunch& replay : replays_of(job, width, found->second->witnesses))
        sweep->known_failures.push_back(std::move(replay));
    }
  }
}

}  // namespace clprec
