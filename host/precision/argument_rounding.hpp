// A host that passes 1/n as a float has rounded it. The reference run in double starts from that
// rounded value, so comparing with it does not show the error that this rounding causes.
#pragma once

#include "host/precision/study.hpp"

namespace clprec {

/// The largest error of each output when the reference's float and half arguments move by as much
/// as rounding can have moved them. Zero if there are none. With `only`, just the arguments of
/// those magnitudes move. Throws WorkerLost.
OutputErrors errors_from_arguments(const Study& study, const std::optional<std::set<double>>& only);

}  // namespace clprec
