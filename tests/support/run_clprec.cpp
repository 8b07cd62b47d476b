#include "tests/support/run_clprec.hpp"

#include <sys/wait.h>

#include <cstdlib>

namespace clprec::test {
namespace {

std::string shell_quoted(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::string program_path() {
  const char* path = std::getenv("CLPREC_PROGRAM");
  return path != nullptr && *path != '\0' ? path : CLPREC_PROGRAM;
}

}  // namespace

std::map<std::string, json> Outcome::cases() const {
  std::map<std::string, json> by_name;
  const json run = document();
  for (const json& result : run.at("devices").at(0).at("results")) {
    by_name[result.at("function").get<std::string>() + " " + result.at("type").get<std::string>() +
            " " + result.at("width").dump()] = result;
  }
  if (by_name.empty()) throw std::runtime_error("the run has no cases");
  return by_name;
}

int run_shell(const std::string& command, const Environment& environment) {
  std::string script = "ulimit -c 0; ";
  for (const auto& [name, value] : environment)
    script.append("export ").append(name).append("=").append(shell_quoted(value)).append("; ");
  const int status = std::system((script + command).c_str());
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Outcome run_clprec(const std::string& arguments, const Environment& environment) {
  const TemporaryDirectory directory;
  const int status =
      run_shell(shell_quoted(program_path()) + " >" + shell_quoted(directory / "out") + " 2>" +
                    shell_quoted(directory / "err") + " " + arguments,
                environment);
  Outcome outcome{status, read_file(directory / "out"), read_file(directory / "err")};
  // A sanitizer exits with 1, as a violation does.
  for (const std::string* text : {&outcome.out, &outcome.err}) {
    if (contains(*text, "SUMMARY: ") && contains(*text, "Sanitizer"))
      FAIL("clprec " << arguments << "\n" << *text);
  }
  UNSCOPED_INFO("clprec " << arguments << "\n" << outcome.err);
  return outcome;
}

Outcome run_faulty(const std::string& arguments, const Environment& faults) {
  const std::string effort = contains(arguments, "--effort") ? "" : " --effort quick";
  return run_clprec("--icd '" FAULTY_DRIVER "' --json - " + arguments + effort, faults);
}

}  // namespace clprec::test
