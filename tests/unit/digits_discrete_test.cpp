#include <random>

#include "host/tools/digits/discrete_numbers.hpp"
#include "tests/support/array_reading.hpp"
#include "tests/support/catch.hpp"

namespace clprec {
namespace {

/// Whether the first number is discrete. The first run is the plain one, and the rest are random.
bool is_first_discrete(const std::vector<std::vector<double>>& runs) {
  const DigitsConfig config;
  OutputMoves moves(array_reading(runs[0]), config);
  for (std::size_t r = 1; r < runs.size(); ++r)
    moves.random.add(moves.plain, array_reading(runs[r]));
  return DiscreteNumbers(moves).contains(0);
}

TEST_CASE("A count that is divided by a total is discrete, in a float or a double") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const bool is_float = trial % 2 == 0;
    const auto total = static_cast<double>(3 + 2 * (random() % (is_float ? 400 : 400'000)));
    const double count = std::fmod(static_cast<double>(random()), total);
    const auto share = [&](double step) {
      const double value = (count + step) / total;
      return std::vector{is_float ? binary32.round(value) : value};
    };
    CAPTURE(count, total);
    CHECK(is_first_discrete({share(0), share(-1), share(2)}));
  }
}

TEST_CASE("Results and the remains of a cancellation are hardly ever taken for discrete") {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(0.1, 1);
  int taken = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const double x = unit(random);
    const double step = pow2(-4 - trial % 20);
    const double near = std::round(x / step) * step;
    const auto as_float = [](double value) { return std::vector{binary32.round(value)}; };
    taken += is_first_discrete({{near}, {near - step}, {near + step}}) ? 1 : 0;
    taken += is_first_discrete({{x}, {x - step * unit(random)}, {x + step * unit(random)}}) ? 1 : 0;
    taken += is_first_discrete({as_float(x), as_float(x - step * unit(random)),
                                as_float(x + step * unit(random))})
                 ? 1
                 : 0;
  }
  CHECK(taken <= 3);
}

TEST_CASE("The numbers of a short array are discrete if random runs only reorder them") {
  CHECK(is_first_discrete({{0.25, 0.5, 0.75}, {0.5, 0.75, 0.25}, {0.75, 0.5, 0.25}}));
  CHECK(!is_first_discrete({{0.25, 0.5, 0.75}, {0.5, 0.5, 0.5}, {0.75, 0.5, 0.25}}));
}

}  // namespace
}  // namespace clprec
