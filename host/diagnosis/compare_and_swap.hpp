// A compare-and-swap loop starts with a plain read, which Oclgrind reports as a race. If the value
// is stale, the swap fails and the loop tries again.
#pragma once

#include "host/diagnosis/oclgrind.hpp"

namespace clprec {

/// If the report is of the read that gives a compare-and-swap its expected value, that read.
std::optional<OclgrindAccess> read_for_swap(const UserKernel& kernel, const OclgrindReport& report);

/// The kernel with those reads made atomic. Oclgrind remembers one read of an address for each
/// work-item, so they hide any other. The result need not compile.
UserKernel with_atomic_reads(UserKernel kernel, const std::vector<OclgrindAccess>& reads);

}  // namespace clprec
