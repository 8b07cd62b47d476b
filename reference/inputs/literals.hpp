// The few inputs that go into the source as literals, to test constant folding.
#pragma once

#include "reference/inputs/input_set.hpp"
#include "reference/spec/rules.hpp"

namespace clprec {

/// Each costs a compiler about as much as a small kernel.
inline constexpr std::size_t literal_count = vector_run;

/// Whole calls at `width`: all of `inputs` if they are few, else the plainest special values and a
/// seeded sample of the hard inputs. It avoids calls outside the domain, which a compiler may
/// delete.
std::vector<ArgumentBits> choose_literals(const Rules& rules, const InputSet& inputs, int width,
                                          std::uint64_t seed);

}  // namespace clprec
