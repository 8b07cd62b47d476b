// What the probes of `clprec profile` measure on simulated arithmetic whose behaviour is known.
#include "host/tools/profile/profile.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "host/runner/probes.hpp"
#include "tests/support/catch.hpp"

using namespace clprec;

namespace {

ArithmeticTrait trait(const std::vector<ArithmeticTrait>& traits, std::string_view key) {
  const auto found = std::find_if(traits.begin(), traits.end(),
                                  [key](const ArithmeticTrait& a) { return a.key == key; });
  REQUIRE(found != traits.end());
  return *found;
}

/// The trait `key` of an arithmetic that answers `probe` with `operation`.
ArithmeticTrait measure(std::string_view key, const Format& format, const ClaimedTraits& claims,
                        Probe probe, const std::function<double(double, double)>& operation) {
  ProbeResults answers;
  for (const Arguments& call : calls_of(probe, format))
    answers[probe].push_back(operation(call[0], call[1]));
  return trait(interpret_probes(format, claims, answers), key);
}

}  // namespace

TEST_CASE("a double that has only the precision of a float contradicts its claim") {
  const ArithmeticTrait bits = measure("precision", binary64, {}, Probe::add,
                                       [](double x, double y) { return binary32.round(x + y); });
  CHECK(bits.measured == "24");
  CHECK(bits.contradicts);
}

TEST_CASE("each rounding mode is told apart, in half and in float") {
  const std::array names{"nearest", "to zero", "upward", "downward"};
  for (const Format* format : {&binary16, &binary32}) {
    for (std::size_t mode = 0; mode < names.size(); ++mode) {
      const auto sum = [&](double x, double y) {
        return format->round(x + y, static_cast<Rounding>(mode));
      };
      CHECK(measure("rounding", *format, {}, Probe::add, sum).measured == names.at(mode));
      CHECK(measure("rounding", *format, {}, Probe::add, sum).contradicts == (mode != 0));
      CHECK(measure("precision", *format, {}, Probe::add, sum).measured ==
            std::to_string(format->precision));
    }
  }
}

TEST_CASE("flushing and an inexact quotient are contradictions only if the device claims better") {
  const auto flushed = [](double x, double y) { return binary32.is_subnormal(x * y) ? 0 : x * y; };
  CHECK(measure("subnormals", binary32, {}, Probe::mul, flushed).measured == "results flushed");
  CHECK(measure("subnormals", binary32, {}, Probe::mul, flushed).contradicts);
  CHECK_FALSE(
      measure("subnormals", binary32, {.subnormals = false}, Probe::mul, flushed).contradicts);
  const auto by_reciprocal = [](double x, double y) { return x * (1 / y); };
  CHECK(measure("divide", binary64, {}, Probe::div, by_reciprocal).measured == "inexact");
  CHECK_FALSE(measure("divide", binary64, {}, Probe::div, by_reciprocal).contradicts);
  CHECK(measure("divide", binary64, {.rounded_divide_sqrt = true}, Probe::div, by_reciprocal)
            .contradicts);
}

TEST_CASE("the host rounds once, and its x87 keeps 64 bits and rounds twice") {
  const std::vector<Profile> hosts = host_profiles();
  const auto& plain = hosts.at(0).types.at(1).traits;
  CHECK(trait(plain, "working_precision").measured == "53");
  CHECK(trait(plain, "fma").measured == "fused");
  CHECK(trait(plain, "mul_add").measured == "unfused");
  CHECK(trait(plain, "divide").measured == "rounded");
  const bool has_x87 = std::numeric_limits<long double>::digits == 64;
  REQUIRE(hosts.size() == (has_x87 ? 2U : 1U));
  if (!has_x87) return;
  const auto& x87 = hosts.at(1).types.at(1).traits;
  CHECK(trait(x87, "precision").measured == "53");
  CHECK(trait(x87, "working_precision").measured == "64");
  CHECK(trait(x87, "divide").measured == "inexact");
}
