#include "host/results/result.hpp"

#include <algorithm>

#include "host/results/profiles.hpp"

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

ExitStatus exit_status(const Profiles& profiles) {
  bool incomplete = std::any_of(profiles.absences.begin(), profiles.absences.end(),
                                [](const Absence& a) { return a.is_error; });
  bool measured = false;
  for (const Profile& profile : profiles.rows) {
    for (const TypeProfile& type : profile.types) {
      if (std::any_of(type.aspects.begin(), type.aspects.end(),
                      [](const Aspect& a) { return a.contradicts; }))
        return ExitStatus::violation;
      incomplete = incomplete || !type.problem.empty();
      measured = measured || profile.device.has_value();
    }
  }
  return incomplete || !measured ? ExitStatus::incomplete : ExitStatus::good;
}

}  // namespace clprec
