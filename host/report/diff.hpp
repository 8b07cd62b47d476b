// Compares two runs by their numbers.
#pragma once

#include "host/report/match.hpp"

namespace clprec {

struct DiffOptions {
  bool fail_on_growth = false;
  bool fail_on_bits = false;
  Pairs pairs{};
  /// Leave out the devices that only one of the runs has.
  bool matched_only = false;
  /// The new run was asked for with this effort, so a lower one loses nothing.
  bool effort_is_chosen = false;
};

struct InputsAlike {
  /// Each case had the same inputs in the same order.
  bool same = true;
  /// Both runs drew on the same range, or on the whole domain.
  bool same_domain = true;
  /// The new device claims less, so the rules ask less of it.
  bool laxer = false;
};

/// Why the cases of two runs had different inputs. Empty if the inputs were the same.
std::string why_inputs_differ(const Run& before, const Run& after);

/// `before` or `after` is null if that run lacks the case. Empty if the case is unchanged.
std::optional<CaseChange> compare_cases(const CaseResult* before, const CaseResult* after,
                                        InputsAlike inputs, const DiffOptions& options);

/// Throws InputError.
Diff compare_runs(const Run& before, const Run& after, const DiffOptions& options);

}  // namespace clprec
