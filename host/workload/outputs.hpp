// A workload's outputs: their names, and which of them the user asks about.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clprec {

/// A read of something that a kernel may have computed.
struct ResultRead {
  std::size_t step;
  /// The kernel, parameter and buffer through which the data was last written.
  std::string kernel;
  std::string parameter;
  std::uint64_t buffer;
  /// The output that it belongs to: the parameter's name, or x#1 and x#2 for two buffers.
  std::string name = parameter;
  bool is_chosen = true;
  /// A kernel of --skip-kernel wrote it, so it is not chosen.
  bool is_skipped = false;

  /// Whether an option that gives this name means it. A parameter's name means all its buffers.
  bool is_named(const std::string& given) const {
    return !is_skipped && (given == name || given == parameter);
  }
};

/// Sets each result's `name`.
void name_outputs(std::vector<ResultRead>& results);

/// --output and --skip-kernel.
struct OutputChoice {
  std::vector<std::string> names{};
  std::vector<std::string> skipped_kernels{};

  bool skips(const std::string& kernel) const;
  /// Sets `is_chosen` and `is_skipped`. Throws InputError if a
  /// name is unknown, or if every result is skipped.
  void apply(std::vector<ResultRead>& results) const;
};

/// The names of the chosen outputs, in the order of their first reads.
std::vector<std::string> output_names(const std::vector<ResultRead>& results);

}  // namespace clprec
