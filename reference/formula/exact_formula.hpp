// The exact value of a formula, and how much each of its parts bears on it.
#pragma once

#include <optional>
#include <span>

#include "reference/formula/exact_value.hpp"
#include "reference/formula/formula.hpp"

namespace clprec {

/// The precisions, in bits, that are tried in turn until the result is certain.
inline constexpr std::array formula_precisions{128, 384, 1280, 4096};

struct FormulaTruth {
  ExactValue result;
  /// The exponents of the largest and of the smallest nonzero value of any node, inputs included.
  int largest = 0;
  int smallest = 0;
};

struct Part {
  /// False for a part in a branch that was not taken.
  bool is_used = false;
  ExactValue value;
  /// The result's relative change for a relative change of this part; for an input, that is its
  /// condition number. If the result is zero, its absolute change is used.
  double weight = 0;
};

/// Evaluates a formula at rising precision until the result is certain. Not thread-safe.
class ExactFormula {
 public:
  explicit ExactFormula(const Formula& formula);
  ~ExactFormula();
  ExactFormula(const ExactFormula&) = delete;
  ExactFormula& operator=(const ExactFormula&) = delete;

  FormulaTruth at(std::span<const double> inputs);

  /// The first node that is undefined. Empty if the result is defined, or an input is not finite.
  std::optional<std::size_t> undefined_part(std::span<const double> inputs);

  /// One for each node. No part is used where the result is undefined or unsettled.
  std::vector<Part> parts_at(std::span<const double> inputs);

  /// The exact value of one call, negation or constant, on the given operands.
  ExactValue operation(std::size_t node, std::span<const double> operands);

 private:
  struct Precisions;
  std::unique_ptr<Precisions> precisions_;
};

}  // namespace clprec
