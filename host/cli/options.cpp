#include "host/cli/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <span>

#include "host/cli/choices.hpp"
#include "host/cli/plan.hpp"
#include "host/cli/saved_run.hpp"
#include "host/cli/user_files.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr const char* footer = R"(Examples:
  clprec --platform all
  clprec --device gpu --function 'exp*,log' --type float --effort exhaustive
  clprec eval pow 2 0.5 --type double
  clprec eval sinpi 1 --result -0

Exit status: 0 all good, 1 a violation, 2 bad usage or input, 3 incomplete.)";

/// The options as typed.
struct Words {
  CaseSelection cases;
  std::optional<std::string> inputs;
  std::vector<std::string> ranges;
  std::optional<std::string> impl;
  std::string effort = "standard";
  std::string seed = "0";
  std::string screen = "auto";
  std::string timeout = "120";
  std::optional<std::string> workers;
  std::optional<std::string> replay;
  std::optional<std::string> search;

  std::string function;
  std::vector<std::string> arguments;
  std::string type = "float";
  std::optional<std::string> result;
  std::string mode = "default";
  std::string launch_size = "256";
  bool ftz = false;
  std::string rounding = "rte";
  std::string profile = "full";
};

/// CLI11 would take -inf or -.5 for a flag. A blank in front makes it a value, and parse_number
/// skips blanks.
void protect_negative_numbers(std::vector<std::string>& arguments) {
  for (std::string& word : arguments) {
    const std::string lower = lower_case(word);
    const auto starts = [&](const char* prefix) { return lower.starts_with(prefix); };
    const bool digit =
        word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) != 0;
    if (digit || starts("-.") || starts("-inf") || starts("-nan") || starts("-snan"))
      word.insert(0, " ");
  }
}

template <class Number>
std::optional<Number> whole_text_as(const std::string& text) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && stop == text.data() + text.size() ? std::optional(value)
                                                                   : std::nullopt;
}

CLI::Option* add_optional(CLI::App& app, const char* name, std::optional<std::string>& value,
                          const char* type, const char* help) {
  return app
      .add_option_function<std::string>(
          name,
          [&value, name](const std::string& text) {
            if (text.starts_with("--"))
              throw InputError(fmt::format("{} needs a value, but '{}' is an option", name, text));
            value = text;
          },
          help)
      ->type_name(type);
}

void add_common(CLI::App& app, Options& options, Words& words) {
  app.add_option("--platform", options.devices.platform,
                 "Platforms: all, a number from 'clprec list', part of a name, cpu or gpu")
      ->type_name("WHICH");
  app.add_option("--device", options.devices.device,
                 "Devices of those platforms, chosen the same way")
      ->type_name("WHICH");
  app.add_option_function<std::vector<std::string>>(
         "--icd",
         [&options](const auto& files) {
           options.devices.icds.insert(options.devices.icds.end(), files.begin(), files.end());
         },
         "Use only this driver: an .icd file or a library; may repeat")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option("--timeout", words.timeout,
                 "How long a case may go without progress (default 120)")
      ->type_name("SECONDS");
  add_optional(app, "--json", options.json, "FILE",
               "Write JSON to this file; - is standard output");
  app.allow_extras();
}

std::vector<CLI::Option*> add_run(CLI::App& app, Options& options, Words& words) {
  const auto list = [&app](const char* name, std::vector<std::string>& values, const char* help) {
    return app.add_option(name, values, help)->type_name("LIST")->allow_extra_args(false);
  };
  return {
      list("--function", words.cases.functions,
           "Names or globs, such as sin,exp*,div (default: all)"),
      list("--type", words.cases.types, "half, float, double (default: all)"),
      list("--width", words.cases.widths, "1, 2, 3, 4, 8, 16 (default: all)"),
      list("--mode", words.cases.modes,
           "default, ftz, rounded-divide-sqrt, mad-enable, relaxed, no-opt, folded, or all"),
      add_optional(app, "--inputs", words.inputs, "FILE",
                   "Test the inputs of this file, one call a line"),
      list("--range", words.ranges, "Test inputs in this range; give one, or one for each argument")
          ->type_name("LO:HI")
          ->excludes("--inputs"),
      add_optional(app, "--impl", words.impl, "FILE.cl:NAME",
                   "Judge and time your function as the one --function"),
      add_optional(app, "--reproducer", options.reproducers, "DIR",
                   "Write a standalone C program for each failure"),
      app.add_option("--effort", words.effort, "quick, standard (default) or exhaustive")
          ->type_name("EFFORT"),
      app.add_option("--seed", words.seed, "Seed of the random inputs (default 0)")->type_name("N"),
      app.add_option("--screen", words.screen,
                     "auto (default), host or device; off sends every result to MPFR")
          ->type_name("SCREEN"),
      add_optional(app, "--workers", words.workers, "N",
                   "The most processes to compile and run on one device at once"),
      add_optional(app, "--replay", words.replay, "FILE",
                   "Make the calls of a saved run's witnesses again")
          ->excludes("--inputs")
          ->excludes("--range"),
      add_optional(
          app, "--search", words.search, "SECONDS",
          "Search this long for each function's worst case, where not every input is tried")
          ->excludes("--inputs")
          ->excludes("--range")
          ->excludes("--replay"),
      app.add_flag("-v,--verbose", options.verbose,
                   "Show every witness and every function's largest error")};
}

void add_eval(CLI::App& eval, Words& words) {
  eval.add_option("function", words.function, "A built-in, or add, sub, mul, div or recip")
      ->required()
      ->type_name("");
  eval.add_option("arguments", words.arguments,
                  "Decimal or hex floats, inf or nan; join a vector's lanes by commas")
      ->type_name("");
  eval.add_option("--type", words.type, "half, float (default) or double")->type_name("TYPE");
  eval.add_option("--mode", words.mode, "The build options, as for a run")->type_name("MODE");
  auto* result = add_optional(eval, "--result", words.result, "VALUE",
                              "Judge this value and use no device; join several outputs by commas");
  add_optional(eval, "--impl", words.impl, "FILE.cl:NAME",
               "Call your function in place of the built-in")
      ->excludes(result);
  eval.add_option("--launch-size", words.launch_size,
                  "How many work-items make the call (default 256)")
      ->type_name("N")
      ->excludes(result);
  eval.add_flag("--ftz", words.ftz, "The result's device may flush subnormals")->needs(result);
  eval.add_option("--rounding", words.rounding, "How it rounds: rte (default) or rtz")
      ->type_name("MODE")
      ->needs(result);
  eval.add_option("--profile", words.profile, "Its profile: full (default) or embedded")
      ->type_name("PROFILE")
      ->needs(result);
}

void reject_leftovers(const CLI::App& app, const CLI::App& used) {
  const std::vector<std::string> leftovers = app.remaining(true);
  const auto word =
      std::find_if(leftovers.begin(), leftovers.end(), [](const auto& w) { return w != "--"; });
  if (word == leftovers.end()) return;
  if (!word->starts_with('-')) {
    if (&used == &app && find_function(*word) != nullptr) {
      throw InputError(fmt::format(
          "unexpected '{0}'; did you mean --function {0}? Join several by commas", *word));
    }
    if (&used == &app) reject("command", *word, {"list", "eval", "profile"});
    throw InputError(fmt::format("unexpected argument '{}'", *word));
  }
  std::vector<std::string> flags;
  for (const CLI::Option* option : used.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  reject(&used == &app ? "option" : used.get_name() + " option", word->substr(0, word->find('=')),
         flags);
}

void use_impl(const std::string& impl, std::span<Job> jobs) {
  const UserCode code = read_user_code(impl);
  for (Job& job : jobs) {
    if (job.function != jobs[0].function || job.format != jobs[0].format)
      throw InputError("--impl needs one --function and one --type");
    if (job.widths != std::vector{1})
      throw InputError("--impl judges a scalar function, so the width must be 1");
    job.user_code = code;
  }
}

unsigned workers_for(const Words& words) {
  if (!words.workers) return 0;
  const unsigned workers = whole_text_as<unsigned>(*words.workers).value_or(0);
  if (workers == 0 || workers > 64)
    throw InputError(
        fmt::format("--workers takes a number from 1 to 64, not '{}'", trimmed(*words.workers)));
  return workers;
}

void finish_run(Words words, Options& options) {
  const bool scalar_only = words.impl && words.cases.widths.empty();
  if (words.replay && words.cases.modes.empty()) words.cases.modes = {"all"};
  options.jobs = plan_jobs(words.cases, !words.replay);
  if (scalar_only) {
    for (Job& job : options.jobs) job.widths.resize(1);
    const auto is_vector = [](const Job& job) { return job.widths.front() != 1; };
    if (std::all_of(options.jobs.begin(), options.jobs.end(), is_vector)) {
      throw InputError(fmt::format("--impl judges a scalar function, and {} has no scalar form",
                                   options.jobs.front().function->name));
    }
    std::erase_if(options.jobs, is_vector);
  }
  if (words.replay) use_saved_run(*words.replay, words.impl.has_value(), options);
  if (words.impl) use_impl(*words.impl, options.jobs);
  if (words.inputs) use_inputs_file(*words.inputs, options);
  for (std::string& range : words.ranges) range = std::string(trimmed(range));
  if (!words.ranges.empty()) use_ranges(words.ranges, options);
  options.settings.timed =
      !words.replay && (words.impl || options.jobs.front().mode != options.jobs.back().mode);
  options.settings.effort = static_cast<Effort>(
      choose("effort", words.effort, {effort_names.begin(), effort_names.end()}));
  options.settings.screen =
      static_cast<ScreenChoice>(choose("screen", words.screen, {"auto", "host", "device", "off"}));
  if (words.search) {
    options.settings.search_seconds = whole_text_as<double>(*words.search);
    if (!(options.settings.search_seconds >= 0.0 && options.settings.search_seconds < infinity)) {
      throw InputError(
          fmt::format("--search takes a number of seconds, or 0 for no search, not '{}'",
                      trimmed(*words.search)));
    }
  }
  const auto seed = whole_text_as<std::uint64_t>(words.seed);
  if (!seed)
    throw InputError(fmt::format("--seed takes a whole number from 0 to 2^64 - 1, not '{}'",
                                 trimmed(words.seed)));
  options.settings.seed = *seed;
  options.settings.workers = workers_for(words);
}

void finish_eval(const Words& words, Options& options) {
  options.eval = plan_evaluation(words.function, words.type, words.arguments, words.result);
  options.eval.traits = {
      .embedded = choose("profile", words.profile, {"full", "embedded"}) == 1,
      .subnormals = !words.ftz,
      .rounding = static_cast<Rounding>(choose("rounding", words.rounding, {"rte", "rtz"})),
      .mode = static_cast<Mode>(choose("mode", words.mode, mode_names()))};
  Job& job = options.eval.job;
  job.mode = options.eval.traits.mode;

  job.launch_size = whole_text_as<std::size_t>(words.launch_size).value_or(0);
  if (!is_launch_size(job.launch_size, job.widths.front())) {
    throw InputError(fmt::format("--launch-size takes a number from 1 to {}, not '{}'",
                                 largest_device_launch / job.widths.front(),
                                 trimmed(words.launch_size)));
  }
  if (words.impl) use_impl(*words.impl, {&job, 1});
}

}  // namespace

std::optional<Options> parse_options(std::vector<std::string> arguments) {
  Options options;
  Words words;
  CLI::App app(
      "Measures the floating-point error of OpenCL devices against MPFR and the specification.",
      "clprec");
  app.set_version_flag("--version", "clprec " CLPREC_VERSION);
  app.require_subcommand(0, 1);
  CLI::App& list = *app.add_subcommand(
      "list", "Show the drivers, their devices and their floating-point traits");
  CLI::App& eval =
      *app.add_subcommand("eval", "Make one call on each device, or judge a given result");
  CLI::App& profile = *app.add_subcommand(
      "profile", "Set how each device and the host round, fuse and flush beside what they claim");
  app.footer(footer);
  add_eval(eval, words);
  for (CLI::App* command : {&app, &list, &eval, &profile}) add_common(*command, options, words);
  const std::vector<CLI::Option*> run_only = add_run(app, options, words);

  protect_negative_numbers(arguments);
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }

  const CLI::App& used = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  reject_leftovers(app, used);
  for (const CLI::Option* option : run_only) {
    if (&used != &app && option->count() != 0) {
      throw InputError(fmt::format("{} before '{}' belongs to a run; see 'clprec {} --help'",
                                   option->get_name(), used.get_name(), used.get_name()));
    }
  }
  options.timeout = whole_text_as<double>(words.timeout).value_or(0);
  if (std::isnan(options.timeout) || options.timeout <= 0) {
    throw InputError(fmt::format("--timeout takes a positive number of seconds, not '{}'",
                                 trimmed(words.timeout)));
  }
  if (&used == &app) finish_run(words, options);
  if (&used == &list) options.command = Options::Command::list;
  if (&used == &profile) options.command = Options::Command::profile;
  if (&used == &eval) {
    options.command = Options::Command::eval;
    finish_eval(words, options);
  }
  return options;
}

}  // namespace clprec
