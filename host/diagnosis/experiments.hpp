// Runs a kernel on one device with one thing changed at a time. It draws no conclusion.
#pragma once

#include "host/diagnosis/diagnosis.hpp"

namespace clprec {

struct Observations {
  /// In the usual work-group size, with no switch.
  KernelRun base{};
  RunDifference repeats{};
  RepeatNoise noise{};
  /// The gravest difference that another work-group size made beyond that noise, and that size.
  RunDifference groups{};
  Sizes other_group{};
  /// What other work-group sizes changed within that noise.
  RunDifference groups_within_noise{};
  /// The switches that changed the result beyond that noise.
  std::map<CauseKind, RunDifference> switched{};

  /// Repeats differ so much that nothing else was tried.
  bool is_erratic() const { return repeats.is_gross() && repeats.exceeds_tolerance(); }
};

/// `sizes` are the work-group sizes, the usual one first. Adds its steps to `report`. Throws
/// KernelFailure if the kernel does not run as it is.
Observations experiment(const UserKernel& kernel, const Target& target, const std::string& label,
                        const std::vector<Sizes>& sizes, const DiagnosisOptions& options,
                        DeviceDiagnosis& report);

}  // namespace clprec
