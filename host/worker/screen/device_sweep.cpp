#include "host/worker/screen/device_sweep.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "host/support/cores.hpp"
#include "host/support/stopwatch.hpp"
#include "reference/numbers/big.hpp"
#include "reference/screen/estimate.hpp"
#include "reference/spec/exact.hpp"

namespace clprec {
namespace {

/// Far below the two seconds of a desktop's watchdog, even if the next inputs are much slower.
constexpr double target_seconds = 0.02;
/// The host finds the regions of this many failures in less time than a GPU takes for all floats.
constexpr std::uint64_t placed_in_long_sweep = 1 << 17;

/// Enough for many cores, and few enough that little is left when the device is done.
constexpr std::size_t audits_at_once = 2048;

/// Launches follow the order of the inputs, so the first witnesses and the first of equal errors
/// are met first.
class DeviceSweep {
 public:
  DeviceSweep(DeviceJudge& judge, const InputSet& inputs, const SweepSettings& settings,
              const ProgressSink& progress)
      : judge_(judge),
        rules_(judge.rules()),
        inputs_(inputs),
        seed_(settings.seed),
        placed_failures_(settings.places_every_failure || inputs.size() <= Schedule::fixed_inputs
                             ? UINT64_MAX
                             : placed_in_long_sweep),
        progress_(progress),
        total_(judge.slots()) {}

  SweepTotals run() {
    std::size_t size = std::min(8 * granule, judge_.capacity());
    for (std::uint64_t first = 0; first < inputs_.size();) {
      const LaunchInputs inputs = feed_at(first, size);
      const Stopwatch stopwatch;
      JudgedLaunch judged = launch(inputs);
      const double seconds = stopwatch.seconds();
      progress_(static_cast<double>(first) / static_cast<double>(inputs_.size()));
      if (judged.overflowed && inputs.size == granule)
        throw AuditError("the device's screen left more results than there were");
      const double room =
          0.5 * records::most_candidates / static_cast<double>(judged.pending.size() + 1);
      const double growth =
          judged.overflowed ? 0.125 : std::min({8.0, room, target_seconds / seconds});
      // A launch that its section cut short says little of a longer one, and equal sizes save work.
      if (growth < 0.7 || (growth > 2 && inputs.size == size)) {
        size = std::clamp(
            static_cast<std::size_t>(static_cast<double>(inputs.size) * growth) / granule * granule,
            granule, judge_.capacity());
      }
      if (judged.overflowed) continue;
      first += inputs.size;
      take(std::move(judged), seconds);
    }
    judge_pending();
    start_audit();
    auditing_.get();
    for (Tally& tally : total_.verdicts.tallies) rejudge_worst(tally);
    return total_;
  }

 private:
  JudgedLaunch launch(const LaunchInputs& inputs) {
    const Watchdog::Watch watch = judge_.launcher().watch(inputs_, {inputs.first, inputs.size});
    return judge_.run(inputs, wanted_witnesses());
  }

  LaunchInputs feed_at(std::uint64_t first, std::size_t size) const {
    LaunchInputs inputs{.first = first, .source_first = first, .seed = seed_, .inputs = &inputs_};
    const std::uint64_t drawn_from =
        inputs_.is_generated() ? whole_granules(inputs_.listed_count()) : inputs_.size();
    std::uint64_t end =
        std::min<std::uint64_t>(drawn_from, first + records::most_audits / granule * granule);
    if (first >= inputs_.enumeration_begin()) {
      inputs.source = records::Source::counted;
      inputs.source_first -= inputs_.enumeration_begin();
      end = inputs_.size();
    } else if (first >= drawn_from) {
      inputs.source = records::Source::random;
      end = inputs_.enumeration_begin();
    }
    inputs.size = std::min<std::uint64_t>({size, judge_.capacity(), whole_granules(end - first)});
    inputs.count = std::min<std::uint64_t>(inputs.size, inputs_.size() - first);
    inputs.audited = std::min<std::uint64_t>(
        inputs_.hard_count() - std::min(first, inputs_.hard_count()), inputs.count);
    inputs.known = infinity;
    for (const Tally& tally : total_.verdicts.tallies)
      inputs.known = std::min(inputs.known, tally.worst_rank);
    inputs.audit_interval = first < 1 << 20 ? 1 : 128;
    return inputs;
  }

  WantedWitnesses wanted_witnesses() const {
    WantedWitnesses wanted{};
    constexpr std::uint32_t reported = ~0U << static_cast<int>(Finding::free_zero_sign);
    constexpr std::uint32_t broken = ~0U << static_cast<int>(Finding::disputed);
    for (std::size_t slot = 0; slot < judge_.slots(); ++slot) {
      const Tally& tally = total_.verdicts.tallies[slot];
      // Only the host finds a result's region.
      const bool places = tally.violations() + tally.count(Finding::disputed) < placed_failures_;
      wanted[slot] = (reported & ~tally.witnessed_before(UINT64_MAX)) | (places ? broken : 0);
    }
    return wanted;
  }

  void take(JudgedLaunch judged, double seconds) {
    for (std::size_t slot = 0; slot < judge_.slots(); ++slot) {
      total_.verdicts.tallies[slot].merge(judged.tallies[slot]);
      total_.kernel_seconds[slot] += judged.kernel_seconds[slot];
      total_.device_seconds[slot] += seconds / static_cast<double>(judge_.slots());
    }
    total_.by_curves += judged.followed;
    pending_.append_range(judged.pending);
    audits_.append_range(judged.audits);
    if (judged.has_witnesses || pending_.size() > records::most_candidates / 2) judge_pending();
    const bool is_idle = !auditing_.valid() ||
                         auditing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    if (audits_.size() > (is_idle ? audits_at_once : records::most_audits)) start_audit();
  }

  void judge_pending() {
    std::mutex merging;
    in_parallel(pending_.size(), 256, [&](std::size_t begin, std::size_t end) {
      const auto part = std::span(pending_).subspan(begin, end - begin);
      std::sort(part.begin(), part.end(),
                [](const Pending& a, const Pending& b) { return a.sample.index < b.sample.index; });
      std::vector<Tally> tallies(judge_.slots());
      for (const Pending& pending : part) add(pending, tallies);
      const std::lock_guard lock(merging);
      for (std::size_t slot = 0; slot < tallies.size(); ++slot)
        total_.verdicts.tallies[slot].merge(tallies[slot]);
      progress_(-1);
    });
    pending_.clear();
  }

  void add(const Pending& pending, std::vector<Tally>& tallies) const {
    const Arguments arguments = rules_.decode_arguments(inputs_.at(pending.sample.index));
    const Results got = rules_.decode_results(pending.sample.got);
    Verdict verdict =
        pending.sample.finding == Finding::unwritten
            ? judge_unwritten(rules_, arguments)
            : judge(rules_, arguments, got, estimate_truth(rules_, arguments), estimate_truth);
    for (std::size_t slot = 0; slot < tallies.size(); ++slot) {
      if ((pending.slots >> slot & 1) == 0) continue;
      if (!tallies[slot].settles(verdict, -1)) {
        verdict = judge_exactly(rules_, arguments, got);
        ++tallies[slot].exact_judgements;
      }
      tallies[slot].add(verdict, pending.sample, -1);
    }
  }

  /// MPFR works while the device does. Throws if the audit before this one failed.
  void start_audit() {
    if (auditing_.valid()) auditing_.get();
    total_.verdicts.audited += audits_.size();
    auditing_ = std::async(std::launch::async, [this, audits = std::exchange(audits_, {})] {
      in_parallel(audits.size(), 64, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i)
          check_audit(rules_, inputs_.at(audits[i].first), audits[i].second);
        progress_(-1);
      });
      release_thread_caches();
    });
  }

  void rejudge_worst(Tally& tally) const {
    if (tally.worst_rank < 0) return;
    const Arguments arguments = rules_.decode_arguments(inputs_.at(tally.worst.index));
    const Verdict verdict =
        judge_exactly(rules_, arguments, rules_.decode_results(tally.worst.got));
    if (!verdict.measured() || std::abs(verdict.most_error - tally.worst_rank) >
                                   std::max(0x1p-15, tally.worst_rank * 0x1p-29))
      throw AuditError(rules_, arguments);
    tally.worst.finding = verdict.finding;
    tally.worst_rank = rank_of(verdict.most_error);
  }

  DeviceJudge& judge_;
  const Rules& rules_;
  const InputSet& inputs_;
  std::uint64_t seed_;
  /// After this many results that break a rule, the device counts the rest.
  std::uint64_t placed_failures_;
  const ProgressSink& progress_;
  SweepTotals total_;
  std::vector<Pending> pending_;
  std::vector<std::pair<std::uint64_t, records::Audit>> audits_;
  /// Last, so that it is awaited before the members that it reads are gone.
  std::future<void> auditing_;
};

}  // namespace

void check_audit(const Rules& rules, const ArgumentBits& call, const records::Audit& audit) {
  const Arguments arguments = rules.decode_arguments(call);
  const Truth exact = exact_truth(rules, arguments);
  const Verdict verdict =
      judge(rules, arguments, rules.decode_results(audit.got), exact, exact_truth);
  const bool is_plain = verdict.finding == Finding::none && verdict.most_error <= 0.5 &&
                        rank_of(verdict.most_error) <= audit.plain_up_to;
  const bool fits_curve =
      audit.curve_bin == UNSETTLED ||
      (verdict.finding == Finding::none &&
       static_cast<int>(bin_of(verdict.most_error)) == audit.curve_bin &&
       std::abs(verdict.most_error - audit.curve_error) <= audit.curve_slack * 0x1p-24);
  if ((audit.plain_up_to >= 0 && !is_plain) || !fits_curve || audit.arguments != call ||
      !encloses(rules, audit.estimates, exact) || !agrees(audit.finding, audit.error, verdict)) {
    throw AuditError(rules, arguments);
  }
}

SweepTotals sweep_on_device(DeviceJudge& judge, const InputSet& inputs,
                            const SweepSettings& settings, const ProgressSink& progress) {
  SweepTotals share = DeviceSweep(judge, inputs, settings, progress).run();
  // A kernel that does nothing would leave every result allowed.
  if (share.verdicts.audited < inputs.hard_count())
    throw AuditError("the device's screen skipped its audit");
  return share;
}

}  // namespace clprec
