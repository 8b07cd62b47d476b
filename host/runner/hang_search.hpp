// Tells a hang from a slow launch, by looking for one call that does not return.
#pragma once

#include <atomic>
#include <future>

#include "host/model/sweep_settings.hpp"
#include "host/runner/driver_pool.hpp"

namespace clprec {

/// A call that did not return, alone in its launch.
struct Hang {
  LaunchedInputs call;
  /// As CaseResult::hanging_call.
  std::vector<std::string> arguments;
  std::string reason;
};

/// Works in a thread and a worker of its own, while the overdue launch waits. It launches ever
/// smaller parts of that launch's inputs, and starts the worker again after each part that is late.
class HangSearch {
 public:
  /// `is_known` says that the function's family has already hung on this device, which shortens the
  /// wait.
  HangSearch(const Target& target, const SweepSettings& settings, Job job,
             const std::vector<LaunchedInputs>& overdue, bool is_known);
  ~HangSearch();
  HangSearch(const HangSearch&) = delete;
  HangSearch& operator=(const HangSearch&) = delete;

  /// These three do not wait.
  bool has_ended() const;
  bool has_found() const;
  /// Once every call of the overdue launch has returned here: how much longer that launch may take.
  /// Until then, infinite.
  double seconds_left() const { return seconds_left_; }
  /// Waits for the search. Returns the hang, and those of the same call at the job's other widths.
  /// Stop the overdue launch first.
  std::vector<Hang> hangs();

 private:
  using Parts = std::vector<LaunchedInputs>;

  /// A call that returned, but only after seconds. A loop that counts through every int does that.
  /// Many such calls in one launch are as bad as one that never returns.
  struct Stall {
    LaunchedInputs call;
    double seconds;
    double patience;
    /// How many more runs of vectors have been late at that width.
    int others = 0;
  };

  std::optional<Hang> narrow(WorkerProcess& worker, Parts parts, bool is_known,
                             std::optional<Stall>& stall) const;
  std::optional<Hang> search(Parts parts, bool is_known);
  Parts split(const LaunchedInputs& inputs) const;
  Hang hang_of(const LaunchedInputs& call, const std::string& evidence) const;

  const Target& target_;
  SweepSettings settings_;
  Job job_;
  std::atomic<bool> is_cancelled_ = false;
  std::atomic<double> seconds_left_ = infinity;
  std::shared_future<std::optional<Hang>> found_;
};

}  // namespace clprec
