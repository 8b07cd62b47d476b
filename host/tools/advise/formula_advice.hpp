// Tries a formula in each type on each device.
#pragma once

#include "host/runner/driver_pool.hpp"
#include "host/tools/advise/advice.hpp"
#include "host/tools/advise/jumps.hpp"
#include "host/tools/advise/samples.hpp"

namespace clprec {

struct FormulaQuestion {
  Formula formula;
  Tolerance tolerance;
  Samples samples;
  /// Draws further inputs for the worst-case search. Empty if the samples come from a file.
  std::optional<Sampler> sampler;
  /// Found only if there is a sampler.
  Jumps jumps{};
};

/// Fills in every field of the advice but the devices. Throws InputError if no sample can be
/// judged.
Advice describe_question(const FormulaQuestion& question);

DeviceAdvice try_formula(const FormulaQuestion& question, const Target& target);

}  // namespace clprec
