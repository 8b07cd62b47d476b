// Runs random programs in one worker, and judges what they store.
#pragma once

#include "host/model/program_finding.hpp"
#include "host/runner/driver_pool.hpp"
#include "reference/fuzz/oracle.hpp"

namespace clprec {

/// What became of one build and its launches.
struct Trial {
  /// One for each program. Empty after a crash, a hang or a build failure.
  std::vector<fuzz::Judgement> judgements;
  /// Of a single program, or of the build as a whole if there are no judgements.
  std::optional<ProgramFailure> failure;
  std::string reason;
};

class TrialRunner {
 public:
  explicit TrialRunner(const Target& target);

  fuzz::Oracle& oracle() { return oracle_; }
  std::size_t group_size(const fuzz::Program& program) const {
    return std::min(program.group_size, group_size_);
  }
  /// Why the device cannot run the simplest kernel. Empty if it can. Call it first, since it also
  /// measures how long a build may take.
  std::string check_device();
  /// As the kernel of fuzz::source_of.
  Trial alone(const fuzz::Program& program, const std::string& options = "");
  /// In the kernels of fuzz::shared_source_of.
  Trial together(std::span<const fuzz::Program> programs);

 private:
  /// Returns the contents of the buffers that were read, end to end.
  std::optional<std::string> run(const Task& task, Trial& trial);
  void judge(std::span<const fuzz::Program> programs, std::string_view bytes, Trial& trial);

  WorkerProcess worker_;
  Target target_;
  fuzz::Oracle oracle_;
  const double timeout_;
  /// A running mean of how long tasks take, from which the next one's deadline follows.
  double usual_seconds_;
  std::size_t group_size_ = fuzz::work_items;
  /// The source of the last task, and how many have been built.
  std::string last_source_;
  std::size_t builds_ = 0;
};

}  // namespace clprec
