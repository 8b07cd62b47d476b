// Tells a wrong compiler from legal rounding. OpenCL fixes every bit of a strict variant's results
// (see liberties.hpp), so if two builds of that variant differ, and the kernel has no fault, a
// build is wrong.
#pragma once

#include "host/diagnosis/kernel_faults.hpp"

namespace clprec {

struct Build {
  /// Null for Oclgrind.
  const Target* target;
  /// The device's letter, or "Oclgrind".
  std::string label;
  Sizes local;
  bool is_optimised = true;
};

enum class BuildVerdict : std::uint8_t { legal, miscompiled, unknown };

struct BuildJudgement {
  BuildVerdict verdict;
  /// Why a wrong build could be neither shown nor ruled out, as a clause.
  std::string doubt{};
  /// Set only if the verdict is `miscompiled`.
  DifferenceCause cause{};
};

class BuildJudge {
 public:
  /// `devices` are all that ran the kernel, in any work-group size.
  BuildJudge(const UserKernel& kernel, const Oclgrind& oclgrind, KernelFaults& faults,
             std::vector<Build> devices)
      : kernel_(kernel), oclgrind_(oclgrind), faults_(faults), devices_(std::move(devices)) {}

  /// `seen` is how `a` differs from `b` on the user's own kernel, beyond the `noise` of repeats.
  /// Only `b` may be Oclgrind.
  BuildJudgement judge(const Build& a, const Build& b, const RunDifference& seen,
                       const RepeatNoise& noise);

  /// `seen` is how repeats of `build` differ. If the kernel is shown not to be the cause, returns
  /// a cause that names the device.
  std::optional<DifferenceCause> judge_repeats(const Build& build, const RunDifference& seen);

 private:
  /// Throws KernelFailure.
  KernelRun run(const Build& build, std::optional<Replacement> replaced) const;
  std::string name_of(const Build& build, const Build& other) const;
  std::string undefined_behaviour(const Sizes& local) const;
  std::string doubt_about(const Build& a, const Build& b, const RunDifference& strict);
  std::optional<Build> supporter_of(const KernelRun& result, const Build& a, const Build& b) const;
  BuildJudgement judge_strictly(const Build& a, const Build& b, const RunDifference& seen,
                                const RepeatNoise& noise);

  const UserKernel& kernel_;
  const Oclgrind& oclgrind_;
  KernelFaults& faults_;
  std::vector<Build> devices_;
};

}  // namespace clprec
