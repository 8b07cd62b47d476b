#include "host/tools/digits/judge_output.hpp"
#include "host/tools/digits/limit_test.hpp"
#include "tests/support/array_reading.hpp"
#include "tests/support/catch.hpp"

namespace clprec {
namespace {

using RunValues = std::vector<double>;

/// The verdict on numbers that random rounding leaves alone. `pairs` has two runs for each width.
ToleranceVerdict verdict_when_shaken(const RunValues& plain, const RunValues& shaken,
                                     const std::vector<RunValues>& pairs) {
  const DigitsConfig config;
  OutputMoves moves(array_reading(plain), config);
  moves.random.add(moves.plain, moves.plain);
  moves.shaken.add(moves.plain, array_reading(shaken));
  LimitTest test(moves, Repeatability::same_results, 1e-3);
  for (std::size_t run = 0; run < pairs.size(); run += 2) {
    REQUIRE(test.is_open());
    Envelope pair;
    for (const RunValues& values : {pairs[run], pairs[run + 1]})
      pair.add(moves.plain, array_reading(values));
    test.add(pair);
  }
  REQUIRE((!test.is_open() || pairs.size() == 2 * shaking_widths.size()));
  moves.limit_suspects = test.may_be_at_limit();
  return judge_output(moves, Repeatability::same_results, 1e-3).verdict;
}

TEST_CASE("A number that only large errors move is unknown, unless they move it both ways") {
  using enum ToleranceVerdict;
  CHECK(verdict_when_shaken({7}, {15}, {{15}, {14}, {9}, {7}}) == unknown);
  CHECK(verdict_when_shaken({0.5}, {0}, {{0}, {0}, {0.5}, {0.5}}) == unknown);
  CHECK(verdict_when_shaken({7}, {15}, {{15}, {15}, {12}, {11}, {8}, {8}}) == unknown);
  // A bound on one side is one of the checks.
  CHECK(verdict_when_shaken({1}, {0}, {{0}, {1}}) == unknown);
  // A result that is cut to a whole number.
  CHECK(verdict_when_shaken({7}, {8}, {{8}, {6}}) == meets);
  // The phase of a wave is linear only in less noise.
  CHECK(verdict_when_shaken({0.9}, {-0.2}, {{-0.7}, {0.1}, {0.8}, {0.95}}) == meets);
}

TEST_CASE("A score that random rounding moves a little may be at a limit too") {
  const DigitsConfig config;
  OutputMoves moves(array_reading({0.5}), config);
  moves.random.add(moves.plain, array_reading({0.5078}));
  moves.shaken.add(moves.plain, array_reading({0.03}));
  LimitTest test(moves, Repeatability::same_results, 0.05);
  Envelope pair;
  for (const double score : {0.02, 0.01}) pair.add(moves.plain, array_reading({score}));
  test.add(pair);
  CHECK(test.may_be_at_limit() == std::vector{true});
}

TEST_CASE("A zero is no count at a limit if errors of either sign raise it") {
  CHECK(verdict_when_shaken({0}, {12}, {{20}, {17}}) == ToleranceVerdict::meets);
  CHECK(verdict_when_shaken({0}, {1}, {{1}, {0}}) == ToleranceVerdict::unknown);
  CHECK(verdict_when_shaken({0}, {-1}, {{-1}, {-1}, {0}, {0}}) == ToleranceVerdict::unknown);
}

TEST_CASE("Less noise tells of a number that the program does not put out when shaken") {
  using enum ToleranceVerdict;
  CHECK(verdict_when_shaken({7}, {}, {{}, {}, {9}, {9}, {7}, {7}}) == unknown);
  CHECK(verdict_when_shaken({7}, {}, {{}, {}, {7}, {7}}) == meets);
  CHECK(verdict_when_shaken({7}, {9}, {{}, {}, {7}, {7}}) == unknown);
}

/// One number, and then two halves of a column with `least_column` numbers each.
RunValues column_with(double first, double in_one_half, double in_other_half) {
  RunValues values{first};
  values.insert(values.end(), least_column, in_one_half);
  values.insert(values.end(), least_column, in_other_half);
  return values;
}

TEST_CASE("A long column is cleared only if its numbers cross edges on both sides") {
  using enum ToleranceVerdict;
  const RunValues plain = column_with(5, 5, 5);
  const RunValues up = column_with(6, 6, 5);
  CHECK(verdict_when_shaken(plain, up, {up, column_with(6, 5, 4)}) == meets);
  CHECK(verdict_when_shaken(plain, up, {up, plain}) == unknown);
  // The first number moves to one side, and further than the rest.
  const RunValues far = column_with(9, 6, 5);
  CHECK(verdict_when_shaken(
            plain, far, {far, column_with(9, 5, 4), column_with(5, 6, 5), column_with(5, 5, 4)}) ==
        unknown);
}

TEST_CASE("Only numbers of its kind that move about as far clear a number in a long column") {
  using enum ToleranceVerdict;
  const auto verdict = [](double first, double moved, double others, double step) {
    const RunValues up = column_with(moved, others + step, others);
    return verdict_when_shaken(column_with(first, others, others), up,
                               {up, column_with(first, others, others - step)});
  };
  CHECK(verdict(100, 98, 50, 1) == meets);
  CHECK(verdict(100, 97, 50, 1) == unknown);
  CHECK(verdict(100, 99, 50.5, 1) == unknown);
  CHECK(verdict(0.75, 0.5, 50.5, 1) == meets);
  CHECK(verdict(0.75, 0.5, 50, 1) == unknown);
  // Only the shaken run moves the first number, and further than the pair moves the rest.
  CHECK(verdict_when_shaken(column_with(9, 5, 5), column_with(0, 6, 5),
                            {column_with(9, 6, 5), column_with(9, 5, 4)}) == unknown);
}

TEST_CASE("A number that the shaken run moves far is in doubt until some pair moves it both ways") {
  const DigitsConfig config;
  OutputMoves moves(array_reading({2, 1, 7}), config);
  moves.random.add(moves.plain, array_reading({2.0000001, 1.0000001, 7}));
  moves.shaken.add(moves.plain, array_reading({1, 1.01, 9}));
  LimitTest test(moves, Repeatability::same_results, 1e-3);
  const auto add = [&](const RunValues& one, const RunValues& other) {
    Envelope pair;
    for (const RunValues& values : {one, other}) pair.add(moves.plain, array_reading(values));
    test.add(pair);
  };
  add({2, 1, 9}, {2, 1, 7});
  CHECK(test.may_be_at_limit() == std::vector{true, true, true});
  test.reopen_for_unreached();
  add({1, 1.01, 9}, {1.99, 0.99, 5});
  CHECK(test.may_be_at_limit() == std::vector{true, false, true});
}

}  // namespace
}  // namespace clprec
