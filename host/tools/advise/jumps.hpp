// Finds inputs beside the discontinuities of a formula. Rounding can carry an input across one, but
// errors do not grow toward it, so neither sampling nor the worst-case search would find it.
#pragma once

#include "host/tools/advise/samples.hpp"

namespace clprec {

struct Jumps {
  /// Rows with one value for each variable.
  std::vector<double> inputs{};
  /// The text of each part that can jump, but for which no jump was found.
  std::vector<std::string> untried{};
};

/// Bisects between samples that lie on both sides of a comparison, or of a step of floor or the
/// like.
Jumps find_jumps(const Formula& formula, const Samples& samples, Sampler sampler);

}  // namespace clprec
