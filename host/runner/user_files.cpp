#include "host/runner/user_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "host/runner/inputs_file.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/counts.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {

void use_inputs_file(const std::string& path, RunPlan& plan) {
  about_file(path, [&] {
    InputsFile file = read_inputs_file(path, plan.jobs.front().function->arguments.size());
    plan.settings.input_lines = std::move(file.lines);
    plan.run.setup["inputs"] = file.fingerprint;
    for (const std::string& note : file.notes)
      plan.notes.push_back(fmt::format("{}: {}", path, note));
    std::set<std::pair<const Format*, std::vector<Kind>>> checked;
    for (const Job& job : plan.jobs) {
      if (!checked.emplace(&job.operand_format(), job.function->arguments).second) continue;
      const GivenInputs inputs =
          parse_inputs(*job.function, *job.format, plan.settings.input_lines);
      if (inputs.rounded != 0) {
        plan.notes.push_back(fmt::format("{}: {} rounded to the nearest {}", path,
                                         counted(inputs.rounded, "number"),
                                         job.operand_format().name));
      }
    }
  });
  plan.run.input_source = "file " + path;
}

void use_ranges(const std::vector<std::string>& ranges, RunPlan& plan) {
  // A range of floats may hold no uchar, which must not stop the other functions.
  std::exception_ptr failure;
  bool any_runs = false;
  for (Job& job : plan.jobs) {
    try {
      parse_ranges(*job.function, *job.format, ranges);
      any_runs = true;
    } catch (const InputError& error) {
      if (job.function->is_math) throw;
      job.work = work::Skip{error.what()};
      failure = std::current_exception();
    }
  }
  if (!any_runs) std::rethrow_exception(failure);
  plan.settings.ranges = ranges;
  plan.run.input_source = plan.run.setup["inputs"] =
      fmt::format("range {}", fmt::join(ranges, " "));
}

}  // namespace clprec
