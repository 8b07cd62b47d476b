// Traces a NaN or an infinity to the operation that first makes it from finite operands.
#pragma once

#include "host/precision/statement.hpp"

namespace clprec {

struct NonfiniteOrigin : Statement {
  /// Such as "rsqrt", "the operator /" or "a conversion".
  std::string operation;
  /// Otherwise it gives an infinity.
  bool gives_nan;
};

struct NonfiniteTrace {
  /// Empty if the values come from an input or a constant, or if the rewritten code makes none.
  std::vector<NonfiniteOrigin> origins{};
  /// How many such values the code makes there as written, and in double.
  std::size_t count = 0;
  std::size_t count_in_double = 0;
  /// Whether some memory keeps its type in that run, and so may overflow where double would not.
  bool keeps_types = false;
  /// Whether double makes fewer with float arguments that the host might have passed unrounded.
  bool depends_on_arguments = false;
};

/// Traces the values that are not finite in `range`, before the step with the index `step`.
/// `rounded_arguments` is as in `RecommendInputs`. Throws WorkerLost.
NonfiniteTrace trace_nonfinite(const PrecisionModel& model, const StepData& data,
                               const Target& target, std::size_t step, const BufferRange& range,
                               const std::optional<std::set<double>>& rounded_arguments);

/// Sentences that name the origins. Empty if there are none.
std::string origins_text(const NonfiniteTrace& trace);

}  // namespace clprec
