// Every screen against MPFR, on every instruction set that this processor has.
#include <fmt/format.h>

#include "reference/inputs/input_set.hpp"
#include "reference/judge/exact.hpp"
#include "reference/screen/estimate.hpp"
#include "reference/screen/isa.hpp"
#include "tests/support/catch.hpp"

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
  for (const Function& function : catalogue()) {
    if (function.may_always_flush) continue;  // These share the screens of the plain functions.
    for (const Format* format : all_formats) {
      if (!function.exists_in(*format)) continue;
      const Rules rules(function, *format, {});
      const InputSet inputs(function, *format, Effort::quick, 7);
      std::string misses;
      std::uint64_t unknown = 0;
      std::uint64_t tried = 0;
      for (std::uint64_t i = 0; i < inputs.size(); i += i < 100                   ? 1
                                                        : function.spelling.light ? 31
                                                                                  : 7,
                         ++tried) {
        const Arguments a = rules.decode_arguments(inputs.at(i));
        const Truth exact = exact_truth(rules, a);
        const Truth wide = estimate_truth(rules, a);
        for (std::size_t o = 0; o < function.outputs.size(); ++o) {
          const Output& output = function.outputs[o];
          unknown += wide[o].kind == Position::Class::unknown ? 1 : 0;
          if (!encloses(rules.grid(output), wide[o], exact[o]) ||
              (rules.format.narrow() && !batch_encloses(rules, output, a, exact[o]))) {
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
