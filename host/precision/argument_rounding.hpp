// A host that passes 1/n as a float has rounded it. The reference run in double starts from that
// rounded value, so comparing with it does not show the error that this rounding causes.
#pragma once

#include "host/precision/study.hpp"

namespace clprec {

/// Calls `visit` with variants of the reference, whose float and half arguments move by as much as
/// rounding can have moved them. With `only`, just the arguments of those magnitudes move. If none
/// moves, there is no variant.
void for_each_move_of_arguments(const PrecisionModel& model,
                                const std::optional<std::set<double>>& only,
                                const std::function<void(WorkloadVariant)>& visit);

/// The largest error of each output in those variants. Throws WorkerLost.
OutputErrors errors_from_arguments(const Study& study, const std::optional<std::set<double>>& only);

}  // namespace clprec
