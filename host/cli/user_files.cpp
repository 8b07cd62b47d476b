#include "host/cli/user_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/support/fingerprint.hpp"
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

UserCode read_user_code(const std::string& file_and_name) {
  const std::size_t colon = file_and_name.rfind(':');
  if (colon == std::string::npos || !is_identifier(file_and_name.substr(colon + 1))) {
    throw InputError(
        fmt::format("--impl takes FILE.cl:NAME, where NAME is a function in the file, not '{}'",
                    file_and_name));
  }
  const std::string path = file_and_name.substr(0, colon);
  return {path, file_and_name.substr(colon + 1),
          about_file(path, [&] { return read_text(path, largest_source); })};
}

}  // namespace

void use_inputs_file(const std::string& path, Options& options) {
  about_file(path, [&] {
    options.settings.input_lines = read_text(path, largest_input_file);
    std::set<std::pair<const Format*, std::vector<Kind>>> checked;
    for (const Job& job : options.jobs) {
      if (!checked.emplace(&job.operand_format(), job.function->arguments).second) continue;
      const GivenInputs inputs =
          parse_inputs(*job.function, *job.format, options.settings.input_lines);
      if (checked.size() == 1 && !inputs.header.empty()) {
        options.notes.push_back(fmt::format(
            "{}: taking '{}' for a header; columns are arguments in order, whatever their names",
            path, inputs.header));
      }
      if (inputs.rounded != 0) {
        options.notes.push_back(fmt::format("{}: {} number(s) rounded to the nearest {}", path,
                                            inputs.rounded, job.operand_format().name));
      }
    }
  });
  options.run.input_source = "file " + path;
  options.run.setup["inputs"] = fingerprint(options.settings.input_lines);
}

void use_ranges(const std::vector<std::string>& ranges, Options& options) {
  // A range of floats may hold no uchar, which must not stop the other functions.
  std::exception_ptr failure;
  bool any_runs = false;
  for (Job& job : options.jobs) {
    try {
      parse_ranges(*job.function, *job.format, ranges);
      any_runs = true;
    } catch (const InputError& error) {
      if (job.function->is_math) throw;
      job.obstacle = error.what();
      failure = std::current_exception();
    }
  }
  if (!any_runs) std::rethrow_exception(failure);
  options.settings.ranges = ranges;
  options.run.input_source = options.run.setup["inputs"] =
      fmt::format("range {}", fmt::join(ranges, " "));
}

UserCode use_impl(const std::string& impl, std::span<Job> jobs) {
  UserCode code = read_user_code(impl);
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
    if (!result.impl.empty() && result.reason.starts_with(build_failure)) {
      throw InputError(fmt::format("{} does not compile on {}: {}", result.impl, device.device.name,
                                   result.reason));
    }
  }
}

}  // namespace clprec
