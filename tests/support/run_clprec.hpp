// Runs the built program as a user would. The environment variable CLPREC_PROGRAM names another
// build of it to run instead.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"

namespace clprec::test {

using Environment = std::map<std::string, std::string>;
using nlohmann::json;

/// The library of the one real driver that the tests need.
inline constexpr const char* pocl = "libpocl.so.2";

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  json document() const { return json::parse(out); }
  /// The first device's results, by "function type width". Throws if there are none.
  std::map<std::string, json> cases() const;
};

/// Runs a shell command with more environment variables. Returns its exit status, or 128 plus the
/// signal that killed it.
int run_shell(const std::string& command, const Environment& environment = {});

/// `arguments` go through the shell.
Outcome run_clprec(const std::string& arguments, const Environment& environment = {});

/// A run on tests/faulty_driver with JSON on standard output, at quick effort unless `arguments`
/// name another.
Outcome run_faulty(const std::string& arguments, const Environment& faults);

}  // namespace clprec::test
