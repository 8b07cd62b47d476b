// `clprec advise`: which type is accurate enough for a formula or a sum.
#pragma once

#include "host/runner/select_devices.hpp"
#include "host/tools/advise/advice.hpp"

namespace clprec {

inline constexpr std::size_t most_advised_rows = std::size_t{1} << 24;

struct AdviseConfig {
  /// Exactly one of the next four must be set. It is what the advice is about.
  std::optional<std::string> formula{};
  std::optional<std::string> formula_file{};
  std::optional<std::string> sum_array{};
  std::vector<std::string> dot_arrays{};

  /// A formula's inputs come from an array, or else from a NAME=LO:HI for each variable.
  std::optional<std::string> data_array{};
  std::vector<std::string> ranges{};
  /// How many inputs to sample. If empty, the number depends on the formula's length.
  std::optional<std::size_t> samples{};
  std::uint64_t seed = 0;

  Tolerance tolerance{};
  DeviceSelection devices{};
};

/// Throws InputError.
Advice advise(const AdviseConfig& config);

}  // namespace clprec
