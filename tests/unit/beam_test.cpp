// The search, on errors that are made up.
#include "reference/check/beam.hpp"

#include "reference/catalogue/catalogue.hpp"
#include "tests/support/catch.hpp"

using namespace clprec;

TEST_CASE("the beam finds a narrow peak that as many random inputs miss") {
  const Rules rules(*find_function("pow"), binary64, {});
  const InputSet inputs(rules.function, binary64, Effort::exhaustive, 0);
  const auto error_at = [](const ArgumentBits& call) {
    const double away =
        std::abs(binary64.decode(call[0]) - 1.2345) + std::abs(binary64.decode(call[1]) + 6.789);
    return std::isfinite(away) ? 1 / (away + 1e-9) : -1;
  };
  constexpr std::size_t samples = 64;
  Beam beam(rules, inputs, 256, samples, 0);
  double searched = 0;
  double sampled = 0;
  std::uint64_t index = 0;
  for (int round = 0; round < 150; ++round) {
    std::vector<BoxMaximum> finds;
    for (const Box& box : beam.boxes()) {
      BoxMaximum& find = finds.emplace_back();
      for (std::size_t i = 0; i < samples; ++i, ++index) {
        const ArgumentBits call = box.sample(0, index);
        if (error_at(call) > find.error) find = {error_at(call), call};
        sampled = std::max(sampled, error_at(inputs.at(inputs.listed_count() + index)));
      }
      searched = std::max(searched, find.error);
    }
    beam.advance(finds);
  }
  CHECK(searched > 100 * sampled);
}
