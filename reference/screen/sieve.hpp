// The vector pass: marks the results that need no more thought.
#pragma once

#include "reference/spec/rules.hpp"

namespace clprec {

/// Whether Screen::batch can vouch for results of this output, when errors up to `worst` are
/// already known.
bool can_sieve(const Rules& rules, const Output& output, double worst);

inline constexpr std::uint8_t unsettled = 255;

/// Sets bins[i] to the histogram bin of result i if it is certainly allowed, raises no warning and
/// cannot displace `worst`; otherwise to `unsettled`. It does not look at the arguments.
void sieve(const Rules& rules, const Output& output, const double* estimates, const std::byte* got,
           std::size_t count, double worst, std::uint8_t* bins);

/// Marks of results that are certainly wrong: this plus the histogram bin for a value too far from
/// the exact one, and the next for a number in place of a NaN.
inline constexpr std::uint8_t too_far = 64;
inline constexpr std::uint8_t missing_nan = 128;

/// Gives those marks to `unsettled` results, in half or float, that cannot displace `worst`. The
/// function has one real output and no Output::alternative. It does not look at the arguments.
void sieve_wrong(const Rules& rules, const double* estimates, const std::byte* got,
                 std::size_t count, double worst, std::uint8_t* bins);

/// Where an operand may make a value prescribed, or may flush, a wrong result needs more thought.
void leave_special_operands(double least_kept, const double* operands, std::size_t count,
                            std::uint8_t* bins);

/// On a flushing device, an inexact result from an operand below `least` may be a flush.
void leave_small_operands(double least, const double* operands, std::size_t count,
                          std::uint8_t* bins);

}  // namespace clprec
