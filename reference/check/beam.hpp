// The search for a function's largest error, where its inputs are too many to try.
//
// It starts from the beam search of Gladman, Innocente, Mather and Zimmermann ("Accuracy of
// Mathematical Functions in Single, Double, Double Extended, and Quadruple Precision"): halve boxes
// of bit patterns, sample each half, and keep those with the largest error. The beam here is wider,
// starts again from fresh binades when its boxes have grown small, and spends a quarter of each
// round around the best points of all rounds, at every scale.
#pragma once

#include "reference/inputs/input_set.hpp"
#include "reference/inputs/random.hpp"
#include "reference/spec/rules.hpp"

namespace clprec {

/// The calls whose bits equal `corner` outside `free_bits`.
struct Box {
  ArgumentBits corner{};
  ArgumentBits free_bits{};

  ArgumentBits sample(std::uint64_t seed, std::uint64_t index) const {
    ArgumentBits call{};
    for (std::size_t a = 0; a < call.size(); ++a) {
      call[a] = free_bits[a] == 0 ? corner[a]
                                  : portable::draw_in_box(corner[a], free_bits[a], seed, index,
                                                          static_cast<int>(a));
    }
    return call;
  }
};

/// The largest finite error in a box. A wrong NaN or infinity has none, so it cannot capture the
/// beam.
struct BoxMaximum {
  double error = -1;
  ArgumentBits call{};
};

class Beam {
 public:
  /// `width` boxes, a multiple of 8, are sampled `samples` times each in a round.
  Beam(const Rules& rules, const InputSet& inputs, std::size_t width, std::size_t samples,
       std::uint64_t seed);

  const std::vector<Box>& boxes() const { return boxes_; }
  /// Takes the largest error found in each box, and chooses the next round's boxes.
  void advance(std::span<const BoxMaximum> finds);

 private:
  Box around(const ArgumentBits& call, bool whole_binades);
  Box in_another_binade(ArgumentBits call);
  Box fresh();
  void split(const Box& box, std::vector<Box>& halves);
  void remember(const BoxMaximum& find);

  const Rules& rules_;
  const InputSet& inputs_;
  /// A box with no more free bits than this has been all but swept.
  int least_bits_;
  int rounds_left_ = 0;
  Random random_;
  std::vector<Box> boxes_;
  /// The best finds, no two of them close together.
  std::vector<BoxMaximum> elite_;
};

}  // namespace clprec
