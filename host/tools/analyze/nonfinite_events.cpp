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

  /// The replay, just before the step with that index. The index must not decrease between calls.
  Replay& before(std::size_t step) {
    if (!replay_) replay_.emplace(workload_, data_, as_recorded(workload_), target_);
    replay_->run_to(step);
    return *replay_;
  }

 private:
  Workload workload_;
  StepData data_;
  const Target& target_;
  std::optional<Replay> replay_;
};

/// For each number of a range, whether it is finite.
std::vector<bool> finite_numbers(Replay& replay, const BufferRange& range, const Packing& packing) {
  std::vector<bool> are_finite;
  for_each_part(range, packing.bytes, [&](const BufferRange& part) {
    for (const double value : replay.values(part, packing))
      are_finite.push_back(std::isfinite(value));
  });
  return are_finite;
}

/// What a search needs to know of an argument before the launch.
struct NumbersBefore {
  /// Each number's `class_of`, which takes less memory than the number.
  std::vector<std::uint8_t> classes{};
  /// Which numbers are finite in the `FiniteReplay`. Empty if all are in the real one.
  std::vector<bool> finite_in_twin{};
};

/// 0 for a finite number, and another value for a NaN and for each infinity.
std::uint8_t class_of(double value) {
  return std::isfinite(value) ? 0 : std::isnan(value) ? 1 : value > 0 ? 2 : 3;
}

class NonfiniteSearch {
 public:
  NonfiniteSearch(const Recording& recording, const Target& target, const Pass& pass, Reals reals)
      : recording_(recording),
        launches_before_nonfinite_(pass.launches_before_nonfinite),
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
    std::map<std::size_t, NumbersBefore> before;
    std::optional<std::size_t> source;
    for (std::size_t a = 0; a < step.arguments.size(); ++a) {
      const Packing packing = packing_to_search(recording_, step, a, reals_);
      if (!packing.has_reals()) continue;
      NumbersBefore numbers{classes_in(step.arguments[a], packing)};
      const bool is_finite = std::all_of(numbers.classes.begin(), numbers.classes.end(),
                                         [](std::uint8_t c) { return c == 0; });
      if (!is_finite && !source) source = a;
      if (!std::ranges::contains(arguments, a)) continue;
      if (!is_finite)
        numbers.finite_in_twin =
            finite_numbers(twin_.before(place), step.arguments[a].range, packing);
      before[a] = std::move(numbers);
    }
    replay_.run_to(place + 1);
    std::optional<LaunchEvent> harmless;
    for (const auto& [a, old] : before) {
      LaunchEvent event = new_values(launch, a, old, source);
      event.is_harmless = event.is_passed_on && launch >= launches_before_nonfinite_;
      if (event.count != 0 && !event.is_harmless) return event;
      if (event.count != 0 && !harmless) harmless = event;
    }
    return harmless;
  }

 private:
  std::vector<std::uint8_t> classes_in(const LaunchArgument& argument, const Packing& packing) {
    std::vector<std::uint8_t> classes;
    const auto add = [&classes](const std::vector<double>& values) {
      std::transform(values.begin(), values.end(), std::back_inserter(classes), class_of);
    };
    add(packing.values_in(argument.value));
    for_each_part(argument.range, packing.bytes,
                  [&](const BufferRange& part) { add(replay_.values(part, packing)); });
    return classes;
  }

  /// `source` is an argument that held a NaN or an infinity before the launch.
  LaunchEvent new_values(std::size_t launch, std::size_t argument, const NumbersBefore& old,
                         std::optional<std::size_t> source) {
    const step::Launch& step = recording_.launch(launch);
    const Packing packing = packing_to_search(recording_, step, argument, reals_);
    const BufferRange& range = step.arguments[argument].range;
    const std::vector<bool> finite_in_twin =
        !source ? std::vector<bool>()
                : finite_numbers(twin_.before(recording_.launches[launch] + 1), range, packing);
    const bool was_twin_finite = !std::ranges::contains(old.finite_in_twin, false);
    LaunchEvent event{.launch = launch, .argument = argument};
    std::size_t next = 0;
    for_each_part(range, packing.bytes, [&](const BufferRange& part) {
      for (const double value : replay_.values(part, packing)) {
        const std::size_t i = next++;
        const bool is_made_in_twin =
            !old.finite_in_twin.empty() && old.finite_in_twin[i] && !finite_in_twin[i];
        const bool is_new = class_of(value) != old.classes[i] || is_made_in_twin;
        if (std::isfinite(value) || !is_new || event.count++ != 0) continue;
        event.element = i;
        event.values = {number_text(packing, i, value)};
        // If the launch makes this value from finite inputs too, it did not come from another
        // argument.
        if (!is_made_in_twin || !was_twin_finite) event.source = source;
      }
    });
    event.is_passed_on = source && !std::ranges::contains(finite_in_twin, false);
    return event;
  }

  const Recording& recording_;
  std::size_t launches_before_nonfinite_;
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
  NonfiniteSearch search(recording, target, pass, reals);
  std::vector<LaunchEvent> events;
  std::set<std::string> listed;
  std::set<std::string> examined;
  for (const auto& [launch, suspect] : suspects) {
    const std::string& kernel = recording.launch(launch).kernel;
    // Once NaNs have spread, every launch is a suspect, and each costs a read of its buffers.
    const bool is_likely =
        examined.insert(kernel).second || suspect.changes_count || listed.empty();
    if (!is_likely || listed.contains(kernel)) continue;
    if (const auto event = search.examine(launch, suspect.arguments)) {
      if (!event->is_harmless) listed.insert(kernel);
      if (!event->is_harmless || events.empty()) events.push_back(*event);
    }
  }
  return events;
}

}  // namespace clprec
