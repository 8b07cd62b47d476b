// What each mode costs and gains, beside the default one.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

struct Change {
  std::string function;
  double error_before;
  double error_after;
  double speed_up;

  double growth() const { return std::max(error_after, 0.5) / std::max(error_before, 0.5); }
};

/// The changes in each mode. Only the narrowest width is timed, so no other width is compared.
std::map<std::string, std::vector<Change>> changes_on(const DeviceResult& device) {
  std::map<std::string, const CaseResult*> defaults;
  std::map<std::string, std::vector<Change>> changes;
  for (const CaseResult& result : device.results) {
    if (!result.cost.kernel_ns) continue;
    const std::string name = result.function + " " + result.type +
                             (result.width > 1 ? std::to_string(result.width) : "");
    if (result.mode == text_of(Mode::standard).name) {
      defaults[name] = &result;
    } else if (const auto before = defaults.find(name); before != defaults.end()) {
      changes[result.mode].push_back({name, before->second->max_ulp.value_or(0),
                                      result.max_ulp.value_or(0),
                                      *before->second->cost.kernel_ns / *result.cost.kernel_ns});
    }
  }
  return changes;
}

}  // namespace

std::string modes_text(const Run& run) {
  std::vector<Row> rows{
      {"Against mode default", "less accurate", "worst loss, ulp", "median speed", "best speed"}};
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    for (auto& [mode, changes] : changes_on(run.devices[d])) {
      std::sort(changes.begin(), changes.end(),
                [](const Change& a, const Change& b) { return a.speed_up < b.speed_up; });
      const Change& worst = *std::max_element(
          changes.begin(), changes.end(),
          [](const Change& a, const Change& b) { return a.growth() < b.growth(); });
      const auto worse = std::count_if(changes.begin(), changes.end(),
                                       [](const Change& c) { return c.growth() > 1.01; });
      rows.push_back(
          {device_label(d) + " " + mode, fmt::format("{} of {}", worse, changes.size()),
           worse == 0 ? "-"
                      : fmt::format("{}: {} to {}", worst.function, ulp_text(worst.error_before, 2),
                                    ulp_text(worst.error_after, 2)),
           fmt::format("{:.2f}x", changes[changes.size() / 2].speed_up),
           fmt::format("{:.2f}x {}", changes.back().speed_up, changes.back().function)});
    }
  }
  return rows.size() == 1 ? "" : fmt::format("{}\n", fmt::join(aligned(rows), ""));
}

}  // namespace clprec
