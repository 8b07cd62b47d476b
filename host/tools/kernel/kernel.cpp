#include "host/tools/kernel/kernel.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "host/runner/selected_devices.hpp"
#include "host/support/output_file.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

constexpr std::size_t largest_kernel_source = std::size_t{4} << 20;

/// -D and -I, also where they stand in --options.
struct BuildWords {
  std::vector<std::string> macros;
  std::vector<std::filesystem::path> folders;
  /// Every other word of --options.
  std::string rest;
};

BuildWords build_words_of(const KernelConfig& config) {
  BuildWords words;
  // Quotes are left to the driver.
  const bool has_quotes = config.build_options.find_first_of("\"'") != std::string::npos;
  if (has_quotes) words.rest = config.build_options;
  std::istringstream options(has_quotes ? "" : config.build_options);
  for (std::string word; options >> word;) {
    if (!word.starts_with("-D") && !word.starts_with("-I")) {
      words.rest += " " + word;
      continue;
    }
    std::string value = word.substr(2);
    if (value.empty()) options >> value;
    word[1] == 'D' ? words.macros.push_back(value) : words.folders.push_back(value);
  }
  words.macros.insert(words.macros.end(), config.macros.begin(), config.macros.end());
  words.folders.insert(words.folders.end(), config.include_directories.begin(),
                       config.include_directories.end());
  return words;
}

/// Its `reach` is not yet set.
UserKernel read_kernel(const KernelConfig& config, const BuildWords& words) {
  UserKernel kernel{config.path,
                    about_file(config.path, [&] { return read_text(config.path, largest_kernel_source); }),
                    config.name,
                    words.rest,
                    "",
                    config.global};
  for (const std::string& macro : words.macros) {
    // Drivers do not agree on quoting.
    if (macro.empty() || macro.find_first_of(" \t\n\"") != std::string::npos)
      throw InputError(fmt::format("-D '{}' must not be empty or hold a blank or a quote", macro));
    kernel.options += " -D " + macro;
  }
  for (const std::filesystem::path& folder : words.folders) {
    if (folder.empty()) throw InputError("-I must name a folder");
    kernel.include_options += include_option(folder);
  }
  kernel.include_options += include_option(std::filesystem::absolute(config.path).parent_path());
  return kernel;
}

void find_reach(const BuildWords& words, const IncludedFiles& included, UserKernel& kernel) {
  std::string source = kernel.source + "\n";
  for (std::string macro : words.macros) {
    std::replace(macro.begin(), macro.end(), '=', ' ');
    source += fmt::format("#define {}\n", macro);
  }
  std::vector<std::string> texts;
  for (const auto& [path, text] : included.texts) texts.push_back(text);
  kernel.included = included.texts;
  kernel.reach = reach_of(kernel.name, source, texts);
  kernel.reach.is_complete = kernel.reach.is_complete && included.is_complete &&
                             words.rest.find("-D") == std::string::npos;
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
  const BuildWords words = build_words_of(config);
  UserKernel kernel = read_kernel(config, words);
  const IncludedFiles included = read_included_files(kernel.path, kernel.source, words.folders);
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
