#include "reference/screen/progression.hpp"

#include "reference/screen/isa.hpp"
#include "reference/screen/routines.hpp"

namespace clprec::progression {
namespace {

// Input `columns * r + c` is the sum of the start of row r and the offset of column c. Both are
// exact.
constexpr std::size_t columns = 32;
constexpr std::size_t rows = block_size / columns;

/// A routine at each start, and then at each offset.
std::array<double, rows + columns> at_parts(Routine routine, const double* x) {
  std::array<double, rows + columns> parts;
  for (std::size_t r = 0; r < rows; ++r) parts[r] = x[r * columns];
  for (std::size_t c = 0; c < columns; ++c) parts[rows + c] = x[c] - x[0];
  apply(routine, parts.data(), nullptr, parts.data(), parts.size());
  return parts;
}

/// Each product is within 7.5 * 2^-52 of itself. Where the two add up to under 16 times the result,
/// that is within 121 * 2^-52 < batch_margin. The library takes the rest, about one in thirty.
bool sine_or_cosine(Routine routine, const double* x, double* out) {
  const auto sines = at_parts(Routine::sin, x);
  const auto cosines = at_parts(Routine::cos, x);
  const auto cancelling = vectorised([=] {
    std::array<std::uint64_t, rows> masks;
    for (std::size_t r = 0; r < rows; ++r) {
      const double value = routine == Routine::sin ? sines[r] : cosines[r];
      const double slope = routine == Routine::sin ? cosines[r] : -sines[r];
      std::uint64_t mask = 0;
      for (std::size_t c = 0; c < columns; ++c) {
        const double a = value * cosines[rows + c];
        const double b = slope * sines[rows + c];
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
  const auto parts = at_parts(Routine::exp, x);
  vectorised([&] {
    for (std::size_t r = 0; r < rows; ++r) {
      for (std::size_t c = 0; c < columns; ++c)
        estimates[r * columns + c] = parts[r] * parts[rows + c];
    }
  });
  return true;
}

/// log(x[0]) + log(1 + t). With t below 2^-12 and the first term above 2^-8, the series leaves out
/// under 2^-54 of the sum, and the sum is within 5 * 2^-52.
bool log(const double* x, double* estimates) {
  const double start = x[0];
  if (start <= 0 || x[block_size - 1] - start > start * 0x1p-12) return false;
  double base = 0;
  apply(Routine::log, x, nullptr, &base, 1);
  if (std::abs(base) < 0x1p-8) return false;
  vectorised([=, reciprocal = 1 / start] {
    for (std::size_t i = 0; i < block_size; ++i) {
      const double t = (x[i] - start) * reciprocal;
      estimates[i] = base + t * (1 + t * (-0.5 + t * (1.0 / 3 - t * 0.25)));
    }
  });
  return true;
}

bool sin(const double* x, double* estimates) { return sine_or_cosine(Routine::sin, x, estimates); }
bool cos(const double* x, double* estimates) { return sine_or_cosine(Routine::cos, x, estimates); }

}  // namespace clprec::progression
