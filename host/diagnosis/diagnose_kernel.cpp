#include "host/diagnosis/diagnose_kernel.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "host/precision/precision_study.hpp"
#include "host/runner/selected_devices.hpp"
#include "host/source/clang.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/output_file.hpp"
#include "host/support/saved_files.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

UserKernel kernel_of(const KernelConfig& config, const UserSource& source) {
  const BuildOptions& build = source.options;
  return {config.path,
          source.text,
          config.name,
          BuildOptions{build.macros, {}, build.flags}.for_driver(),
          BuildOptions{.folders = build.folders}.for_driver(),
          config.global};
}

/// Parses the source with the macros of the first device that has double, which runs the reference.
void parse_kernel(const UserSource& source, const std::vector<Target>& targets,
                  UserKernel& kernel) {
  WorkProgram program{{}, source};
  parse_for(compiler_of(device_to_parse_for(targets)), program);
  kernel.tree = program.tree;
  kernel.unread = program.problem;
  if (kernel.tree) kernel.reach = reach_of(*kernel.tree, kernel.name);
}

void choose_outputs(const OutputChoice& choice, UserKernel& kernel) {
  if (choice.skips(kernel.name)) throw InputError("--skip-kernel leaves no output");
  std::vector<std::string> buffers;
  for (const KernelArgument& argument : kernel.arguments) {
    if (argument.is_buffer()) buffers.push_back(argument.parameter.name);
  }
  for (const std::string& name : choice.names) {
    if (buffers.empty()) throw InputError("the kernel has no buffer for --output to choose");
    kernel.chosen_outputs.insert(buffers[choose("output", name, buffers)]);
  }
}

constexpr const char* save_role = "a file of --save";

std::string saved_name(const std::string& output, const std::string& label) {
  return fmt::format("{}-{}.npy", output, label);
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
    SavedFiles(folder, save_role)
        .write(saved_name(output.name, label), npy_document(info, output.content));
  }
}

/// Throws if a file of --save would replace an input. Call it before any of them is written.
void check_saved_files(const UserKernel& kernel, const std::string& folder, std::size_t devices) {
  for (const KernelArgument& argument : kernel.arguments) {
    if (argument.role != KernelArgument::Role::out && argument.role != KernelArgument::Role::inout)
      continue;
    for (std::size_t d = 0; d < devices; ++d)
      check_output(folder + "/" + saved_name(argument.parameter.name, device_label(d)), save_role);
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
  const UserSource source = read_source(config.path, config.build);
  UserKernel kernel = kernel_of(config, source);
  const IncludedFiles guarded(source.path, source.text, source.options.folders);
  if (config.questions.are_asked()) run_clang({"-fsyntax-only"}, "", false);
  const std::optional<std::string>& folder = config.save_directory;
  DiagnosisOptions options{config.allowance,
                           config.local,
                           config.devices.timeout,
                           [&](const std::string& label, const KernelRun& run) {
                             if (folder) save_outputs(kernel, *folder, label, run);
                           },
                           config.questions,
                           load_references(config.questions)};
  const auto divides = [](std::size_t local, std::size_t global) { return global % local == 0; };
  if (!options.local.empty() && !std::equal(options.local.begin(), options.local.end(),
                                            kernel.global.begin(), kernel.global.end(), divides))
    throw InputError("--local needs as many numbers as --global, and each must divide its own");
  if (folder) prepare_directory(*folder);
  const SelectedDevices devices(config.devices);
  check_patch_has_purpose(config.questions, devices.targets.size());
  options.tries_cure = config.tries_cure;
  std::vector<std::string> notes;
  if (const auto signature = signature_of(kernel, devices.targets)) {
    kernel.name = signature->name;
    parse_kernel(source, devices.targets, kernel);
    if (!kernel.tree)
      notes.push_back(
          fmt::format("The steps that need the source are left out: {}", kernel.unread));
    const auto draw = [&, signature](std::uint64_t number, std::vector<std::string>& remarks) {
      return kernel_arguments(config.arguments, *signature, kernel.tree.get(),
                              product_of(kernel.global), config.seed + number * 0x9e3779b97f4a7c15,
                              remarks);
    };
    kernel.arguments = draw(0, notes);
    choose_outputs(config.questions.choice, kernel);
    if (std::any_of(kernel.arguments.begin(), kernel.arguments.end(), [](const KernelArgument& a) {
          return a.role == KernelArgument::Role::random;
        })) {
      options.redraw = [draw](std::uint64_t number) {
        std::vector<std::string> repeated;
        return draw(number, repeated);
      };
    }
  }
  SpareDevice spare(config.devices);
  options.spare_device = [&spare] { return spare.with_double(); };
  if (folder) check_saved_files(kernel, *folder, devices.targets.size());
  Diagnosis diagnosis = diagnose(kernel, devices.targets, options);
  diagnosis.notes.insert(diagnosis.notes.begin(), notes.begin(), notes.end());
  if (!kernel.chosen_outputs.empty())
    diagnosis.unchecked.push_back(
        fmt::format("no output but {} was judged", fmt::join(kernel.chosen_outputs, " and ")));
  diagnosis.unavailable = devices.all_unavailable();
  return diagnosis;
}

}  // namespace clprec
