// The call of a saved witness, read back from its text so that it can be judged again.
#pragma once

#include "host/model/job.hpp"
#include "host/model/result.hpp"

namespace clprec {

struct SavedCall {
  /// A job for the case's function, type, width and mode.
  Job job;
  Traits traits;
  /// The arguments and outputs of the witness's lane.
  ArgumentBits arguments{};
  OutputBits got{};
  bool is_unwritten = false;

  Rules rules() const { return {*job.function, *job.format, traits}; }
  /// The call as today's rules judge it. Its index, lane and launch size are not set.
  Witness judged() const;
};

/// Empty if this version lacks the case, or the witness's text is no call of it.
std::optional<SavedCall> saved_call(const DeviceInfo& device, const CaseResult& result,
                                    const Witness& witness);

}  // namespace clprec
