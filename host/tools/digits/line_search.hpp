// Finds the lines that make a program's error, by runs in which only some round at random.
#pragma once

#include "host/tools/digits/measurement.hpp"

namespace clprec {

/// The most runs that a search takes for a program with so many lines.
std::size_t most_runs_of_search(std::size_t lines = SIZE_MAX);

/// Sets the findings' `lines` and `sources`.
void search_lines(Measurement& measurement, DigitsFindings& findings);

}  // namespace clprec
