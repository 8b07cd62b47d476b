// From the moves of an output's numbers to its digits and its verdict.
#pragma once

#include "host/tools/digits/findings.hpp"
#include "host/tools/digits/moves.hpp"

namespace clprec {

/// Whether any judged number is known to depend on the kernels' roundings.
bool depends_on_rounding(const OutputMoves& moves, Repeatability repeatability);
/// Where the first number with this role is, such as "line 3 of stdout". Empty if there is none.
std::string first_with_role(const OutputMoves& moves, Repeatability repeatability, NumberRole role);
/// Such as "0.25 in line 3", or "0.25 in element 7".
std::string number_and_place(const OutputMoves& moves, std::size_t index);

/// The verdict leaves out the doubts that concern the whole program.
OutputDigits judge_output(const OutputMoves& moves, Repeatability repeatability,
                          std::optional<double> tolerance);

}  // namespace clprec
