// Launches outside a sweep: a few chosen calls, and timing.
#pragma once

#include "host/model/result.hpp"
#include "host/model/sweep_settings.hpp"
#include "host/worker/launcher.hpp"

namespace clprec {

/// Runs a work::Eval. Where the repeats of a call disagree, a wrong result is the one reported.
CaseResult evaluate(Session& session, const Compiled& code, const Job& job);

/// Runs a work::Bisect. `alive` is called after each launch.
void launch_parts(Session& session, const Compiled& code, const Job& job,
                  const SweepSettings& settings, const std::function<void()>& alive);

/// Runs a work::Replay, and counts its results as a sweep would.
CaseResult replay(Session& session, const Compiled& code, const Job& job);

/// Makes the calls of a sweep's `known_failures` at one width, and adds what still fails to
/// `result`.
void replay_known_failures(Launcher& launcher, const Job& job, std::size_t slot,
                           CaseResult& result);

/// Sets Witness::needs_lanes, by making each witness's call again with other lanes beside it.
void test_other_lanes(Launcher& launcher, Job job, std::size_t slot, CaseResult& result);

/// Whether a witness's vector, in every work-item, gives its result again.
bool fails_again(Launcher& launcher, Job job, std::size_t slot, const Witness& witness);

/// Runs a work::Fold, counts its results as a sweep would, and compares them with those of the same
/// calls on loaded arguments.
CaseResult fold(Session& session, const Compiled& code, const Job& job);

/// Nanoseconds a value, at the job's first width: on `inputs`, or without them on arguments from
/// 0.25 to 1, since the hard inputs would time a function's slowest paths.
double time_kernel(Session& session, const Compiled& code, const Job& job, const InputSet* inputs);

}  // namespace clprec
