#include "host/tools/analyze/direct_reads.hpp"

namespace clprec {
namespace {

std::set<std::uint64_t> buffers_read_by_calls(const Workload& workload, const BufferTypes& types) {
  std::set<std::uint64_t> found;
  for (const ResultRead& result : types.results) {
    const auto& read = workload.at<step::Read>(result.step);
    if (!read.is_direct) found.insert(read.range.buffer);
  }
  std::set<std::uint64_t> changed;
  for (const Step& step : workload.steps) {
    for (const std::uint64_t buffer : types.changed_on_device(step)) changed.insert(buffer);
    const auto* write = step.as<step::Write>();
    if (write != nullptr && write->is_direct && changed.contains(write->range.buffer))
      found.erase(write->range.buffer);
  }
  return found;
}

}  // namespace

bool drop_idle_reads(Workload& workload, const BufferTypes& types) {
  const std::set<std::uint64_t> by_calls = buffers_read_by_calls(workload, types);
  // For each buffer that was read since it last changed, the offsets of those reads.
  std::map<std::uint64_t, std::set<std::uint64_t>> shown;
  return std::erase_if(workload.steps, [&](const Step& step) {
           for (const std::uint64_t buffer : types.changed_on_device(step)) shown.erase(buffer);
           const auto* read = step.as<step::Read>();
           if (read == nullptr || !read->is_direct) return false;
           const bool is_new = shown[read->range.buffer].insert(read->range.offset).second;
           return by_calls.contains(read->range.buffer) || (!is_new && read->pieces.empty());
         }) != 0;
}

}  // namespace clprec
