// Random programs, and the results that they may give.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "host/support/fingerprint.hpp"
#include "reference/fuzz/generate.hpp"
#include "reference/fuzz/resemblance.hpp"
#include "reference/fuzz/simplify.hpp"
#include "reference/fuzz/source.hpp"
#include "reference/numbers/text.hpp"
#include "tests/support/catch.hpp"

using namespace clprec;

namespace {

using fuzz::Op;

/// Float inputs with these values, then the operations, of which the last is stored.
fuzz::Program program_of(const std::vector<double>& inputs,
                         const std::vector<std::pair<Op, std::vector<int>>>& operations,
                         bool may_contract) {
  fuzz::Program program{{}, {}, may_contract, 1};
  for (const double value : inputs) program.nodes.push_back({.values = {value}});
  for (const auto& [op, operands] : operations)
    program.nodes.push_back({.op = op, .operands = operands});
  program.outputs = {static_cast<int>(program.nodes.size()) - 1};
  return program;
}

/// The legal values of the output, in hex and in order, or "unknown".
std::string legal_text(const fuzz::Program& program, const Traits& traits = {}) {
  fuzz::Legal legal = fuzz::Oracle({traits, traits, traits}).evaluate(program, 0).back()[0];
  std::set<std::string> values;
  for (const double value : legal.values) values.insert(to_hex(value));
  return legal.is_known ? fmt::format("{}", fmt::join(values, " ")) : "unknown";
}

/// What the host's IEEE 754 arithmetic gives for one node. Empty for the operations that it leaves
/// out.
template <class Real>
std::optional<double> on_host(Op op, Real x, Real y, Real z) {
  const std::map<Op, Real> results{{Op::negate, -x},
                                   {Op::fabs, std::abs(x)},
                                   {Op::floor, std::floor(x)},
                                   {Op::ceil, std::ceil(x)},
                                   {Op::trunc, std::trunc(x)},
                                   {Op::rint, std::rint(x)},
                                   {Op::round, std::round(x)},
                                   {Op::add, x + y},
                                   {Op::sub, x - y},
                                   {Op::mul, x * y},
                                   {Op::div, x / y},
                                   {Op::fmin, std::fmin(x, y)},
                                   {Op::fmax, std::fmax(x, y)},
                                   {Op::sqrt, std::sqrt(x)},
                                   {Op::min, y < x ? y : x},
                                   {Op::max, x < y ? y : x},
                                   {Op::clamp, std::fmin(std::fmax(x, y), z)},
                                   {Op::mad, x * y + z},
                                   {Op::copysign, std::copysign(x, y)},
                                   {Op::fma, std::fma(x, y, z)}};
  return results.contains(op) ? std::optional<double>(results.at(op)) : std::nullopt;
}

}  // namespace

TEST_CASE("a product may be fused with a sum only where contraction is on") {
  const std::vector<double> inputs{1 + 0x1p-12, -1};
  const auto legal = [&](bool may_contract) {
    return legal_text(program_of(inputs, {{Op::mul, {0, 0}}, {Op::negate, {2}}, {Op::sub, {3, 1}}},
                                 may_contract));
  };
  CHECK(legal(false) == "-0x1p-11");
  CHECK(legal(true) == "-0x1.0008p-11 -0x1p-11");
}

TEST_CASE("mad may be fused or not, whatever FP_CONTRACT says") {
  const fuzz::Program program = program_of({1 + 0x1p-12, -1}, {{Op::mad, {0, 0, 1}}}, false);
  CHECK(legal_text(program) == "0x1.0008p-11 0x1p-11");
  CHECK(legal_text(program, {.embedded = true}) == "unknown");
}

TEST_CASE("the legal results follow the mode") {
  const fuzz::Program scaled = program_of({0x1p-126, -1.5}, {{Op::ldexp, {0, 1}}}, true);
  CHECK(legal_text(scaled) == "0x1p-127");
  CHECK(legal_text(scaled, {.mode = Mode::ftz}) == "-0x0p+0 0x0p+0 0x1p-127");
  const fuzz::Program root = program_of({9}, {{Op::sqrt, {0}}}, true);
  CHECK(legal_text(root, {.mode = Mode::rounded_divide_sqrt}) == "0x1.8p+1");
  CHECK(legal_text(root).find("0x1.800006p+1") != std::string::npos);
}

TEST_CASE("min is not judged if flushing can make an operand a NaN") {
  const fuzz::Program program =
      program_of({0, -0x1p-127}, {{Op::div, {0, 1}}, {Op::min, {1, 2}}}, true);
  CHECK(legal_text(program) == "-0x1p-127");
  CHECK(legal_text(program, {.mode = Mode::ftz}) == "unknown");
}

TEST_CASE("a product may be scaled before it overflows only where contraction is on") {
  const auto legal = [](bool may_contract) {
    return legal_text(
        program_of({0x1p64, 0.5}, {{Op::mul, {0, 0}}, {Op::mul, {1, 2}}}, may_contract));
  };
  CHECK(legal(false) == "inf");
  CHECK(legal(true) == "0x1p+127 inf");
}

TEST_CASE("sums keep their order, and zeros their signs") {
  CHECK(legal_text(program_of({1, 0x1p-24}, {{Op::add, {0, 1}}, {Op::add, {2, 1}}}, true)) ==
        "0x1p+0");
  CHECK(legal_text(program_of({-3, 0}, {{Op::mul, {0, 1}}}, true)) == "-0x0p+0");
  CHECK(legal_text(program_of({0.0, -0.0}, {{Op::fmax, {0, 1}}}, true)) == "-0x0p+0 0x0p+0");
  CHECK(legal_text(program_of({2, quiet_nan}, {{Op::copysign, {0, 1}}}, true)) == "-0x1p+1 0x1p+1");
}

TEST_CASE("a quotient has its bound, and a device its flushing and rounding") {
  CHECK(legal_text(program_of({3, 2}, {{Op::div, {0, 1}}}, true)) ==
        "0x1.7ffffcp+0 0x1.7ffffep+0 0x1.800002p+0 0x1.800004p+0 0x1.8p+0");
  const fuzz::Program scaled_up = program_of({0x1p-140, 0x1p100}, {{Op::mul, {0, 1}}}, false);
  CHECK(legal_text(scaled_up) == "0x1p-40");
  CHECK(legal_text(scaled_up, {.subnormals = false}) == "-0x0p+0 0x0p+0 0x1p-40");
  CHECK(legal_text(program_of({1, -0x1p-30}, {{Op::add, {0, 1}}}, false),
                   {.embedded = true, .rounding = Rounding::toward_zero}) == "0x1.fffffep-1");
}

TEST_CASE("no claim is made of an undefined value, or of too many") {
  CHECK(legal_text(program_of({0x1p40}, {{Op::truncate, {0}}}, false)) == "unknown");
  CHECK(legal_text(program_of({1.1F, 1.3F},
                              {{Op::div, {0, 1}},
                               {Op::sub, {2, 0}},
                               {Op::div, {3, 1}},
                               {Op::div, {4, 3}},
                               {Op::fma, {5, 4, 3}}},
                              false)) == "unknown");
}

TEST_CASE("whatever the host's arithmetic makes of legal operands is legal") {
  fuzz::Oracle oracle({});
  int checked = 0;
  int misses = 0;
  for (std::uint64_t number = 0; number < 300; ++number) {
    const fuzz::Program program = fuzz::generate(5, number);
    const fuzz::LegalRow legal = oracle.evaluate(program, number % fuzz::work_items);
    for (std::size_t place = 0; place < program.nodes.size(); ++place) {
      const fuzz::Node& node = program.nodes[place];
      if (!legal[place][0].is_known || node.repeats > 1 || node.type.format == &binary16 ||
          node.op > Op::fma)
        continue;
      std::array<double, 3> a{};
      for (std::size_t i = 0; i < node.operands.size(); ++i)
        a.at(i) = legal[node.operands[i]][0].values.back();
      const std::optional<double> result =
          node.type.format == &binary32
              ? on_host<float>(node.op, static_cast<float>(a[0]), static_cast<float>(a[1]),
                               static_cast<float>(a[2]))
              : on_host<double>(node.op, a[0], a[1], a[2]);
      checked += result ? 1 : 0;
      misses += result && !legal[place][0].holds(*result) ? 1 : 0;
    }
  }
  CHECK(checked > 500);
  CHECK(misses == 0);
}

// If the programs have changed on purpose, raise fuzz::generator_version.
TEST_CASE("a seed gives the same short programs with every compiler") {
  std::string all;
  std::set<Op> ops;
  for (std::uint64_t number = 0; number < 400; ++number) {
    const fuzz::Program program = fuzz::generate(0, number);
    const std::string source = fuzz::source_of(program);
    REQUIRE(std::count(source.begin(), source.end(), '\n') <= 25);
    all += source;
    for (const fuzz::Node& node : program.nodes) {
      ops.insert(node.op);
      if (!node.values.empty()) all += to_hex(node.values.back());
    }
  }
  CHECK(ops.size() == fuzz::op_names.size());
  CHECK(fmt::format("{} {}", fuzz::generator_version, fingerprint(all)) == "2 b952c34363c9a4b2");
}

TEST_CASE("each simpler program is simpler, can be judged, and is found in its shape") {
  fuzz::Oracle oracle({});
  for (std::uint64_t number = 0; number < 40; ++number) {
    const fuzz::Program program = fuzz::with_rows(fuzz::generate(9, number), {3, 50});
    REQUIRE(fuzz::contains_shape(program, 0, program));
    for (const fuzz::Program& simpler : fuzz::simpler_programs(program, oracle, 1)) {
      REQUIRE(fuzz::complexity_of(simpler) < fuzz::complexity_of(program));
      REQUIRE(oracle.evaluate(simpler, simpler.rows - 1).size() == simpler.nodes.size());
    }
  }
}
