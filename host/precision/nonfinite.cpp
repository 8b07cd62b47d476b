#include "host/precision/nonfinite.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/precision/argument_rounding.hpp"
#include "host/precision/line_trials.hpp"
#include "reference/numbers/counts.hpp"

namespace clprec {
namespace {

/// Each suspect costs a replay.
constexpr std::size_t most_suspects = 16;
constexpr std::size_t most_origins = 3;

std::string operation_of(const Site& site) {
  if (site.name.empty()) return fmt::format("the conversion to {}", site.format->name);
  return site.name.size() == 1 ? "the operator " + site.name : site.name;
}

}  // namespace

NonfiniteTrace trace_nonfinite(const PrecisionModel& model, const StepData& data,
                               const Target& target, std::size_t step, const BufferRange& range,
                               const std::optional<std::set<double>>& rounded_arguments) {
  const Packing& packing = model.buffers.of(range.buffer).packing;
  SiteRecords records;
  const auto count_in = [&](WorkloadVariant variant, bool keeps_records = false) {
    Replay replay(model.workload, data, std::move(variant), target);
    replay.run_to(step);
    if (keeps_records) records = records_of(model, replay);
    std::size_t count = 0;
    for_each_part({range.buffer, range.offset, range.bytes - range.bytes % packing.bytes},
                  packing.bytes, [&](const BufferRange& part) {
                    for (const double value : replay.values(part, packing))
                      count += std::isfinite(value) ? 0 : 1;
                  });
    return count;
  };
  const auto count_with = [&](const SiteChoice& modes, bool keeps_records = false) {
    return count_in(model.rewritten(modes), keeps_records);
  };
  const auto as_written = [](const Site& site) { return mode_for(*site.format, *site.format); };
  const std::size_t all = count_with(
      [&](std::size_t /*program*/, const Site& site) { return as_written(site) | watch_bit; },
      true);
  if (all == 0) return {};
  // Many a NaN is harmless, since a later choice drops it. So only one site at a time may make its
  // own, and that site is an origin if more values then end up NaN or infinite.
  const auto count_from = [&](const Site* suspect) {
    return count_with([&](std::size_t /*program*/, const Site& site) {
      return as_written(site) | (&site == suspect ? watch_bit : stay_finite_bit);
    });
  };
  const std::size_t from_inputs = count_from(nullptr);
  NonfiniteTrace trace;
  std::size_t suspects = 0;
  for (const Site* site : model.all_sites()) {
    const auto found = records.find(site);
    if (found == records.end()) continue;
    const auto saw = [&found](RangeEvent event) {
      return found->second.at(static_cast<std::size_t>(event)) != 0;
    };
    if (!saw(RangeEvent::invalid) && !saw(RangeEvent::overflow)) continue;
    if (++suspects > most_suspects || trace.origins.size() == most_origins) break;
    const bool gives_nan =
        (found->second.at(static_cast<std::size_t>(RangeEvent::invalid)) & made_nan_bit) != 0;
    if (count_from(site) > from_inputs)
      trace.origins.push_back({statement_of(model, *site), operation_of(*site), gives_nan});
  }
  if (trace.origins.empty()) return trace;
  const std::size_t in_double =
      count_with([](std::size_t /*program*/, const Site& /*site*/) { return watch_bit; });
  trace.keeps_types = model.rounds_in_reference();
  trace.count = all - std::min(all, from_inputs);
  trace.count_in_double = in_double - std::min(in_double, from_inputs);
  if (trace.count_in_double == 0) return trace;
  for_each_move_of_arguments(model, rounded_arguments, [&](WorkloadVariant moved) {
    trace.depends_on_arguments =
        trace.depends_on_arguments || count_in(std::move(moved)) < in_double;
  });
  return trace;
}

std::string origins_text(const NonfiniteTrace& trace) {
  std::string text;
  for (const NonfiniteOrigin& origin : trace.origins)
    text += fmt::format("At {}, {} makes {} from finite operands: `{}` ", origin.place(),
                        origin.operation, origin.gives_nan ? "a NaN" : "an infinity", origin.text);
  if (text.empty()) return "";
  if (trace.count_in_double == 0) return text + "That does not happen in double.";
  if (trace.depends_on_arguments)
    return text +
           "Whether that happens in double is unknown: it depends on how the host rounded a float "
           "argument.";
  if (trace.keeps_types) return text + "Whether that happens in double is unknown.";
  if (trace.count_in_double >= trace.count) return text + "That happens in double too.";
  return text + fmt::format("In double, the buffer gets {} of them instead of {}.",
                            with_commas(trace.count_in_double), with_commas(trace.count));
}

}  // namespace clprec
