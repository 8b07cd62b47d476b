// The limits that --write-known gives a line. They leave room for the inputs of other seeds, and
// take few values, so that like failures share a line and a file seldom changes.
#pragma once

#include <optional>

#include "reference/numbers/format.hpp"

namespace clprec {

/// The ceiling for results in `format` whose largest error was `error`. Empty if an error of that
/// size leaves no right digit, since such a ceiling would limit nothing.
std::optional<double> ceiling_for(double error, const Format& format);

/// The most results that may fail where `count` did.
std::uint64_t most_results_for(std::uint64_t count);

}  // namespace clprec
