#include "host/tools/kernel/kernel.hpp"

#include <algorithm>
#include <filesystem>

#include "host/runner/selected_devices.hpp"
#include "host/support/output_file.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

std::string build_options_of(const KernelConfig& config) {
  std::string options = config.build_options;
  const auto add = [&options](const char* flag, const std::string& value) {
    // Drivers do not agree on quoting.
    if (value.empty() || value.find_first_of(" \t\n\"") != std::string::npos)
      throw InputError(
          fmt::format("{} '{}' must not be empty or hold a blank or a quote", flag, value));
    options += fmt::format(" {} {}", flag, value);
  };
  for (const std::string& macro : config.macros) add("-D", macro);
  for (const std::string& folder : config.include_directories) add("-I", folder);
  const std::string beside = std::filesystem::absolute(config.path).parent_path();
  if (beside.find_first_of(" \t\n\"") == std::string::npos) add("-I", beside);
  return options;
}

/// The kernel's parameters, from the first device that builds it. Empty if no device does.
std::optional<KernelInfo> signature_of(const UserKernel& kernel,
                                       const std::vector<Target>& targets) {
  for (const Target& target : targets) {
    try {
      return kernel.describe(target);
    } catch (const KernelFailure& failure) {
      if (failure.kind == KernelFailure::Kind::users_mistake)
        throw InputError(
            fmt::format("{} on {}: {}", kernel.path, target.info.name, failure.what()));
    }
  }
  return std::nullopt;
}

}  // namespace

Diagnosis diagnose_kernel(const KernelConfig& config) {
  const std::string& path = config.path;
  UserKernel kernel{path, about_file(path, [&] { return read_text(path, 4 << 20); }), config.name,
                    build_options_of(config), config.global};
  const std::optional<std::string>& folder = config.save_directory;
  DiagnosisOptions options{
      config.allowance, config.local, [&folder](const std::string& label, const KernelRun& run) {
        for (const auto& [place, output] : run.outputs) {
          if (folder && output.is_written)
            OutputFile(fmt::format("{}/{}-{}.npy", *folder, output.name, label))
                .write(npy_document(*output.element, output.content));
        }
      }};
  const auto divides = [](std::size_t local, std::size_t global) { return global % local == 0; };
  if (!options.local.empty() && !std::equal(options.local.begin(), options.local.end(),
                                            kernel.global.begin(), kernel.global.end(), divides))
    throw InputError("--local needs as many numbers as --global, and each must divide its own");
  if (folder) prepare_directory(*folder);
  const SelectedDevices devices(config.devices);
  std::vector<std::string> notes;
  if (const auto signature = signature_of(kernel, devices.targets)) {
    kernel.arguments = kernel_arguments(config.arguments, *signature, kernel.source,
                                        product_of(kernel.global), config.seed, notes);
  }
  Diagnosis diagnosis = diagnose(kernel, devices.targets, options);
  diagnosis.notes.insert(diagnosis.notes.begin(), notes.begin(), notes.end());
  diagnosis.unavailable = devices.all_unavailable();
  return diagnosis;
}

}  // namespace clprec
