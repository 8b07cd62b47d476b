#include "host/cli/parse.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "host/cli/commands.hpp"
#include "host/cli/commit.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"
#include "reference/spec/function.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

/// CLI11 would take -inf, -.5 or -(x) for a flag, and [a,b] for a list. This in front makes it a
/// plain value.
constexpr char value_guard = '\x01';

void protect_values(std::vector<std::string>& arguments) {
  const bool has_formula = std::ranges::contains(arguments, "advise");
  for (std::string& word : arguments) {
    const bool is_flag =
        word.size() < 2 || word[0] != '-' || word[1] == '-' || word == "-h" || word == "-v";
    const std::string lower = lower_case(word);
    const auto starts = [&](const char* prefix) { return lower.starts_with(prefix); };
    const bool is_value =
        !is_flag && (has_formula || std::isalpha(static_cast<unsigned char>(word[1])) == 0 ||
                     starts("-inf") || starts("-nan") || starts("-snan"));
    if (is_value || word.starts_with('[')) word.insert(0, 1, value_guard);
  }
}

std::string unprotected(std::string text) {
  std::erase(text, value_guard);
  return text;
}

void add_option(CLI::App& app, Option& option) {
  const auto keep = [&option, &app](const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      const bool is_for_compiler = option.takes_flags && app.get_option_no_throw(value) == nullptr;
      if (value.starts_with("--") && !option.is_positional() && !is_for_compiler)
        throw InputError(
            fmt::format("{} needs a value, but '{}' is an option", option.name, value));
      option.given.push_back(unprotected(value));
    }
  };
  if (option.value.empty()) {
    app.add_flag_callback(
        option.short_name.empty() ? option.name : option.short_name + "," + option.name,
        [keep] { keep({""}); }, option.help);
  } else if (option.count > 1) {
    app.add_option_function<std::vector<std::string>>(option.name, keep, option.help)
        ->type_name(option.value)
        ->expected(option.count)
        ->allow_extra_args(false);
  } else if (option.repeats) {
    app.add_option_function<std::vector<std::string>>(option.name, keep, option.help)
        ->type_name(option.value)
        ->allow_extra_args(option.is_positional());
  } else {
    app.add_option_function<std::string>(
           option.name, [keep](const std::string& value) { keep({value}); }, option.help)
        ->type_name(option.value);
  }
}

void describe(CLI::App& app, Command& command) {
  for (const auto& option : command.options) {
    add_option(app, *option);
    if (!option->heading.empty()) app.get_option(option->name)->group(option->heading);
  }
  if (!command.heading.empty()) app.group(std::string(command.heading));
  app.allow_extras();
  app.footer(
      fmt::format("Examples:\n  {}\n\nExit status: {}", fmt::join(command.examples, "\n  "),
                  command.own_exit_status.empty() ? exit_status_help : command.own_exit_status));
}

/// Throws if `name` is an option of other commands.
void reject_option_of_others(const std::string& name, const std::vector<Command>& commands) {
  std::vector<std::string> owners;
  for (const Command& other : commands) {
    if (std::ranges::any_of(other.options,
                            [&](const auto& option) { return option->name == name; }))
      owners.push_back(other.name.empty() ? "a run" : other.name);
  }
  if (!owners.empty())
    throw InputError(
        fmt::format("{} is an option only of {}; see --help", name, fmt::join(owners, ", ")));
}

void reject_leftovers(const CLI::App& app, const Command& command,
                      const std::vector<Command>& commands) {
  const std::vector<std::string> leftovers = app.remaining(true);
  const auto found =
      std::find_if(leftovers.begin(), leftovers.end(), [](const auto& w) { return w != "--"; });
  if (found == leftovers.end()) return;
  const std::string word = unprotected(*found);
  std::vector<std::string> choices;
  if (word.starts_with('-')) {
    for (const auto& option : command.options) {
      if (!option->is_positional()) choices.push_back(option->name);
    }
    choices.emplace_back("--help");
    if (command.name.empty()) choices.emplace_back("--version");
    const std::string name = word.substr(0, word.find('='));
    reject_option_of_others(name, commands);
    reject(command.name.empty() ? "option" : command.name + " option", name, choices);
  }
  if (!command.name.empty())
    throw InputError(fmt::format("unexpected argument '{}'{}", word,
                                 command.program != nullptr ? "; put -- before the program" : ""));
  if (word == "run") throw InputError("a run needs no command; leave out 'run'");
  if (word == "help" || word == "version")
    throw InputError(fmt::format("unknown command '{0}'; did you mean --{0}?", word));
  if (find_in_any_standard(word) != nullptr) {
    throw InputError(
        fmt::format("unexpected '{0}'; did you mean --function {0}? Join several by commas", word));
  }
  for (std::size_t i = 1; i < commands.size(); ++i) choices.push_back(commands[i].name);
  reject("command", word, choices);
}

/// Options before a command's name are parsed as a run's. Hands them to that command.
void adopt_leading_options(const Command& run, Command& command) {
  for (const auto& leading : run.options) {
    if (!leading->is_given()) continue;
    const auto same =
        std::find_if(command.options.begin(), command.options.end(),
                     [&](const auto& option) { return option->name == leading->name; });
    if (!leading->may_lead || same == command.options.end()) {
      throw InputError(fmt::format("{0} before '{1}' belongs to a run; see 'clprec {1} --help'",
                                   leading->name, command.name));
    }
    std::vector<std::string>& values = (*same)->given;
    values.insert(values.begin(), leading->given.begin(), leading->given.end());
  }
}

}  // namespace

std::optional<Command> parse_arguments(std::vector<std::string> arguments) {
  std::vector<Command> commands = make_commands();
  Command& run = commands.front();
  CLI::App app(run.help, "clprec");
  app.set_version_flag("--version",
                       fmt::format("clprec {} (commit {})", CLPREC_VERSION, source_commit));
  app.require_subcommand(0, 1);
  for (Command& command : commands) {
    if (&command != &run) describe(*app.add_subcommand(command.name, command.help), command);
  }
  describe(app, run);

  const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
  const auto first_name = std::find_first_of(
      arguments.begin(), dashes, commands.begin() + 1, commands.end(),
      [](const std::string& word, const Command& command) { return word == command.name; });
  for (const Command& command : commands) {
    if (first_name == dashes || dashes == arguments.end() || command.name != *first_name ||
        command.program == nullptr)
      continue;
    command.program->assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
    break;
  }
  protect_values(arguments);
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", unprotected(error.what())));
  }
  Command* chosen = &run;
  for (Command& command : commands) {
    if (&command != &run && app.got_subcommand(command.name)) chosen = &command;
  }
  reject_leftovers(app, *chosen, commands);
  if (chosen != &run) adopt_leading_options(run, *chosen);
  chosen->check_combinations();
  return std::move(*chosen);
}

}  // namespace clprec
