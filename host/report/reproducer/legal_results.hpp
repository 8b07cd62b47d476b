// The results that the specification allows for one call, as a condition in C.
#pragma once

#include "host/report/saved_call.hpp"

namespace clprec {

/// A C literal of a real number, which `format` holds.
std::string c_literal(const Format& format, double value);

/// A condition over the outputs `names`, in which a real is a float or double. It is found by
/// asking the verdict about the values around each result that a rule could allow. A disputed
/// result is legal unless `strict`. A signalling NaN is told from a quiet one by `is_quiet`, a
/// condition too.
std::string legal_condition(const SavedCall& call, bool strict,
                            const std::vector<std::string>& names, const std::string& is_quiet);

}  // namespace clprec
