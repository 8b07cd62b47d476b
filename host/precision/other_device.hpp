// Variants of a workload that compute as another device may, within what OpenCL allows.
#pragma once

#include "host/precision/model.hpp"

namespace clprec {

/// This many devices try each pattern of kernels/rounding.cl in both directions.
inline constexpr std::uint32_t other_devices = 16;

/// What the built-ins do for which OpenCL sets no bound, such as native_sin. `Latitude` says what
/// is assumed.
enum class UnboundedBuiltIns : std::uint8_t { exact, assumed };

/// The rewritten programs on the imagined device with this number, counted from 1. Sums and
/// products round to nearest. Each division and inexact built-in errs as far as its bound allows,
/// and some products are fused with a sum. The user's own FP_CONTRACT OFF and
/// -cl-fp32-correctly-rounded-divide-sqrt are obeyed. Each site that erred leaves a record in its
/// table.
WorkloadVariant on_other_device(const PrecisionModel& model, std::uint32_t number,
                                UnboundedBuiltIns unbounded);

/// Whether the site calls a built-in for which OpenCL sets no bound.
bool is_unbounded(const Site& site);

}  // namespace clprec
