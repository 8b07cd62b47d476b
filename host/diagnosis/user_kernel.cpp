#include "host/diagnosis/user_kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "host/measure/buffer_values.hpp"
#include "host/support/terminal.hpp"
#include "host/workload/replay.hpp"

namespace clprec {
namespace {

using Role = KernelArgument::Role;

constexpr std::size_t guard_bytes = 4096;

ProgramUnit unit_for(const UserKernel& kernel, const KernelVariant& variant,
                     const DeviceInfo& device) {
  if (variant.code) return *variant.code;
  std::string prelude;
  std::string source = kernel.expanded;
  if (!variant.replaced.empty())
    source = with_replacements(*kernel.tree, kernel.name, variant.replaced, variant.replacement);
  BuildOptions own = source.empty() ? parse_build_options(kernel.options)
                                    : BuildOptions{.flags = kernel.tree->source.options.flags};
  std::erase_if(own.flags, [&](const std::string& flag) { return variant.dropped.contains(flag); });
  std::string options = own.for_driver() + (source.empty() ? kernel.include_options : "");
  if (source.empty()) source = UserSource{kernel.path, kernel.source}.named_text();
  for (const CauseKind kind : variant.switched) {
    const std::string_view text = switch_for(kind).text;
    if (kernel.can_switch(kind, device))
      text[0] == '#' ? prelude.append(text).append("\n") : options.append(" ").append(text);
  }
  return {prelude + source, options};
}

/// Turns a failed build or a lost worker into a KernelFailure.
template <class Work>
auto with_kernel_failures(Work work) {
  try {
    return work();
  } catch (const BuildRejected& rejected) {
    throw KernelFailure(rejected.what(), KernelFailure::Kind::users_mistake);
  } catch (const WorkerLost& lost) {
    if (lost.kind == WorkerLost::Kind::timeout) {
      throw KernelFailure(
          fmt::format("the kernel hangs, or needs a longer --timeout: {}", lost.what()),
          KernelFailure::Kind::hang);
    }
    if (lost.kind == WorkerLost::Kind::crash) {
      throw KernelFailure(fmt::format("the kernel or its compiler crashed, as an access far "
                                      "outside a buffer would make it: {}",
                                      lost.what()),
                          KernelFailure::Kind::crash);
    }
    throw KernelFailure(fmt::format("the launch failed: {}", lost.what()),
                        KernelFailure::Kind::other);
  }
}

/// What a buffer holds after the launch. `content` ends with the guard, if there is one.
KernelOutput output_of(const KernelArgument& argument, std::size_t size, std::string content,
                       const KernelVariant& variant) {
  const std::size_t bytes = argument.element->bytes;
  if (const std::size_t stray = content.find_first_not_of(variant.guard.value_or(0), size);
      stray != std::string::npos) {
    throw KernelFailure(fmt::format("the kernel writes past the end of '{}', which has {} {} "
                                    "values: first at index {}, in work-groups of {}",
                                    argument.parameter.name, size / bytes, argument.element->name,
                                    stray / bytes, shape_text(variant.local)),
                        KernelFailure::Kind::users_mistake);
  }
  content.resize(size);
  // A vector of three takes the room of four, and a store may leave anything in the fourth.
  for (std::size_t at = 3 * bytes; argument.lanes == 3 && at < size; at += 4 * bytes)
    content.replace(
        at, bytes,
        argument.content.empty() ? std::string(bytes, '\0') : argument.content.substr(at, bytes));
  const bool is_written =
      argument.role == Role::out || argument.role == Role::inout || content != argument.content;
  if (argument.members)
    content = packed(*argument.element->format, argument.members->values_in(content));
  return {argument.parameter.name, argument.element, is_written, std::move(content)};
}

}  // namespace

StepData data_of(const std::vector<KernelArgument>& arguments) {
  return [&arguments](const Transfer& write, std::size_t offset, std::size_t bytes) {
    return arguments[argument_of(write)].content.substr(offset, bytes);
  };
}

std::size_t product_of(const Sizes& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies());
}

bool UserKernel::can_switch(CauseKind kind, const DeviceInfo& device) const {
  if (kind == CauseKind::division_sqrt) return device.type(binary32).correctly_rounded_divide_sqrt;
  if (kind != CauseKind::double_constants) return true;
  // In a kernel that means to use double, the switch would spoil its constants.
  return reach.is_complete ? !reach.declares_double
                           : (source + options).find("double") == std::string::npos;
}

KernelInfo UserKernel::describe(const Target& target) const {
  const ProgramUnit unit = unit_for(*this, {}, target.info);
  std::vector<std::string> names;
  const std::vector<KernelInfo> kernels = with_kernel_failures([&] {
    Script script(target);
    return script.describe(script.build(unit.text, unit.options + " -cl-kernel-arg-info"), true)
        .kernels;
  });
  for (const KernelInfo& kernel : kernels) {
    if (kernel.name == name || (name.empty() && kernels.size() == 1)) return kernel;
    names.push_back(kernel.name);
  }
  if (name.empty()) {
    throw KernelFailure(names.empty()
                            ? "it has no kernel"
                            : fmt::format("it has several kernels; choose one with --name: {}",
                                          fmt::join(names, ", ")),
                        KernelFailure::Kind::users_mistake);
  }
  throw KernelFailure(fmt::format("it has no kernel '{}'{}{}", name,
                                  names.empty() ? "" : ", but: ", fmt::join(names, ", ")),
                      KernelFailure::Kind::users_mistake);
}

Workload UserKernel::lowered(const Sizes& local, std::optional<char> guard) const {
  const UserSource whole = tree ? tree->source : UserSource{path, source};
  Workload workload{{{{{whole.named_text(), options + include_options}}, whole, tree, unread}}};
  step::Launch launch{0, name, global, local};
  for (std::size_t a = 0; a < arguments.size(); ++a) {
    const KernelArgument& argument = arguments[a];
    if (argument.image) launch.images.push_back({a, *argument.image});
    if (argument.sampler) launch.samplers.emplace_back(*argument.sampler).argument = a;
    if (!argument.is_buffer()) {
      launch.arguments.push_back({.value = argument.content,
                                  .local_bytes = argument.role == Role::local
                                                     ? argument.count.among(product_of(local), 1)
                                                     : 0});
      continue;
    }
    const BufferRange range{a + 1, 0, argument.bytes(product_of(global), product_of(local))};
    const std::size_t after =
        guard && argument.parameter.space == AddressSpace::global ? guard_bytes : 0;
    workload.steps.emplace_back(step::Create{range.buffer, range.bytes + after});
    if (!argument.content.empty()) workload.steps.emplace_back(step::Write{{range}});
    if (after != 0)
      workload.steps.emplace_back(step::Fill{{range.buffer, range.bytes, after}, {*guard}});
    launch.arguments.push_back({range});
  }
  workload.steps.emplace_back(std::move(launch));
  return workload;
}

KernelRun UserKernel::run(const Target& target, const KernelVariant& variant) const {
  const Workload workload = lowered(variant.local, variant.guard);
  const auto& launch = std::get<step::Launch>(workload.steps.back());
  KernelRun done;
  with_kernel_failures([&] {
    Replay replay(workload, data_of(arguments),
                  {.programs = {{unit_for(*this, variant, target.info)}}, .slack_bytes = 0},
                  target);
    replay.run_to(workload.steps.size());
    done.seconds = replay.seconds();
    for (std::size_t a = 0; a < arguments.size(); ++a) {
      if (arguments[a].parameter.space != AddressSpace::global) continue;
      const auto& [buffer, offset, size] = launch.arguments[a].range;
      done.outputs[a] =
          output_of(arguments[a], size,
                    replay.read({buffer, 0, size + (variant.guard ? guard_bytes : 0)}), variant);
      if (!chosen_outputs.empty() && !chosen_outputs.contains(arguments[a].parameter.name))
        done.outputs[a].is_written = false;
    }
  });
  for (const KernelArgument& argument : arguments) {
    if (!argument.is_buffer() || argument.element->format == nullptr || argument.members) continue;
    for (const double value : unpacked(*argument.element->format, argument.content))
      done.input_size += std::isfinite(value) ? std::abs(value) : 0;
    done.inputs += argument.content.size() / argument.element->bytes;
  }
  return done;
}

}  // namespace clprec
