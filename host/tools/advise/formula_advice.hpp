// Tries a formula in each type on each device.
#pragma once

#include "host/runner/driver_pool.hpp"
#include "host/tools/advise/advice.hpp"
#include "host/tools/advise/samples.hpp"

namespace clprec {

struct FormulaQuestion {
  Formula formula;
  Tolerance tolerance;
  Samples samples;
  /// If the samples come from ranges, it draws those of the search.
  std::optional<Sampler> sampler;
};

/// All but the devices. Throws InputError if no sample can be judged.
Advice describe_question(const FormulaQuestion& question);

DeviceAdvice try_formula(const FormulaQuestion& question, const Target& target);

}  // namespace clprec
