#include "host/cli/execute.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "host/runner/resume_file.hpp"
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

/// An output must replace neither an input nor another output. A run may renew the file that it
/// continues from, but not its baseline, which would then accept any regression the second time.
void reject_overwriting(const Command& command, const Option& output) {
  const std::string& target = output.given.back();
  const Option& json = *command.outputs.at(Document::json);
  if (command.is_resumable && json.is_given() &&
      is_one_file(resume_file_beside(json.given.back()), target))
    throw InputError(
        fmt::format("'{}' is the run's resume file; give {} another", target, output.name));
  for (const auto& option : command.options) {
    const ValueFacts& facts = option->facts;
    const bool renews = &output == &json && facts.use == FileUse::renewable_input;
    if (option.get() == &output || facts.use == FileUse::none || renews) continue;
    for (const std::string& value : option->given) {
      const std::string path = facts.path_in != nullptr ? facts.path_in(value) : value;
      if (!path.empty() && is_one_file(path, target)) {
        throw InputError(
            fmt::format("'{}' is both {} and {}; give {} another file", path, output.name,
                        option->is_positional() ? "an input" : option->name, output.name));
      }
    }
  }
}

}  // namespace

ExitStatus execute(const Command& command) {
  std::vector<std::pair<Document, OutputFile>> files;
  bool output_is_taken = false;
  for (const auto& [document, option] : command.outputs) {
    if (!option->is_given()) continue;
    const OutputFile& file = files.emplace_back(document, option->given.back()).second;
    if (!file.is_standard_output()) {
      reject_overwriting(command, *option);
    } else if (std::exchange(output_is_taken, true)) {
      throw InputError("only one document can go to standard output");
    }
  }
  command.store_options();
  Outcome outcome = command.run();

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
  for (const auto& [document, file] : files)
    saved = attempt(file, outcome.documents.at(document)()) && saved;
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
