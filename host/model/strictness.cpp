#include "host/model/strictness.hpp"

#include "reference/spec/function.hpp"

namespace clprec {

Status status_without_failure(const CaseResult& result) {
  return result.bound == Bound{}.describe() ? Status::measured : Status::pass;
}

void set_strictness(CaseResult& result, bool strict) {
  const std::uint64_t disputed = result.count_of(Finding::disputed);
  if (std::erase_if(result.witnesses, [](const Witness& w) { return w.is_disputed(); }) != 0) {
    result.violations -= std::min(result.violations, disputed);
    if (result.witnesses.empty()) result.status = status_without_failure(result);
  }
  if (!result.disputed.empty()) result.grade = Grade::disputed;
  if (!result.witnesses.empty()) result.grade = result.witnesses.front().grade;
  if (!strict || result.disputed.empty()) return;
  result.status = Status::fail;
  result.violations += disputed;
  for (const Witness& witness : result.disputed)
    result.witnesses.emplace_back(witness).status = Status::fail;
}

void set_strictness(Run& run, bool strict) {
  run.strict = strict;
  for (DeviceResult& device : run.devices) {
    for (CaseResult& result : device.results) set_strictness(result, strict);
  }
}

}  // namespace clprec
