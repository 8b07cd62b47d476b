// Values and tolerances, with as many digits as a reader needs.
#pragma once

#include <string>

#include "reference/numbers/format.hpp"

namespace clprec {

/// How many decimal digits tell all values of a format apart.
int distinct_digits(const Format& format);

/// A value with enough digits to tell it from its neighbours in `format`, which is null for
/// integers.
std::string value_text(const Format* format, double value, int remainder = 0);

/// `value` rounded up to three significant digits.
double at_least(double value);

/// `value` to two significant digits, such as 1.5e-07 or 320.
std::string rough(double value);
/// `value` rounded up to 1, 2 or 5 times a power of ten.
double rounded_up(double value);

}  // namespace clprec
