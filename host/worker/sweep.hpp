// Runs one job on an open device and judges it.
#pragma once

#include <functional>

#include "host/model/result.hpp"
#include "host/worker/launcher.hpp"

namespace clprec {

/// Told the share of the job that is done, or -1 for no change. Called often, from any thread.
using ProgressSink = std::function<void(double)>;

/// What a sweep, or one of its threads, found at each width.
struct SweepTotals {
  explicit SweepTotals(std::size_t slots)
      : tallies(slots), device_seconds(slots), kernel_seconds(slots) {}

  std::vector<Tally> tallies;
  std::vector<double> device_seconds;
  std::vector<double> kernel_seconds;
  std::uint64_t audited = 0;
};

/// Throws AuditError and cl::Error.
SweepTotals sweep_on_host(Launcher& launcher, const Job& job, const InputSet& inputs,
                          const SweepSettings& settings, const ProgressSink& progress);

/// The calls of `job.lanes`, each made `job.launch_size` times. Where those disagree, a wrong
/// result is the one reported.
CaseResult evaluate(Session& session, const Compiled& code, const Job& job);

/// The launches of `job.replays`, counted like a sweep.
CaseResult replay(Session& session, const Compiled& code, const Job& job);

/// Makes the calls of `job.known_failures` at one width, and adds what still fails to its result.
void replay_known_failures(Launcher& launcher, const Job& job, std::size_t slot,
                           CaseResult& result);

/// Whether a witness's vector, in every work-item, gives its result again.
bool fails_again(Launcher& launcher, Job job, std::size_t slot, const Witness& witness);

/// The calls of `job.literals`, counted like a sweep and compared with the same at run time.
CaseResult fold(Session& session, const Compiled& code, const Job& job);

/// Nanoseconds a value, at the job's first width: on `inputs`, or without them on arguments from
/// 0.25 to 1, since the hard inputs would time a function's slowest paths.
double time_kernel(Session& session, const Compiled& code, const Job& job, const InputSet* inputs);

}  // namespace clprec
