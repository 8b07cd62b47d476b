#include <numbers>
#include <random>

#include "host/support/temporary_folder.hpp"
#include "host/tools/digits/any_device.hpp"
#include "host/tools/digits/judge_output.hpp"
#include "host/tools/digits/miss_test.hpp"
#include "host/tools/digits/shared_error.hpp"
#include "tests/support/array_reading.hpp"
#include "tests/support/catch.hpp"

namespace clprec {
namespace {

using Texts = std::vector<std::string>;

/// A round value such as 1.1 would look like a count that is divided by a total.
constexpr double unround = 1.1000000123456789;

OutputReading reading_of(const std::string& text) {
  const TemporaryFolder folder;
  return read_output(standard_output_name, folder.write("log", text), false);
}

/// Judges an output after up to 32 confirming runs, which `run` gives by their number.
OutputDigits confirmed(OutputMoves moves, Repeatability repeatability, double tolerance, auto run,
                       KernelJumps jumps = KernelJumps::none) {
  if (OutputDigits digits = judge_output(moves, repeatability, tolerance);
      !digits.awaits_confirming)
    return digits;
  MissTest test(moves, repeatability, tolerance, jumps);
  for (std::size_t r = 0; r < 32 && test.is_open(); ++r) test.add(run(r));
  moves.miss_evidence = test.evidence();
  return judge_output(moves, repeatability, tolerance);
}

/// What a program prints in its first plain run, in further ones, at random and shaken.
struct PrintedRuns {
  std::string plain;
  Texts repeated{};
  Texts random{};
  /// The confirming runs take these in turn. By default, they are the same as `random`.
  std::optional<Texts> confirming{};
  Texts afresh{};
  Texts exaggerated{};
  Texts shaken{};
  Repeatability repeatability = Repeatability::same_results;
  DigitsConfig config{};

  OutputMoves moves() const {
    OutputMoves all(reading_of(plain), config);
    for (const std::string& text : repeated) all.repeated.add(all.plain, reading_of(text));
    for (const std::string& text : random) all.random.add(all.plain, reading_of(text));
    for (const std::string& text : afresh) all.afresh.add(all.plain, reading_of(text));
    for (const std::string& text : exaggerated) all.exaggerated.add(all.plain, reading_of(text));
    for (const std::string& text : shaken) all.shaken.add(all.plain, reading_of(text));
    return all;
  }
  OutputDigits at(double tolerance) const {
    const Texts texts = confirming.value_or(random);
    return confirmed(moves(), repeatability, tolerance,
                     [&texts](std::size_t r) { return reading_of(texts[r % texts.size()]); });
  }
};

/// The lines, with braces around each marked part.
std::string with_braces(const OutputDigits& digits) {
  std::string text;
  for (const MarkedLine& line : digits.lines) {
    for (const auto& [part, mark] : line.parts)
      text += mark == DigitMark::none ? part : "{" + part + "}";
  }
  return text;
}

TEST_CASE("Only a move to one side that levels off is a sign of a shared error") {
  const DigitsConfig config;
  // Each pair is the moves of the number 1 with opposite noise.
  const auto judged = [&config](const std::vector<std::array<double, 2>>& moves_of_pairs) {
    OutputMoves moves(array_reading({1}), config);
    moves.random.add(moves.plain, array_reading({1 + 1e-7}));
    std::vector<Envelope> pairs;
    for (const auto& pair : moves_of_pairs) {
      REQUIRE((pairs.empty() || needs_more_noise(moves, pairs, Repeatability::same_results)));
      pairs.emplace_back();
      for (const double move : pair) pairs.back().add(moves.plain, array_reading({1 + move}));
    }
    moves.shared = shared_errors(moves, pairs, pairs[0], Repeatability::same_results);
    return judge_output(moves, Repeatability::same_results, 1e-3);
  };
  CHECK_FALSE(judged({{3e-5, -3e-5}}).shared_error);
  CHECK_FALSE(judged({{0.5, 0}, {0.5, 0}}).shared_error);
  CHECK_FALSE(judged({{1e-6, 1e-6}, {2e-4, 2e-4}, {0.05, 0.05}}).shared_error);

  const OutputDigits step = judged({{1e-6, 1e-6}, {0.125, 0.125}, {0.25, 0.25}});
  CHECK(step.verdict == ToleranceVerdict::unknown);
  CHECK(step.error == 0.125);
  CHECK(step.shared_error == 0.25);
  CHECK(judged({{1e-4, 1e-4}, {2e-4, 2e-4}, {3e-4, 3e-4}}).verdict == ToleranceVerdict::meets);
  // With more noise, the program fails or gives NaN.
  CHECK(judged({{0.125, 0.125}}).shared_error == 0.125);
  CHECK(judged({{0.125, 0.125}, {NAN, NAN}}).shared_error == 0.125);
  // A number is unchecked if the first pair, or one that it calls for, has no value for it.
  CHECK(judged({{3e-5, -3e-5}}).verdict == ToleranceVerdict::meets);
  CHECK(judged({{3e-5, NAN}}).verdict == ToleranceVerdict::unknown);
  CHECK(judged({{3e-5, 0}, {5e-4, 0}}).verdict == ToleranceVerdict::meets);
  CHECK(judged({{3e-5, 0}, {NAN, 0}}).verdict == ToleranceVerdict::unknown);
  CHECK(judged({{3e-5, 0}}).verdict == ToleranceVerdict::unknown);
}

TEST_CASE("The digits that a move reaches are doubtful") {
  const auto marked = [](const std::string& plain, const std::string& moved) {
    return with_braces(PrintedRuns{.plain = plain, .random = {moved}}.at(1));
  };
  CHECK(marked("e = 1.234567 J", "e = 1.234568 J") == "e = 1.23456{7} J");
  CHECK(marked("1.234567", "1.234867") == "1.234{567}");
  CHECK(marked("-1.23456e-08 2.5", "-1.23756e-08 2.5") == "-1.23{456}e-08 2.5");
  CHECK(marked("0.999999", "1.000001") == "0.99999{9}");
  CHECK(marked("123.5", "120.5") == "12{3.5}");
  CHECK(marked("0.25", "nan") == "{0.25}");
}

TEST_CASE("A number meets only if every move is within the tolerance") {
  const PrintedRuns runs{.plain = "1.000000321", .random = {"1.000001321", "0.999999321"}};
  CHECK(runs.at(2e-6).verdict == ToleranceVerdict::meets);
  CHECK(runs.at(9e-7).verdict == ToleranceVerdict::unknown);
  CHECK(std::abs(runs.at(1).error.value() / 1e-6 - 1) < 1e-6);
}

TEST_CASE("Moves to both sides are a miss only if they are hundreds of tolerances") {
  const PrintedRuns runs{.plain = "1.00000032123", .random = {"1.00000132123", "0.99999932123"}};
  CHECK(runs.at(1e-8).verdict == ToleranceVerdict::unknown);
  CHECK(runs.at(1e-8).doubts.at(0).ends_with("so the plain run may be within it"));
  CHECK(runs.at(1e-9).verdict == ToleranceVerdict::misses);
}

TEST_CASE("A mean beyond the tolerance is a miss only if the runs scatter little enough") {
  const PrintedRuns runs{.plain = "1.00000032123", .random = {"1.00000332123", "0.99999932123"}};
  CHECK(runs.at(5e-7).verdict == ToleranceVerdict::unknown);
  CHECK(runs.at(5e-7).doubts.at(0).ends_with("more --runs may tell"));
  CHECK(runs.at(2e-8).verdict == ToleranceVerdict::misses);
}

TEST_CASE("A NaN in a random run is no miss of a finite value, but the reverse is") {
  CHECK(PrintedRuns{.plain = "1.2345678", .random = {"nan"}}.at(1e-3).verdict ==
        ToleranceVerdict::unknown);
  CHECK(PrintedRuns{.plain = "1.2345678", .random = {"1.3"}, .confirming = {{"nan"}}}
            .at(1e-5)
            .verdict == ToleranceVerdict::unknown);
  CHECK(PrintedRuns{.plain = "inf", .random = {"1.2345678"}}.at(1e-3).verdict ==
        ToleranceVerdict::misses);
}

/// Arrays of ones with normal errors. A random run has twice the variance of the plain one.
struct SimulatedArrays {
  std::size_t length;
  /// Whether all elements of a run have the same error.
  bool move_together = false;
  std::mt19937 random{33};

  OutputReading run(double deviation) {
    std::normal_distribution<double> error(1, deviation);
    std::vector<double> values(length, error(random));
    if (!move_together) std::ranges::generate(values, [&] { return error(random); });
    return array_reading(values);
  }

  /// How many of 1,000 miss a tolerance of `factor` times their true error.
  int misses_at(double factor) {
    const DigitsConfig config;
    const auto at_random = [this](std::size_t) { return run(std::numbers::sqrt2 * 1e-6); };
    int misses = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      OutputMoves moves(run(1e-6), config);
      for (std::size_t r = 0; r < 8; ++r) moves.random.add(moves.plain, at_random(r));
      const auto [least, most] = std::ranges::minmax(moves.plain.values);
      const double tolerance = factor * std::max(1 - least, most - 1);
      misses += confirmed(moves, Repeatability::same_results, tolerance, at_random).verdict ==
                ToleranceVerdict::misses;
    }
    return misses;
  }
};

TEST_CASE("An output just within the tolerance hardly ever misses, and one far beyond it does") {
  for (SimulatedArrays arrays : {SimulatedArrays{1}, {64, true}, {64}}) {
    CAPTURE(arrays.length, arrays.move_together);
    // Three judgements of the mean and a gross move allow 20, whose deviation is 4.4.
    CHECK(arrays.misses_at(1.01) <= 33);
    CHECK(arrays.misses_at(1e-3) >= 990);
  }
  CHECK(SimulatedArrays{64}.misses_at(1.0 / 3) >= 990);
}

TEST_CASE("A tiny loss is no miss, though each run moves some of many numbers grossly") {
  // Each number errs by 1e-6, and moves by 1e-3 in one run of a thousand.
  std::mt19937 random(33);
  const auto run = [&random](double chance) {
    std::vector<double> values(8192, unround);
    for (double& value : values) value += std::bernoulli_distribution(chance)(random) ? 1e-3 : 0;
    return array_reading(values);
  };
  const DigitsConfig config;
  OutputMoves moves(run(0), config);
  for (int r = 0; r < 8; ++r) moves.random.add(moves.plain, run(0.125));
  const auto verdict_at = [&](double tolerance) {
    return confirmed(moves, Repeatability::same_results, tolerance,
                     [&run](std::size_t) { return run(1e-3); })
        .verdict;
  };
  CHECK(verdict_at(1.2e-6) == ToleranceVerdict::unknown);
  CHECK(verdict_at(3e-7) == ToleranceVerdict::misses);
}

/// The verdict on a number that the runs of each series move by these amounts in turn.
ToleranceVerdict verdict_on_moves(double plain, std::vector<double> of_runs, double tolerance,
                                  std::array<double, 2> of_amplified_pair,
                                  KernelJumps jumps = KernelJumps::none,
                                  std::optional<double> in_double = std::nullopt) {
  const DigitsConfig config;
  OutputMoves moves(array_reading({plain}), config);
  if (in_double) moves.widened.add(moves.plain, array_reading({plain + *in_double}));
  const auto run = [&](std::size_t r) {
    return array_reading({plain + of_runs[r % of_runs.size()]});
  };
  for (std::size_t r = 0; r < 8; ++r) moves.random.add(moves.plain, run(r));
  Envelope pair;
  for (const double move : of_amplified_pair) pair.add(moves.plain, array_reading({plain + move}));
  moves.responses = responses_to(pair, pair, moves);
  return confirmed(moves, Repeatability::same_results, tolerance, run, jumps).verdict;
}

TEST_CASE("A number that any noise makes larger misses only if every run is far off") {
  using enum ToleranceVerdict;
  const std::vector moves{3e-6, 4e-6, 5e-6};
  CHECK(verdict_on_moves(unround, moves, 1e-6, {1e-3, -1e-3}) == misses);
  CHECK(verdict_on_moves(unround, moves, 1e-6, {1e-3, 1e-3}) == unknown);
  CHECK(verdict_on_moves(unround, moves, 1e-7, {1e-3, 1e-3}) == misses);
  // A short value may be a mean of results that are exactly at a clamp.
  CHECK(verdict_on_moves(90, moves, 1e-9, {1e-3, 1e-3}) == unknown);
  // At a clamp, half of the runs stay.
  CHECK(verdict_on_moves(unround, {0, 5e-4}, 1e-9, {0, 1e-2}) == unknown);
}

TEST_CASE("A number on the edge of a jump misses only if every run crosses it") {
  using enum ToleranceVerdict;
  CHECK(verdict_on_moves(7, {-1, 0}, 1e-6, {-1, 0}, KernelJumps::by_comparison, -1) == unknown);
  CHECK(verdict_on_moves(7, {-1}, 1e-1, {-1, -1}, KernelJumps::by_comparison, -1) == misses);
  // Every run moves a mean of many results that are cut to whole numbers.
  CHECK(verdict_on_moves(7, {-1}, 1e-1, {-1, -1}, KernelJumps::to_whole_numbers, -1) == unknown);
  // A rounding that is magnified moves in the same way, but further with more noise.
  CHECK(verdict_on_moves(7, {-1, 0}, 1e-6, {-200, 200}, KernelJumps::by_comparison, -1) == misses);
}

TEST_CASE(
    "A number that is not in proportion to the noise misses only if less noise moves it too") {
  using enum ToleranceVerdict;
  const auto [plain, move, pair] = GENERATE(table<double, double, std::array<double, 2>>({
      {1, -1, {-1, -1}},                     // A flag
      {900, -3, {-300, 300}},                // A rank
      {0.7310585786, -0.1, {-0.15, -0.15}},  // A score that any noise drives to a limit
      {0.7310585786, -0.01, {-0.2, -0.2}},   // One that more noise moves further
  }));
  CHECK(verdict_on_moves(plain, {move}, 1e-6, pair, KernelJumps::none, 0) == unknown);
  CHECK(verdict_on_moves(plain, {move}, 1e-6, pair, KernelJumps::none, move) == misses);
  // Without a run in double, only a value that looks exact is in doubt.
  CHECK(verdict_on_moves(plain, {move}, 1e-6, pair) == (plain < 1 ? misses : unknown));
}

TEST_CASE("A share that far larger noise scatters no further may be all error") {
  CHECK(verdict_on_moves(0.47, {0.05, -0.03}, 0.3, {0.06, -0.04}) == ToleranceVerdict::unknown);
  CHECK(verdict_on_moves(0.47, {0.05, -0.03}, 0.3, {9, -9}) == ToleranceVerdict::meets);
}

TEST_CASE("A bias that only double buffers would mend is a miss") {
  CHECK(verdict_on_moves(0.7310585786, {0.1, 0.1001}, 1e-6, {0.09, 0.11}, KernelJumps::none, 0) ==
        ToleranceVerdict::misses);
  // A sum stalls at a power of two, whatever noise it had on the way.
  CHECK(verdict_on_moves(0x1p24, {9000, 9002}, 1e-6, {0, 2}, KernelJumps::none, 0) ==
        ToleranceVerdict::misses);
}

TEST_CASE("A move that larger noise does not reach is in proportion only if shaking adds to it") {
  const DigitsConfig config;
  const auto response_if_shaken_to = [&config](std::vector<double> shaken) {
    OutputMoves moves(array_reading({0}), config);
    moves.random.add(moves.plain, array_reading({0.25}));
    moves.shaken.add(moves.plain, array_reading(std::move(shaken)));
    Envelope pair;
    pair.add(moves.plain, moves.plain);
    return responses_to(pair, pair, moves)[0];
  };
  CHECK(response_if_shaken_to({0.5}) == NoiseResponse::levels_off);
  CHECK(response_if_shaken_to({}) == NoiseResponse::levels_off);
  CHECK(response_if_shaken_to({9000}) == NoiseResponse::does_not_grow);
}

TEST_CASE("A second pair shows a side that too little noise hides in the first") {
  const DigitsConfig config;
  const OutputMoves moves(array_reading({1e-7}), config);
  const auto pair_at = [&moves](double value) {
    Envelope pair;
    for (int run = 0; run < 2; ++run) pair.add(moves.plain, array_reading({value}));
    return pair;
  };
  CHECK(responses_to(pair_at(1e-7), pair_at(1e-7), moves)[0] == NoiseResponse::does_not_grow);
  CHECK(responses_to(pair_at(1e-7), pair_at(1e-5), moves)[0] == NoiseResponse::to_one_side);
  CHECK(responses_to(pair_at(1e-5), pair_at(1e-7), moves)[0] == NoiseResponse::to_one_side);
  const auto norm_of_errors = [&](double first, double reseeded) {
    return shared_errors(moves, std::array{pair_at(first)}, pair_at(reseeded),
                         Repeatability::same_results)
        .at(0)
        .norm_of_errors;
  };
  CHECK(norm_of_errors(1e-7, 1e-5) > 1e-7);
  CHECK(norm_of_errors(1e-5, 1e-7) > 1e-7);
  CHECK(responses_to(pair_at(1e-7), Envelope(), moves)[0] == NoiseResponse::unknown);
}

TEST_CASE("A whole number that moves by one may count roundings, unless its column is long") {
  const DigitsConfig config;
  const auto verdict_on = [&config](std::vector<double> values) {
    OutputMoves moves(array_reading(values), config);
    moves.responses.assign(values.size(), NoiseResponse::does_not_grow);
    if (values[0] != 16) moves.responses[0] = NoiseResponse::grows;
    values.back() -= 1;
    moves.random.add(moves.plain, array_reading(values));
    return judge_output(moves, Repeatability::same_results, 0.3).verdict;
  };
  CHECK(verdict_on({16}) == ToleranceVerdict::unknown);
  CHECK(verdict_on({4.73, 16}) == ToleranceVerdict::unknown);
  CHECK(verdict_on(std::vector<double>(least_column, 16)) == ToleranceVerdict::meets);
}

TEST_CASE("A zero misses if the mean of its moves shows that it is not exact") {
  CHECK(verdict_on_moves(0, {0.5, 0}, 1e-6, {0, 0}) == ToleranceVerdict::misses);
  CHECK(verdict_on_moves(0, {0.5, 0, -0.5, 0}, 1e-6, {0, 0}) == ToleranceVerdict::unknown);
}

TEST_CASE("A short value amid long random ones may be exact") {
  const PrintedRuns runs{.plain = "1.000000000", .random = {"1.000001000", "0.999999000"}};
  CHECK(runs.at(1e-7).verdict == ToleranceVerdict::unknown);
}

TEST_CASE("A bias just beyond the tolerance is a miss") {
  const PrintedRuns runs{.plain = "1.000000000", .random = Texts(8, "1.000001000")};
  CHECK(runs.at(9e-7).verdict == ToleranceVerdict::misses);
}

TEST_CASE("A miss that only exaggerated losses make is unknown, unless the result is zero") {
  PrintedRuns runs{.plain = "1.000000", .random = {"0.999400"}, .confirming = {{"1.000000"}}};
  CHECK(runs.at(1e-4).verdict == ToleranceVerdict::unknown);
  CHECK(runs.at(1e-4).doubts.at(0).starts_with("the error may be far smaller"));
  runs.plain = runs.confirming.value()[0] = "0.000000";
  CHECK(runs.at(1e-4).verdict == ToleranceVerdict::misses);
}

TEST_CASE("A move that needs equal values to round differently is unknown") {
  const PrintedRuns runs{.plain = "1.0000000", .random = {"1.0000001"}, .afresh = {"1.0001000"}};
  CHECK(runs.at(1e-6).verdict == ToleranceVerdict::unknown);
  CHECK(runs.at(1e-6).error.value() > 9e-5);
  CHECK(runs.at(1e-3).verdict == ToleranceVerdict::meets);
  CHECK(judge_output(runs.moves(), runs.repeatability, std::nullopt).doubts.size() == 1);
}

TEST_CASE("A loss that a later rounding hides is at most a quarter of that rounding's step") {
  const PrintedRuns runs{
      .plain = "1.0000000", .random = {"1.0000001"}, .exaggerated = {"1.0004000"}};
  const auto verdict_at = [&runs](double tolerance, NoiseResponse response) {
    OutputMoves moves = runs.moves();
    moves.responses = {response};
    return judge_output(moves, runs.repeatability, tolerance).verdict;
  };
  CHECK(verdict_at(0.9e-4, NoiseResponse::grows) == ToleranceVerdict::unknown);
  CHECK(verdict_at(1.1e-4, NoiseResponse::grows) == ToleranceVerdict::meets);
  // A jump is no such step.
  CHECK(verdict_at(3.9e-4, NoiseResponse::does_not_grow) == ToleranceVerdict::unknown);
  CHECK(verdict_at(4.1e-4, NoiseResponse::does_not_grow) == ToleranceVerdict::meets);
  CHECK(judge_output(runs.moves(), runs.repeatability, std::nullopt).doubts.size() == 1);
}

TEST_CASE("A result that is printed like a count is not exact") {
  const auto verdict = [](const std::string& plain, const std::string& shaken) {
    return PrintedRuns{.plain = plain, .random = {plain}, .shaken = {shaken}}.at(1e-8).verdict;
  };
  CHECK(verdict("r = 1000", "r = 1004.37") == ToleranceVerdict::unknown);
  CHECK(verdict("r = 0,333", "r = 0,335") == ToleranceVerdict::unknown);
  CHECK(verdict("steps 1000", "steps 1004") == ToleranceVerdict::meets);
  // If the shaken run lacks it, only the six digits of printf's %g are sure.
  CHECK(verdict("r = 1000", "FAILED") == ToleranceVerdict::unknown);
  CHECK(PrintedRuns{.plain = "r = 1000", .random = {"r = 1000"}, .shaken = {"FAILED"}}
            .at(2e-5)
            .verdict == ToleranceVerdict::meets);
  // So it is for a result that double makes look whole.
  const PrintedRuns in_float{.plain = "r = 999.873", .random = {"r = 999.912"}};
  CHECK(in_float.moves().from_other_run(reading_of("r = 1000")).unit(0) > 0);
  CHECK(PrintedRuns{.plain = "1234,5678", .random = {"1234,5679"}}.at(1e-6).verdict ==
        ToleranceVerdict::meets);
}

TEST_CASE("Seconds that atomics move a little may be a result") {
  const PrintedRuns runs{.plain = "interval 99.7796 ms",
                         .repeated = {"interval 99.8512 ms"},
                         .random = {"interval 100.5001 ms"},
                         .repeatability = Repeatability::order_of_atomics};
  CHECK(runs.at(1e-5).verdict == ToleranceVerdict::unknown);
}

TEST_CASE("A result with too few digits is unknown, and a constant is not") {
  PrintedRuns runs{.plain = "dt 0.5 sum 3.14", .random = {"dt 0.5 sum 3.14"}};
  runs.shaken = {"dt 0.5 sum 3.16"};
  CHECK(runs.at(1e-6).verdict == ToleranceVerdict::unknown);
  CHECK(with_braces(runs.at(1e-6)) == "dt 0.5 sum {3.14}");
  CHECK(runs.at(1e-2).verdict == ToleranceVerdict::meets);
  // The last digit may change by a rounding of the print alone.
  runs.random = {"dt 0.5 sum 3.15"};
  CHECK(runs.at(1e-6).verdict == ToleranceVerdict::unknown);
}

TEST_CASE("A number that only the shaken run lacks is left out of a pass, as a constant") {
  const PrintedRuns runs{.plain = "sum 3.1415927\nclose 0",
                         .random = {"sum 3.1415929\nclose 0"},
                         .shaken = {"sum 3.1612345"}};
  CHECK(runs.at(1e-3).constants == 1);
}

TEST_CASE("Zeros that a shortest notation drops are no missing digits") {
  const PrintedRuns runs{.plain = "0.1", .random = {"0.10000001", "0.1"}};
  CHECK(runs.at(1e-6).verdict == ToleranceVerdict::meets);
}

TEST_CASE("Times are set aside, and results beside them are not") {
  PrintedRuns runs{.plain = "energy 1.2345678 took 0.0 s, rate 31.5",
                   .repeated = {"energy 1.2345678 took 0.0 s, rate 29.2"},
                   .random = {"energy 1.2345679 took 0.4 s, rate 3.3"}};
  CHECK(runs.at(1e-6).verdict == ToleranceVerdict::meets);
  CHECK(runs.at(1e-6).set_aside == 2);
  runs.random = {"energy 1.3 took 0.4 s, rate 3.3"};
  CHECK(runs.at(1e-6).verdict == ToleranceVerdict::misses);
}

TEST_CASE("Seconds that only rounding moves may be a result") {
  CHECK(PrintedRuns{.plain = "ends at 1.1 s", .random = {"ends at 1.4 s"}}.at(1e-6).verdict ==
        ToleranceVerdict::unknown);
  CHECK(PrintedRuns{.plain = "time 1.10372", .random = {"time 1.40918"}}.at(1e-6).verdict ==
        ToleranceVerdict::misses);
}

TEST_CASE("What the order of atomics moves counts, and other changes leave it unknown") {
  PrintedRuns runs{.plain = "sum 100.000 in 12.5 ms",
                   .repeated = {"sum 101.000 in 14.0 ms"},
                   .random = {"sum 100.000 in 99.0 ms"},
                   .repeatability = Repeatability::order_of_atomics};
  CHECK(runs.at(1e-4).verdict == ToleranceVerdict::misses);
  CHECK(runs.at(1e-4).set_aside == 1);
  CHECK(first_with_role(runs.moves(), Repeatability::unseeded, NumberRole::unsteady) ==
        "100.000 in line 1 of stdout");
}

TEST_CASE("A text that changes is never said to meet, and its other lines still pair up") {
  const PrintedRuns runs{.plain = "step 1 r 0.500000\nstep 2 r 0.250000\nx 7.0000000\n",
                         .random = {"step 1 r 0.500000\nstep 2 r 0.250000\nstep 3 r 0.125000\n"
                                    "x 7.0000007\n"}};
  CHECK(runs.at(1e-3).verdict == ToleranceVerdict::unknown);
  CHECK(runs.at(1e-3).change_of_form.find("step 3") != std::string::npos);
  CHECK(runs.at(1e-3).worst == "7.0000000 in line 3");
  CHECK(PrintedRuns{.plain = "converged 1.00000", .random = {"diverged 1.00000"}}.at(1).verdict ==
        ToleranceVerdict::unknown);
}

TEST_CASE("Other line breaks, and lines that plain runs change, are no change of the text") {
  const PrintedRuns runs{.plain = "[1.0000000 2.0000000\n 3.0000000]\n",
                         .random = {"[1.0000001\n 2.0000000 3.0000000]\n"}};
  CHECK(runs.at(1e-6).verdict == ToleranceVerdict::meets);
  const PrintedRuns named{.plain = "job ab\nx 1.0000000\nx 2.0000000\n",
                          .repeated = {"job cd\nx 1.0000000\nx 2.0000000\n"},
                          .random = {"job ef\nx 1.0000000\nx 2.0000002\n"}};
  CHECK(named.at(1e-6).verdict == ToleranceVerdict::meets);
  CHECK(named.at(1e-6).worst == "2.0000000 in line 3");
}

TEST_CASE("A skipped line is not judged") {
  const PrintedRuns runs{.plain = "residual 1e-9\nx 1.0000000\n",
                         .random = {"residual 7e-9\nresidual 2e-9\nx 1.0000001\n"},
                         .config = {.skipped_lines = {"resid*"}}};
  CHECK(runs.at(1e-6).verdict == ToleranceVerdict::meets);
}

TEST_CASE("A zero that moves has no digits, unless its array crosses zero") {
  const DigitsConfig config;
  for (const double first : {1.0, -1.0}) {
    OutputMoves moves(array_reading({first, 2, 0}), config);
    moves.random.add(moves.plain, array_reading({first, 2, 1e-9}));
    CHECK(judge_output(moves, Repeatability::same_results, 1e-6).error == (first > 0 ? 1 : 1e-9));
  }
}

TEST_CASE("The tolerance for other devices holds every move, and rejects a gross fault") {
  std::mt19937 random(28);
  std::uniform_real_distribution<double> unit(-1, 1);
  const DigitsConfig config;
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<double> plain(200);
    std::vector<double> moved;
    for (double& value : plain) {
      value = unit(random) * std::pow(10.0, (trial % 4) * unit(random));
      moved.push_back(value * (1 + 1e-6 * unit(random)) + (trial % 3) * 1e-7 * unit(random));
    }
    OutputMoves moves(array_reading(plain), config);
    moves.on_devices.add(moves.plain, array_reading(moved));
    OutputDigits digits;
    REQUIRE(add_device_tolerance(moves, Repeatability::same_results, digits).empty());
    const auto verdict_on = [&](const std::vector<double>& values) {
      ReferenceFinding finding;
      judge_reference(moves, Repeatability::same_results, digits.tolerance.value(),
                      array_reading(values), finding);
      return finding.verdict;
    };
    CHECK(verdict_on(moved) == ReferenceVerdict::rounding);
    for (double& value : moved) value *= 1.001;
    CHECK(verdict_on(moved) == ReferenceVerdict::not_rounding);
    moved.pop_back();
    CHECK(verdict_on(moved) == ReferenceVerdict::unknown);
  }
}

}  // namespace
}  // namespace clprec
