#include "host/precision/study.hpp"

#include <algorithm>

namespace clprec {

WorkloadVariant in_double(const PrecisionModel& model) {
  return model.rewritten([](std::size_t /*program*/, const Site& /*site*/) { return 0U; });
}

WorkloadVariant rounded_at_random(const PrecisionModel& model, std::uint32_t seed) {
  return model.rewritten(
      [](std::size_t /*program*/, const Site& site) { return random_mode(*site.format); }, seed);
}

double largest_of(const OutputErrors& errors) {
  double largest = 0;
  for (const OutputError& error : errors) largest = std::max(largest, error.largest());
  return largest;
}

Study::Study(const PrecisionModel& of_model, StepData inputs, const Target& device, Measure measure,
             const Guide& guide)
    : model(of_model), data(std::move(inputs)), target(device) {
  std::map<std::string, std::size_t> later_reads;
  for (const auto& [step, name] : model.buffers.results) {
    if (later_reads[name]++ == 0) outputs.push_back(name);
  }
  std::size_t earlier_bytes = 0;
  Replay replay(model.workload, data, in_double(model), target);
  for (const auto& [step, name] : model.buffers.results) {
    const BufferRange& range = model.workload.at<step::Read>(step).range;
    const Recoding* recoding = replay.variant.of_buffer(range.buffer);
    const auto output =
        static_cast<std::size_t>(std::find(outputs.begin(), outputs.end(), name) - outputs.begin());
    Read& read = reads.emplace_back(Read{step, output, &model.buffers.of(range.buffer).packing});
    read.held = recoding != nullptr ? recoding->held : *read.native;
    read.reference.reserve(range.bytes / read.native->bytes * read.held.bytes);
    guide ? guide(replay, step) : replay.run_to(step);
    for_each_part(range, read.native->bytes,
                  [&](const BufferRange& part) { read.reference += replay.read(part); });
    read.scale.emplace(read.held, read.reference, measure);
    if (--later_reads[name] != 0 && (earlier_bytes += range.bytes) > most_kept_bytes)
      std::string().swap(read.reference);
  }
  if (guide) guide(replay, model.workload.steps.size());
}

void Study::run(WorkloadVariant variant, const Visitor& visit, const Target* device,
                const std::function<void(Replay&)>& after) const {
  Replay replay(model.workload, data, std::move(variant), device != nullptr ? *device : target);
  std::optional<Replay> again;
  for (const Read& read : reads) {
    replay.run_to(read.step);
    if (read.reference.empty()) {
      if (!again) again.emplace(model.workload, data, in_double(model), target);
      again->run_to(read.step);
    }
    const BufferRange& range = model.workload.at<step::Read>(read.step).range;
    for_each_part(range, read.native->bytes, [&](const BufferRange& part) {
      const std::size_t first = (part.offset - range.offset) / read.native->bytes;
      const std::size_t bytes = part.bytes / read.native->bytes * read.held.bytes;
      visit(read, first * read.held.numbers.size(), replay.values(part, *read.native),
            read.reference.empty()
                ? again.value().values(part, *read.native)
                : read.held.values_in(
                      std::string_view(read.reference).substr(first * read.held.bytes, bytes)));
    });
  }
  if (after) after(replay);
}

OutputErrors Study::errors_of(WorkloadVariant variant, const Target* device,
                              const std::function<void(Replay&)>& after) const {
  OutputErrors errors(outputs.size());
  run(
      std::move(variant),
      [&errors](const Read& read, std::size_t /*first*/, auto got, auto reference) {
        read.scale->add(got, reference, errors[read.output]);
      },
      device, after);
  return errors;
}

OutputErrors Study::reference_errors(std::uint32_t runs, bool in_double_too) const {
  const SiteChoice at_random = [&](std::size_t program, const Site& site) {
    const Format& kept = model.format_in_reference(program, site);
    return kept.narrow() || in_double_too ? random_mode(kept) : mode_for(binary64, *site.format);
  };
  OutputErrors all(outputs.size());
  for (std::uint32_t seed = 1; seed <= runs; ++seed) {
    const OutputErrors errors = errors_of(model.rewritten(at_random, seed));
    for (std::size_t o = 0; o < all.size(); ++o) {
      all[o].worst = std::max(all[o].worst, errors[o].worst);
      all[o].changed = std::max(all[o].changed, errors[o].changed);
    }
  }
  return all;
}

const Study::Read& Study::last_read(std::size_t output) const {
  return *std::find_if(reads.rbegin(), reads.rend(),
                       [output](const Read& read) { return read.output == output; });
}

}  // namespace clprec
