// Runs a kernel on one device with one thing changed at a time. It draws no conclusion.
#pragma once

#include "host/diagnosis/diagnosis.hpp"

namespace clprec {

struct Observations {
  /// The run in the usual work-group size, with no switch.
  KernelRun base{};
  RunDifference repeats{};
  RepeatNoise noise{};
  /// The worst difference beyond `noise` that another work-group size made, and that size.
  RunDifference groups{};
  Sizes other_group{};
  /// The differences within `noise` that other work-group sizes made.
  RunDifference groups_within_noise{};
  /// The switches that changed the result by more than `noise`.
  std::map<CauseKind, RunDifference> switched{};
  /// The change beyond `noise` that the user's own relaxing options make.
  RunDifference relaxed{};

  /// Whether repeats differ so much that nothing else was tried.
  bool is_erratic() const { return repeats.is_gross() && repeats.exceeds_tolerance(); }
};

/// `sizes` are the work-group sizes, the usual one first. Adds its steps to `report`. Throws
/// KernelFailure if the kernel does not run as it is.
Observations experiment(const UserKernel& kernel, const Target& target, const std::string& label,
                        const std::vector<Sizes>& sizes, const DiagnosisOptions& options,
                        DeviceDiagnosis& report);

/// Launches `variant` again and again, and returns whether its results ever change. Throws
/// KernelFailure.
bool varies(const UserKernel& kernel, const Target& target, const KernelVariant& variant);

}  // namespace clprec
