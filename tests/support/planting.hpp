// Settings of tests/faulty_driver that change what a kernel computes.
#pragma once

#include "tests/support/run_clprec.hpp"

namespace clprec::test {

/// Replaces a built-in by a function with this `body`, in which `real` is the original built-in.
inline Environment redefine(const std::string& name, const std::string& parameters,
                            const std::string& body, const std::string& type = "float") {
  return {{"FAULT_PRELUDE", "#define real " + name + "\n" + type + " planted(" + parameters +
                                ") { " + body + " }\n#undef real\n#undef " + name + "\n#define " +
                                name + " planted"}};
}

/// Replaces a built-in by a macro, which serves every type and width. `definition` starts with the
/// macro's parameters.
inline Environment macro(const std::string& name, const std::string& definition) {
  return {{"FAULT_PRELUDE", "#undef " + name + "\n#define " + name + definition}};
}

/// Replaces the first `text` in each program.
inline Environment edit_source(const std::string& text, const std::string& replacement) {
  return {{"FAULT_REPLACE", text}, {"FAULT_BY", replacement}};
}

/// A sqrt that is `ulps` too large at 9, and correctly rounded elsewhere.
inline Environment sqrt_off_by(int ulps) {
  return redefine(
      "sqrt", "float x",
      "return x == 9 ? 3 + " + std::to_string(ulps) + " * 0x1p-22f : (float)real((double)x);");
}

/// A sqrt that is `ulps` too large at 1, but only if the compiler knows the argument.
inline Environment folds_wrongly(int ulps) {
  return {
      {"FAULT_PRELUDE", "#undef sqrt\n#define sqrt(x) (__builtin_constant_p(x) && x == 1 ? 1 + " +
                            std::to_string(ulps) + " * FLT_EPSILON : (float)__builtin_sqrt(x))"}};
}

/// The result of `function` for scalar float. `options` must start with a blank.
inline json scalar_float(const std::string& function, const Environment& faults,
                         const std::string& options = "") {
  return run_faulty("--type float --width 1 --function " + function + options, faults)
      .cases()
      .at(function + " float 1");
}

}  // namespace clprec::test
