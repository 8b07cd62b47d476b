// The lines of a program's text, with marks on the digits that cannot be trusted.
#pragma once

#include "host/tools/digits/number_signs.hpp"

namespace clprec {

/// At most `most` lines, in order: the last ones, and as many of those with the largest errors.
std::vector<std::size_t> telling_lines(const std::vector<double>& errors, std::size_t most);

/// All lines of a short text, or the most telling ones of a long one.
std::vector<MarkedLine> marked_lines(const OutputMoves& moves, const NumberSigns& signs);

}  // namespace clprec
