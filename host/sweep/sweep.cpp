#include "host/sweep/sweep.hpp"

#include <atomic>
#include <future>

#include "host/cores.hpp"
#include "host/results/describe.hpp"
#include "host/stopwatch.hpp"
#include "host/sweep/launcher.hpp"
#include "reference/judge/block_judge.hpp"
#include "reference/numbers/big.hpp"

namespace clprec {
namespace {

/// What one thread found, by width.
struct Share {
  std::vector<Tally> tallies;
  std::vector<double> device_seconds;
  std::uint64_t audited = 0;
};

/// Each thread takes a chunk, runs it and judges it. While one holds the device the others judge,
/// so the two overlap.
class Sweep {
 public:
  Sweep(Session& session, const Compiled& code, const Job& job, const InputSet& inputs,
        bool use_screen, const ProgressSink& progress)
      : job_(job),
        inputs_(inputs),
        use_screen_(use_screen),
        progress_(progress),
        launcher_(session, code, job),
        threads_(std::min(available_cores() + 1, 64U)),
        schedule_(inputs, largest_chunk(session)) {}

  const Rules& rules() const { return launcher_.rules(); }

  Share run() {
    std::vector<std::future<Share>> shares;
    for (std::size_t thread = 0; thread < threads_; ++thread) {
      shares.push_back(std::async(std::launch::async, &Sweep::guarded_work, this, thread));
    }
    Share total = empty_share();
    for (auto& future : shares) {
      const Share share = future.get();
      for (std::size_t slot = 0; slot < job_.widths.size(); ++slot) {
        total.tallies[slot].merge(share.tallies[slot]);
        total.device_seconds[slot] += share.device_seconds[slot];
      }
      total.audited += share.audited;
    }
    return total;
  }

 private:
  /// The budget keeps memory flat on hosts with many cores.
  std::size_t largest_chunk(const Session& session) const {
    const std::size_t budget = std::size_t{session.is_cpu() ? 128U : 512U} << 20;
    return std::min(largest_launch, budget / threads_ / launcher_.bytes_per_input());
  }

  Share empty_share() const {
    return {std::vector<Tally>(job_.widths.size()), std::vector<double>(job_.widths.size())};
  }

  Share guarded_work(std::size_t thread) {
    try {
      Share share = work(thread);
      release_thread_caches();
      return share;
    } catch (...) {
      schedule_.cancel();
      throw;
    }
  }

  Share work(std::size_t thread) {
    Share share = empty_share();
    BlockJudge judge(rules(), use_screen_);
    std::vector<Launched> launches(job_.widths.size());
    std::size_t capacity = 0;
    Workspace& workspace = launcher_.reserve(thread, capacity, launches.size());
    while (const auto chunk = schedule_.next()) {
      if (capacity < schedule_.capacity(*chunk)) {
        capacity = schedule_.capacity(*chunk);
        launcher_.reserve(thread, capacity, launches.size());
      }
      if (!chunk->enumerate_from)
        inputs_.fill(chunk->first, chunk->size, host_inputs(workspace, 0));
      launcher_.send(workspace, *chunk);
      double slowest = 0;
      for (std::size_t slot = 0; slot < launches.size(); ++slot) {
        launches[slot] = launcher_.run(workspace, slot, *chunk);
        share.device_seconds[slot] += launches[slot].seconds;
        slowest = std::max(slowest, launches[slot].seconds);
        report();
      }
      schedule_.record(*chunk, slowest);
      judge_chunk(judge, workspace, *chunk, launches, share.tallies);
    }
    share.audited = judge.audited();
    return share;
  }

  std::array<std::byte*, max_arguments> host_inputs(const Workspace& workspace,
                                                    std::size_t offset) const {
    std::array<std::byte*, max_arguments> columns{};
    for (std::size_t a = 0; a < job_.function->arguments.size(); ++a) {
      columns[a] = workspace.inputs[a].host + offset * rules().argument_bytes(a);
    }
    return columns;
  }

  void judge_chunk(BlockJudge& judge, const Workspace& workspace, const Chunk& chunk,
                   const std::vector<Launched>& launches, std::vector<Tally>& tallies) {
    const std::size_t count = std::min<std::uint64_t>(chunk.size, inputs_.size() - chunk.first);
    std::vector<OutputBlock> outputs(launches.size());
    Stopwatch since_report;
    for (std::size_t offset = 0; offset < count; offset += block_size) {
      InputBlock block = inputs_.block_at(chunk.first + offset);
      block.launch = static_cast<std::uint32_t>(chunk.size);
      if (!chunk.enumerate_from)
        std::copy_n(host_inputs(workspace, offset).begin(), max_arguments, block.columns.begin());
      for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
        for (std::size_t o = 0; o < job_.function->outputs.size(); ++o) {
          outputs[slot].columns[o] =
              workspace.outputs[slot][o].host + offset * rules().output_bytes(o);
        }
        const auto& unwritten = launches[slot].unwritten;
        outputs[slot].unwritten = unwritten.empty() ? nullptr : &unwritten[offset];
      }
      judge.judge(block, outputs, tallies);
      if (since_report.seconds() > 0.05) {  // MPFR alone can take seconds over a chunk.
        report();
        since_report = {};
      }
    }
    judged_ += count;
  }

  void report() const {
    progress_(static_cast<double>(judged_) / static_cast<double>(inputs_.size()));
  }

  const Job& job_;
  const InputSet& inputs_;
  bool use_screen_;
  const ProgressSink& progress_;
  Launcher launcher_;
  std::size_t threads_;
  Schedule schedule_;
  std::atomic<std::uint64_t> judged_ = 0;
};

}  // namespace

std::vector<CaseResult> sweep(Session& session, const Compiled& code, const Job& job,
                              const InputSet& inputs, const SweepSettings& settings,
                              const ProgressSink& progress) {
  const Stopwatch stopwatch;
  Sweep engine(session, code, job, inputs, settings.use_screen, progress);
  std::vector<CaseResult> results;
  try {
    const Share total = engine.run();
    const double seconds = stopwatch.seconds();
    for (std::size_t slot = 0; slot < job.widths.size(); ++slot) {
      CaseResult& result = results.emplace_back(
          describe_sweep(engine.rules(), inputs, job.widths[slot], total.tallies[slot]));
      result.cost.sweep_seconds = to_microseconds(seconds);
      result.cost.device_seconds = to_microseconds(total.device_seconds[slot]);
      result.cost.audited = total.audited;
    }
    if (settings.timed)
      results[0].cost.kernel_ns =
          time_kernel(session, code, job, settings.generates_inputs() ? nullptr : &inputs);
  } catch (const AuditError& error) {
    results.clear();
    for (const int width : job.widths)
      results.push_back(unjudged_case(engine.rules(), width, Status::error, error.what()));
  }
  return results;
}

}  // namespace clprec
