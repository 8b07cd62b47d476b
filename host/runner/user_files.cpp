#include "host/runner/user_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/runner/inputs_file.hpp"
#include "host/support/includes.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr std::size_t largest_source = std::size_t{4} << 20;

bool is_identifier(const std::string& name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::all_of(name.begin(), name.end(), allowed);
}

}  // namespace

ImplName parse_impl_name(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos || !is_identifier(text.substr(colon + 1))) {
    throw InputError(fmt::format(
        "--impl takes FILE.cl:NAME, where NAME is a function in the file, not '{}'", text));
  }
  return {text.substr(0, colon), text.substr(colon + 1)};
}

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
        plan.notes.push_back(fmt::format("{}: {} number(s) rounded to the nearest {}", path,
                                         inputs.rounded, job.operand_format().name));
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

UserCode use_impl(const ImplName& impl, std::span<Job> jobs) {
  UserCode code{impl.path, impl.function,
                about_file(impl.path, [&] { return read_text(impl.path, largest_source); })};
  read_included_files(code.path, code.source, {});
  for (Job& job : jobs) {
    if (job.function != jobs[0].function || job.format != jobs[0].format)
      throw InputError("--impl needs one --function and one --type");
    if (job.widths != std::vector{1})
      throw InputError("--impl judges a scalar function, so the width must be 1");
    job.user_code = code;
  }
  return code;
}

void reject_compile_errors(const DeviceResult& device) {
  for (const CaseResult& result : device.results) {
    if (!result.impl.empty() && result.cause == UnjudgedCause::build_failure) {
      throw InputError(fmt::format("{} does not compile on {}: {}", result.impl, device.device.name,
                                   result.reason));
    }
  }
}

}  // namespace clprec
