// A compare-and-swap loop starts with a plain read, which Oclgrind reports as a race. If the value
// is stale, the swap fails and the loop tries again.
#pragma once

#include "host/diagnosis/oclgrind.hpp"

namespace clprec {

/// Returns the read in the report, if that read only supplies a compare-and-swap's expected value.
std::optional<OclgrindAccess> read_for_swap(const UserKernel& kernel, const OclgrindReport& report);

/// The kernel with `reads` made atomic. Oclgrind remembers only one read of an address for each
/// work-item, so these harmless reads can hide one that races. The result may fail to compile.
UserKernel with_atomic_reads(UserKernel kernel, const std::vector<OclgrindAccess>& reads);

}  // namespace clprec
