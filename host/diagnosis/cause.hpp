// Why the results of a kernel differ.
#pragma once

#include "host/diagnosis/run_difference.hpp"

namespace clprec {

/// A cause of a difference, or a switch that changes the result.
struct DifferenceCause {
  CauseKind kind;
  /// A device's letter, such as "A", or "A and B" for a difference between two devices. Empty for
  /// a fault of the kernel itself.
  std::string device;
  std::string evidence;
  /// What the user should do about it.
  std::string change;
  /// Whether this cause gives exit status 1.
  bool fails = false;
  RunDifference difference{};
  /// Whether this is or may be a fault, which no suggested tolerance should cover.
  bool bars_tolerance = false;
};

}  // namespace clprec
