#include "host/tools/analyze/nonfinite_events.hpp"

#include <algorithm>

#include "host/measure/buffer_values.hpp"

namespace clprec {
namespace {

/// Replaces each NaN and infinity among these items by 1.
void make_finite(const Packing& packing, std::string& items) {
  const std::vector<double> values = packing.values_in(items);
  const std::size_t width = packing.numbers.size();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const PackedNumber& number = packing.numbers[i % width];
    if (!std::isfinite(values[i]))
      items.replace(i / width * packing.bytes + number.offset, number.element->bytes,
                    packed(*number.element->format, std::array{1.0}));
  }
}

/// The program as it would run if the host sent no NaN or infinity in a buffer. Some hosts fill
/// outputs with NaNs to find unwritten elements, which would hide a NaN that a launch stores there.
class FiniteReplay {
 public:
  FiniteReplay(const Recording& recording, const Target& target)
      : workload_(recording.workload),
        data_([&recording](const Transfer& step, std::size_t offset, std::size_t bytes) {
          std::string items = recording.data(step, offset, bytes);
          const Packing& packing = recording.buffers->of(step.range.buffer).packing;
          if ((step.range.offset + offset) % packing.bytes == 0) make_finite(packing, items);
          return items;
        }),
        target_(target) {
    for (Step& step : workload_.steps) {
      if (auto* fill = step.as<step::Fill>())
        make_finite(recording.buffers->of(fill->range.buffer).packing, fill->pattern);
    }
  }

  /// The values of `range` just before the step with that index. The index must not decrease
  /// between calls.
  std::vector<double> values_before(std::size_t step, const BufferRange& range,
                                    const Packing& packing) {
    if (!replay_) replay_.emplace(workload_, data_, as_recorded(workload_), target_);
    replay_->run_to(step);
    return replay_->values(range, packing);
  }

 private:
  Workload workload_;
  StepData data_;
  const Target& target_;
  std::optional<Replay> replay_;
};

bool are_all_finite(const std::vector<double>& values) {
  return std::all_of(values.begin(), values.end(), [](double v) { return std::isfinite(v); });
}

class NonfiniteSearch {
 public:
  NonfiniteSearch(const Recording& recording, const Target& target, Reals reals)
      : recording_(recording),
        reals_(reals),
        replay_(recording.workload, recording.data, as_recorded(recording.workload), target),
        twin_(recording, target) {}

  /// The first element of these arguments that the launch turns into a NaN or an infinity. Launches
  /// must be examined in their order.
  std::optional<LaunchEvent> examine(std::size_t launch,
                                     const std::vector<std::size_t>& arguments) {
    const std::size_t place = recording_.launches[launch];
    const step::Launch& step = recording_.launch(launch);
    replay_.run_to(place);
    std::map<std::size_t, std::vector<double>> before;
    std::map<std::size_t, std::vector<double>> twin_before;
    std::vector<std::size_t> sources;
    for (std::size_t a = 0; a < step.arguments.size(); ++a) {
      const Packing packing = packing_to_search(recording_, step, a, reals_);
      const LaunchArgument& argument = step.arguments[a];
      if (!packing.has_reals()) continue;
      std::vector<double> values = argument.range.buffer != 0
                                       ? replay_.values(argument.range, packing)
                                       : packing.values_in(argument.value);
      const bool is_finite = are_all_finite(values);
      if (!is_finite) sources.push_back(a);
      if (std::count(arguments.begin(), arguments.end(), a) == 0) continue;
      before[a] = std::move(values);
      if (!is_finite) twin_before[a] = twin_.values_before(place, argument.range, packing);
    }
    replay_.run_to(place + 1);
    for (const auto& [a, old] : before) {
      const Packing packing = packing_to_search(recording_, step, a, reals_);
      const BufferRange& range = step.arguments[a].range;
      const std::vector<double> now = replay_.values(range, packing);
      const std::vector<double> twin_now = twin_before.contains(a)
                                               ? twin_.values_before(place + 1, range, packing)
                                               : std::vector<double>();
      const auto is_made_in_twin = [&, &twin_old = twin_before[a]](std::size_t i) {
        return !twin_now.empty() && std::isfinite(twin_old[i]) && !std::isfinite(twin_now[i]);
      };
      LaunchEvent event{.launch = launch, .argument = a};
      for (std::size_t i = 0; i < now.size(); ++i) {
        const bool is_new = !same_value(now[i], old[i]) || is_made_in_twin(i);
        if (std::isfinite(now[i]) || !is_new || event.count++ != 0) continue;
        event.element = i;
        event.values = {number_text(packing, i, now[i])};
        // If the launch makes this value from finite inputs too, it did not come from another
        // argument.
        if (!sources.empty() && !is_made_in_twin(i)) event.source = sources.front();
      }
      if (event.count != 0) return event;
    }
    return std::nullopt;
  }

 private:
  const Recording& recording_;
  Reals reals_;
  Replay replay_;
  FiniteReplay twin_;
};

}  // namespace

std::vector<LaunchEvent> nonfinite_events(const Recording& recording, const Target& target,
                                          const Pass& pass, Reals reals) {
  struct Suspect {
    std::vector<std::size_t> arguments;
    bool changes_count = false;
  };
  std::map<std::size_t, Suspect> suspects;
  std::set<std::pair<std::string, std::uint64_t>> seen;
  std::map<std::uint64_t, std::uint64_t> counts;
  for_each_digest(recording, [&](std::size_t launch, std::size_t argument, std::size_t place) {
    const step::Launch& step = recording.launch(launch);
    const auto [hash, count] = pass.digests[place];
    const bool changes_count =
        std::exchange(counts[step.arguments[argument].range.buffer], count) != count;
    const bool is_hidden = recording.hidden_real(step, argument) != nullptr;
    if (is_hidden == (reals == Reals::hidden) && count != 0 &&
        seen.emplace(step.kernel, hash).second) {
      suspects[launch].arguments.push_back(argument);
      suspects[launch].changes_count = suspects[launch].changes_count || changes_count;
    }
    return false;
  });
  if (suspects.empty()) return {};
  NonfiniteSearch search(recording, target, reals);
  std::vector<LaunchEvent> events;
  std::set<std::string> listed;
  std::set<std::string> examined;
  for (const auto& [launch, suspect] : suspects) {
    const std::string& kernel = recording.launch(launch).kernel;
    // Once NaNs have spread, every launch is a suspect, and each costs a read of its buffers.
    const bool is_likely =
        examined.insert(kernel).second || suspect.changes_count || events.empty();
    if (!is_likely || listed.contains(kernel)) continue;
    if (const auto event = search.examine(launch, suspect.arguments)) {
      events.push_back(*event);
      listed.insert(kernel);
    }
  }
  return events;
}

}  // namespace clprec
