#include "host/tools/report/report_files.hpp"

#include "host/report/load.hpp"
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

}  // namespace

std::vector<Run> runs_to_report(const std::vector<std::string>& paths,
                                const std::optional<std::string>& baseline,
                                const DiffOptions& options) {
  std::vector<Run> runs = load_runs(paths);
  if (baseline) compare_where_matched(load_run(*baseline), runs, options);
  return runs;
}

}  // namespace clprec
