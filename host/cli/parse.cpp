#include "host/cli/parse.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "host/cli/commands.hpp"
#include "reference/catalogue/catalogue.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"
#include "reference/spec/function.hpp"

namespace clprec {
namespace {

/// CLI11 would take -inf, -.5 or -(x) for a flag, and [a,b] for a list. This in front makes it a
/// plain value.
constexpr char guard = '\x01';

void protect_values(std::vector<std::string>& arguments) {
  const bool has_formula = std::count(arguments.begin(), arguments.end(), "advise") != 0;
  for (std::string& word : arguments) {
    const bool is_flag =
        word.size() < 2 || word[0] != '-' || word[1] == '-' || word == "-h" || word == "-v";
    const std::string lower = lower_case(word);
    const auto starts = [&](const char* prefix) { return lower.starts_with(prefix); };
    const bool is_value =
        !is_flag && (has_formula || std::isalpha(static_cast<unsigned char>(word[1])) == 0 ||
                     starts("-inf") || starts("-nan") || starts("-snan"));
    if (is_value || word.starts_with('[')) word.insert(0, 1, guard);
  }
}

std::string unprotected(std::string text) {
  std::erase(text, guard);
  return text;
}

void add_flag(CLI::App& app, const Flag& flag, Words& words) {
  const auto keep = [&flag, &words](const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      if (value.starts_with("--") && !flag.is_positional())
        throw InputError(fmt::format("{} needs a value, but '{}' is an option", flag.name, value));
      words.values[flag.name].push_back(unprotected(value));
    }
  };
  if (flag.value.empty()) {
    app.add_flag_callback(
        flag.name == verbose_flag.name ? "-v," + flag.name : flag.name, [keep] { keep({""}); },
        flag.help);
  } else if (flag.count > 1) {
    app.add_option_function<std::vector<std::string>>(flag.name, keep, flag.help)
        ->type_name(flag.value)
        ->expected(flag.count)
        ->allow_extra_args(false);
  } else if (flag.repeats) {
    app.add_option_function<std::vector<std::string>>(flag.name, keep, flag.help)
        ->type_name(flag.value)
        ->allow_extra_args(flag.is_positional());
  } else {
    app.add_option_function<std::string>(
           flag.name, [keep](const std::string& value) { keep({value}); }, flag.help)
        ->type_name(flag.value);
  }
}

void describe(CLI::App& app, const Command& command, Words& words) {
  for (const Flag& flag : command.flags) add_flag(app, flag, words);
  app.allow_extras();
  app.footer(fmt::format("Examples:\n  {}\n\nExit status: {}", fmt::join(command.examples, "\n  "),
                         exit_status_help));
}

void reject_leftovers(const CLI::App& app, const Command& command) {
  const std::vector<std::string> leftovers = app.remaining(true);
  const auto found =
      std::find_if(leftovers.begin(), leftovers.end(), [](const auto& w) { return w != "--"; });
  if (found == leftovers.end()) return;
  const std::string word = unprotected(*found);
  std::vector<std::string> choices;
  if (word.starts_with('-')) {
    for (const Flag& flag : command.flags) {
      if (!flag.is_positional()) choices.push_back(flag.name);
    }
    choices.emplace_back("--help");
    if (command.name.empty()) choices.emplace_back("--version");
    reject(command.name.empty() ? "option" : command.name + " option",
           word.substr(0, word.find('=')), choices);
  }
  if (!command.name.empty()) throw InputError(fmt::format("unexpected argument '{}'", word));
  if (find_function(word) != nullptr) {
    throw InputError(
        fmt::format("unexpected '{0}'; did you mean --function {0}? Join several by commas", word));
  }
  for (std::size_t i = 1; i < commands().size(); ++i) choices.push_back(commands()[i].name);
  reject("command", word, choices);
}

/// A few of a run's flags may stand before another command that has them too.
void adopt(const Words& before, const Command& command, Words& words) {
  const std::set<std::string> common{"--platform", "--device", "--icd", "--timeout", "--json"};
  for (const auto& entry : before.values) {
    const std::string& name = entry.first;
    const auto flag = std::find_if(command.flags.begin(), command.flags.end(),
                                   [&name](const Flag& f) { return f.name == name; });
    if (!common.contains(name) || flag == command.flags.end()) {
      throw InputError(fmt::format("{0} before '{1}' belongs to a run; see 'clprec {1} --help'",
                                   name, command.name));
    }
    auto& values = words.values[name];
    values.insert(values.begin(), entry.second.begin(), entry.second.end());
  }
}

void check_company(const Command& command, const Words& words) {
  for (const Flag& flag : command.flags) {
    if (!words.has(flag.name)) continue;
    for (const std::string& other : flag.excludes) {
      if (words.has(other))
        throw InputError(fmt::format("{} excludes {}; see --help", flag.name, other));
    }
    if (!flag.needs.empty() && !words.has(flag.needs))
      throw InputError(fmt::format("{} requires {}; see --help", flag.name, flag.needs));
  }
}

}  // namespace

std::optional<Invocation> parse_arguments(std::vector<std::string> arguments) {
  const Command& run = commands().front();
  CLI::App app(run.help, "clprec");
  app.set_version_flag("--version", "clprec " CLPREC_VERSION);
  app.require_subcommand(0, 1);
  Words before;
  Invocation invocation{&run, {}};
  for (const Command& command : commands()) {
    if (&command != &run)
      describe(*app.add_subcommand(command.name, command.help), command, invocation.words);
  }
  describe(app, run, before);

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
  for (const Command& command : commands()) {
    if (&command != &run && app.got_subcommand(command.name)) invocation.command = &command;
  }
  reject_leftovers(app, *invocation.command);
  if (invocation.command == &run) {
    invocation.words = before;
  } else {
    adopt(before, *invocation.command, invocation.words);
  }
  check_company(*invocation.command, invocation.words);
  return invocation;
}

}  // namespace clprec
