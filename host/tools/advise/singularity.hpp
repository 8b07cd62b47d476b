// Points at which a formula has no value.
#pragma once

#include "host/tools/advise/causes.hpp"
#include "host/tools/advise/samples.hpp"

namespace clprec {

/// Such as "x = 1, y = 2", with the digits that tell values of `type` apart.
std::string inputs_text(const Formula& formula, std::span<const double> inputs, const Format& type);

/// Such as "'x / x' is 0/0". Empty if the formula is defined at these inputs, or an input is not
/// finite.
std::string undefined_part_text(const Formula& formula, std::span<const double> inputs);

/// Inputs beside a root of each divisor that changes its sign among `samples`. Errors need not grow
/// toward such a point, so the worst-case search would miss it.
std::vector<double> inputs_near_singularities(const Formula& formula, const Samples& samples,
                                              Sampler sampler);

/// The cause of a miss, if rounding moves these inputs onto a point where the formula is undefined.
/// `computed` has the device's value of each node.
std::optional<MissCause> singularity_at(const FormulaContext& setting,
                                        std::span<const double> inputs,
                                        std::span<const double> computed);

}  // namespace clprec
