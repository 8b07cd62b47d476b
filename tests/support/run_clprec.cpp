#include "tests/support/run_clprec.hpp"

#include <sys/wait.h>

namespace clprec::test {

std::map<std::string, json> Outcome::cases() const {
  std::map<std::string, json> by_name;
  const json run = document();
  for (const json& result : run.at("devices").at(0).at("results")) {
    by_name[result["function"].get<std::string>() + " " + result["type"].get<std::string>() + " " +
            result["width"].dump()] = result;
  }
  return by_name;
}

Outcome run_clprec(const std::string& arguments, const Environment& environment) {
  const TemporaryDirectory directory;
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
  const std::string command = "ulimit -c 0; '" CLPREC_PROGRAM "' >'" + directory / "out" + "' 2>'" +
                              directory / "err" + "' " + arguments;
  const int status = std::system(command.c_str());
  for (const auto& [name, value] : environment) unsetenv(name.c_str());
  Outcome outcome{WEXITSTATUS(status), read_file(directory / "out"), read_file(directory / "err")};
  UNSCOPED_INFO("clprec " << arguments << "\n" << outcome.err);
  return outcome;
}

Outcome run_faulty(const std::string& arguments, const Environment& faults) {
  const std::string effort = contains(arguments, "--effort") ? "" : " --effort quick";
  return run_clprec("--icd '" FAULTY_DRIVER "' --json - " + arguments + effort, faults);
}

}  // namespace clprec::test
