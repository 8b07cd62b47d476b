// The fast path against MPFR alone, on made-up devices that err in every way.
#include "reference/check/block_judge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>

#include "reference/inputs/random.hpp"
#include "reference/numbers/isa.hpp"
#include "reference/numbers/text.hpp"
#include "reference/screen/estimator_ids.hpp"
#include "reference/spec/exact.hpp"
#include "reference/standards/standards.hpp"
#include "tests/support/catch.hpp"

using namespace clprec;

namespace {

/// Gives the outputs for some arguments, told the correctly rounded ones.
using Device = std::function<Results(const Arguments&, Results)>;

/// One block of inputs and what a device made of them.
class Block {
 public:
  Block(const Rules& rules, const std::function<ArgumentBits(std::size_t)>& input,
        const Device& device, std::size_t count = block_size)
      : count_(count),
        in_(rules.function.arguments.size(), Column(8 * count)),
        out_(rules.function.outputs.size(), Column(8 * count)) {
    const Function& function = rules.function;
    for (std::size_t i = 0; i < count; ++i) {
      const ArgumentBits bits = input(i);
      const Arguments arguments = rules.decode_arguments(bits);
      const Results got = device(
          arguments, rules.decode_results(rounded_outputs(rules, exact_truth(rules, arguments))));
      for (std::size_t a = 0; a < function.arguments.size(); ++a) {
        store_bits(in_[a].data(), rules.argument_bytes(a), i, bits[a]);
      }
      for (std::size_t o = 0; o < function.outputs.size(); ++o) {
        const Kind kind = function.outputs[o].kind;
        store_bits(out_[o].data(), size_of(kind, rules.format), i,
                   encode(kind, rules.format, got[o]));
      }
    }
  }

  InputBlock inputs(std::uint64_t place) const {
    InputBlock block{place * block_size, count_};
    for (std::size_t a = 0; a < in_.size(); ++a) block.columns[a] = in_[a].data();
    return block;
  }

  OutputBlock outputs() const {
    OutputBlock block;
    for (std::size_t o = 0; o < out_.size(); ++o) block.columns[o] = out_[o].data();
    return block;
  }

 private:
  using Column = std::vector<std::byte>;
  std::size_t count_;
  std::vector<Column> in_;
  std::vector<Column> out_;
};

Tally tally_of(const Rules& rules, const std::vector<Block>& blocks, bool use_screen,
               std::uint64_t placed_inputs = 0) {
  BlockJudge judge(rules, use_screen, placed_inputs);
  std::array<Tally, 1> tally;
  for (std::size_t b = 0; b < blocks.size(); ++b)
    judge.judge(blocks[b].inputs(b), std::array{blocks[b].outputs()}, tally);
  return tally[0];
}

void check_equal(const Tally& a, const Tally& b) {
  CHECK(a.findings == b.findings);
  CHECK(a.histogram == b.histogram);
  CHECK(a.worst_rank == b.worst_rank);
  CHECK(a.worst.index == b.worst.index);
  CHECK(a.witnesses == b.witnesses);
  CHECK(a.digest == b.digest);
}

Results perfect(const Arguments& /*arguments*/, Results rounded) { return rounded; }

/// Errs by up to `reach` places. A wild one also flushes, flips signs and returns special values.
Device noisy(const Rules& rules, Random& random, int reach, bool wild) {
  return [&rules, &random, reach, wild](Arguments arguments, Results got) {
    const Format& f = rules.format;
    if (wild && random.between(0, 3) == 0) {
      for (double& a : arguments) a = rules.operand.is_subnormal(a) ? 0 * a : a;
      got = rules.decode_results(rounded_outputs(rules, exact_truth(rules, arguments)));
    }
    for (std::size_t o = 0; o < rules.function.outputs.size(); ++o) {
      const int roll = random.between(0, 19);
      if (is_integral(rules.function.outputs[o].kind)) {
        if (wild && roll < 2) got[o] = roll == 0 ? random.between(-130, 130) : got[o] - 1;
      } else if (roll < 6 && std::isfinite(got[o]) && (wild || std::abs(got[o]) > f.min_normal())) {
        got[o] = f.step(got[o], random.between(-reach, reach));
      } else if (wild && roll < 9) {
        got[o] = std::array{0.0, -0.0, -got[o], infinity, -infinity, quiet_nan, f.max(), 1.0}.at(
            random.between(0, 7));
      }
    }
    return got;
  };
}

/// Blocks of consecutive floats from `start`.
std::vector<Block> consecutive(const Rules& rules, double start, const Device& device) {
  std::vector<Block> blocks;
  for (Bits first = binary32.encode(start); blocks.size() < 3; first += block_size) {
    blocks.emplace_back(rules, [first](std::size_t i) { return ArgumentBits{first + i}; }, device);
  }
  return blocks;
}

}  // namespace

namespace {

void check_screen_changes_nothing(const Rules& rules, const InputSet& inputs, Random& random,
                                  std::size_t count) {
  const auto any_input = [&](std::size_t) { return inputs.at(random.next() % inputs.size()); };
  const int bound =
      rules.bound.form == Bound::Form::varying ? 5000 : static_cast<int>(rules.bound.ulps);
  // Errors grow from block to block, so that each kind is met while it could be the worst.
  std::vector<Block> blocks;
  for (const Device& device :
       {Device(perfect), Device(perfect), noisy(rules, random, 1, false),
        noisy(rules, random, bound + 2, false), noisy(rules, random, bound + 2, true),
        noisy(rules, random, 2 * bound + 9, true)}) {
    blocks.emplace_back(rules, any_input, device, count);
  }
  const Tally exact = tally_of(rules, blocks, false);
  for (const Isa isa : supported_isas()) {
    use_isa(isa);
    check_equal(tally_of(rules, blocks, true), exact);
  }
  CHECK((tally_of(rules, blocks, true, UINT64_MAX).breaches == exact.breaches));
}

}  // namespace

TEST_CASE("the screen changes no count, histogram, maximum, witness or region") {
  const std::array<Traits, 5> devices{{{},
                                       {.subnormals = false},
                                       {.mode = Mode::relaxed},
                                       {.mode = Mode::rounded_divide_sqrt},
                                       {.embedded = true,
                                        .subnormals = false,
                                        .inf_nan = false,
                                        .rounding = Rounding::toward_zero}}};
  Random random(11);
  for (const Function& function : functions_of(Standard::opencl)) {
    for (const Format* format : all_formats) {
      if (!function.exists_in(*format)) continue;
      const InputSet inputs(function, *format, Effort::quick, 3);
      for (std::size_t d = 0;
           d < (function.follows_rounding_mode || function.rounded_on_request ? 5 : 3); ++d) {
        INFO(function.name << " " << format->name << " on device " << d);
        check_screen_changes_nothing(Rules(function, *format, devices.at(d)), inputs, random, 300);
      }
    }
  }
}

TEST_CASE("nor does it under the rules of C and CUDA") {
  const std::array<std::pair<Standard, Traits>, 4> devices{
      {{Standard::c, {.under_test = UnderTest::c_library}},
       {Standard::c, {.under_test = UnderTest::any_library}},
       {Standard::cuda, {}},
       {Standard::cuda, {.mode = Mode::relaxed}}}};
  Random random(12);
  for (const auto& [standard, traits] : devices) {
    for (const Function& function : functions_of(standard)) {
      for (const Format* format : all_formats) {
        if (!function.exists_in(*format) || (traits.mode != Mode::standard && format != &binary32))
          continue;
        INFO(text_of(standard).name << " " << function.name << " " << format->name << " "
                                    << text_of(traits.mode).name);
        check_screen_changes_nothing(Rules(function, *format, traits),
                                     InputSet(function, *format, Effort::quick, 3), random, 100);
      }
    }
  }
}

// scripts/check-aarch64 compares this output between two architectures.
TEST_CASE("print the verdicts on a faulty device", "[.][print verdict digests]") {
  for (const Function& function : functions_of(Standard::opencl)) {
    for (const Format* format : all_formats) {
      if (!function.exists_in(*format)) continue;
      Random random(13);
      const Rules rules(function, *format, {});
      const InputSet inputs(function, *format, Effort::quick, 5);
      const auto input = [&](std::size_t) { return inputs.at(random.next() % inputs.size()); };
      const Device device = noisy(rules, random, static_cast<int>(rules.bound.ulps) + 2, true);
      const Tally tally = tally_of(rules, {Block(rules, input, device, 500)}, true);
      CHECK(tally.inputs() == 500);
      fmt::print("digest {} {} {:016x} {} {} {}\n", function.name, format->name, tally.digest,
                 to_hex(tally.worst_rank), tally.findings, tally.histogram);
    }
  }
}

TEST_CASE("correctly rounded results pass everywhere") {
  Random random(12);
  for (const Function& function : functions_of(Standard::opencl)) {
    for (const Format* format : all_formats) {
      if (!function.exists_in(*format)) continue;
      INFO(function.name << " " << format->name);
      const Rules rules(function, *format, {});
      const InputSet inputs(function, *format, Effort::quick, 4);
      const auto input = [&](std::size_t i) {
        return inputs.at(i < 100 ? i : random.next() % inputs.size());
      };
      const Tally tally = tally_of(rules, {Block(rules, input, perfect, 600)}, true);
      CHECK(tally.witnesses.empty());
      CHECK(tally.worst_rank <= (rules.rounding == Rounding::nearest_even ? 0.5 : 1));
    }
  }
}

TEST_CASE("bulk cases stay in the screen") {
  const auto judged_by_mpfr = [](const char* name, double start, const Device& device,
                                 Finding finding) {
    const Rules rules(*find_function(name), binary32, {});
    const Tally tally = tally_of(rules, consecutive(rules, start, device), true);
    CHECK(tally.count(finding) == 3 * block_size);
    return tally.exact_judgements;
  };
  const auto always = [](double value) {
    return [value](const Arguments&, Results) { return Results{value}; };
  };
  CHECK(judged_by_mpfr("log", -2, perfect, Finding::none) == 0);
  CHECK(judged_by_mpfr("exp", 1e10, always(binary32.max()), Finding::bound) < 5);
  CHECK(judged_by_mpfr("exp", 1e-30, always(0x1.000006p+0), Finding::none) < 5);
  CHECK(judged_by_mpfr("cos", 1e-30, always(0x1.000004p+0), Finding::bound) < 5);
  CHECK(judged_by_mpfr("sinpi", 1e20, always(-0.0), Finding::zero_sign) == 0);
  CHECK(judged_by_mpfr("sin", 3, always(7), Finding::bound) < 50);

  const Rules add(*find_function("add"), binary32, {});
  const Block ties(
      add,
      [](std::size_t i) { return ArgumentBits{binary32.encode(1) + i, binary32.encode(0x1p-24)}; },
      perfect);
  CHECK(tally_of(add, {ties, ties}, true).exact_judgements == 0);
}

TEST_CASE(
    "an enumeration is judged like the same inputs listed, where it is simple and at the edges") {
  for (const char* name : {"exp", "log", "cos", "sin"}) {
    const Rules rules(*find_function(name), binary32, {});
    for (const double start :
         {-0.0, 0x1.fffp-26, -0x1.fffp-26, 0x1p-100, 0x1.fffp+9, -1e20, 0x1.fffp+127}) {
      const auto first = static_cast<std::uint32_t>(binary32.encode(start));
      // A gross error or a step, in the last place of a block.
      for (const bool gross : {true, false}) {
        INFO(name << " from " << start << (gross ? ", gross" : ""));
        const double spoiled = binary32.decode(first + 2 * block_size - 1);
        const auto blocks = consecutive(rules, start, [&](const Arguments& a, Results r) {
          if (a[0] != spoiled) return r;
          return Results{gross || !std::isfinite(r[0]) ? 3 : binary32.step(r[0], 1)};
        });
        std::array<Tally, 2> tallies;
        for (const bool enumerated : {false, true}) {
          Tally& tally = tallies.at(enumerated ? 1 : 0);
          tally.worst_rank = 0.5;
          BlockJudge judge(rules, enumerated);
          for (std::size_t b = 0; b < blocks.size(); ++b) {
            const InputBlock counted{.first = (b + 1) * block_size,
                                     .count = block_size,
                                     .counts_from = first + b * block_size};
            judge.judge(enumerated ? counted : blocks[b].inputs(b + 1),
                        std::array{blocks[b].outputs()}, {&tally, 1});
          }
        }
        check_equal(tallies[0], tallies[1]);
      }
    }
  }
}

TEST_CASE("one result that is a few steps off is measured at any place in a block") {
  const Rules rules(*find_function("exp"), binary32, {});
  const auto input = [](std::size_t i) { return ArgumentBits{binary32.encode(1.5) + 977 * i}; };
  constexpr std::size_t count = 200;
  for (std::size_t place = 0; place < count; ++place) {
    INFO("at " << place);
    const Block block(
        rules, input,
        [&](const Arguments& a, Results r) {
          return binary32.encode(a[0]) == input(place)[0]
                     ? Results{binary32.step(r[0], 1 + place % 5)}
                     : r;
        },
        count);
    // The second is judged with the first's error known.
    check_equal(tally_of(rules, {block, block}, true), tally_of(rules, {block, block}, false));
  }
}

TEST_CASE("a plateau that is wrong throughout is counted as MPFR counts it") {
  const Rules rules(*find_function("exp"), binary32, {});
  for (const auto& [start, value] :
       {std::pair(0x1p-100, 1.25), {-0x1p-30, 0x1.fffffcp-1}, {1e20, 3.0}, {-1e20, quiet_nan}}) {
    const auto blocks = consecutive(
        rules, start, [got = value](const Arguments&, Results) { return Results{got}; });
    BlockJudge judge(rules, true);
    std::array<Tally, 1> tally;
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      judge.judge({.first = b * block_size,
                   .count = block_size,
                   .counts_from = binary32.encode(start) + b * block_size},
                  std::array{blocks[b].outputs()}, tally);
    }
    check_equal(tally[0], tally_of(rules, blocks, false));
  }
}

TEST_CASE("widths are judged alike whether or not they share their bits") {
  const Rules rules(*find_function("exp"), binary32, {});
  Random random(13);
  const auto good = consecutive(rules, 1, noisy(rules, random, 1, false));
  auto bad = good;
  bad[0] = consecutive(rules, 1, noisy(rules, random, 9, false))[0];
  BlockJudge judge(rules, true);
  std::array<Tally, 3> tallies;
  for (std::size_t b = 0; b < good.size(); ++b) {
    judge.judge(good[b].inputs(b),
                std::array{bad[b].outputs(), good[b].outputs(), bad[b].outputs()}, tallies);
  }
  check_equal(tallies[0], tally_of(rules, bad, false));
  check_equal(tallies[1], tally_of(rules, good, false));
  check_equal(tallies[2], tallies[0]);
  CHECK(tallies[0].digest != tallies[1].digest);
}

TEST_CASE("tallies merge in any order") {
  const Rules rules(*find_function("sin"), binary32, {});
  Random random(14);
  const auto blocks = consecutive(rules, 1, noisy(rules, random, 9, true));
  Tally merged;
  for (const std::size_t b : {2, 0, 1}) {
    std::array<Tally, 1> part;
    BlockJudge(rules, true).judge(blocks[b].inputs(b), std::array{blocks[b].outputs()}, part);
    merged.merge(part[0]);
  }
  check_equal(merged, tally_of(rules, blocks, true));
}

TEST_CASE("the first input wins a tie for the worst, in whatever order blocks come") {
  const Rules rules(*find_function("exp"), binary32, {});
  for (const double value : {1.0, 0x1.000004p+0, 1e30}) {
    const auto blocks =
        consecutive(rules, 1e-30, [value](const Arguments&, Results) { return Results{value}; });
    BlockJudge judge(rules, true);
    std::array<Tally, 1> tally;
    for (const std::size_t b : {2, 0, 1})
      judge.judge(blocks[b].inputs(b), std::array{blocks[b].outputs()}, tally);
    CHECK(tally[0].worst.index == 0);
    check_equal(tally[0], tally_of(rules, blocks, false));
  }
}

TEST_CASE("the digest sees every bit but a NaN's") {
  const Rules rules(*find_function("log"), binary32, {});
  const auto digest = [&](double start, double value) {
    const auto device = [=](const Arguments& a, Results r) {
      return a[0] == start ? Results{value} : r;
    };
    return tally_of(rules, consecutive(rules, start, device), true).digest;
  };
  CHECK(digest(1, 0.0) != digest(1, -0.0));
  CHECK(digest(-1, quiet_nan) == digest(-1, -signalling_nan));
}

TEST_CASE("the audit catches a screen that is wrong by more than its margin") {
  Function planted = *find_function("exp");
  Screen& screen = planted.outputs[0].screen;
  const Format* format = &binary32;
  SECTION("in float") {
    screen.batch = [](const Batch& batch, double* out) {
      for (std::size_t i = 0; i < batch.count; ++i)
        out[i] = std::exp(batch.arguments[0][i]) * (1 + 0x1p-42);
    };
  }
  SECTION("in double") {
    format = &binary64;
    screen.estimator = estimators::exp10;
  }
  const Rules rules(planted, *format, {});
  const Block block(
      rules, [&](std::size_t) { return ArgumentBits{format->encode(1)}; }, perfect, 4);
  InputBlock inputs = block.inputs(0);
  inputs.audit_end = 1;
  std::array<Tally, 1> tally;
  CHECK_THROWS_AS(BlockJudge(rules, true).judge(inputs, std::array{block.outputs()}, tally),
                  AuditError);
  CHECK_NOTHROW(BlockJudge(rules, false).judge(inputs, std::array{block.outputs()}, tally));
}

TEST_CASE("a thinned audit still catches a library that is wrong at one hard input") {
  Function planted = *find_function("exp");
  planted.outputs[0].screen.batch = [](const Batch& batch, double* out) {
    for (std::size_t i = 0; i < batch.count; ++i)
      out[i] = std::exp(batch.arguments[0][i]) * (batch.arguments[0][i] == 3 ? 1 + 0x1p-42 : 1);
  };
  const Rules rules(planted, binary32, {});
  const Block block(
      rules,
      [](std::size_t i) { return ArgumentBits{binary32.encode(static_cast<double>(i + 1))}; },
      perfect, 4);
  InputBlock inputs = block.inputs(0);
  inputs.may_thin_audit = true;
  std::array<Tally, 1> tally;
  inputs.audit_end = 2;
  CHECK_NOTHROW(BlockJudge(rules, true).judge(inputs, std::array{block.outputs()}, tally));
  inputs.audit_end = 4;
  CHECK_THROWS_AS(BlockJudge(rules, true).judge(inputs, std::array{block.outputs()}, tally),
                  AuditError);
}

TEST_CASE("a witness or maximum that MPFR does not confirm is an error") {
  const Rules rules(*find_function("sqrt"), binary32, {});
  const Sample one_ulp_off{.got = {binary32.encode(3) + 1}};
  CHECK_NOTHROW(confirm(rules, {9}, one_ulp_off, 1.0));
  CHECK_THROWS_AS(confirm(rules, {9}, one_ulp_off, 1.001), AuditError);
  CHECK_THROWS_AS(confirm(rules, {16}, one_ulp_off, std::nullopt), AuditError);
}
