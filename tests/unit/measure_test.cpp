#include <random>

#include "host/measure/buffer_values.hpp"
#include "host/measure/differences.hpp"
#include "host/measure/errors.hpp"
#include "tests/support/catch.hpp"

namespace clprec {
namespace {

using Doubles = std::vector<double>;

Norms norms_of(const Doubles& values, const Doubles& reference) {
  Norms norms;
  norms.add(values, reference);
  return norms;
}

OutputError error_of_doubles(const Doubles& got, const Doubles& reference,
                             Measure measure = Measure::automatic) {
  OutputError error;
  ErrorScale(Packing::of(*find_element("double")), packed(binary64, reference), measure)
      .add(got, reference, error);
  return error;
}

Differences differences_in(const Format& format, const Doubles& a, const Doubles& b,
                           CompareTolerance allowance = {}) {
  DifferenceCounter counter(&format, allowance);
  counter.add({a}, {b});
  return counter.result();
}

/// Values from 1 to 2 of either sign, and the same with relative errors of up to 1e-6.
std::pair<Doubles, Doubles> noisy_pair(std::mt19937& random, std::size_t count) {
  std::uniform_real_distribution<double> unit(0, 1);
  Doubles reference(count);
  Doubles got(count);
  for (std::size_t i = 0; i < count; ++i) {
    reference[i] = (1 + unit(random)) * (random() % 2 == 0 ? 1 : -1);
    got[i] = reference[i] * (1 + 1e-6 * unit(random));
  }
  return {got, reference};
}

Doubles scaled_by(Doubles values, int exponent) {
  for (double& value : values) value = std::ldexp(value, exponent);
  return values;
}

bool is_near(long double a, long double b) { return std::abs(a - b) <= 1e-13 * std::abs(b); }

}  // namespace

TEST_CASE("A sign that only rounding in double gives does not make an output cross zero") {
  const auto error_beside = [](double negative) {
    const std::vector<double> reference{negative, 1e-3, 30, 30, 30};
    const ErrorScale scale(
        Packing::of(*find_element("double")),
        {reinterpret_cast<const char*>(reference.data()), reference.size() * sizeof(double)},
        Measure::automatic);
    OutputError error;
    scale.add(std::vector<double>{negative + 3e-6, 2e-3, 30, 30, 30}, reference, error);
    return error.worst;
  };
  CHECK(error_beside(-1e-15) == 1);
  CHECK(error_beside(-1) == 1e-3 / 30);
}

TEST_CASE("A tiny element that is above the median is measured against its own size") {
  const Doubles reference{-1, 1, 0x1p-100, 0x1p-200, 0x1p-200, 0x1p-200, 0x1p-200};
  Doubles got = reference;
  got[2] *= 1 + 0x1p-20;
  CHECK(error_of_doubles(got, reference, Measure::automatic).worst == 0x1p-20);
}

TEST_CASE("The norm-wise error is the length of the difference over that of the reference") {
  const Norms norms = norms_of({3, 5}, {3, 4});
  CHECK(norms.size() == 5);
  CHECK(norms.difference() == 1);
  CHECK(norms.relative() == 0.2);
  CHECK(norms_of({0, 0}, {0, -0.0}).relative() == 0);
  CHECK(norms_of({1}, {0}).relative() == infinity);
}

TEST_CASE("A NaN matches only a NaN, and an infinity only itself") {
  CHECK(norms_of({NAN, infinity, 5}, {-NAN, infinity, 4}).relative() == 0.25);
  for (const auto& [got, wanted] :
       std::vector<std::pair<double, double>>{{NAN, 3},
                                              {3, NAN},
                                              {infinity, -infinity},
                                              {infinity, NAN},
                                              {largest_double, infinity}}) {
    const Norms norms = norms_of({got, 5}, {wanted, 4});
    CHECK(norms.relative() == infinity);
    CHECK(norms.relative_among_finite() == 0.25);
    CHECK(error_of_doubles({got, 5}, {wanted, 4}).worst == infinity);
    CHECK(differences_in(binary64, {got, 5}, {wanted, 4}).special == 1);
  }
  CHECK(norms_of({NAN, 4}, {3, 4}).size() == 5);
}

TEST_CASE("No relative measure depends on the scale of the data, and all agree norm-wise") {
  std::mt19937 random(1);
  for (const int exponent : {0, -1020, -600, -400, 400, 600, 1022}) {
    CAPTURE(exponent);
    const auto [got, reference] = noisy_pair(random, 1 + random() % 3000);
    const Doubles a = scaled_by(got, exponent);
    const Doubles b = scaled_by(reference, exponent);
    long double differences = 0;
    long double sizes = 0;
    for (std::size_t i = 0; i < got.size(); ++i) {
      differences += (got[i] - reference[i]) * (got[i] - reference[i]);
      sizes += reference[i] * reference[i];
    }
    const long double wanted = std::sqrt(differences / sizes);
    CHECK(is_near(norms_of(a, b).relative(), wanted));
    CHECK(is_near(error_of_doubles(a, b).norms.relative(), wanted));
    CHECK(is_near(differences_in(binary64, a, b).normwise, wanted));
    CHECK(error_of_doubles(a, b).worst == error_of_doubles(got, reference).worst);
    CHECK(differences_in(binary64, a, b).max_relative ==
          differences_in(binary64, got, reference).max_relative);
  }
}

TEST_CASE("The largest doubles of opposite signs are a relative 2 apart") {
  const Doubles a{largest_double, 1};
  const Doubles b{-largest_double, 1};
  CHECK(norms_of(a, b).relative() == 2);
  CHECK(error_of_doubles(a, b, Measure::element).worst == 2);
  CHECK(differences_in(binary64, a, b).max_relative == 2);
  CHECK(differences_in(binary64, a, b, {.rtol = 1.5}).mismatches == 1);
  CHECK(differences_in(binary64, a, b, {.rtol = 2}).mismatches == 0);
}

TEST_CASE("A difference whose square underflows still counts") {
  CHECK(is_near(norms_of({1, 2e-200}, {1, 1e-200}).relative(), 1e-200));
}

TEST_CASE("Norms do not depend on the pieces in which the data comes") {
  std::mt19937 random(2);
  for (int round = 0; round < 20; ++round) {
    const auto [got, reference] = noisy_pair(random, 2000);
    Norms pieces;
    for (std::size_t at = 0; at < got.size();) {
      const std::size_t count = std::min<std::size_t>(random() % 300, got.size() - at);
      pieces.add(std::span(got).subspan(at, count), std::span(reference).subspan(at, count));
      at += count;
    }
    CHECK(is_near(pieces.relative(), norms_of(got, reference).relative()));
  }
}

TEST_CASE("Two integers that round to one double are still apart") {
  Numbers a;
  Numbers b;
  a.add_integer((WideInteger{1} << 60) + 3);
  b.add_integer(WideInteger{1} << 60);
  Norms norms;
  norms.add(a, b);
  CHECK(norms.difference() == 3);
  CHECK(distance_between(a, b, 0) == 3);
}

TEST_CASE("Each value of --measure divides by the size that the manual gives") {
  const Doubles reference{-100, 1e-6, 10};
  const Doubles got{-100, 1e-6 + 0x1p-20, 10};
  const double distance = got[1] - reference[1];
  CHECK(error_of_doubles(got, reference, Measure::element).worst == distance / 1e-6);
  CHECK(error_of_doubles(got, reference, Measure::norm).worst == distance / 100);
  // The values have both signs, so the small one is set against the median.
  CHECK(error_of_doubles(got, reference).worst == distance / 10);
  CHECK(error_of_doubles({100, got[1], 10}, {100, 1e-6, 10}).worst == distance / 1e-6);
  CHECK(error_of_doubles({1, 4, 8}, {0, 4, 8}, Measure::element).worst == 0.25);
}

TEST_CASE("The integers of a struct are counted, and stay out of its norms") {
  const SyntaxNode real;
  const SyntaxNode whole;
  const Packing pair{
      16, 8, {{0, find_element("double"), &real}, {8, find_element("long"), &whole}}};
  const std::array<std::int64_t, 2> item{std::bit_cast<std::int64_t>(4.0), 1000};
  OutputError error;
  ErrorScale(pair, {reinterpret_cast<const char*>(item.data()), sizeof item}, Measure::automatic)
      .add(Doubles{5, 1001}, Doubles{4, 1000}, error);
  CHECK(error.worst == 0.25);
  CHECK(error.norms.relative() == 0.25);
  CHECK(error.changed == 1);
  CHECK_FALSE(error.is_within(1));
}

TEST_CASE("A distance in ulps counts the values between two floats") {
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    const auto start = static_cast<float>(
        std::ldexp(static_cast<int>(random() % 41) - 20, static_cast<int>(random() % 200) - 149));
    const unsigned steps = 1 + random() % 50;
    float end = start;
    for (unsigned i = 0; i < steps; ++i) end = std::nextafter(end, INFINITY);
    CAPTURE(start, steps);
    CHECK(differences_in(binary32, {start}, {end}).max_ulp == steps);
    CHECK(differences_in(binary32, {end}, {start}, {.ulp = steps - 1.0}).mismatches == 1);
    CHECK(differences_in(binary32, {end}, {start}, {.ulp = 1.0 * steps}).mismatches == 0);
  }
}

}  // namespace clprec
