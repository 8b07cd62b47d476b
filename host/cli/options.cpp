#include "host/cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/cli/replays.hpp"
#include "host/cli/skips.hpp"
#include "host/cli/user_files.hpp"
#include "host/runner/plan.hpp"
#include "host/support/fingerprint.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

const std::vector<std::string> efforts{effort_names.begin(), effort_names.end()};
const std::vector<std::string> screens{"auto", "host", "device", "off"};

std::vector<Job> selected_jobs(const Words& words) {
  CaseSelection cases{words.all("--function"), words.all("--type"), words.all("--width"),
                      words.all("--mode")};
  if (words.has("--replay") && cases.modes.empty()) cases.modes = {"all"};
  std::vector<Job> jobs = plan_jobs(cases, !words.has("--replay"));
  if (!words.has("--impl") || !cases.widths.empty()) return jobs;
  for (Job& job : jobs) job.widths.resize(1);
  const auto is_vector = [](const Job& job) { return job.widths.front() != 1; };
  if (std::all_of(jobs.begin(), jobs.end(), is_vector)) {
    throw InputError(fmt::format("--impl judges a scalar function, and {} has no scalar form",
                                 jobs.front().function->name));
  }
  std::erase_if(jobs, is_vector);
  return jobs;
}

void describe_plan(const Words& words, Options& options) {
  Run& run = options.run;
  std::string cases;
  std::string skips;
  for (const Job& job : options.jobs) {
    for (const int width : job.widths) {
      cases += fmt::format("{} {};", job.name(), width);
      skips += job.obstacle.starts_with(skipped_on_request)
                   ? fmt::format("{} {} {};", job.name(), width, job.obstacle)
                   : "";
      ++run.cases;
    }
  }
  run.effort = effort_names.at(static_cast<std::size_t>(options.settings.effort));
  run.seed = options.settings.seed;
  run.version = CLPREC_VERSION;
  run.generator = generator_version;
  run.screen = options.settings.uses_screen() ? "host" : "off";
  run.setup["cases"] = fingerprint(cases);
  run.setup["screen"] = words.one("--screen", "auto");
  if (!skips.empty()) run.setup["skips"] = fingerprint(skips);
  if (options.user_code)
    run.setup["impl"] = fingerprint(options.user_code->name + options.user_code->source);
  if (options.settings.search_seconds)
    run.setup["search"] = fmt::format("{}", *options.settings.search_seconds);
}

Shard parse_shard(const std::string& text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const Shard shard{
      whole_text_as<unsigned>(text.substr(0, slash)).value_or(0),
      whole_text_as<unsigned>(text.substr(std::min(slash + 1, text.size()))).value_or(0)};
  if (!shard.is_valid()) {
    throw InputError(fmt::format("--shard takes I/N, with I from 1 to N and N up to {}, not '{}'",
                                 Shard::most, text));
  }
  return shard;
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

Flags run_flags() {
  const auto list = [](const char* name, const char* help, std::vector<std::string> choices) {
    return Flag{.name = name,
                .value = "LIST",
                .help = help,
                .repeats = true,
                .choices = std::move(choices)};
  };
  return {
      list("--function", "Names or globs, such as sin,exp*,div (default: all)", function_names()),
      list("--type", "half, float, double (default: all)", type_names()),
      list("--width", "1, 2, 3, 4, 8, 16 (default: all)", width_names()),
      list("--mode",
           "default, ftz, rounded-divide-sqrt, mad-enable, relaxed, no-opt, folded, or all",
           mode_names()),
      {.name = "--effort",
       .value = "EFFORT",
       .help = "quick, standard (default) or exhaustive",
       .choices = efforts},
      {"--seed", "N", "Seed of the random inputs (default 0)"},
      {.name = "--screen",
       .value = "SCREEN",
       .help = "auto (default), host or device; off sends every result to MPFR",
       .choices = screens},
      {.name = "--search",
       .value = "SECONDS",
       .help = "Search this long for each function's worst case, where not every input is tried",
       .excludes = {"--inputs", "--range", "--replay"}},
      {"--workers", "N", "The most processes to compile and run on one device at once"},
      {"--inputs", "FILE", "Test the inputs of this file, one call a line"},
      {"--range",
       "LO:HI",
       "Test inputs in this range; give one, or one for each argument",
       true,
       {"--inputs"}},
      {"--impl", "FILE.cl:NAME", "Judge and time your function as the one --function"},
      {.name = "--replay",
       .value = "FILE",
       .help = "Make the calls of a saved run's witnesses again",
       .excludes = {"--inputs", "--range"}},
      {"--skips", "FILE", "Skip the cases that this file lists, each with its reason; may repeat",
       true},
      {"--shard", "I/N", "Run part I of N; 'clprec merge' joins the parts"},
      {"--resume", "FILE", "Keep finished cases in this file, and go on from those that it holds"},
      {"--reproducer", "DIR", "Write a standalone C program for each failure"},
      verbose_flag};
}

Options run_options(const Words& words) {
  Options options;
  SweepSettings& settings = options.settings;
  options.jobs = selected_jobs(words);
  settings.effort = static_cast<Effort>(words.choice("--effort", efforts, 1));
  settings.screen = static_cast<ScreenChoice>(words.choice("--screen", screens));
  settings.search_seconds =
      words.amount("--search", "a number of seconds, or 0 for no search", true);
  settings.seed = words.count("--seed", 0, UINT64_MAX).value_or(0);
  settings.workers = static_cast<unsigned>(words.count("--workers", 1, 64).value_or(0));
  if (words.has("--replay")) use_saved_run(*words.one("--replay"), words.has("--impl"), options);
  if (words.has("--impl")) options.user_code = use_impl(*words.one("--impl"), options.jobs);
  if (words.has("--inputs")) use_inputs_file(*words.one("--inputs"), options);
  if (words.has("--range")) use_ranges(words.all("--range"), options);
  settings.timed = !words.has("--replay") &&
                   (options.user_code || options.jobs.front().mode != options.jobs.back().mode);
  for (const std::string& path : words.all("--skips")) use_skips_file(path, options);
  options.profiles = words.has("--html") || (!words.has("--function") && !words.has("--replay") &&
                                             settings.effort != Effort::quick);
  describe_plan(words, options);
  if (words.has("--shard")) {
    options.run.shard = parse_shard(*words.one("--shard"));
    keep_shard(*options.run.shard, options.jobs);
  }
  for (const Job& job : options.jobs) options.run.shard_cases += job.widths.size();
  return options;
}

}  // namespace clprec
