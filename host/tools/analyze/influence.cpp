#include "host/tools/analyze/influence.hpp"

#include <algorithm>

namespace clprec {
namespace {

std::vector<std::uint64_t> buffers_written_by(const BufferTypes& types, const Step& step) {
  if (const auto* write = step.as<step::Write>()) return {write->range.buffer};
  if (const auto* fill = step.as<step::Fill>()) return {fill->range.buffer};
  return types.changed_on_device(step);
}

/// Walks from the last step to the first, and gathers the buffers whose content at that point can
/// reach a chosen output. `visit` gets each step's index and whether what that step writes can.
void walk_back(const Recording& recording, std::set<std::uint64_t>& needed,
               const std::function<void(std::size_t step, bool is_needed)>& visit) {
  const Workload& workload = recording.workload;
  const BufferTypes& types = recording.buffers.value();
  std::set<std::size_t> needed_reads;
  for (const ResultRead& result : types.results) {
    if (result.is_chosen) needed_reads.insert(result.step);
  }
  for (std::size_t s = workload.steps.size(); s-- > 0;) {
    const Step& step = workload.steps[s];
    if (needed_reads.contains(s)) needed.insert(workload.at<step::Read>(s).range.buffer);
    const std::vector<std::uint64_t> targets = buffers_written_by(types, step);
    const bool is_needed = std::any_of(targets.begin(), targets.end(),
                                       [&needed](std::uint64_t b) { return needed.contains(b); });
    visit(s, is_needed);
    if (!is_needed) continue;
    for (const std::uint64_t buffer : buffers_read_by(step)) needed.insert(buffer);
    for (auto echo = workload.echoes.lower_bound({s, 0});
         echo != workload.echoes.end() && echo->first.first == s; ++echo)
      needed_reads.insert(echo->second.read);
  }
}

/// The steps, among the reads of results, whose data a cut can reach.
std::set<std::size_t> reads_after_cuts(const Recording& recording,
                                       const std::vector<ChainCut>& cuts) {
  const Workload& workload = recording.workload;
  std::set<std::size_t> reached_steps;
  for (const ChainCut& cut : cuts) reached_steps.insert(cut.step);
  std::set<std::uint64_t> reached;
  std::set<std::size_t> reads;
  for (std::size_t s = 0; s < workload.steps.size(); ++s) {
    const Step& step = workload.steps[s];
    if (const auto* read = step.as<step::Read>();
        read != nullptr && reached.contains(read->range.buffer))
      reads.insert(s);
    const std::vector<std::uint64_t> sources = buffers_read_by(step);
    bool is_reached = reached_steps.contains(s) ||
                      std::any_of(sources.begin(), sources.end(),
                                  [&reached](std::uint64_t b) { return reached.contains(b); });
    for (auto echo = workload.echoes.lower_bound({s, 0});
         echo != workload.echoes.end() && echo->first.first == s; ++echo)
      is_reached = is_reached || reads.contains(echo->second.read);
    if (!is_reached) continue;
    for (const std::uint64_t buffer : buffers_written_by(*recording.buffers, step))
      reached.insert(buffer);
  }
  return reads;
}

}  // namespace

std::vector<std::uint64_t> buffers_read_by(const Step& step) {
  if (const auto* copy = step.as<step::Copy>()) return {copy->from.buffer};
  std::vector<std::uint64_t> buffers;
  if (const auto* launch = step.as<step::Launch>()) {
    for (const LaunchArgument& argument : launch->arguments)
      buffers.push_back(argument.range.buffer);
  }
  return buffers;
}

std::vector<std::vector<std::size_t>> arguments_that_matter(const Recording& recording,
                                                            const OutputChoice& choice) {
  std::vector<std::vector<std::size_t>> arguments(recording.launches.size());
  const std::vector<ResultRead>& results = recording.buffers->results;
  const bool is_narrowed =
      !choice.names.empty() || std::any_of(results.begin(), results.end(), [](const ResultRead& r) {
        return !r.is_chosen && !r.is_skipped;
      });
  std::size_t launch = arguments.size();
  std::set<std::uint64_t> needed;
  walk_back(recording, needed, [&](std::size_t s, bool /*is_needed*/) {
    const auto* step = recording.workload.steps[s].as<step::Launch>();
    if (step == nullptr) return;
    std::vector<std::size_t>& own = arguments[--launch];
    if (!choice.skips(step->kernel)) own = recording.buffers->written_by(*step);
    if (is_narrowed)
      std::erase_if(
          own, [&](std::size_t a) { return !needed.contains(step->arguments[a].range.buffer); });
  });
  return arguments;
}

std::set<std::string> keep_cuts_that_matter(const Recording& recording,
                                            std::vector<ChainCut>& cuts) {
  std::set<std::size_t> needed_steps;
  std::set<std::uint64_t> needed;
  walk_back(recording, needed, [&needed_steps](std::size_t s, bool is_needed) {
    if (is_needed) needed_steps.insert(s);
  });
  std::erase_if(cuts,
                [&needed_steps](const ChainCut& cut) { return !needed_steps.contains(cut.step); });
  const std::set<std::size_t> reached = reads_after_cuts(recording, cuts);
  const std::vector<std::string> names = output_names(recording.buffers->results);
  std::set<std::string> clear(names.begin(), names.end());
  for (const ResultRead& result : recording.buffers->results) {
    if (reached.contains(result.step)) clear.erase(result.name);
  }
  return clear;
}

}  // namespace clprec
