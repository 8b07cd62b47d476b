#include "host/worker/sweep.hpp"

#include <atomic>
#include <future>
#include <map>
#include <shared_mutex>

#include "host/support/cores.hpp"
#include "host/support/stopwatch.hpp"
#include "host/worker/chunk_results.hpp"
#include "host/worker/verdict_cache.hpp"
#include "reference/numbers/big.hpp"

namespace clprec {
namespace {

/// Each thread takes a chunk, runs it and judges it. While one holds the device the others judge,
/// so the two overlap.
///
/// A short sweep first runs all its chunks and holds their results. It judges them only if the
/// cache has no verdicts on those very results.
class Sweep {
 public:
  Sweep(Launcher& launcher, const Job& job, const InputSet& inputs, const SweepSettings& settings,
        const ProgressSink& progress)
      : job_(job),
        inputs_(inputs),
        use_screen_(settings.uses_screen()),
        placed_inputs_(settings.places_every_failure ? UINT64_MAX : Schedule::fixed_inputs),
        progress_(progress),
        launcher_(launcher),
        threads_(std::min<std::uint64_t>({available_cores() / settings.workers + 1, 64,
                                          whole_granules(inputs.size()) / granule})),
        schedule_(inputs, launcher.on_gpu(), largest_chunk(settings.workers)),
        cache_(use_screen_ && is_short() ? VerdictCache::of_user() : std::nullopt) {}

  SweepTotals run() {
    SweepTotals total(job_.widths.size());
    add_threads(&Sweep::run_chunks, total);
    if (!cache_) return total;
    const std::string key = key_of_held();
    if (std::optional<Verdicts> kept = cache_->find(key)) {
      total.verdicts = std::move(*kept);
      total.is_from_cache = true;
      return total;
    }
    add_threads(&Sweep::judge_held, total);
    cache_->keep(key, total.verdicts);
    return total;
  }

 private:
  using Work = void (Sweep::*)(std::size_t thread, SweepTotals& share);

  /// Such a sweep has the same launches each time, and its results fit in memory.
  bool is_short() const {
    return inputs_.size() <= Schedule::fixed_inputs &&
           inputs_.size() * launcher_.bytes_per_input() <= 64 << 20;
  }

  /// The budget keeps memory flat on hosts with many cores.
  std::size_t largest_chunk(unsigned workers) const {
    const std::size_t budget = (std::size_t{launcher_.on_cpu() ? 128U : 512U} << 20) / workers;
    // A CPU's columns should stay in its caches between the kernel and the judge.
    return std::min(launcher_.on_cpu() ? largest_launch / 4 : largest_launch,
                    budget / threads_ / launcher_.bytes_per_input());
  }

  /// Whether each thread has a queue of its own. Between the short commands of one queue, a CPU's
  /// cores would be idle a fifth of the time.
  bool separate_queues() const {
    return launcher_.on_cpu() && inputs_.size() > 16 * Schedule::fixed_inputs;
  }

  void add_threads(Work work, SweepTotals& total) {
    std::vector<std::future<SweepTotals>> shares;
    for (std::size_t thread = 0; thread < threads_; ++thread)
      shares.push_back(std::async(std::launch::async, &Sweep::share_of, this, work, thread));
    for (auto& future : shares) {
      const SweepTotals share = future.get();
      for (std::size_t slot = 0; slot < job_.widths.size(); ++slot) {
        total.verdicts.tallies[slot].merge(share.verdicts.tallies[slot]);
        total.device_seconds[slot] += share.device_seconds[slot];
        total.kernel_seconds[slot] += share.kernel_seconds[slot];
      }
      total.verdicts.audited += share.verdicts.audited;
    }
  }

  SweepTotals share_of(Work work, std::size_t thread) try {
    SweepTotals share(job_.widths.size());
    (this->*work)(thread, share);
    release_thread_caches();
    return share;
  } catch (...) {
    schedule_.cancel();
    throw;
  }

  std::string key_of_held() const {
    VerdictKey key(launcher_.rules());
    for (const auto& [first, results] : held_) {
      // Where an enumeration starts, or else a number that none starts at.
      const std::uint64_t counts_from = results.chunk.enumerate_from.value_or(UINT32_MAX);
      for (const std::uint64_t number : {first, results.chunk.size, results.count, counts_from})
        key.add(number);
      key.add(results.hashes);
    }
    return key.text();
  }

  void judge_held(std::size_t /*thread*/, SweepTotals& share) {
    BlockJudge judge(launcher_.rules(), use_screen_, placed_inputs_);
    for (std::size_t next = 0; (next = next_held_++) < held_.size();)
      judge_chunk(judge, std::next(held_.begin(), static_cast<std::ptrdiff_t>(next))->second,
                  share.verdicts);
  }

  void run_chunks(std::size_t thread, SweepTotals& share) {
    std::optional<BlockJudge> judge;
    if (!cache_) judge.emplace(launcher_.rules(), use_screen_, placed_inputs_);
    std::vector<Launched> launches(job_.widths.size());
    std::size_t capacity = 0;
    Workspace& workspace = launcher_.reserve(thread, capacity, launches.size(), separate_queues());
    while (const auto chunk = schedule_.next()) {
      if (capacity < schedule_.capacity(*chunk)) {
        capacity = schedule_.capacity(*chunk);
        launcher_.reserve(thread, capacity, launches.size(), separate_queues());
      }
      if (!chunk->enumerate_from) launcher_.load(workspace, inputs_, *chunk);
      run_chunk(workspace, *chunk, launches);
      double slowest = 0;
      for (std::size_t slot = 0; slot < launches.size(); ++slot) {
        share.device_seconds[slot] += launches[slot].seconds;
        share.kernel_seconds[slot] += launches[slot].kernel_seconds;
        slowest = std::max(slowest, launches[slot].seconds);
      }
      schedule_.record(*chunk, slowest);
      const std::size_t count = std::min<std::uint64_t>(chunk->size, inputs_.size() - chunk->first);
      if (judge) {
        judge_chunk(*judge, {launcher_.rules(), workspace, *chunk, launches, count},
                    share.verdicts);
        continue;
      }
      std::unique_lock lock(held_mutex_);
      ChunkResults& results =
          held_.try_emplace(chunk->first, launcher_.rules(), workspace, *chunk, launches, count)
              .first->second;
      lock.unlock();
      results.hold();
    }
  }

  /// A chunk that is larger than every earlier one runs alone. A driver may load the kernel anew
  /// for it, and PoCL 3.1 can abort if another queue is running that kernel meanwhile.
  void run_chunk(Workspace& workspace, const Chunk& chunk, std::vector<Launched>& launches) {
    std::unique_lock alone(device_mutex_, std::defer_lock);
    std::shared_lock beside_others(device_mutex_, std::defer_lock);
    if (separate_queues()) {
      // Threads decide in turn. Else one that waits to run alone could wait for ever behind others.
      const std::lock_guard turn(turn_mutex_);
      chunk.size > largest_run_ ? alone.lock() : beside_others.lock();
    }
    Watchdog::Watch watch = launcher_.watch(inputs_, chunk);
    launcher_.send(workspace, chunk);
    launches = launcher_.run_all(workspace, chunk, [&] {
      watch.advance();
      report();
    });
    if (alone) largest_run_ = std::max(largest_run_.load(), chunk.size);
  }

  void judge_chunk(BlockJudge& judge, const ChunkResults& results, Verdicts& verdicts) {
    Stopwatch since_report;
    for (std::size_t offset = 0; offset < results.count; offset += block_size) {
      InputBlock block = inputs_.block_at(results.chunk.first + offset);
      const auto outputs = results.view(block);
      judge.judge(block, outputs, verdicts.tallies);
      if (offset % granule == 0 &&
          since_report.seconds() > 0.05) {  // MPFR alone can take seconds over a chunk.
        report();
        since_report = {};
      }
    }
    verdicts.audited = judge.audited();
    judged_ += results.count;
    report();
  }

  void report() const {
    progress_(static_cast<double>(judged_) / static_cast<double>(inputs_.size()));
  }

  const Job& job_;
  const InputSet& inputs_;
  bool use_screen_;
  std::uint64_t placed_inputs_;
  const ProgressSink& progress_;
  Launcher& launcher_;
  std::size_t threads_;
  Schedule schedule_;
  std::optional<VerdictCache> cache_;
  /// By the index of each chunk's first input.
  std::map<std::uint64_t, ChunkResults> held_;
  std::mutex held_mutex_;
  std::atomic<std::size_t> next_held_ = 0;
  std::atomic<std::uint64_t> judged_ = 0;
  std::mutex turn_mutex_;
  std::shared_mutex device_mutex_;
  /// The size of the largest chunk that has run on a separate queue.
  std::atomic<std::size_t> largest_run_ = 0;
};

}  // namespace

SweepTotals sweep_on_host(Launcher& launcher, const Job& job, const InputSet& inputs,
                          const SweepSettings& settings, const ProgressSink& progress) {
  return Sweep(launcher, job, inputs, settings, progress).run();
}

}  // namespace clprec
