// Sends jobs to one worker, and follows its events until it has finished or is lost.
#pragma once

#include <functional>

#include "host/runner/hang_search.hpp"

namespace clprec {

/// What became of the jobs of one request that did not finish.
struct Unfinished {
  /// The jobs that were being built or run when the worker failed.
  std::vector<Job> suspects;
  /// Also the widths of a job that are left after others hung.
  std::vector<Job> unstarted;
  std::string reason;
  /// After a `build_failure`, the worker is still running.
  UnjudgedCause cause = UnjudgedCause::other;
  /// The driver crashed or hung, which counts even if no case does it again.
  bool misbehaved = false;
  /// The worker got as far as the compiler.
  bool began = false;
};

struct AttemptListener {
  std::function<void(const Job& job, double fraction)> running;
  std::function<void(const Job& job, const std::vector<CaseResult>& results)> done;
  /// Told ten times a second of a job whose worker has long been silent, and what is awaited.
  std::function<void(const std::string& what)> waiting;
  std::function<void(const Job& job, const Hang& hang)> hung;
  /// Told of a time-out in a job's kernels that no single call explains.
  std::function<void(const Job& job)> timed_out;
  std::function<bool(const Function& function)> has_hung;
};

/// A request without jobs checks that the device can build and run a kernel.
Unfinished attempt_jobs(const Target& target, WorkerProcess& worker, const SweepSettings& settings,
                        const std::vector<Job>& jobs, const AttemptListener& listener);

}  // namespace clprec
