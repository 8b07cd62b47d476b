#include "host/worker/examine_failures.hpp"

#include <set>

#include "host/model/describe.hpp"
#include "reference/screen/estimate.hpp"
#include "reference/spec/exact.hpp"

namespace clprec {
namespace {

/// Whether a result is infinite or NaN, large, small or none of these.
int size_class(const Format& format, double value) {
  const double size = std::abs(value);
  if (!std::isfinite(size)) return 0;
  return size > format.max() / 4 ? 1 : size < 4 * format.min_normal() ? 2 : 3;
}

/// The result with the largest error for each rule and region, at one width.
class RegionSamples {
 public:
  RegionSamples(const Rules& rules, const InputSet& inputs, bool use_screen)
      : rules_(rules), inputs_(inputs), oracle_(use_screen ? estimate_truth : exact_truth) {}

  /// A region needs MPFR. So of the wrong results in a block that look alike, only the first
  /// counts.
  void scan(const InputBlock& block, const OutputBlock& outputs) {
    std::set<std::tuple<Finding, Region, int>> looks;
    for (std::size_t i = 0; i < block.count; ++i) {
      if (outputs.unwritten != nullptr && outputs.unwritten[i] != 0) continue;
      Sample sample{.index = block.first + i, .launch = block.launch};
      for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o)
        sample.got[o] = load_bits(outputs.columns[o], rules_.output_bytes(o), i);
      const Arguments arguments = rules_.decode_arguments(inputs_.at(sample.index));
      const Results got = rules_.decode_results(sample.got);
      Verdict verdict = judge(rules_, arguments, got, oracle_(rules_, arguments), oracle_);
      if (!verdict.certain) verdict = judge_exactly(rules_, arguments, got);
      sample.finding = verdict.finding;
      if (is_violation(sample.finding) &&
          looks
              .emplace(sample.finding, region_of(rules_, arguments, {}),
                       size_class(rules_.format, got[0]))
              .second)
        keep(sample, arguments, got);
    }
  }

  std::vector<Witness> witnesses(int width) const {
    std::vector<Witness> found;
    found.reserve(worst_.size());
    for (const auto& [kind, worst] : worst_)
      found.push_back(describe_sample(rules_, inputs_, width, worst.second, std::nullopt));
    return found;
  }

 private:
  void keep(const Sample& sample, const Arguments& arguments, const Results& got) {
    const Truth truth = exact_truth(rules_, arguments);
    const double error = judge(rules_, arguments, got, truth, exact_truth).most_error;
    const auto [place, is_new] =
        worst_.try_emplace({sample.finding, region_of(rules_, arguments, truth)}, error, sample);
    if (error > place->second.first) place->second = {error, sample};
  }

  const Rules& rules_;
  const InputSet& inputs_;
  Oracle oracle_;
  std::map<std::pair<Finding, Region>, std::pair<double, Sample>> worst_;
};

/// The inputs up to this index hold every hard input, both sorted and shuffled, and a few thousand
/// others; or every input, if there are few.
std::uint64_t end_of_examined(const InputSet& inputs) {
  constexpr std::uint64_t most = 16 * granule;
  if (inputs.exhaustive() && inputs.size() <= most) return inputs.size();
  const std::uint64_t listed = std::max(inputs.listed_count(), inputs.hard_count());
  return std::min({inputs.size(), listed + 2 * block_size, most});
}

/// After this many blocks with violations, only every eighth is scanned. That bounds the cost of a
/// function that is wrong everywhere.
constexpr int densely_scanned_blocks = 16;

}  // namespace

void keep_new_kinds(std::span<const Witness> known, std::vector<Witness>& found) {
  std::set<std::pair<std::string, std::optional<Region>>> kinds;
  for (const Witness& witness : known) kinds.emplace(witness.rule, witness.region);
  std::erase_if(found, [&](const Witness& w) { return !kinds.emplace(w.rule, w.region).second; });
}

void witness_each_region(Launcher& launcher, const InputSet& inputs, const SweepSettings& settings,
                         const ProgressSink& progress, std::span<CaseResult> results) {
  const Rules& rules = launcher.rules();
  std::map<std::size_t, RegionSamples> slots;
  for (std::size_t slot = 0; slot < results.size(); ++slot) {
    if (results[slot].violations > results[slot].witnesses.size())
      slots.try_emplace(slot, rules, inputs, settings.uses_screen());
  }
  if (slots.empty()) return;
  BlockJudge block_judge(rules, settings.uses_screen());
  std::vector<int> failing_blocks(results.size());
  const std::uint64_t end = end_of_examined(inputs);
  for (Chunk chunk{0, granule}; chunk.first < end; chunk.first += granule) {
    Workspace& workspace = launcher.reserve(0, granule, results.size());
    launcher.load(workspace, inputs, chunk);
    launcher.send(workspace, chunk);
    std::vector<Launched> launches(results.size());
    for (const auto& [slot, samples] : slots) launches[slot] = launcher.run(workspace, slot, chunk);
    for (std::uint64_t first = chunk.first; first < std::min(end, chunk.first + granule);
         first += block_size) {
      InputBlock block = inputs.block_at(first);
      block.audit_end = 0;  // The sweep has audited these inputs.
      block.counts_from.reset();
      const std::vector<OutputBlock> all = launcher.view(workspace, chunk, launches, block);
      std::vector<OutputBlock> outputs;
      outputs.reserve(slots.size());
      for (const auto& [slot, samples] : slots) outputs.push_back(all[slot]);
      std::vector<Tally> tallies(outputs.size());
      block_judge.judge(block, outputs, tallies);
      std::size_t place = 0;
      for (auto& [slot, samples] : slots) {
        if (tallies[place].violations() != 0 &&
            (++failing_blocks[slot] <= densely_scanned_blocks || failing_blocks[slot] % 8 == 0))
          samples.scan(block, outputs[place]);
        ++place;
      }
      progress(-1);
    }
  }
  for (const auto& [slot, samples] : slots) {
    std::vector<Witness> found = samples.witnesses(results[slot].width);
    std::vector<Witness>& witnesses = results[slot].witnesses;
    keep_new_kinds(witnesses, found);
    witnesses.insert(witnesses.end(), found.begin(), found.end());
    std::stable_sort(witnesses.begin(), witnesses.end(),
                     [](const Witness& a, const Witness& b) { return a.finding() > b.finding(); });
  }
}

}  // namespace clprec
