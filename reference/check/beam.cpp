#include "reference/check/beam.hpp"

#include <numeric>
#include <tuple>

namespace clprec {
namespace {

constexpr std::size_t elite_size = 24;
/// Further down, the halves of a box differ by noise alone.
constexpr int halvings_per_argument = 28;

}  // namespace

Beam::Beam(const Rules& rules, const InputSet& inputs, std::size_t width, std::size_t samples,
           std::uint64_t seed)
    : rules_(rules),
      inputs_(inputs),
      least_bits_(static_cast<int>(std::bit_width(samples))),
      random_(seed),
      boxes_(width) {
  advance({});
}

Box Beam::around(const ArgumentBits& call, bool whole_binades) {
  Box box;
  const int fraction = rules_.operand.precision - 1;
  for (std::size_t a = 0; a < rules_.function.arguments.size(); ++a) {
    // Half of the neighbourhoods are wide: noise needs room, and an edge needs a close look.
    const int least =
        whole_binades ? fraction
                      : std::min(random_.sign() > 0 ? least_bits_ : fraction - 16, fraction - 1);
    const int bits = is_integral(rules_.function.arguments[a])
                         ? random_.between(0, 3)
                         : random_.between(std::max(least, 1), fraction);
    box.free_bits[a] = (Bits{1} << bits) - 1;
    box.corner[a] = call[a] & ~box.free_bits[a];
  }
  return box;
}

/// Halving never leaves a binade, so this moves one argument to a neighbouring or a fresh one.
Box Beam::in_another_binade(ArgumentBits call) {
  const std::size_t a = random_.next() % rules_.function.arguments.size();
  const Bits moved = call[a] + static_cast<Bits>(random_.sign() < 0 ? -1 : 1) *
                                   (rules_.operand.fraction_mask() + 1);
  const bool near = rules_.function.arguments[a] == Kind::real &&
                    (moved ^ call[a]) < rules_.operand.sign_bit() && random_.sign() > 0;
  call[a] = near ? moved : fresh().corner[a];
  return around(call, true);
}

Box Beam::fresh() {
  const bool hard = inputs_.hard_count() != 0 && random_.between(0, 3) == 0;
  return around(inputs_.at(random_.next() % (hard ? inputs_.hard_count() : inputs_.size())), true);
}

void Beam::split(const Box& box, std::vector<Box>& halves) {
  int bits = 0;
  for (const Bits mask : box.free_bits) bits += std::popcount(mask);
  if (bits <= least_bits_) {
    halves.push_back(fresh());
    halves.push_back(fresh());
    return;
  }
  std::size_t a = random_.next() % rules_.function.arguments.size();
  if (box.free_bits[a] == 0)
    a = std::max_element(box.free_bits.begin(), box.free_bits.end()) - box.free_bits.begin();
  Box half = box;
  half.free_bits[a] >>= 1;
  halves.push_back(half);
  half.corner[a] |= half.free_bits[a] + 1;
  halves.push_back(half);
}

void Beam::remember(const BoxMaximum& find) {
  const int cell = std::max(rules_.operand.precision - 6, 0);
  const auto by_error = [](const BoxMaximum& a, const BoxMaximum& b) { return a.error < b.error; };
  auto rival = std::find_if(elite_.begin(), elite_.end(), [&](const BoxMaximum& other) {
    return (other.call[0] ^ find.call[0]) >> cell == 0;
  });
  if (rival == elite_.end() && elite_.size() < elite_size) return elite_.push_back(find);
  if (rival == elite_.end()) rival = std::min_element(elite_.begin(), elite_.end(), by_error);
  if (rival->error < find.error) *rival = find;
}

void Beam::advance(std::span<const BoxMaximum> finds) {
  std::vector<std::size_t> order(finds.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return finds[a].error > finds[b].error; });
  for (std::size_t i = 0; i < order.size() / 16; ++i) {
    if (finds[order[i]].error > 0) remember(finds[order[i]]);
  }
  std::sort(elite_.begin(), elite_.end(), [](const BoxMaximum& a, const BoxMaximum& b) {
    return std::tie(b.error, b.call) < std::tie(a.error, a.call);
  });

  const std::size_t width = boxes_.size();
  std::vector<Box> next;
  if (rounds_left_-- > 0) {
    for (std::size_t i = 0; i < width * 3 / 8; ++i) split(boxes_[order.at(i)], next);
  } else {
    rounds_left_ = halvings_per_argument *
                   std::min<int>(static_cast<int>(rules_.function.arguments.size()), 2);
    while (next.size() < width * 3 / 4) next.push_back(fresh());
  }
  while (next.size() < width && elite_.empty()) next.push_back(fresh());
  while (next.size() < width) {
    // The lesser of two draws favours the very best.
    const std::size_t one = random_.next() % elite_.size();
    const ArgumentBits& call = elite_[std::min(one, random_.next() % elite_.size())].call;
    next.push_back(next.size() % 8 == 0 ? in_another_binade(call) : around(call, false));
  }
  boxes_ = std::move(next);
}

}  // namespace clprec
