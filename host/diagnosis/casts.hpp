// Finds the casts that get a floating-point value which their integer type cannot hold. OpenCL
// leaves the result of such a cast, or of a convert_ without _sat, to each device.
#pragma once

#include "host/diagnosis/cause.hpp"
#include "host/workload/outputs.hpp"
#include "host/workload/replay.hpp"

namespace clprec {

struct CastFindings {
  /// A cause for each line whose out-of-range casts were not shown to be harmless.
  std::vector<DifferenceCause> causes{};
  /// A sentence for each line whose out-of-range casts change no result.
  std::vector<std::string> notes{};
  /// A clause that says why the casts were not checked. Empty if they were, or there are none.
  std::string unchecked{};
};

/// Replays the workload with a check of the value that each cast gets. Where one is out of range,
/// it replays with other results for that line's casts, to learn whether any chosen one of
/// `results` changes.
CastFindings check_casts(const Workload& workload, const std::vector<ResultRead>& results,
                         const StepData& data, const Target& target);

}  // namespace clprec
