// Random runs enclose the exact value only while the error is in proportion to the roundings.
// Conjugate gradients are an exception: any rounding delays them by the same number of steps, so
// all runs share one error.
//
// No run can be free of noise, but it can have more than the plain one. Two runs with opposite
// noise move a number to opposite sides, and what they move alike is an effect of a higher order.
// If that grows with the noise, it also vanishes with it. If it levels off, it is a step, and
// another may lie between the plain run and exact arithmetic.
#pragma once

#include "host/tools/digits/moves.hpp"

namespace clprec {

/// The width of the noise in each pair of runs, relative to a float. A double gets its square. With
/// the middle one, near the root of the epsilon, an iteration has lost twice as many steps.
inline constexpr std::array amplitudes{0x1p-15F, 0x1p-11F, 0x1p-7F};

/// Whether the pairs of runs so far, one for each of the first amplitudes, call for the next.
bool needs_more_noise(const OutputMoves& moves, std::span<const Envelope> pairs,
                      Repeatability repeatability);

/// One for each number, from two pairs with the least noise and different seeds. In one pair, a
/// number's noise is too often small by chance.
std::vector<NoiseResponse> responses_to(const Envelope& pair, const Envelope& reseeded,
                                        const OutputMoves& moves);

/// Whether the pairs leave room for a step beyond `tolerance`: one of them lacks a number, moves it
/// that far, or moves a column more alike than apart.
bool may_hide_step(double tolerance, const OutputMoves& moves, std::span<const Envelope> pairs,
                   Repeatability repeatability);

/// One for each number, or none if all are checked and none has a sign of such an error. If a pair
/// that `needs_more_noise` called for is missing, the moves of the last are taken to level off.
std::vector<SharedError> shared_errors(const OutputMoves& moves, std::span<const Envelope> pairs,
                                       const Envelope& reseeded, Repeatability repeatability);

}  // namespace clprec
