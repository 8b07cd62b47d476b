// Every screen against MPFR, on every instruction set that this processor has.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/check/tally.hpp"
#include "reference/inputs/input_set.hpp"
#include "reference/inputs/random.hpp"
#include "reference/numbers/isa.hpp"
#include "reference/screen/estimate.hpp"
#include "reference/screen/portable_screen.hpp"
#include "reference/spec/exact.hpp"
#include "reference/standards/standards.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/functions.hpp"

using namespace clprec;

namespace {

/// A batch of one, so that any shortcut applies.
bool batch_encloses(const Rules& rules, const Output& output, const Arguments& a,
                    const Position& exact) {
  bool right = true;
  for (const Isa isa : supported_isas()) {
    use_isa(isa);
    for (const bool shortcuts : {false, true}) {
      Batch batch{{}, 1, rules.format, rules.traits, rules.function.arguments.size()};
      for (std::size_t i = 0; i < max_arguments; ++i) batch.arguments[i] = &a[i];
      double estimate = 0;
      shortcuts ? output.screen.estimate(batch, &estimate) : output.screen.batch(batch, &estimate);
      right = right && encloses(rules.grid(output),
                                enclose_batch(rules, output, rules.call(a), estimate), exact);
    }
  }
  return right;
}

}  // namespace

TEST_CASE("each screen encloses the exact value") {
  for (const Function& function : test::functions_with_own_screens()) {
    if (function.may_always_flush) continue;  // These share the screens of the plain functions.
    for (const Format* format : all_formats) {
      if (!function.exists_in(*format)) continue;
      const Rules rules(function, *format, {});
      const InputSet inputs(function, *format, Effort::quick, 7);
      std::string misses;
      std::uint64_t unknown = 0;
      std::uint64_t tried = 0;
      for (std::uint64_t i = 0; i < inputs.size(); i += i < 100                           ? 1
                                                        : function.spelling.shares_kernel ? 31
                                                                                          : 7,
                         ++tried) {
        const Arguments a = rules.decode_arguments(inputs.at(i));
        const Truth exact = exact_truth(rules, a);
        const Truth wide = estimate_truth(rules, a);
        for (std::size_t o = 0; o < function.outputs.size(); ++o) {
          const Output& output = function.outputs[o];
          unknown += wide[o].kind == Position::Class::unknown ? 1 : 0;
          if (!encloses(rules.grid(output), wide[o], exact[o]) ||
              (rules.format.narrow() && rules.may_use(output.screen) &&
               !batch_encloses(rules, output, a, exact[o]))) {
            misses += fmt::format("({:a}) ", fmt::join(a, ", "));
          }
        }
      }
      INFO(function.name << " " << format->name);
      INFO(misses.substr(0, 200));
      CHECK(misses.empty());
      // An enclosure that says nothing would pass too.
      if (wide_screen_available) CHECK(unknown < tried * function.outputs.size() / 2);
    }
  }
}

TEST_CASE("the screen knows on which side of 1 a tiny argument lands") {
  const Rules rules(*find_function("exp"), binary32, {});
  const auto enclosure = [&](double x) {
    return enclose_batch(rules, rules.function.outputs[0], rules.call({x}), 1);
  };
  CHECK(enclosure(0x1p-100).ulp_exponent == -23);
  CHECK(enclosure(-0x1p-100).ulp_exponent == -24);
  CHECK_FALSE(encloses(binary32, enclosure(0x1p-100), exact_truth(rules, {-0x1p-100})[0]));
}

TEST_CASE("clprec's own screen agrees with MPFR wherever it speaks, and speaks nearly always") {
  Random random(21);
  for (const Function& function : test::every_function()) {
    for (const Format* format : all_formats) {
      const Rules rules(function, *format, {.subnormals = random.sign() > 0 || !format->narrow()});
      if (!function.exists_in(*format) || !PortableScreen::applies_to(rules)) continue;
      use_isa(supported_isas().at(random.next() % supported_isas().size()));
      const PortableScreen portable_screen(rules);
      const InputSet inputs(function, *format, Effort::standard, 8);
      std::string misses;
      int unsettled = 0;
      constexpr int tries = 1500;
      for (int i = 0; i < 2 * tries; ++i) {
        const bool hard = i < tries;
        const Arguments a = rules.decode_arguments(
            inputs.at(hard ? random.next() % inputs.hard_count() : inputs.listed_count() + i));
        const Truth exact = exact_truth(rules, a);
        const Estimates estimates = portable_screen.estimate(a[0], a[1], a[2]);
        OutputBits got = rounded_outputs(rules, exact);
        const std::size_t o = random.next() % function.outputs.size();
        const Bits all = ~Bits{0} >> (64 - 8 * rules.output_bytes(o));
        const std::array wrong{
            got[o],  got[o] + random.between(-20, 20), got[o] ^ (all / 2 + 1), random.next(),
            Bits{0}, format->infinity_bits()};
        got[o] = wrong.at(random.between(0, 5)) & all;
        const portable::Outcome outcome =
            portable_screen.settle(a[0], a[1], a[2], got[0], got[1], estimates);
        const Verdict verdict = judge(rules, a, rules.decode_results(got), exact, exact_truth);
        const double known = random.between(0, 4) / 8.0;
        const auto is_plain = [&](std::size_t k) {
          return portable::is_plainly_right(portable_screen.ruleset(),
                                            portable_screen.signature().outputs[k], got[k],
                                            estimates.at(k), known);
        };
        const bool wrongly_plain =
            is_plain(0) && is_plain(1) &&
            (verdict.finding != Finding::none || rank_of(verdict.most_error) > known);
        if (wrongly_plain || !encloses(rules, estimates, exact) ||
            !agrees(outcome.finding, outcome.error, verdict)) {
          misses += fmt::format(
              "({:a}) = {:#x}: {} {} {}; ", fmt::join(std::span(a).first(3), ", "), got[0],
              encloses(rules, estimates, exact), outcome.finding, text_of(verdict.finding).name);
        }
        unsettled += !hard && outcome.finding == UNSETTLED ? 1 : 0;
      }
      INFO(text_of(function.standard).name << " " << function.name << " " << format->name << ": "
                                           << misses.substr(0, 300));
      CHECK(misses.empty());
      // Any wrong result of mad may be an allowed alternative, and one of half fma only disputed.
      // Half has many subnormal operands.
      // Under an observed bound, the host grades each wrong infinity and NaN.
      if (!rules.bound.is_observed && function.name != "mad" &&
          (function.name != "fma" || format != &binary16))
        CHECK(unsettled < tries / (format == &binary16 || rules.flushes() ? 2 : 15));
    }
  }
  use_isa(supported_isas().back());
}

TEST_CASE("the portable screen, which a short run audits on a sample, holds on every hard input") {
  int audited = 0;
  for (const Function& function : test::functions_with_own_screens()) {
    for (const Format* format : all_formats) {
      const Rules rules(function, *format, {});
      if (!function.exists_in(*format) || !PortableScreen::applies_to(rules) ||
          function.outputs[0].screen.accuracy != Screen::Accuracy::approximate)
        continue;
      const PortableScreen portable_screen(rules);
      const InputSet inputs(function, *format, Effort::quick, 0);
      int misses = 0;
      for (std::uint64_t i = 0; i < inputs.hard_count(); ++i, ++audited) {
        const Arguments a = rules.decode_arguments(inputs.at(i));
        const Truth exact = exact_truth(rules, a);
        if (!encloses(rules, portable_screen.estimate(a[0], a[1], a[2]), exact) ||
            !encloses(*format, estimate_truth(rules, a)[0], exact[0]))
          ++misses;
      }
      INFO(function.name << " " << format->name);
      CHECK(misses == 0);
    }
  }
  CHECK(audited > 100000);
}

TEST_CASE("the screens of evenly spaced floats enclose the exact value") {
  // Around zero, 1, the ends of log's series, pi/2, pi and exp's overflow, and then anywhere.
  std::vector<std::uint32_t> starts{0,          0x3f7ff000, 0x3f800000, 0x3f7e0000,
                                    0x00600000, 0x3f6e0000, 0x3f890000, 0x3fc90e00,
                                    0xbfc90e00, 0x40490e00, 0x42b17000};
  Random random(5);
  while (starts.size() < 80) starts.push_back(static_cast<std::uint32_t>(random.next()));
  for (const char* name : {"exp", "log", "sin", "cos"}) {
    const Rules rules(*find_function(name), binary32, {});
    const Output& output = rules.function.outputs[0];
    int served = 0;
    int misses = 0;
    for (const std::uint32_t first : starts) {
      std::array<double, block_size> x;
      std::array<double, block_size> estimates;
      for (std::size_t i = 0; i < block_size; ++i) x[i] = binary32.decode(first + i);
      if (!is_evenly_spaced(first, block_size) ||
          !output.screen.progression(x.data(), estimates.data()))
        continue;
      ++served;
      for (std::size_t i = 0; i < block_size; i += 3) {
        const Arguments a{x[i]};
        if (!encloses(binary32, enclose_batch(rules, output, rules.call(a), estimates[i]),
                      exact_truth(rules, a)[0]))
          ++misses;
      }
    }
    INFO(name);
    CHECK(served > 20);
    CHECK(misses == 0);
  }
  CHECK_FALSE(is_evenly_spaced(0x3f7fff00, block_size));
  CHECK_FALSE(is_evenly_spaced(0x7f800000, block_size));
}
