#include "host/tools/merge/merge_files.hpp"

#include "host/report/load.hpp"
#include "host/report/merge.hpp"

namespace clprec {

Run merge_files(const std::vector<std::string>& paths, const std::optional<std::string>& baseline,
                const DiffOptions& options) {
  Run run = merge_shards(load_runs(paths));
  if (baseline) run.diff = compare_runs(load_run(*baseline), run, options);
  return run;
}

}  // namespace clprec
