#include "reference/screen/progression.hpp"

#include <utility>

#include "reference/numbers/isa.hpp"
#include "reference/screen/routines.hpp"

namespace clprec::progression {
namespace {

// Input `columns * r + c` is the sum of the start of row r and the offset of column c. Both are
// exact.
constexpr std::size_t columns = 64;
constexpr std::size_t rows = block_size / columns;

using Starts = std::array<double, rows>;
using Offsets = std::array<double, columns>;

Starts starts_of(const double* x) {
  Starts starts;
  for (std::size_t r = 0; r < rows; ++r) starts[r] = x[r * columns];
  return starts;
}

Offsets offsets_of(const double* x) {
  Offsets offsets;
  for (std::size_t c = 0; c < columns; ++c) offsets[c] = x[c] - x[0];
  return offsets;
}

template <class Values>
Values mapped(Routine routine, Values values) {
  apply(routine, values.data(), nullptr, values.data(), values.size());
  return values;
}

/// A routine at each offset. The blocks of a binade share their offsets.
template <Routine R>
const Offsets& at_offsets(const double* x) {
  thread_local double step = 0;
  thread_local Offsets values;
  if (std::exchange(step, x[1] - x[0]) != x[1] - x[0]) values = mapped(R, offsets_of(x));
  return values;
}

/// Each product is within 7.5 * 2^-52 of itself. Where the two add up to under 16 times the result,
/// that is within 121 * 2^-52 < batch_margin. The library takes the rest, about one in thirty.
bool sine_or_cosine(Routine routine, const double* x, double* out) {
  const Starts sines = mapped(Routine::sin, starts_of(x));
  const Starts cosines = mapped(Routine::cos, starts_of(x));
  const auto cancelling = vectorised([=, offset_sines = at_offsets<Routine::sin>(x),
                                      offset_cosines = at_offsets<Routine::cos>(x)] {
    std::array<std::uint64_t, rows> masks;
    for (std::size_t r = 0; r < rows; ++r) {
      const double value = routine == Routine::sin ? sines[r] : cosines[r];
      const double slope = routine == Routine::sin ? cosines[r] : -sines[r];
      std::uint64_t mask = 0;
      for (std::size_t c = 0; c < columns; ++c) {
        const double a = value * offset_cosines[c];
        const double b = slope * offset_sines[c];
        out[r * columns + c] = a + b;
        mask |= static_cast<std::uint64_t>(std::abs(a) + std::abs(b) >= 16 * std::abs(a + b)) << c;
      }
      masks[r] = mask;
    }
    return masks;
  });
  std::array<std::size_t, block_size> places;
  std::size_t count = 0;
  for (std::size_t r = 0; r < rows; ++r) {
    for (std::uint64_t mask = cancelling[r]; mask != 0; mask &= mask - 1)
      places[count++] = r * columns + std::countr_zero(mask);
  }
  std::array<double, block_size> again;
  for (std::size_t k = 0; k < count; ++k) again[k] = x[places[k]];
  apply(routine, again.data(), nullptr, again.data(), count);
  for (std::size_t k = 0; k < count; ++k) out[places[k]] = again[k];
  return true;
}

}  // namespace

/// Within 2.5 * 2^-52.
bool exp(const double* x, double* estimates) {
  if (std::abs(x[0]) > 700) return false;  // Near the ends of double's range.
  vectorised(
      [=, starts = mapped(Routine::exp, starts_of(x)), factors = at_offsets<Routine::exp>(x)] {
        for (std::size_t r = 0; r < rows; ++r) {
          for (std::size_t c = 0; c < columns; ++c)
            estimates[r * columns + c] = starts[r] * factors[c];
        }
      });
  return true;
}

/// log(start) + log(1 + t). With t below 2^-16.5 and the first term above 2^-4, the series leaves
/// out under 2^-47 of the sum, and roundings add under 2^-49.
bool log(const double* x, double* estimates) {
  if (x[0] <= 0 || x[block_size - 1] - x[0] > x[0] * 0x1p-12 || std::abs(x[0] - 1) < 0.07)
    return false;
  const Starts starts = starts_of(x);
  vectorised([=, logs = mapped(Routine::log, starts), offsets = offsets_of(x)] {
    for (std::size_t r = 0; r < rows; ++r) {
      const double slope = 1 / starts[r];
      const double bend = -0.5 * slope * slope;
      for (std::size_t c = 0; c < columns; ++c)
        estimates[r * columns + c] = logs[r] + offsets[c] * (slope + offsets[c] * bend);
    }
  });
  return true;
}

bool sin(const double* x, double* estimates) { return sine_or_cosine(Routine::sin, x, estimates); }
bool cos(const double* x, double* estimates) { return sine_or_cosine(Routine::cos, x, estimates); }

}  // namespace clprec::progression
