#include "host/measure/value_text.hpp"

#include <fmt/format.h>

#include "host/support/arrays/element.hpp"

namespace clprec {

int distinct_digits(const Format& format) {
  return 2 + static_cast<int>(format.precision * std::log10(2));
}

std::string value_text(const Format* format, double value, int remainder) {
  if (remainder != 0 || (format == nullptr && is_integer(value) && std::abs(value) <= 0x1p64))
    return fmt::format("{}", static_cast<WideInteger>(value) + remainder);
  if (format == nullptr || format->type == Type::f64) return fmt::format("{}", value);
  return fmt::format("{:.{}g}", value, distinct_digits(*format));
}

double at_least(double value) {
  if (value == 0 || !std::isfinite(value)) return value;
  // The result is slightly above `value`, since the product rtol * |b| that uses it is rounded too.
  for (double more = 1 + 1e-12;; more *= 1.001) {
    const double round = std::strtod(fmt::format("{:.2e}", value * more).c_str(), nullptr);
    if (round >= value * (1 + 1e-12)) return round;
  }
}

std::string rough(double value) {
  const double size = std::abs(value);
  return size >= 100 && size < 1e5 ? fmt::format("{:.0f}", value) : fmt::format("{:.2g}", value);
}

double rounded_up(double value) {
  if (value <= 0 || !std::isfinite(value)) return value;
  const int exponent = static_cast<int>(std::floor(std::log10(value)));
  for (const int digit : {1, 2, 5}) {
    if (const double round = std::strtod(fmt::format("{}e{}", digit, exponent).c_str(), nullptr);
        round >= value)
      return round;
  }
  return std::strtod(fmt::format("1e{}", exponent + 1).c_str(), nullptr);
}

}  // namespace clprec
