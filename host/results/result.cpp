#include "host/results/result.hpp"

#include <algorithm>

namespace clprec {

ExitStatus exit_status(const Run& run) {
  bool incomplete = std::any_of(run.absences.begin(), run.absences.end(),
                                [](const Absence& a) { return a.is_error; });
  bool judged = false;
  for (const DeviceResult& device : run.devices) {
    incomplete = incomplete || !device.incidents.empty();
    for (const CaseResult& result : device.results) {
      if (result.status == Status::fail) return ExitStatus::violation;
      incomplete = incomplete || result.status == Status::error;
      judged = judged || result.status != Status::skip;
    }
  }
  return incomplete || !judged ? ExitStatus::incomplete : ExitStatus::good;
}

}  // namespace clprec
