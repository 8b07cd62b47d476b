// The search for a function's largest error, where its inputs are too many to try.
//
// It starts from the beam search of Gladman, Innocente, Mather and Zimmermann ("Accuracy of
// Mathematical Functions in Single, Double, Double Extended, and Quadruple Precision"): halve boxes
// of bit patterns, sample each half, and keep those with the largest error. One such descent
// follows another. Each starts from fresh binades, and from boxes of every size around the
// function's hard inputs, since a seam of the argument reduction or the edge of the normal range is
// too small a part of its binade to stand out.
//
// A quarter of each round goes to the surroundings of the best finds so far, at every scale. Those
// boxes soon take over a descent, so the first descent, which explores, keeps them out.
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
  /// A box with at least `least_bits` free bits in each real argument.
  Box around(const ArgumentBits& call, int least_bits);
  Box near(const ArgumentBits& call);
  Box in_another_binade(ArgumentBits call);
  Box fresh();
  Box at_a_seam();
  const ArgumentBits& one_of_the_best();
  void split(const Box& box, std::vector<Box>& halves);
  void remember(const BoxMaximum& find);
  std::vector<Box> begin_descent();
  std::vector<Box> descend(std::span<const BoxMaximum> finds);

  const Rules& rules_;
  const InputSet& inputs_;
  /// A box with no more free bits than this has been all but swept.
  int least_bits_;
  int fraction_bits_;
  /// The function's hard inputs, by family, so that a small family is tried as often as a large
  /// one.
  std::vector<std::vector<ArgumentBits>> seams_;
  bool is_exploring_ = false;
  int rounds_left_ = 0;
  Random random_;
  /// Three quarters are the descent's.
  std::vector<Box> boxes_;
  /// The best finds, no two of them close together.
  std::vector<BoxMaximum> elite_;
};

}  // namespace clprec
