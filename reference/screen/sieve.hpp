// The vector pass: marks the results that need no more thought.
#pragma once

#include "reference/judge/rules.hpp"

namespace clprec {

/// Decodes a column. Unlike Format::decode, it may quiet a signalling NaN.
void decode_column(Kind kind, const Format& format, const std::byte* column, std::size_t count,
                   double* values);

/// Whether Screen::batch can vouch for results of this output, when errors up to `worst` are
/// already known.
bool can_sieve(const Rules& rules, const Output& output, double worst);

inline constexpr std::uint8_t unsettled = 255;

/// Sets bins[i] to the histogram bin of result i if it is certainly allowed, raises no warning and
/// cannot displace `worst`; otherwise to `unsettled`. It does not look at the arguments.
void sieve(const Rules& rules, const Output& output, const double* estimates, const std::byte* got,
           std::size_t count, double worst, std::uint8_t* bins);

/// On a flushing device, an inexact result from an operand below `least` may be a flush.
void leave_small_operands(double least, const double* operands, std::size_t count,
                          std::uint8_t* bins);

}  // namespace clprec
