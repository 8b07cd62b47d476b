#include "host/tools/digits/judge_output.hpp"
#include "host/tools/digits/limit_test.hpp"
#include "tests/support/catch.hpp"

namespace clprec {
namespace {

using RunValues = std::vector<double>;

/// An empty list is a run that has no output.
OutputReading doubles_of(const RunValues& values) {
  return {"result", values, ArrayInfo{find_element("double"), {values.size()}}};
}

/// The verdict on numbers that random rounding leaves alone. `pairs` has two runs for each width.
ToleranceVerdict verdict_when_shaken(const RunValues& plain, const RunValues& shaken,
                                     const std::vector<RunValues>& pairs) {
  const DigitsConfig config;
  OutputMoves moves(doubles_of(plain), config);
  moves.random.add(moves.plain, moves.plain);
  moves.shaken.add(moves.plain, doubles_of(shaken));
  LimitTest test(moves, Repeatability::same_results);
  for (std::size_t run = 0; run < pairs.size(); run += 2) {
    REQUIRE(test.is_open());
    Envelope pair;
    for (const RunValues& values : {pairs[run], pairs[run + 1]})
      pair.add(moves.plain, doubles_of(values));
    test.add(pair);
  }
  REQUIRE((!test.is_open() || pairs.size() == 2 * shaking_widths.size()));
  moves.limit_suspects = test.may_be_at_limit();
  return judge_output(moves, Repeatability::same_results, 1e-3).verdict;
}

TEST_CASE("A number that only large errors move is unknown if their sign does not matter") {
  using enum ToleranceVerdict;
  CHECK(verdict_when_shaken({7}, {15}, {{15}, {14}, {9}, {7}}) == unknown);
  CHECK(verdict_when_shaken({0.5}, {0}, {{0}, {0}, {0.5}, {0.5}}) == unknown);
  CHECK(verdict_when_shaken({7}, {15}, {{15}, {15}, {12}, {11}, {8}, {8}}) == unknown);
  // A result that is cut to a whole number, and one that is near only one edge.
  CHECK(verdict_when_shaken({7}, {8}, {{8}, {6}}) == meets);
  CHECK(verdict_when_shaken({7}, {8}, {{8}, {7}}) == meets);
  // The phase of a wave is linear only in less noise.
  CHECK(verdict_when_shaken({0.9}, {-0.2}, {{-0.7}, {0.1}, {0.8}, {0.95}}) == meets);
}

TEST_CASE("A zero that errors raise is no count at a limit, but one that they lower may be") {
  CHECK(verdict_when_shaken({0}, {12}, {}) == ToleranceVerdict::meets);
  CHECK(verdict_when_shaken({0}, {-1}, {{-1}, {-1}, {0}, {0}}) == ToleranceVerdict::unknown);
}

TEST_CASE("Less noise tells of a number that the program does not put out when shaken") {
  using enum ToleranceVerdict;
  CHECK(verdict_when_shaken({7}, {}, {{}, {}, {9}, {9}, {7}, {7}}) == unknown);
  CHECK(verdict_when_shaken({7}, {}, {{}, {}, {7}, {7}}) == meets);
  CHECK(verdict_when_shaken({7}, {9}, {{}, {}, {7}, {7}}) == unknown);
}

TEST_CASE("A few of many decisions may move to one side by chance") {
  const auto verdict_with = [](std::size_t others) {
    const auto run = [others](double first, double other) {
      RunValues values(1 + least_column, 5);
      values[0] = first;
      std::fill_n(values.begin() + 1, others, other);
      return values;
    };
    return verdict_when_shaken(run(5, 5), run(7, 6), {run(7, 6), run(6, 5), run(5, 5), run(5, 5)});
  };
  CHECK(verdict_with(least_column) == ToleranceVerdict::meets);
  CHECK(verdict_with(1) == ToleranceVerdict::unknown);
}

}  // namespace
}  // namespace clprec
