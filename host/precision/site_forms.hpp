// The forms in which kernels/rounding.cl can be built. They do the same operations, and differ in
// how long they take to build and to run.
#pragma once

#include <span>

#include "host/precision/instrument.hpp"

namespace clprec {

/// How much a rewritten program will run.
struct ExpectedUse {
  /// The length of the workload.
  std::size_t steps = 0;
  /// Its sites will be given many different modes.
  bool has_many_variants = false;
};

/// The macros of the form that is soonest done with these modes, one for each site.
std::string macros_of_form(std::span<const Site> sites, std::span<const unsigned> modes,
                           ExpectedUse use);

}  // namespace clprec
