#include "host/cli/execute.hpp"

#include <cstdio>
#include <utility>

#include "host/runner/resume_file.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/gzip.hpp"
#include "host/support/output_file.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

void guard_inputs(const Command& command) {
  for (const auto& option : command.options) {
    const ValueFacts& facts = option->facts;
    if (facts.use != FileUse::input) continue;
    for (const std::string& value : option->given) {
      guard_input(facts.path_in != nullptr ? facts.path_in(value) : value,
                  option->is_positional() ? "an input" : option->name);
    }
  }
}

/// A run may continue from its own JSON, and then replaces it with one that holds more.
void guard_resume_files(const Command& command) {
  const std::string role = "the run's resume file";
  const Option& json = *command.outputs.at(Document::json);
  if (json.is_given()) guard_output(resume_file_beside(json.given.back()), role);
  for (const auto& option : command.options) {
    if (option->facts.use != FileUse::resume || !option->is_given()) continue;
    const std::string& path = option->given.back();
    guard_output(resume_file_beside(path), role);
    if (!json.is_given() || !is_one_file(path, json.given.back())) guard_output(path, role);
  }
}

}  // namespace

ExitStatus execute(const Command& command) {
  guard_inputs(command);
  std::vector<std::pair<Document, OutputFile>> files;
  bool output_is_taken = false;
  for (const auto& [document, option] : command.outputs) {
    if (!option->is_given()) continue;
    const std::string& path = option->given.back();
    const OutputFile& file = files.emplace_back(document, OutputFile(path, option->name)).second;
    if (!file.is_descriptor()) guard_output(path, option->name);
    if (file.is_standard_output() && std::exchange(output_is_taken, true))
      throw InputError("only one document can go to standard output");
  }
  if (command.is_resumable) guard_resume_files(command);
  command.store_options();
  Outcome outcome = command.run();

  // One output that cannot be written must not cost the others.
  const auto attempt = [&outcome](const auto& write) {
    try {
      write();
      return true;
    } catch (const InputError&) {
      outcome.failure = std::current_exception();
      return false;
    }
  };
  bool saved = true;
  for (const auto& file : files) {
    if (!outcome.documents.contains(file.first)) continue;
    const auto& content = outcome.documents.at(file.first);
    const bool packs = file.first != Document::patch &&
                       command.outputs.at(file.first)->given.back().ends_with(".gz");
    saved = attempt([&] { file.second.write(packs ? gzipped(content()) : content()); }) && saved;
  }
  const std::string text = indented(outcome.text, "");
  if (output_is_taken) {
    std::fputs(text.c_str(), stderr);
  } else {
    saved = (attempt([&text] { print_summary(text); }) || !files.empty()) && saved;
  }
  if (outcome.conclude) std::fputs(indented(outcome.conclude(saved), "").c_str(), stderr);
  if (outcome.failure) std::rethrow_exception(outcome.failure);
  if (!command.bisects()) return outcome.status;
  return outcome.bisect_status.value_or(
      outcome.status == ExitStatus::incomplete ? ExitStatus::untested : outcome.status);
}

}  // namespace clprec
