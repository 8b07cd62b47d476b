#include "host/runner/run_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/os/system.hpp"
#include "host/report/migration.hpp"
#include "host/runner/apis.hpp"
#include "host/runner/impl.hpp"
#include "host/runner/replays.hpp"
#include "host/runner/select_cases.hpp"
#include "host/runner/skips.hpp"
#include "host/runner/user_files.hpp"
#include "host/support/fingerprint.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

std::vector<Job> selected_jobs(const RunConfig& config) {
  CaseSelection cases = config.cases;
  cases.standards = selected_standards(config.devices);
  check_compilers(config.devices, config.impl.has_value(), config.build.text());
  if (config.replay_file && cases.modes.empty()) cases.modes = {"all"};
  std::vector<Job> jobs = plan_jobs(cases, !config.replay_file);
  for (Job& job : jobs) job.options = config.build.text();
  if (!config.impl || config.impl->is_pattern() || !cases.widths.empty()) return jobs;
  for (Job& job : jobs) job.widths.resize(1);
  const auto is_vector = [](const Job& job) { return job.widths.front() != 1; };
  if (std::all_of(jobs.begin(), jobs.end(), is_vector)) {
    throw InputError(
        fmt::format("{} has no scalar form; give --impl a --width", jobs.front().function->name));
  }
  std::erase_if(jobs, is_vector);
  return jobs;
}

/// Adds the few cases with constants that a run of every function has, at the narrowest width.
void add_calls_on_constants(RunPlan& plan) {
  const std::vector<Job> selected = plan.jobs;
  for (const Mode mode : {Mode::folded, Mode::literal}) {
    for (Job job : selected) {
      const Testing& testing = job.function->testing;
      if ((mode == Mode::folded ? testing.folded_in : testing.literal_in) != job.format->type)
        continue;
      job.mode = mode;
      job.widths.resize(1);
      plan.jobs.push_back(job);
      plan.run.adds_constants = true;
    }
  }
}

/// The variables by which drivers are told how to compile or compute, as far as clprec knows them.
std::string driver_environment() {
  constexpr std::array prefixes{
      "POCL_", "RUSTICL_", "CLOVER_",   "GALLIVM_", "LP_NATIVE_",         "CL_CONFIG_",
      "IGC_",  "AMD_OCL_", "OCLGRIND_", "CLVK_",    "OverrideDefaultFP64"};
  // These differ between the machines that run shards, and change no result.
  constexpr std::array harmless{"CACHE", "POCL_DEBUG", "THREAD", "AFFINITY", "_LOG", "DUMP"};
  std::set<std::string> settings;
  for (const std::string& setting : os::environment()) {
    const auto starts = [&](const char* prefix) { return setting.starts_with(prefix); };
    const auto has = [&](const char* word) { return setting.find(word) < setting.find('='); };
    if (std::any_of(prefixes.begin(), prefixes.end(), starts) &&
        std::none_of(harmless.begin(), harmless.end(), has))
      settings.insert(setting);
  }
  return fmt::format("{}", fmt::join(settings, "\n"));
}

/// Saved runs hold these fingerprints, so the texts that they are made from must not change.
void describe_plan(const BuildOptions& options, RunPlan& plan) {
  Run& run = plan.run;
  // The cases are listed by the version of the rules that added them, so that a run from before
  // that version can be resumed.
  std::map<int, std::string> cases{{1, ""}};
  std::string skips;
  for (const Job& job : plan.jobs) {
    for (const int width : job.widths) {
      cases[first_rules_with(job.function, job.mode, run.adds_constants)] +=
          fmt::format("{} {};", job.name(), width);
      if (const auto* skip = job.as<work::Skip>(); skip != nullptr && skip->is_listed)
        skips += fmt::format("{} {} {}{};", job.name(), width, skip_list_prefix, skip->reason);
      ++run.cases;
    }
  }
  run.effort = effort_names.at(static_cast<std::size_t>(plan.settings.effort));
  run.seed = plan.settings.seed;
  run.version = CLPREC_VERSION;
  run.generator = generator_version;
  run.rules = rules_version;
  if (const char* layers = std::getenv("OPENCL_LAYERS")) run.opencl_layers = layers;
  run.screen = plan.settings.uses_screen() ? ScreenPlace::host : ScreenPlace::off;
  for (const auto& [added_in, names] : cases) run.setup[cases_key(added_in)] = fingerprint(names);
  run.setup["screen"] = screen_names.at(static_cast<std::size_t>(plan.settings.screen));
  if (!skips.empty()) run.setup["skips"] = fingerprint(skips);
  if (plan.user_code)
    run.setup["impl"] = fingerprint(plan.user_code->name + plan.user_code->source);
  std::string includes = plan.user_code ? plan.user_code->includes : "";
  if (includes != unknown_includes) includes += fingerprint_of_named_files(options);
  if (!includes.empty()) run.setup["includes"] = includes;
  run.options = options.text();
  if (!run.options.empty()) run.setup["options"] = fingerprint(run.options);
  if (const std::string settings = driver_environment(); !settings.empty())
    run.setup["environment"] = fingerprint(settings);
  if (plan.settings.search_seconds)
    run.setup["search"] = fmt::format("{}", *plan.settings.search_seconds);
}

/// Deals the functions out in turn, starting one further on in each round, so that no shard gets
/// one type alone. The widths of a function stay together, since they share their judging.
void keep_shard(const Shard& shard, std::vector<Job>& jobs) {
  std::map<std::string, std::size_t> turns;
  for (const Job& job : jobs) turns.emplace(job.name(), turns.size());
  std::erase_if(jobs, [&](const Job& job) {
    const std::size_t turn = turns.at(job.name());
    return (turn + turn / shard.count) % shard.count != shard.index - 1;
  });
}

}  // namespace

RunPlan plan_run(const RunConfig& config) {
  const char* chooser = config.inputs_file       ? "--inputs"
                        : config.replay_file     ? "--replay"
                        : !config.ranges.empty() ? "--range"
                                                 : nullptr;
  if (config.search_seconds > 0.0 && chooser != nullptr)
    throw InputError(fmt::format("--search excludes {}; see --help", chooser));
  RunPlan plan;
  plan.jobs = selected_jobs(config);
  plan.settings = {.effort = config.effort,
                   .seed = config.seed,
                   .screen = config.screen,
                   .search_seconds = config.search_seconds,
                   .places_every_failure = config.places_every_failure,
                   .workers = config.workers};
  if (config.replay_file) use_saved_run(*config.replay_file, config.impl.has_value(), plan);
  if (config.impl) use_impl(config, plan);
  if (config.inputs_file) use_inputs_file(*config.inputs_file, plan);
  if (!config.ranges.empty()) use_ranges(config.ranges, plan);
  plan.settings.timed =
      !config.replay_file && (plan.user_code || plan.jobs.front().mode != plan.jobs.back().mode);
  const bool tests_all = config.cases.functions.empty() && !config.replay_file && !config.impl &&
                         config.effort != Effort::quick;
  if (tests_all && config.cases.modes.empty() && chooser == nullptr) add_calls_on_constants(plan);
  for (const std::string& path : config.skip_files) use_skips_file(path, plan);
  plan.profiles = config.always_profile || tests_all;
  describe_plan(config.build, plan);
  // A device's name does not show by whose rules it is judged.
  if (config.devices.standard) plan.run.setup["standard"] = text_of(*config.devices.standard).name;
  plan.run.strict = config.strict;
  plan.run.shard = config.shard;
  plan.jobs_of_all_shards = plan.jobs;
  if (config.shard) keep_shard(*config.shard, plan.jobs);
  for (const Job& job : plan.jobs) plan.run.shard_cases += job.widths.size();
  return plan;
}

}  // namespace clprec
