// `clprec fuzz`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/cli/commands.hpp"
#include "host/cli/shared_options.hpp"
#include "host/report/reproducer/reproducer.hpp"
#include "host/support/output_file.hpp"
#include "host/tools/fuzz/fuzz.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

struct FuzzCommandConfig : FuzzConfig {
  std::optional<std::string> reproducer_directory;
  KnownConfig known;
  DiffOptions diff;
  bool verbose = false;
};

Outcome fuzz_and_show(FuzzCommandConfig config) {
  const KnownFailures known(config.known, config.diff.fail_on_fixed);
  config.reduces_all = config.known.path || config.known.write_path;
  const std::optional<std::string>& directory = config.reproducer_directory;
  if (directory) prepare_directory(*directory);
  const Run run = fuzz_devices(config);
  Outcome outcome = outcome_of_run(run, known, config.verbose);
  try {
    if (directory)
      outcome.text +=
          reproducers_line(write_reproducers(*directory, run, std::nullopt), *directory);
  } catch (const InputError&) {
    outcome.failure = std::current_exception();
  }
  return outcome;
}

}  // namespace

Command fuzz_command() {
  Command command("fuzz", "Test the compiler with random kernels, whose legal results are known",
                  {"clprec fuzz --seconds 120 --reproducer bugs",
                   "clprec fuzz --device gpu --programs 100000 --seed 7 --html fuzz.html"});
  auto& config = command.make_config<FuzzCommandConfig>();
  constexpr std::uint64_t most_programs = 1'000'000'000'000;
  const Option& seconds =
      command.add({"--seconds", "N", "Start new programs for this long (default 60)"},
                  config.seconds, positive_number("a positive number of seconds"));
  command
      .add({"--programs", "N", "Try this many programs, however long it takes"}, config.programs,
           whole_number(1, most_programs))
      .excludes = {&seconds};
  command.add({"--seed", "N", "Seed of the programs (default 0)"}, config.seed, whole_number(0));
  command.add({"--first", "N", "The number of the first program (default 0)"}, config.first,
              whole_number(0, most_programs));
  const auto modes = names_of(fuzz_modes, [](Mode mode) { return text_of(mode).name; });
  command.add_option(
      {"--mode", "MODE", fmt::format("How to build them: {}", fmt::join(modes, ", "))}, {modes},
      [&config, modes](const std::string& name) {
        config.mode = fuzz_modes.at(choose("fuzz mode", name, modes));
      });
  add_build_options(command, config.build);
  command.add({"--workers", "N", "The processes that compile and run on one device at once"},
              config.workers, whole_number(1, 64));
  command.add({"--reproducer", "DIR", "Write a standalone C program for each finding"},
              config.reproducer_directory, file_name(FileUse::output));
  add_device_options(command, config.devices);
  const Option& known = add_known_options(command, config.known);
  const std::vector<std::string> changes{"fixed"};
  Option& fail_on =
      command.add_option({"--fail-on", "fixed", "Also fail if a known failure is gone"}, {changes},
                         [&config, changes](const std::string& list) {
                           for (const std::string& word : split_lists("--fail-on", {list}))
                             choose("--fail-on of fuzz", word, changes);
                           config.diff.fail_on_fixed = true;
                         });
  fail_on.repeats = true;
  fail_on.needs = &known;
  command.add_bisect();
  add_verbose(command, config.verbose);
  command.add_outputs(all_documents);
  command.run = [&config] { return fuzz_and_show(config); };
  return command;
}

}  // namespace clprec
