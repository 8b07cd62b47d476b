#pragma once

namespace clprec {

/// The commit that was built, or "unknown". cmake/commit.cmake defines it. Saved files must not
/// hold it, since two commits of the same code give the same results.
extern const char* const source_commit;

}  // namespace clprec
