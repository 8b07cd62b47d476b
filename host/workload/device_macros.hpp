// The macros of a device's compiler, so that Clang reads a source as that compiler does.
#pragma once

#include "host/runner/driver_pool.hpp"
#include "host/source/preprocess.hpp"

namespace clprec {

/// What must be known of a device to read a source as it does.
struct DeviceCompiler {
  bool has_double = false;
  /// Builds a probe, as host/trace/swap.hpp describes it, and gives the text that it writes.
  std::function<std::string(const ProgramUnit& probe)> run_probe;
};

/// Its probes throw WorkerLost.
DeviceCompiler compiler_of(const Target& target);

/// Sets the `language` of `source`, and the `device_macros` and `device_features` that its
/// conditions test.
void ask_for_macros(const DeviceCompiler& compiler, UserSource& source);

}  // namespace clprec
