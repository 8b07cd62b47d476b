#include "host/tools/kernel/kernel.hpp"

#include <algorithm>
#include <filesystem>

#include "host/runner/selected_devices.hpp"
#include "host/support/output_file.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

/// Its `reach` is not yet set.
UserKernel read_kernel(const KernelConfig& config) {
  BuildOptions folders{.folders = config.build.folders};
  folders.folders.push_back(std::filesystem::absolute(config.path).parent_path());
  return {config.path,
          about_file(config.path, [&] { return read_text(config.path, largest_source); }),
          config.name,
          BuildOptions{config.build.macros, {}, config.build.flags}.for_driver(),
          folders.for_driver(),
          config.global};
}

void find_reach(const BuildOptions& words, const IncludedFiles& included, UserKernel& kernel) {
  std::string source = kernel.source + "\n";
  for (std::string macro : words.macros) {
    std::replace(macro.begin(), macro.end(), '=', ' ');
    source += fmt::format("#define {}\n", macro);
  }
  std::vector<std::string> texts;
  for (const auto& [path, text] : included.texts) texts.push_back(text);
  kernel.included = included.texts;
  kernel.reach = reach_of(kernel.name, source, texts);
  kernel.reach.is_complete = kernel.reach.is_complete && !included.has_unread_names;
}

OutputFile saved_file(const std::string& folder, const std::string& output,
                      const std::string& label) {
  return OutputFile(fmt::format("{}/{}-{}.npy", folder, output, label), "a file of --save");
}

void save_outputs(const UserKernel& kernel, const std::string& folder, const std::string& label,
                  const KernelRun& run) {
  for (const auto& [place, output] : run.outputs) {
    if (!output.is_written) continue;
    const KernelArgument& argument = kernel.arguments[place];
    const ArrayInfo info{
        .element = output.element,
        .shape = argument.shape.value_or(Sizes{output.content.size() / output.element->bytes}),
        .is_complex = argument.is_complex};
    saved_file(folder, output.name, label).write(npy_document(info, output.content));
  }
}

/// Throws before any file is written, if one would replace an input.
void check_saved_files(const UserKernel& kernel, const std::string& folder, std::size_t devices) {
  for (const KernelArgument& argument : kernel.arguments) {
    if (argument.role != KernelArgument::Role::out && argument.role != KernelArgument::Role::inout)
      continue;
    for (std::size_t d = 0; d < devices; ++d)
      saved_file(folder, argument.parameter.name, device_label(d));
  }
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
  const BuildOptions& words = config.build;
  UserKernel kernel = read_kernel(config);
  const IncludedFiles included(kernel.path, kernel.source, words.folders);
  const std::optional<std::string>& folder = config.save_directory;
  const DiagnosisOptions options{config.allowance, config.local, config.devices.timeout,
                                 [&](const std::string& label, const KernelRun& run) {
                                   if (folder) save_outputs(kernel, *folder, label, run);
                                 }};
  const auto divides = [](std::size_t local, std::size_t global) { return global % local == 0; };
  if (!options.local.empty() && !std::equal(options.local.begin(), options.local.end(),
                                            kernel.global.begin(), kernel.global.end(), divides))
    throw InputError("--local needs as many numbers as --global, and each must divide its own");
  if (folder) prepare_directory(*folder);
  const SelectedDevices devices(config.devices);
  std::vector<std::string> notes;
  if (const auto signature = signature_of(kernel, devices.targets)) {
    kernel.name = signature->name;
    kernel.arguments = kernel_arguments(config.arguments, *signature, kernel.source,
                                        product_of(kernel.global), config.seed, notes);
  }
  find_reach(words, included, kernel);
  if (folder) check_saved_files(kernel, *folder, devices.targets.size());
  Diagnosis diagnosis = diagnose(kernel, devices.targets, options);
  diagnosis.notes.insert(diagnosis.notes.begin(), notes.begin(), notes.end());
  diagnosis.unavailable = devices.all_unavailable();
  return diagnosis;
}

}  // namespace clprec
