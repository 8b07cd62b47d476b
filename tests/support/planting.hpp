// Settings of tests/faulty_driver that replace a built-in.
#pragma once

#include "tests/support/run_clprec.hpp"

namespace clprec::test {

/// Replaces a built-in by `body`, in which `real` is the driver's own.
inline Environment redefine(const std::string& name, const std::string& parameters,
                            const std::string& body, const std::string& type = "float") {
  return {{"FAULT_PRELUDE", "#define real " + name + "\n" + type + " planted(" + parameters +
                                ") { " + body + " }\n#undef real\n#undef " + name + "\n#define " +
                                name + " planted"}};
}

/// sqrt, correctly rounded and then `places` too large at 9 alone.
inline Environment sqrt_off_by(int places) {
  return redefine(
      "sqrt", "float x",
      "return x == 9 ? 3 + " + std::to_string(places) + " * 0x1p-22f : (float)real((double)x);");
}

/// sqrt, `places` too large at 1 if the compiler knows the argument.
inline Environment folds_wrongly(int places) {
  return {
      {"FAULT_PRELUDE", "#undef sqrt\n#define sqrt(x) (__builtin_constant_p(x) && x == 1 ? 1 + " +
                            std::to_string(places) + " * FLT_EPSILON : (float)__builtin_sqrt(x))"}};
}

inline json scalar_float(const std::string& function, const Environment& faults,
                         const std::string& more = "") {
  return run_faulty("--type float --width 1 --function " + function + more, faults)
      .cases()
      .at(function + " float 1");
}

}  // namespace clprec::test
