#include "host/runner/apis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "host/model/c_source.hpp"
#include "host/support/build_options.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr std::array all_apis{Api::opencl, Api::host, Api::cuda};

/// --library alone tests only that library, but --icd asks for OpenCL.
bool names_api(const DeviceSelection& selection, Api api) {
  if (!selection.apis.empty()) return selection.apis.contains(api);
  return api == Api::opencl && (selection.libraries.empty() || !selection.icds.empty());
}

/// A file that is not here is left to the loader's search, which finds libm.so.6.
Icd library_driver(const std::string& text) {
  const std::string file = parse_library_name(text).file;
  std::error_code error;
  const bool is_here = std::filesystem::exists(file, error);
  if (is_here) guard_input(file, "--library");
  return {.source = text,
          .library = is_here ? std::filesystem::absolute(file).lexically_normal().string() +
                                   text.substr(file.size())
                             : text,
          .origin = Icd::Origin::given,
          .api = Api::host};
}

/// Beside each other, OpenCL gets the flags that start with -cl-, and CUDA the rest.
std::string options_on(Api api, const DeviceSelection& selection, const std::string& text) {
  if (api == Api::host) return "";
  if (!selects(selection, Api::opencl) || !selects(selection, Api::cuda)) return text;
  BuildOptions options = parse_build_options(text);
  std::erase_if(options.flags, [api](const std::string& flag) {
    return flag.starts_with("-cl-") != (api == Api::opencl);
  });
  return options.text();
}

}  // namespace

bool selects(const DeviceSelection& selection, Api api) {
  return names_api(selection, api) || (api == Api::host && !selection.libraries.empty());
}

Standard standard_of(const DeviceSelection& selection, Api api) {
  return api == Api::opencl ? Standard::opencl
         : api == Api::cuda ? Standard::cuda
                            : selection.standard.value_or(Standard::c);
}

std::vector<Standard> selected_standards(const DeviceSelection& selection) {
  std::set<Standard> standards;
  for (const Api api : all_apis) {
    if (selects(selection, api)) standards.insert(standard_of(selection, api));
  }
  if (selection.standard && !standards.contains(*selection.standard))
    throw InputError(
        "--standard chooses the rules for --api host or --library; OpenCL and CUDA are judged by "
        "their own");
  return {standards.begin(), standards.end()};
}

std::vector<Icd> selected_drivers(const DeviceSelection& selection) {
  if (!selection.icds.empty() && !selects(selection, Api::opencl))
    throw InputError("--icd names an OpenCL driver, so --api must include opencl");
  std::vector<Icd> drivers =
      selects(selection, Api::opencl) ? find_icds(selection.icds) : std::vector<Icd>();
  if (names_api(selection, Api::host))
    drivers.push_back(
        {.source = "the C library", .library = "", .origin = Icd::Origin::given, .api = Api::host});
  for (const std::string& library : selection.libraries) drivers.push_back(library_driver(library));
  // Only a CUDA that was asked for by name is missed.
  if (names_api(selection, Api::cuda))
    drivers.push_back(
        {.source = "CUDA",
         .library = "",
         .origin = selection.takes_any_api ? Icd::Origin::registered : Icd::Origin::given,
         .api = Api::cuda});
  for (Icd& driver : drivers) driver.standard = standard_of(selection, driver.api);
  return drivers;
}

std::string api_options(const DeviceSelection& selection) {
  std::vector<std::string_view> names;
  names.reserve(selection.apis.size());
  for (const Api api : selection.apis) names.push_back(name_in(api_names, api));
  std::string text = selection.takes_any_api ? " --api all"
                     : names.empty()         ? ""
                                             : fmt::format(" --api {}", fmt::join(names, ","));
  for (const std::string& icd : selection.icds) text += " --icd " + shell_word(icd);
  for (const std::string& library : selection.libraries)
    text += " --library " + shell_word(library);
  if (selection.standard) text += fmt::format(" --standard {}", text_of(*selection.standard).name);
  return text;
}

void check_compilers(const DeviceSelection& selection, bool has_impl, const std::string& options) {
  if (has_impl && (selects(selection, Api::host) || selects(selection, Api::cuda)))
    throw InputError(
        "--impl takes OpenCL C, so it goes with --api opencl alone; --library tests compiled code");
  if (!options.empty() && !selects(selection, Api::opencl) && !selects(selection, Api::cuda))
    throw InputError("a library is compiled already, so it takes no -D, -I or --options");
}

std::vector<Job> jobs_on(const DeviceInfo& device, const DeviceSelection& selection,
                         std::vector<Job> jobs) {
  for (Job& job : jobs) {
    const std::vector<int>& widths = device.type(*job.format).widths;
    std::erase_if(job.widths, [&](int width) { return !std::ranges::contains(widths, width); });
    if (!job.options.empty()) job.options = options_on(device.api, selection, job.options);
  }
  std::erase_if(jobs, [&](const Job& job) {
    return job.widths.empty() || job.function->standard != device.standard ||
           (device.api == Api::host && !has_c_signature(*job.function));
  });
  return jobs;
}

void note_what_libraries_lack(const CaseSelection& asked, Run& run) {
  // For each function, whether each of its cases is one that a library lacks.
  std::map<std::string, bool> is_lacking;
  bool has_only_libraries = true;
  for (const DeviceResult& device : run.devices) {
    const bool is_library = device.device.api == Api::host;
    has_only_libraries = has_only_libraries && is_library;
    for (const CaseResult& result : device.results) {
      if (result.mode != text_of(Mode::standard).name) continue;
      is_lacking.try_emplace(result.function, true).first->second &=
          is_library && result.status == Status::skip && result.cause != UnjudgedCause::skip_list;
    }
  }
  const auto names = [](const std::vector<std::string>& lists, const std::string& name) {
    return !lists.empty() && std::ranges::contains(split_lists("", lists), name);
  };
  for (const auto& [function, lacks] : is_lacking) {
    if (lacks && names(asked.functions, function))
      run.unavailable.push_back({"the function " + function, "no selected library has it", true});
  }
  if (has_only_libraries && !run.devices.empty() && names(asked.types, "half"))
    run.unavailable.push_back({"the type half", "a library is tested in float and double", true});
}

}  // namespace clprec
