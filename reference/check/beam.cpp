#include "reference/check/beam.hpp"

#include <numeric>
#include <tuple>

#include "reference/inputs/families.hpp"
#include "reference/inputs/hard_inputs.hpp"

namespace clprec {
namespace {

constexpr std::size_t elite_size = 24;
/// Further down, the halves of a box differ by noise alone.
constexpr int halvings_per_argument = 28;
/// By then the first descent has found its regions.
constexpr int exploring_halvings = 14;

/// The places of the finds, the largest error first.
std::vector<std::size_t> ranking(std::span<const BoxMaximum> finds) {
  std::vector<std::size_t> order(finds.size());
  std::ranges::iota(order, 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return finds[a].error > finds[b].error; });
  return order;
}

}  // namespace

Beam::Beam(const Rules& rules, const InputSet& inputs, std::size_t width, std::size_t samples,
           std::uint64_t seed)
    : rules_(rules),
      inputs_(inputs),
      least_bits_(static_cast<int>(std::bit_width(samples))),
      fraction_bits_(rules.operand.precision - 1),
      random_(seed),
      boxes_(width) {
  std::vector<Family> families = rules.function.hard;
  if (InputSet::has_extra(ExtraInputs::range_edges, rules.function))
    families.push_back(families::several_at_range_edges);
  for (const Family family : families) {
    HardInputs hard(rules.function, rules.type, seed);
    family(hard);
    if (!hard.inputs.empty()) seams_.push_back(std::move(hard.inputs));
  }
  advance({});
}

Box Beam::around(const ArgumentBits& call, int least_bits) {
  Box box;
  for (std::size_t a = 0; a < rules_.function.arguments.size(); ++a) {
    const int bits =
        is_integral(rules_.function.arguments[a])
            ? random_.between(0, 3)
            : random_.between(std::clamp(least_bits, 1, fraction_bits_), fraction_bits_);
    box.free_bits[a] = (Bits{1} << bits) - 1;
    box.corner[a] = call[a] & ~box.free_bits[a];
  }
  return box;
}

/// Half of the neighbourhoods are wide: noise needs room, and an edge needs a close look.
Box Beam::near(const ArgumentBits& call) {
  return around(
      call, std::min(random_.sign() > 0 ? least_bits_ : fraction_bits_ - 16, fraction_bits_ - 1));
}

/// Halving never leaves a binade, so this moves one argument to a neighbouring or a fresh one.
Box Beam::in_another_binade(ArgumentBits call) {
  const std::size_t a = random_.next() % rules_.function.arguments.size();
  const Bits moved = call[a] + static_cast<Bits>(random_.sign() < 0 ? -1 : 1) *
                                   (rules_.operand.fraction_mask() + 1);
  const bool is_adjacent = rules_.function.arguments[a] == Kind::real &&
                           (moved ^ call[a]) < rules_.operand.sign_bit() && random_.sign() > 0;
  call[a] = is_adjacent ? moved : fresh().corner[a];
  return around(call, fraction_bits_);
}

Box Beam::fresh() {
  const bool hard = inputs_.hard_count() != 0 && random_.between(0, 3) == 0;
  return around(inputs_.at(random_.next() % (hard ? inputs_.hard_count() : inputs_.size())),
                fraction_bits_);
}

Box Beam::at_a_seam() {
  if (seams_.empty()) return fresh();
  const std::vector<ArgumentBits>& family = seams_[random_.next() % seams_.size()];
  return near(family[random_.next() % family.size()]);
}

/// The lesser of two draws favours the very best.
const ArgumentBits& Beam::one_of_the_best() {
  const std::size_t one = random_.next() % elite_.size();
  return elite_[std::min(one, random_.next() % elite_.size())].call;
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

std::vector<Box> Beam::begin_descent() {
  is_exploring_ = elite_.empty();
  rounds_left_ = (is_exploring_ ? exploring_halvings : halvings_per_argument) *
                 std::min<int>(static_cast<int>(rules_.function.arguments.size()), 2);
  std::vector<Box> start(boxes_.size() * 3 / 4);
  for (std::size_t i = 0; i < start.size(); ++i) start[i] = i % 2 == 0 ? fresh() : at_a_seam();
  return start;
}

std::vector<Box> Beam::descend(std::span<const BoxMaximum> finds) {
  const std::size_t width = boxes_.size() * 3 / 4;
  const std::vector<std::size_t> order = ranking(is_exploring_ ? finds.first(width) : finds);
  std::vector<Box> halves;
  for (std::size_t i = 0; i < width / 2; ++i) split(boxes_[order[i]], halves);
  return halves;
}

void Beam::advance(std::span<const BoxMaximum> finds) {
  const std::vector<std::size_t> order = ranking(finds);
  for (std::size_t i = 0; i < order.size() / 16; ++i) {
    if (finds[order[i]].error > 0) remember(finds[order[i]]);
  }
  std::sort(elite_.begin(), elite_.end(), [](const BoxMaximum& a, const BoxMaximum& b) {
    return std::tie(b.error, b.call) < std::tie(a.error, a.call);
  });

  std::vector<Box> next = rounds_left_-- > 0 ? descend(finds) : begin_descent();
  while (next.size() < boxes_.size()) {
    next.push_back(elite_.empty()         ? fresh()
                   : next.size() % 8 == 0 ? in_another_binade(one_of_the_best())
                   : next.size() % 8 == 1 ? at_a_seam()
                                          : near(one_of_the_best()));
  }
  boxes_ = std::move(next);
}

}  // namespace clprec
