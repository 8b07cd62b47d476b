#include "reference/screen/sieve.hpp"

#include "reference/judge/tally.hpp"
#include "reference/screen/isa.hpp"

namespace clprec {
namespace {

double widen(std::uint16_t bits) {
  const std::uint32_t magnitude = bits & 0x7fffU;
  const std::uint32_t rebias = magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U;
  const auto normal = std::bit_cast<float>((magnitude << 13) + rebias);
  const float subnormal = static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F;
  const float value = magnitude < 0x400U ? subnormal : normal;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) | (bits & 0x8000U) << 16);
}
double widen(std::uint32_t bits) { return std::bit_cast<float>(bits); }
double widen(std::uint64_t bits) { return std::bit_cast<double>(bits); }
double widen(std::int32_t value) { return value; }

template <class Body>
void with_element(Kind kind, const Format& format, Body body) {
  if (kind == Kind::integer) return body(std::int32_t{});
  with_word(format.bytes, body);
}

/// Clears easy[i] unless accept(got[i], estimates[i]). A NaN for a NaN is always accepted.
template <class Element, class Accept>
void mark(const double* estimates, const std::byte* got, std::size_t count, std::uint8_t* easy,
          Accept accept) {
  vectorised([=] {
    for (std::size_t i = 0; i < count; ++i) {
      const double value = widen(load<Element>(got, i));
      const double estimate = estimates[i];
      const bool both_nan = std::isnan(value) && std::isnan(estimate);
      easy[i] &= static_cast<std::uint8_t>(accept(value, estimate) || both_nan);
    }
  });
}

template <class Element>
void mark_near(const Format& format, double margin, double worst, const double* estimates,
               const std::byte* got, std::size_t count, std::uint8_t* easy) {
  const double top = pow2(format.precision);
  const double limit = std::min(0.5, worst + error_quantum / 2) - margin * top;
  // Near a power of two this takes the smaller ulp, which can only overstate the error.
  const double shrink = 1 - std::max(2 * margin, 0x1p-52);
  const double least = format.min_normal();
  const double most = format.max();
  const double binade_to_limit = limit * 2 / top;
  const double overflow = (top - 0.5) * pow2(format.greatest_ulp_exponent()) / shrink;
  mark<Element>(estimates, got, count, easy, [=](double value, double estimate) {
    const double magnitude = std::abs(estimate);
    const double clamped = std::min(most, std::max(least, magnitude * shrink));
    const auto binade =
        std::bit_cast<double>(std::bit_cast<Bits>(clamped) & binary64.infinity_bits());
    const bool near = std::abs(value - estimate) < binade * binade_to_limit;
    const bool overflows = std::abs(value) == infinity && magnitude > overflow;
    const bool same_sign =
        static_cast<std::int64_t>(std::bit_cast<Bits>(value) ^ std::bit_cast<Bits>(estimate)) >= 0;
    return (near || overflows) && same_sign;
  });
}

}  // namespace

void decode_column(Kind kind, const Format& format, const std::byte* column, std::size_t count,
                   double* values) {
  with_element(kind, format, [=](auto element) {
    vectorised([=] {
      for (std::size_t i = 0; i < count; ++i) values[i] = widen(load<decltype(element)>(column, i));
    });
  });
}

bool can_sieve(const Rules& rules, const Output& output, double worst) {
  if (worst < 0 || rules.finite_only || rules.function.returns_quiet_nan) return false;
  if (rules.format.narrow() || output.screen.accuracy == Screen::Accuracy::exact) return true;
  // The host's own double result says nothing of the error but that it is at most half an ulp.
  return output.screen.accuracy == Screen::Accuracy::rounded &&
         rules.rounding == Rounding::nearest_even && worst >= 0.5;
}

void sieve(const Rules& rules, const Output& output, const double* estimates, const std::byte* got,
           std::size_t count, double worst, std::uint8_t* easy) {
  const Screen::Accuracy accuracy = output.screen.accuracy;
  const bool only_equal = accuracy == Screen::Accuracy::exact || !rules.format.narrow() ||
                          rules.rounding == Rounding::toward_zero;
  const double margin = accuracy == Screen::Accuracy::approximate ? Screen::batch_margin : 0;
  with_element(output.kind, rules.format, [&](auto element) {
    using Element = decltype(element);
    if (only_equal) {
      mark<Element>(estimates, got, count, easy, [](double value, double estimate) {
        return std::bit_cast<Bits>(value) == std::bit_cast<Bits>(estimate);
      });
    } else {
      mark_near<Element>(rules.format, margin, worst, estimates, got, count, easy);
    }
  });
}

}  // namespace clprec
