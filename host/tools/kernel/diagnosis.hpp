// What `clprec kernel` found. docs/json.md describes each field.
#pragma once

#include "host/tools/kernel/user_kernel.hpp"

namespace clprec {

/// A cause of a difference, or a switch that changes the result.
struct DifferenceCause {
  std::string kind;
  /// A letter, or two.
  std::string device;
  std::string evidence;
  std::string change;
  /// It gives exit status 1.
  bool fails = false;
  Differences differences{};
};

struct Promotion {
  /// Why it was not tried. Nothing else is set then.
  std::string obstacle;
  /// By the norm-wise error, and at the worst element. Infinite if float lost nothing.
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
  /// Those that belong to no one device.
  std::vector<std::pair<std::string, std::string>> steps{};
  std::vector<DifferenceCause> causes{};
  std::vector<DifferenceCause> sensitivities{};
  /// Twice the largest legal difference. Empty if a gross one comes first.
  std::optional<Allowance> tolerance{};
  std::vector<std::string> notes{};
  std::vector<UnavailableDriver> unavailable{};
};

struct DiagnosisOptions {
  Allowance allowance;
  /// Empty to vary it.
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
