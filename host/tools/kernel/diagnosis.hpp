// What `clprec kernel` found. docs/json.md describes each field.
#pragma once

#include "host/tools/kernel/user_kernel.hpp"

namespace clprec {

/// A cause of a difference, or a switch that changes the result.
struct DifferenceCause {
  std::string kind;
  /// A device's letter, such as "A", or "A and B" for a difference between two devices.
  std::string device;
  std::string evidence;
  std::string change;
  /// The difference exceeds the tolerance, which gives exit status 1.
  bool fails = false;
  Differences differences{};
};

struct Promotion {
  /// Empty if the kernel ran in double. Otherwise nothing else is set.
  std::string why_not_tried;
  /// The decimal digits that float keeps: norm-wise, and at the worst element.
  double digits = 0;
  double least_digits = 0;
  double float_seconds = 0;
  double double_seconds = 0;
};

struct DeviceDiagnosis {
  DeviceInfo device;
  Sizes local{};
  /// What was varied, and what came of it.
  std::vector<std::pair<std::string, std::string>> steps{};
  std::optional<Promotion> promotion{};
  /// Why the kernel could not run there.
  std::string problem{};
  /// The problem is a time-out.
  bool hangs = false;
};

struct Diagnosis {
  std::string kernel;
  std::vector<DeviceDiagnosis> devices{};
  /// The steps that belong to no single device, and what came of each.
  std::vector<std::pair<std::string, std::string>> steps{};
  std::vector<DifferenceCause> causes{};
  std::vector<DifferenceCause> sensitivities{};
  /// Twice the largest legal difference. Empty if there is a gross difference, which needs a fix.
  std::optional<CompareTolerance> tolerance{};
  std::vector<std::string> notes{};
  std::vector<UnavailableDriver> unavailable{};
};

struct DiagnosisOptions {
  CompareTolerance allowance;
  /// The work-group size. Empty to try several.
  Sizes local;
  /// Given each result worth keeping, with a name for its device and variant.
  std::function<void(const std::string& label, const KernelRun& run)> keep;
};

/// Throws InputError for a mistake of the user's.
Diagnosis diagnose(const UserKernel& kernel, const std::vector<Target>& targets,
                   const DiagnosisOptions& options);

ExitStatus exit_status(const Diagnosis& diagnosis);
std::string summary(const Diagnosis& diagnosis);
std::string json_document(const Diagnosis& diagnosis);

}  // namespace clprec
