#include "host/tools/analyze/single_launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/diagnosis/image_arguments.hpp"
#include "host/measure/value_text.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/output_file.hpp"
#include "host/support/saved_files.hpp"
#include "host/support/terminal.hpp"
#include "host/tools/analyze/passes.hpp"
#include "host/trace/image.hpp"

namespace clprec {
namespace {

std::string value_spec(const SyntaxNode& parameter, const std::string& bytes) {
  std::vector<std::string> texts;
  const Packing packing = packing_of(*parameter.type);
  if (packing.bytes != bytes.size())
    throw InputError(fmt::format("'{}' has a type that --arg cannot give", parameter.name));
  for (const auto& [offset, element, member] : packing.numbers) {
    Numbers number;
    number.add_elements(*element, std::string_view(bytes).substr(offset, element->bytes));
    texts.push_back(value_text(element->format, number.values[0], number.remainder(0)));
  }
  const SourceType& type = *parameter.type;
  return fmt::format(
      "{}:{}",
      type.record != nullptr ? "struct" : vector_name(*packing.numbers[0].element, type.lanes),
      fmt::join(texts, ","));
}

std::string source_of_launch(const WorkProgram& program, const step::Launch& launch,
                             BuildOptions& options) {
  const bool stands_alone = !program.linked && program.tree->expanded.files().size() == 1;
  options = {stands_alone ? program.source.options.macros : std::vector<std::string>(),
             {},
             program.source.options.flags};
  std::string offsets;
  for (std::size_t d = 0; d < launch.first_item.size(); ++d) {
    if (launch.first_item[d] != 0)
      offsets += fmt::format("(d) == {} ? {} : ", d, launch.first_item[d]);
  }
  return (offsets.empty()
              ? ""
              : fmt::format(
                    "#define get_global_offset(d) ((size_t)({}0))\n"
                    "#define get_global_id(d) (get_global_id(d) + get_global_offset(d))\n#line 1\n",
                    offsets)) +
         (stands_alone ? program.source.text : program.tree->expanded.text);
}

/// The --arg for an argument that is no buffer and no image.
std::string plain_spec(const step::Launch& launch, std::size_t argument,
                       const SyntaxNode& parameter) {
  for (const SamplerArgument& sampler : launch.samplers) {
    if (sampler.argument == argument) return "sampler:" + sampler_words(sampler);
  }
  const auto& [range, value, local_bytes] = launch.arguments[argument];
  if (value.empty() && local_bytes == 0)
    throw InputError(fmt::format("'{}' is a null pointer", parameter.name));
  return value.empty() ? fmt::format("local:{}", local_bytes) : value_spec(parameter, value);
}

/// Writes all files to one folder, chosen as `save_launch` describes, and returns that folder.
SavedFiles save_together(const std::vector<NamedText>& files, std::string folder,
                         const std::string& spare) {
  for (int number = 2;; folder = fmt::format("{}-{}", spare, number++)) {
    SavedFiles saved(folder, "a file of the saved launch");
    const auto is_free = [&saved](const NamedText& file) {
      return !is_guarded(saved.path_of(file.name)) && saved.may_write(file.name, file.text);
    };
    if (!std::all_of(files.begin(), files.end(), is_free)) continue;
    prepare_directory(folder);
    for (const auto& [name, content] : files) saved.write(name, content);
    return saved;
  }
}

}  // namespace

KernelConfig save_launch(const Recording& recording, std::size_t launch, const Target& target,
                         const std::string& folder, const std::string& spare) {
  const Workload& workload = recording.workload;
  const step::Launch& step = recording.launch(launch);
  const WorkProgram& program = workload.programs[step.program];
  const auto& parameters = recording.buffers->parameters_of(step);
  const auto& written = recording.buffers->written_by(step);
  if (parameters.empty()) throw InputError(program.problem);
  KernelConfig config{.name = step.kernel, .global = step.global, .local = step.local};
  std::vector<NamedText> files{
      {step.kernel + ".cl", source_of_launch(program, step, config.build)}};
  // A launch alone is built in one step, which takes the linker's options too.
  for (const std::string& flag : parse_build_options(workload.link_options.at(step.program)).flags)
    config.build.flags.push_back(flag);
  // For each file after the source, the index of the argument to which its path must be appended.
  std::vector<std::size_t> file_arguments;
  Replay replay(workload, recording.data, as_recorded(workload), target);
  replay.run_to(recording.launches[launch]);
  for (std::size_t a = 0; a < parameters.size(); ++a) {
    const BufferRange& range = step.arguments[a].range;
    if (range.buffer == 0) {
      config.arguments.push_back(plain_spec(step, a, *parameters[a]));
      continue;
    }
    const Element* element = parameters[a]->type->base().element;
    if (element == nullptr) element = packing_in_launch(recording, step, a).uniform_element();
    if (element == nullptr) element = find_element("uchar");
    const std::size_t count = range.bytes / element->bytes;
    std::string bytes = replay.read({range.buffer, range.offset, count * element->bytes});
    const ImageShape* image = step.image_at(a);
    if (image != nullptr) bytes = gathered(bytes.data(), pixels_of(*image));
    config.arguments.emplace_back(image != nullptr                    ? "image:"
                                  : std::ranges::contains(written, a) ? "inout:"
                                                                      : "in:");
    files.push_back(
        {parameters[a]->name + ".npy",
         npy_document({.element = element,
                       .shape = image != nullptr ? array_sizes_of(*image) : Sizes{count}},
                      bytes)});
    file_arguments.push_back(a);
  }
  const SavedFiles saved = save_together(files, folder, spare);
  config.path = saved.path_of(files[0].name);
  for (std::size_t i = 0; i < file_arguments.size(); ++i)
    config.arguments[file_arguments[i]] += saved.path_of(files[i + 1].name);
  return config;
}

std::string kernel_command_line(const KernelConfig& config) {
  std::string line = fmt::format("clprec kernel {} --name {} --global {}", shell_word(config.path),
                                 shell_word(config.name), fmt::join(config.global, ","));
  if (!config.local.empty()) line += fmt::format(" --local {}", fmt::join(config.local, ","));
  if (!config.build.text().empty()) line += " --options " + shell_word(config.build.text());
  for (const std::string& argument : config.arguments) line += " --arg " + shell_word(argument);
  for (const std::string& icd : config.devices.icds) line += " --icd " + shell_word(icd);
  if (config.devices.platform != DeviceSelection().platform)
    line += " --platform " + shell_word(config.devices.platform);
  if (config.devices.device != DeviceSelection().device)
    line += " --device " + shell_word(config.devices.device);
  return line;
}

}  // namespace clprec
