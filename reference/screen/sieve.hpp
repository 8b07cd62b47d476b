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

/// Clears easy[i] unless result i is certainly the correctly rounded value, with an error that
/// cannot displace `worst`. Such a result is allowed by every rule.
void sieve(const Rules& rules, const Output& output, const double* estimates, const std::byte* got,
           std::size_t count, double worst, std::uint8_t* easy);

}  // namespace clprec
