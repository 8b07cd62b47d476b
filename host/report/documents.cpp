#include "host/report/documents.hpp"

namespace clprec {

std::vector<CaseView> case_views(const Run& run, std::size_t device) {
  std::map<CaseKey, const CaseChange*> changes;
  for (std::size_t d = 0; run.diff && d < run.diff->devices.size(); ++d) {
    if (run.diff->devices[d].place != device) continue;
    for (const CaseChange& change : run.diff->devices[d].changes) {
      // With --pair, a device can be set against several.
      const CaseChange*& kept = changes[change.key];
      if (kept == nullptr || (change.fails && !kept->fails)) kept = &change;
    }
  }
  std::map<CaseKey, std::vector<const Fault*>> faults;
  for (const Fault& fault : run.devices[device].faults) {
    for (const CaseKey& key : fault.cases) faults[key].push_back(&fault);
  }
  std::vector<CaseView> views;
  for (const CaseResult& result : run.devices[device].results) {
    const auto change = changes.extract(result.key());
    views.push_back({&result, change ? change.mapped() : nullptr, faults[result.key()]});
  }
  for (const auto& [key, change] : changes) views.push_back({nullptr, change});
  return views;
}

}  // namespace clprec
