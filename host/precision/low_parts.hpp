// Outputs that hold a number as a high and a low part, as compensated arithmetic leaves them.
//
// A low part is the rounding error of its high part, so in double it is almost zero. Compared
// alone, it would seem to have no correct digit.
#pragma once

#include <map>
#include <span>
#include <vector>

namespace clprec {

class Study;

struct LowParts {
  /// The low parts of one output.
  struct Pairing {
    /// Where a low part's high part stands: -1 just before it, 1 just after it, or 0 if unknown.
    int partner = 0;
    /// Kahan's sum keeps the low part with the opposite sign.
    double sign = 1;
  };

  /// Adds each low part among `values` to its high part, if that is known, and makes it zero. They
  /// start at the number `first` of the read at `step`, which belongs to `output`.
  void fold(std::size_t step, std::size_t output, std::size_t first,
            std::span<double> values) const;

  /// For the step of each read that has low parts, which of its numbers are.
  std::map<std::size_t, std::vector<bool>> masks{};
  /// By the index of each output that has some.
  std::map<std::size_t, Pairing> pairings{};
};

/// A number is a low part if it becomes zero once the code's recovered errors are set to zero, both
/// as written and in double. Throws WorkerLost.
LowParts find_low_parts(const Study& study);

}  // namespace clprec
