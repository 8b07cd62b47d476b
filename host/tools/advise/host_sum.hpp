// A sum computed by a plain loop on the host. It is timed, so it is compiled with the optimiser.
#pragma once

#include <utility>
#include <vector>

namespace clprec {

/// The sum of `x`, or with `y` their dot product, with data and result in `Value` and the running
/// total in `Sum`. Returns that result, and the seconds that the loop took.
template <class Value, class Sum>
std::pair<double, double> host_loop(const std::vector<double>& x, const std::vector<double>& y);

}  // namespace clprec
