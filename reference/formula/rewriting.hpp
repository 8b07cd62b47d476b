// Known ways to write a part of a formula so that it loses fewer digits.
#pragma once

#include <optional>

#include "reference/formula/formula.hpp"

namespace clprec {

struct Rewriting {
  /// What takes the place of the node's text.
  std::string replacement;
  /// The whole formula after the replacement, with the same variables in the same order.
  Formula formula;
};

/// Empty if none is known for this node.
std::optional<Rewriting> rewriting_at(const Formula& formula, std::size_t node);

}  // namespace clprec
