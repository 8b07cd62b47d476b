// The literals and inputs of random programs: values at which a wrong rewrite shows.
#pragma once

#include "reference/fuzz/program.hpp"
#include "reference/inputs/random.hpp"

namespace clprec::fuzz {

double draw_literal(Random& random, const Format& format);

/// Gives each input of the program its rows. The first rows hold only ordinary values.
void draw_inputs(Random& random, Program& program);

}  // namespace clprec::fuzz
