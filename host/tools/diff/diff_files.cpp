#include "host/tools/diff/diff_files.hpp"

#include "host/model/strictness.hpp"
#include "host/report/load.hpp"

namespace clprec {

Run diff_files(const std::string& old_path, const std::string& new_path, const DiffOptions& options,
               bool strict) {
  const Run before = load_run(old_path);
  Run after = load_run(new_path);
  if (strict) set_strictness(after, true);
  after.diff = compare_runs(before, after, options);
  return after;
}

}  // namespace clprec
