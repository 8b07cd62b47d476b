// Inputs beside the jumps of a formula. Rounding can carry them across, but errors do not grow
// toward a jump, so neither sampling nor the search for the worst meets them.
#pragma once

#include "host/tools/advise/samples.hpp"

namespace clprec {

struct Jumps {
  /// Row by row.
  std::vector<double> inputs{};
  /// The text of each part that can jump, but for which no jump was found.
  std::vector<std::string> untried{};
};

/// Bisects between samples that lie on both sides of a comparison, or of a step of floor or the
/// like.
Jumps find_jumps(const Formula& formula, const Samples& samples, Sampler sampler);

}  // namespace clprec
