// The verdict that a device gives on every function and mode, compiled as C++ and held to MPFR.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "reference/inputs/input_set.hpp"
#include "reference/inputs/random.hpp"
#include "reference/screen/estimator_ids.hpp"
#include "reference/screen/full_rules.hpp"
#include "reference/spec/exact.hpp"
#include "reference/standards/standards.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/functions.hpp"

#undef FUNCTION
#define FUNCTION [[maybe_unused]] inline

namespace clprec::portable {
namespace {

constexpr int LEVEL = WIDE_LEVEL;
// clang-format off
#include "kernels/math/constants.cl"
#include "kernels/math/pairs.cl"
#include "kernels/math/real.cl"
#include "kernels/math/roots.cl"
#include "kernels/math/algebraic.cl"
#include "kernels/screen/expectations.cl"
#include "kernels/screen/geometric.cl"
// clang-format on

/// What a device's program has as macros.
Expectation (*chosen_expectation)(FullRules, Operands);
std::array<decltype(Estimator::wide), 2> chosen_estimates;
#define EXPECTATION chosen_expectation
#define ESTIMATE0 chosen_estimates[0]
#define ESTIMATE1 chosen_estimates[1]
#include "kernels/screen/full_verdict.cl"

void choose(const Rules& rules) {
#define CLPREC_NAMED(name) {#name, expect_##name},
  static const std::map<std::string_view, decltype(chosen_expectation)> expectations{
      CLPREC_EXPECTS(CLPREC_NAMED)};
  chosen_expectation = expectations.at(expectation_of(rules).name);
  chosen_estimates.fill(estimate_nan);
  for (std::size_t o = 0; o < rules.function.outputs.size(); ++o) {
    const Screen& screen = rules.function.outputs[o].screen;
    if (!screen.has_estimator()) continue;
    chosen_estimates.at(o) =
        needs_wide_estimates(rules) ? estimator(screen).wide : estimator(screen).narrow;
  }
}

}  // namespace
}  // namespace clprec::portable

using namespace clprec;

namespace {

/// The right outputs, or what a device that flushes, rounds twice or is wrong might return.
OutputBits some_result(const Rules& rules, const ArgumentBits& call, const Truth& exact,
                       Random& random) {
  OutputBits got = rounded_outputs(rules, exact);
  Arguments a = rules.decode_arguments(call);
  const std::size_t o = random.next() % rules.function.outputs.size();
  const Bits all = ~Bits{0} >> (64 - 8 * rules.output_bytes(o));
  const int style = random.between(0, 11);
  if (style < 3) {
    for (double& x : a) {
      const bool is_small =
          std::abs(x) < std::max(rules.least_kept_operand, style == 0 ? 0x1p-63 : 0);
      if (is_small && random.between(0, 3) != 0) x = style == 1 ? 0 : x * 0;
    }
    return rounded_outputs(rules, exact_truth(rules, a));
  }
  if (style == 3 && rules.function.contraction != Contraction::none) {
    a[0] = rules.operand.round(a[0] * a[1], rules.rounding);
    a[1] = 1;
    return rounded_outputs(rules, exact_truth(rules, a));
  }
  const std::array wrong{got[o] + random.between(-1, 1),
                         got[o] + random.between(-20, 20),
                         got[o] + (random.next() >> random.between(34, 60)),
                         got[o] ^ (all / 2 + 1),
                         got[o] & (all / 2 + 1),
                         random.next(),
                         call[o],
                         rules.format.infinity_bits() - random.between(0, 1),
                         got[o]};
  got[o] = wrong.at(style - 3) & all;
  return got;
}

struct Trial {
  std::string misses;
  /// The share of right results on random inputs that were left to the host.
  double unsettled = 0;
};

Trial try_verdict(const Rules& rules, const InputSet& inputs, int tries, Random& random) {
  portable::choose(rules);
  const portable::FullRules full_rules = full_rules_of(rules);
  Trial trial;
  for (int i = 0; i < 3 * tries; ++i) {
    const ArgumentBits call =
        inputs.at(random.next() % (i < tries ? inputs.hard_count() : inputs.size()));
    const Arguments a = rules.decode_arguments(call);
    const Truth exact = exact_truth(rules, a);
    const bool is_right = i >= 2 * tries;
    const OutputBits got =
        is_right ? rounded_outputs(rules, exact) : some_result(rules, call, exact, random);
    const auto [outcome, estimates] = portable::settle_fully(full_rules, call.data(), got.data());
    const Verdict verdict = judge(rules, a, rules.decode_results(got), exact, exact_truth);
    if (!encloses(rules, estimates, exact) || !agrees(outcome.finding, outcome.error, verdict)) {
      trial.misses +=
          fmt::format("({:a}) = {:#x}: enclosed {}, finding {} with error {}, for {} with {}; ",
                      fmt::join(std::span(a).first(rules.function.arguments.size()), ", "),
                      fmt::join(std::span(got).first(rules.function.outputs.size()), ", "),
                      encloses(rules, estimates, exact), outcome.finding, outcome.error,
                      text_of(verdict.finding).name, verdict.most_error);
    }
    trial.unsettled += is_right && outcome.finding == UNSETTLED ? 1.0 / tries : 0;
  }
  return trial;
}

Traits random_traits(const Format& format, Random& random) {
  const auto one_in = [&random](int count) { return random.between(1, count) == 1; };
  Traits traits{
      .embedded = one_in(3),
      .subnormals = one_in(2) || !format.narrow(),
      .inf_nan = !one_in(4),
      .rounding = one_in(3) && format.narrow() ? Rounding::toward_zero : Rounding::nearest_even,
      .mode = static_cast<Mode>(random.next() % mode_texts.size()),
      .has_relaxed_bounds = !one_in(4),
      .opencl = one_in(3) ? 120 : 300};
  traits.operand_subnormals = one_in(4) ? one_in(2) : traits.subnormals;
  return traits;
}

void check_every_function(int tries, int random_devices, std::uint64_t seed) {
  Random random(seed);
  for (const Function& function : test::every_function()) {
    for (const Format* format : all_formats) {
      // A library of C is always judged on the host.
      if (!function.exists_in(*format) || function.standard == Standard::c) continue;
      const InputSet inputs(function, *format, Effort::standard, seed);
      std::vector<Traits> devices{{}, {.mode = Mode::relaxed}, {.mode = Mode::unsafe_math}};
      for (int i = 0; i < random_devices && function.standard == Standard::opencl; ++i)
        devices.push_back(random_traits(function.result_format(*format), random));
      for (std::size_t d = 0; d < devices.size(); ++d) {
        const Rules rules(function, *format, devices[d]);
        // The host alone judges atomics, collectives, most images and SPIR-V's own calls.
        const bool is_for_host = (function.spelling.facility >= Facility::global_atomics ||
                                  !function.has_mode(Mode::standard)) &&
                                 expectation_of(rules).name.empty();
        if (PortableScreen::applies_to(rules) || is_for_host) continue;
        const Trial trial = try_verdict(rules, inputs, tries, random);
        const Traits& t = rules.traits;
        INFO(function.name << " " << format->name << ", mode " << text_of(t.mode).name
                           << ", embedded " << t.embedded << ", subnormals " << t.subnormals
                           << ", rounding " << static_cast<int>(t.rounding));
        INFO(trial.misses.substr(0, 600));
        CHECK(trial.misses.empty());
        // A verdict that left everything to the host would agree with MPFR too.
        if (d < 2) CHECK(trial.unsettled < 0.25);
      }
    }
  }
}

}  // namespace

TEST_CASE("a device's verdict agrees with MPFR in every mode, and settles most results") {
  check_every_function(100, 2, 3);
}

TEST_CASE("a device's verdict agrees with MPFR on many more results", "[.][long verdict check]") {
  check_every_function(2000, 8, 4);
}
