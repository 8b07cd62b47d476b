#include "host/tools/merge/merge_files.hpp"

#include "host/model/strictness.hpp"
#include "host/report/load.hpp"
#include "host/report/merge.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {

Run merge_files(const std::vector<std::string>& paths, const std::optional<std::string>& baseline,
                const DiffOptions& options, bool strict, bool drops_diffs) {
  std::vector<Run> parts = load_runs(paths);
  for (Run& part : parts) {
    about_file(part.path, [&part] { reject_fuzz(part); });
    if (drops_diffs) part.diff.reset();
  }
  Run run = merge_shards(std::move(parts));
  if (strict && !run.strict && run.diff && !baseline)
    throw InputError(
        "the shards were compared without --strict; add --baseline or --known to compare anew");
  if (strict) set_strictness(run, true);
  if (baseline) run.diff = compare_runs(load_run(*baseline), run, options);
  return run;
}

}  // namespace clprec
