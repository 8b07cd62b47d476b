// --strict: whether a disputed result fails its case.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

/// `pass`, or `measured` if the case has no bound.
Status status_without_failure(const CaseResult& result);

/// Sets the status and grade of each case, whichever strictness the run had before.
void set_strictness(Run& run, bool strict);
void set_strictness(CaseResult& result, bool strict);

}  // namespace clprec
