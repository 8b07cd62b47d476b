// Cases that an earlier version of the rules judged.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

/// Whether a case of `run` would come out the same if this version ran it, so that a resumed run
/// can keep it. It may still lack a kind of extra inputs.
bool holds_under_todays_rules(const Run& run, const DeviceInfo& device, const CaseResult& result);

}  // namespace clprec
