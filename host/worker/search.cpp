#include "host/worker/search.hpp"

#include <algorithm>

#include "host/model/describe.hpp"
#include "host/support/cores.hpp"
#include "host/support/stopwatch.hpp"
#include "host/worker/chunk_results.hpp"
#include "host/worker/screen/device_sweep.hpp"

namespace clprec {
namespace {

/// How many rounds a search takes if --search sets no time.
constexpr int fixed_rounds = 128;

/// A result worth a look: the worst of its box at one width, or a violation.
struct SearchHit {
  std::size_t slot;
  Sample sample;
  /// Negative for one that is not the worst of its box.
  double error;
};

/// What one width keeps of its hits, each with the whole vector that it was in.
struct WidthHits {
  double error = -1;
  std::pair<Sample, std::vector<ArgumentBits>> worst;
  std::vector<std::pair<Sample, std::vector<ArgumentBits>>> violations;
  std::array<std::size_t, finding_count> seen{};
};

class Search {
 public:
  Search(Launcher& launcher, DeviceJudge* on_device, const InputSet& inputs,
         const SweepSettings& settings, std::span<CaseResult> results)
      : launcher_(launcher),
        on_device_(on_device),
        rules_(launcher.rules()),
        settings_(settings),
        results_(results),
        per_box_(on_device != nullptr && on_device->capacity() >= 1024 * granule ? granule
                                                                                 : block_size),
        beam_(rules_, inputs,
              on_device != nullptr ? std::min<std::size_t>(on_device->capacity() / per_box_, 1024)
                                   : 64,
              per_box_, settings.seed),
        kept_(results.size()) {}

  void run(const ProgressSink& progress) {
    const Stopwatch stopwatch;
    for (int round = 0; settings_.search_seconds ? stopwatch.seconds() < *settings_.search_seconds
                                                 : round < fixed_rounds;
         ++round) {
      std::vector<BoxMaximum> maxima(beam_.boxes().size());
      for (const SearchHit& hit : on_device_ != nullptr ? sample_on_device() : sample_on_host()) {
        BoxMaximum& maximum = maxima[(hit.sample.index - first_) / per_box_];
        if (hit.error > maximum.error) maximum = {hit.error, call_at(hit.sample.index)};
        keep(hit);
      }
      first_ += round_size();
      beam_.advance(maxima);
      progress(-1);
    }
    const double seconds = to_microseconds(stopwatch.seconds());
    for (std::size_t slot = 0; slot < results_.size(); ++slot)
      add_search(results_[slot], describe(slot), first_, seconds);
  }

 private:
  std::size_t round_size() const { return beam_.boxes().size() * per_box_; }
  ArgumentBits call_at(std::uint64_t index) const {
    return beam_.boxes().at((index - first_) / per_box_).sample(settings_.seed, index);
  }

  Verdict verdict_on(const ArgumentBits& call, const Sample& sample) const {
    const Arguments arguments = rules_.decode_arguments(call);
    if (sample.finding == Finding::unwritten) return judge_unwritten(rules_, arguments);
    return judge_exactly(rules_, arguments, rules_.decode_results(sample.got));
  }

  bool is_first_violation(std::size_t slot, Finding finding) const {
    return is_violation(finding) && kept_[slot].seen[static_cast<std::size_t>(finding)] == 0 &&
           !results_[slot].findings.contains(std::string(text_of(finding).name));
  }

  void keep(const SearchHit& hit) {
    WidthHits& kept = kept_[hit.slot];
    if (hit.error <= kept.error && !is_first_violation(hit.slot, hit.sample.finding)) return;
    const std::size_t step = rules_.function.spelling.inputs_per_call(results_[hit.slot].width);
    std::pair<Sample, std::vector<ArgumentBits>> entry{hit.sample, {}};
    entry.first.index %= step;
    for (std::size_t lane = 0; lane < step; ++lane)
      entry.second.push_back(call_at(hit.sample.index - entry.first.index + lane));
    if (is_first_violation(hit.slot, hit.sample.finding)) kept.violations.push_back(entry);
    ++kept.seen[static_cast<std::size_t>(hit.sample.finding)];
    if (hit.error <= kept.error) return;
    kept.error = hit.error;
    kept.worst = entry;
  }

  std::vector<SearchHit> sample_on_device() {
    const LaunchInputs inputs{.source = records::Source::boxes,
                              .first = first_,
                              .source_first = first_,
                              .size = round_size(),
                              .count = round_size(),
                              .seed = settings_.seed,
                              .audited = 1,
                              .audit_interval = 2048,
                              .boxes = beam_.boxes()};
    WantedWitnesses wanted{};
    for (std::size_t i = 0; i < results_.size() * finding_count; ++i) {
      if (is_first_violation(i / finding_count, static_cast<Finding>(i % finding_count)))
        wanted[i / finding_count] |= 1U << i % finding_count;
    }
    JudgedLaunch judged = on_device_->run(inputs, wanted);
    if (judged.overflowed) judged = on_device_->run(inputs, {});
    for (const auto& [index, audit] : judged.audits) check_audit(rules_, call_at(index), audit);
    std::vector<SearchHit> hits;
    for (std::size_t i = 0; i < judged.bests.size(); ++i) {
      const records::Best& best = judged.bests[i];
      hits.push_back(
          {i % results_.size(),
           {first_ + best.offset, best.got, Finding::none, static_cast<std::uint32_t>(inputs.size)},
           best.rank});
    }
    // What the device left open is mostly errors on the edge of a bin, which the search can spare.
    // A hash of the index picks the same few whatever their order.
    std::vector<Pending>& open = judged.pending;
    const std::size_t picked = std::min<std::size_t>(open.size(), judged.has_witnesses ? 1024 : 4);
    std::partial_sort(open.begin(), open.begin() + picked, open.end(),
                      [](const Pending& a, const Pending& b) {
                        return std::pair(portable::mixed(a.sample.index), a.slots) <
                               std::pair(portable::mixed(b.sample.index), b.slots);
                      });
    for (auto [sample, slots] : std::span(open).first(picked)) {
      const Verdict verdict = verdict_on(call_at(sample.index), sample);
      sample.finding = verdict.finding;
      for (std::size_t slot = 0; slot < results_.size(); ++slot) {
        if ((slots >> slot & 1) != 0)
          hits.push_back({slot, sample, verdict.measured() ? verdict.most_error : -1});
      }
    }
    return hits;
  }

  std::vector<SearchHit> sample_on_host() {
    const Chunk chunk{first_, round_size()};
    Workspace& workspace = launcher_.reserve(0, chunk.size, results_.size());
    in_parallel(chunk.size, granule, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        const ArgumentBits call = call_at(first_ + i);
        for (std::size_t a = 0; a < rules_.function.arguments.size(); ++a)
          store_bits(workspace.inputs[a]->host, rules_.argument_bytes(a), i, call[a]);
      }
    });
    launcher_.send(workspace, chunk);
    const std::vector<Launched> launches = launcher_.run_all(workspace, chunk, {});
    const ChunkResults results(rules_, workspace, chunk, launches, chunk.size);
    std::vector<std::vector<Tally>> tallies(beam_.boxes().size(),
                                            std::vector<Tally>(results_.size()));
    in_parallel(tallies.size(), 8, [&](std::size_t begin, std::size_t end) {
      BlockJudge judge(rules_, settings_.uses_screen());
      for (std::size_t box = begin; box < end; ++box) {
        InputBlock block{.first = first_ + box * block_size, .count = block_size, .audit_end = 1};
        const auto outputs = results.view(block);
        judge.judge(block, outputs, tallies[box]);
      }
    });
    std::vector<SearchHit> hits;
    for (std::size_t i = 0; i < tallies.size() * results_.size(); ++i) {
      const std::size_t slot = i % results_.size();
      const Tally& tally = tallies[i / results_.size()][slot];
      if (tally.worst_rank >= 0) hits.push_back({slot, tally.worst, tally.worst_rank});
      for (const Sample& witness : tally.witnesses) hits.push_back({slot, witness, -1});
    }
    return hits;
  }

  /// MPFR judges what was kept.
  CaseResult describe(std::size_t slot) const {
    auto entries = kept_[slot].violations;
    if (kept_[slot].error >= 0 && !std::ranges::contains(entries, kept_[slot].worst))
      entries.push_back(kept_[slot].worst);
    CallList calls(rules_.function.arguments.size());
    Tally tally;
    for (auto [sample, lanes] : entries) {
      const Verdict verdict = verdict_on(lanes[sample.index], sample);
      sample.index += calls.size();
      tally.add(verdict, sample, -1);
      for (const ArgumentBits& lane : lanes) calls.push_back(lane);
    }
    return describe_sweep(rules_, InputSet(rules_.function, rules_.type, calls),
                          results_[slot].width, tally);
  }

  Launcher& launcher_;
  DeviceJudge* on_device_;
  const Rules& rules_;
  const SweepSettings& settings_;
  std::span<CaseResult> results_;
  std::size_t per_box_;
  Beam beam_;
  std::vector<WidthHits> kept_;
  /// The index of this round's first sample.
  std::uint64_t first_ = 0;
};

}  // namespace

bool wants_search(const Rules& rules, const InputSet& inputs, const SweepSettings& settings) {
  const bool asked = settings.search_seconds ? *settings.search_seconds > 0
                                             : settings.effort == Effort::exhaustive;
  // With one right value, the error tells nothing of where a wrong one is near.
  return asked && inputs.is_generated() && !inputs.exhaustive() &&
         !rules.bound.allows_one_value() && rules.function.spelling.scalars == 0;
}

void search(Launcher& launcher, DeviceJudge* on_device, const InputSet& inputs,
            const SweepSettings& settings, const ProgressSink& progress,
            std::span<CaseResult> results) {
  Search(launcher, on_device, inputs, settings, results).run(progress);
}

}  // namespace clprec
