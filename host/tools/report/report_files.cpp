#include "host/tools/report/report_files.hpp"

#include "host/model/strictness.hpp"
#include "host/report/faults/faults.hpp"
#include "host/report/load.hpp"
#include "host/report/reproducer/reproducer.hpp"
#include "host/runner/impl.hpp"
#include "host/support/output_file.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// Each run is set against the baseline's devices that it has too.
void compare_where_matched(const Run& baseline, std::vector<Run>& runs, DiffOptions options) {
  options.matched_only = runs.size() > 1;
  bool any = false;
  for (Run& run : runs) {
    run.diff = compare_runs(baseline, run, options);
    if (run.diff->devices.empty()) run.diff.reset();
    any = any || run.diff;
  }
  if (!any)
    throw InputError(
        "no device of the baseline is in these runs; --pair compares different devices");
}

/// Returns whether any case is left.
bool keep_selected(Run& run, const std::function<bool(const CaseKey&)>& is_selected) {
  bool any = false;
  run.cases = 0;
  for (DeviceResult& device : run.devices) {
    std::erase_if(device.results, [&](const CaseResult& c) { return !is_selected(c.key()); });
    run.cases = std::max<std::uint64_t>(run.cases, device.results.size());
    any = any || !device.results.empty();
  }
  run.shard_cases = run.cases;
  for (std::size_t d = 0; run.diff && d < run.diff->devices.size(); ++d) {
    DeviceDiff& device = run.diff->devices[d];
    std::erase_if(device.changes, [&](const CaseChange& c) { return !is_selected(c.key); });
    if (!device.place) continue;
    std::set<CaseKey> unchanged;
    for (const CaseResult& result : run.devices[*device.place].results) {
      if (result.status != Status::skip) unchanged.insert(result.key());
    }
    for (const CaseChange& change : device.changes) unchanged.erase(change.key);
    device.unchanged = unchanged.size();
  }
  find_faults(run);
  return any;
}

}  // namespace

std::vector<Run> runs_to_report(const ReportConfig& config) {
  const CaseSelection& cases = config.cases;
  const bool selects = !cases.functions.empty() || !cases.types.empty() || !cases.widths.empty() ||
                       !cases.modes.empty();
  const auto is_selected = selects ? case_filter(cases) : nullptr;
  std::vector<Run> runs = load_runs(config.runs);
  for (Run& run : runs) {
    if (config.baseline || selects) about_file(run.path, [&run] { reject_fuzz(run); });
    if (!config.strict || run.strict) continue;
    set_strictness(run, true);
    run.diff.reset();  // It compared other verdicts.
  }
  if (config.baseline) compare_where_matched(load_run(*config.baseline), runs, config.diff);
  if (!selects) return runs;
  bool any = false;
  for (Run& run : runs) any = keep_selected(run, is_selected) || any;
  if (!any) throw InputError("the runs hold none of the selected cases");
  return runs;
}

std::size_t write_saved_reproducers(const ReportConfig& config, const std::vector<Run>& runs) {
  const std::optional<UserCode> code =
      config.impl ? std::optional(read_impl(*config.impl, {})) : std::nullopt;
  std::size_t count = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::string directory = config.reproducer_directory.value() +
                                  (runs.size() == 1 ? "" : fmt::format("/run{}", i + 1));
    prepare_directory(directory);
    count += about_file(runs[i].path, [&] { return write_reproducers(directory, runs[i], code); });
  }
  return count;
}

}  // namespace clprec
