#include "host/cli/commands.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "host/support/output_file.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;

bool is_one_file(const std::string& a, const std::string& b) {
  std::error_code error;
  if (fs::is_character_file(a, error)) return false;
  const fs::path place = fs::weakly_canonical(fs::absolute(a, error), error);
  return !place.empty() && place == fs::weakly_canonical(fs::absolute(b, error), error);
}

/// An output must replace neither another nor an input. A run may renew what it goes on from, but
/// not its baseline, which would then accept any regression the second time.
void reject_overwriting(const Command& command, const Words& words, const std::string& output) {
  if (command.name.empty() && words.has("--json") &&
      is_one_file(*words.one("--json") + ".resume", *words.one(output)))
    throw InputError(
        fmt::format("'{}' is the run's resume file; give {} another", *words.one(output), output));
  for (const Flag& flag : command.flags) {
    const bool renews = output == "--json" && command.name.empty() &&
                        (flag.name == "--resume" || flag.name == "--replay");
    if (flag.name == output || flag.value != "FILE" || renews) continue;
    for (const std::string& path : words.all(flag.name)) {
      if (is_one_file(path, *words.one(output))) {
        throw InputError(fmt::format("'{}' is both {} and {}; give {} another file", path, output,
                                     flag.is_positional() ? "an input" : flag.name, output));
      }
    }
  }
}

}  // namespace

const std::vector<Command>& commands() {
  static const std::vector<Command> all{run_command(),     list_command(),   eval_command(),
                                        profile_command(), diff_command(),   merge_command(),
                                        report_command(),  advise_command(), compare_command(),
                                        kernel_command(),  soak_command()};
  return all;
}

ExitStatus execute(const Command& command, const Words& words) {
  std::map<std::string, OutputFile> files;
  bool output_is_taken = false;
  for (const std::string& name : all_outputs) {
    if (!words.has(name)) continue;
    const OutputFile& file = files.emplace(name, *words.one(name)).first->second;
    if (!file.is_standard_output()) {
      reject_overwriting(command, words, name);
    } else if (std::exchange(output_is_taken, true)) {
      throw InputError("only one document can go to standard output");
    }
  }
  Outcome outcome = command.run(words);
  // One output that cannot be written must not cost the others.
  const auto attempt = [&outcome](const OutputFile& file, const std::string& content) {
    try {
      file.write(content);
      return true;
    } catch (const InputError&) {
      outcome.failure = std::current_exception();
      return false;
    }
  };
  bool saved = true;
  for (const auto& [name, file] : files)
    saved = attempt(file, outcome.documents.at(name)()) && saved;
  const std::string text = indented(outcome.text, "");
  if (output_is_taken) {
    std::fputs(text.c_str(), stderr);
  } else {
    saved = (attempt(OutputFile("-"), text) || !files.empty()) && saved;
  }
  if (outcome.conclude) std::fputs(indented(outcome.conclude(saved), "").c_str(), stderr);
  if (outcome.failure) std::rethrow_exception(outcome.failure);
  return outcome.status;
}

}  // namespace clprec
