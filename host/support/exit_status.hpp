#pragma once

#include "reference/numbers/text.hpp"

namespace clprec {

enum class ExitStatus : int {
  good = 0,
  violation = 1,
  bad_usage = 2,
  incomplete = 3,
  /// Only under --bisect. It makes `git bisect run` skip the commit.
  untested = 125
};

/// The command line may be right, but the driver or the code that it names is not fit to test.
class Untestable : public InputError {
 public:
  using InputError::InputError;
};

/// Turns any InputError of `work` into Untestable.
template <class Work>
auto or_untestable(Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw Untestable(error.what());
  }
}

}  // namespace clprec
