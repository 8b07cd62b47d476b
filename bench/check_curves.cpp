// Holds the cubics by which a device judges smooth functions to the host's screen, which is SLEEF's
// or the C library's, on all 2^32 floats.
// Arguments: the functions to check, or none for all.
#include <fmt/format.h>

#include <mutex>
#include <set>

#include "host/support/cores.hpp"
#include "reference/standards/standards.hpp"
#include "tests/support/curves.hpp"

namespace {

using namespace clprec;

constexpr std::uint64_t blocks = (std::uint64_t{1} << 32) / block_size;

/// The largest distance of a value from its cubic, as a share of the slack. Negative if the block
/// has no cubic.
double share_of_slack(const Rules& rules, const PortableScreen& screen, std::uint32_t first) {
  const portable::Cubic cubic = test::cubic_from(screen, first);
  if (cubic.slack == 0) return -1;
  std::array<double, block_size> x;
  for (std::uint32_t i = 0; i < block_size; ++i) x[i] = std::bit_cast<float>(first + i);
  static constexpr std::array<double, block_size> zeros{};
  std::array<double, block_size> values;
  rules.function.outputs[0].screen.estimate(
      {{x.data(), zeros.data(), zeros.data()}, block_size, binary32, rules.traits}, values.data());
  std::uint64_t farthest = 0;
  for (int i = 0; i < BLOCK; ++i) {
    const std::uint64_t position = portable::position_of(values[i]);
    if (position << 1 == binary32.infinity_bits() << 33 && std::abs(values[i]) < 0x1p128)
      return infinity;
    farthest =
        std::max(farthest, portable::distance_between(position, portable::position_on(cubic, i)));
  }
  return static_cast<double>(farthest) / 256 / cubic.slack;
}

/// Returns whether every cubic holds.
bool check(const Rules& rules) {
  const PortableScreen screen(rules);
  std::uint64_t fitted = 0;
  std::pair<double, std::uint32_t> worst;
  std::mutex merging;
  in_parallel(blocks, 1, [&](std::size_t begin, std::size_t end) {
    for (std::uint64_t block = begin; block < end; ++block) {
      const auto first = static_cast<std::uint32_t>(block * block_size);
      const double share = share_of_slack(rules, screen, first);
      const std::lock_guard lock(merging);
      fitted += share >= 0 ? 1 : 0;
      worst = std::max(worst, {share, first});
    }
  });
  fmt::print(
      "{:<15} {:5.1f}% of blocks have a cubic; at most {:.2f} of its slack is used, from {:a}\n",
      rules.function.name, 100.0 * static_cast<double>(fitted) / blocks, worst.first,
      binary32.decode(worst.second));
  std::fflush(stdout);
  return worst.first <= 1;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::set<std::string> wanted(argv + 1, argv + argc);
  std::set<int> checked;
  bool holds = true;
  for (const Standard standard : {Standard::opencl, Standard::cuda}) {
    for (const Function& function : functions_of(standard)) {
      if (!function.exists_in(binary32) || !(wanted.empty() || wanted.contains(function.name)))
        continue;
      const Rules rules(function, binary32, {});
      if (has_curves(rules) && checked.insert(function.outputs[0].screen.estimator).second)
        holds = check(rules) && holds;
    }
  }
  return holds && !checked.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
