// Runs the built program as a user would.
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
  /// The first device's results, by "function type width".
  std::map<std::string, json> cases() const;
};

/// `arguments` go through the shell.
Outcome run_clprec(const std::string& arguments, const Environment& environment = {});

/// A quick run with JSON on standard output, on the driver of tests/faulty_driver.
Outcome run_faulty(const std::string& arguments, const Environment& faults);

}  // namespace clprec::test
