#include "host/tools/analyze/stages.hpp"

#include <algorithm>

#include "host/tools/analyze/influence.hpp"
#include "host/workload/replay.hpp"

namespace clprec {
namespace {

/// A workload that spoils each buffer that the device has used, after the last read before each
/// cut.
struct ForgetfulWorkload {
  ForgetfulWorkload(const std::vector<ChainCut>& cuts, const Recording& recording)
      : workload(recording.workload), results(recording.buffers->results) {
    const BufferTypes& types = recording.buffers.value();
    std::set<std::size_t> ends;
    for (const ChainCut& cut : cuts) {
      const auto next = std::ranges::lower_bound(results, cut.step, {}, &ResultRead::step);
      if (next != results.begin()) ends.insert(std::prev(next)->step);
    }
    std::map<std::uint64_t, std::uint64_t> sizes;
    std::set<std::uint64_t> used;
    auto result = results.begin();
    workload.steps.clear();
    for (std::size_t s = 0; s < recording.workload.steps.size(); ++s) {
      const Step& step = recording.workload.steps[s];
      if (result != results.end() && result->step == s) (result++)->step = workload.steps.size();
      workload.steps.push_back(step);
      if (const auto* create = step.as<step::Create>()) sizes[create->buffer] = create->bytes;
      if (const auto* release = step.as<step::Release>()) used.erase(release->buffer);
      for (const std::uint64_t buffer : types.changed_on_device(step)) used.insert(buffer);
      for (const std::uint64_t buffer : buffers_read_by(step)) {
        if (sizes.contains(buffer)) used.insert(buffer);
      }
      if (!ends.contains(s)) continue;
      for (const std::uint64_t buffer : std::exchange(used, {})) {
        // Integers become zeros, since they might be used as indices.
        const Element* element = types.of(buffer).packing.uniform_element();
        const char spoilt = element != nullptr && element->format != nullptr ? poison_byte : '\0';
        workload.steps.emplace_back(step::Fill{{buffer, 0, sizes.at(buffer)}, {spoilt}});
      }
    }
  }

  Workload workload;
  std::vector<ResultRead> results;
};

}  // namespace

std::set<std::string> outputs_that_span_cuts(const std::vector<ChainCut>& cuts,
                                             const Recording& recording, const Target& target) {
  const std::vector<ResultRead>& results = recording.buffers->results;
  const std::vector<std::string> all = output_names(results);
  // What the host hands back unchanged carries the device's values past any fill.
  if (!recording.workload.echoes.empty()) return {all.begin(), all.end()};
  const auto hashes_in = [&](const Workload& workload, const std::vector<ResultRead>& reads) {
    Replay replay(workload, recording.data, as_recorded(workload), target);
    return hashes_of(reads, workload, replay);
  };
  try {
    const ForgetfulWorkload forgetful(cuts, recording);
    const std::vector<std::uint64_t> usual = hashes_in(recording.workload, results);
    const std::vector<std::uint64_t> changed = hashes_in(forgetful.workload, forgetful.results);
    std::set<std::string> names;
    std::size_t place = 0;
    for (const ResultRead& result : results) {
      if (!result.is_chosen) continue;
      if (usual.at(place) != changed.at(place)) names.insert(result.name);
      ++place;
    }
    return names;
  } catch (const WorkerLost&) {
    return {all.begin(), all.end()};
  }
}

}  // namespace clprec
