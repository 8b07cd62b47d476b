// Compensated arithmetic, such as Kahan's sum: code that computes what a rounding lost.
#pragma once

#include "host/precision/dataflow.hpp"

namespace clprec {

struct Compensation {
  /// The sums that are zero in exact arithmetic, as ((a + b) - a) - b is. Only rounding errors are
  /// left in them.
  std::set<const SyntaxNode*> recoveries;
  /// Those sums, and the operations whose rounding they recover or on which they rest.
  std::set<const SyntaxNode*> operations;
};

Compensation compensation_in(const Dataflow& flow);

}  // namespace clprec
