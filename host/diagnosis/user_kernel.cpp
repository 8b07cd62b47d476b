#include "host/diagnosis/user_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/runner/run_task.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

using Role = KernelArgument::Role;

Task task_for(const UserKernel& kernel, const Variant& variant, const DeviceInfo& device) {
  std::string prelude;
  std::string source = kernel.expanded;
  if (!variant.replaced.empty())
    source = with_replacements(*kernel.tree, kernel.name, variant.replaced, variant.replacement);
  std::string options = source.empty()
                            ? kernel.options + kernel.include_options
                            : BuildOptions{.flags = kernel.tree->source.options.flags}.for_driver();
  if (source.empty()) source = UserSource{kernel.path, kernel.source}.named_text();
  for (const std::size_t place : variant.switched) {
    const std::string_view text = switches.at(place).text;
    if (kernel.can_switch(place, device))
      text[0] == '#' ? prelude.append(text).append("\n") : options.append(" ").append(text);
  }
  return {prelude + source, options};
}

TaskResult perform(const Target& target, const Task& task) {
  try {
    TaskResult result = run_task(target, task);
    if (!result.build_error.empty())
      throw KernelFailure(result.build_error, KernelFailure::Kind::users_mistake);
    return result;
  } catch (const WorkerLost& lost) {
    if (lost.kind == WorkerLost::Kind::timeout) {
      throw KernelFailure(
          fmt::format("the kernel hangs, or needs a longer --timeout: {}", lost.what()),
          KernelFailure::Kind::hang);
    }
    throw KernelFailure(fmt::format("{}: {}",
                                    lost.kind == WorkerLost::Kind::crash
                                        ? "the kernel or its compiler crashed, as an access far "
                                          "outside a buffer would make it"
                                        : "the launch failed",
                                    lost.what()),
                        KernelFailure::Kind::other);
  }
}

}  // namespace

std::size_t product_of(const Sizes& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies());
}

bool UserKernel::can_switch(std::size_t place, const DeviceInfo& device) const {
  const std::string_view kind = switches.at(place).kind;
  if (kind == "division-sqrt") return device.type(binary32).correctly_rounded_divide_sqrt;
  if (kind != "double-constants") return true;
  // In a kernel that means to use double, the switch would spoil its constants.
  return reach.is_complete ? !reach.declares_double
                           : (source + options).find("double") == std::string::npos;
}

KernelInfo UserKernel::describe(const Target& target) const {
  Task task = task_for(*this, {}, target.info);
  task.options += " -cl-kernel-arg-info";
  std::vector<std::string> names;
  const std::vector<KernelInfo> kernels = perform(target, task).kernels;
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

KernelRun UserKernel::run(const Target& target, const Variant& variant) const {
  const std::size_t group = product_of(variant.local);
  const std::size_t guard_bytes = variant.guard ? 4096 : 0;
  const char guard = variant.guard.value_or(0);
  Task task = task_for(*this, variant, target.info);
  TaskLaunch& launch = task.launches.emplace_back(TaskLaunch{name, global, variant.local, {}});
  std::map<std::size_t, std::string> starts;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const KernelArgument& argument = arguments[i];
    if (!argument.is_buffer()) {
      launch.arguments.push_back(
          {-1, argument.count.among(group, 1), {argument.content.begin(), argument.content.end()}});
      continue;
    }
    std::string& start = starts[i] = argument.content;
    start.resize(argument.bytes(product_of(global), group));
    const bool is_writable = argument.parameter.space == "global";
    start.append(is_writable ? guard_bytes : 0, guard);
    launch.arguments.push_back({static_cast<int>(task.buffers.size())});
    task.buffers.push_back(TaskBuffer::holding(start, is_writable));
  }

  TaskResult result = perform(target, task);
  KernelRun done{{}, result.seconds[0]};
  for (const KernelArgument& argument : arguments) {
    if (!argument.is_buffer() || argument.element->format == nullptr || argument.members) continue;
    for (const double value : unpacked(*argument.element->format, argument.content))
      done.input_size += std::isfinite(value) ? std::abs(value) : 0;
    done.inputs += argument.content.size() / argument.element->bytes;
  }
  for (const auto& [i, start] : starts) {
    std::string& content = result.contents[launch.arguments[i].buffer];
    if (content.empty()) continue;
    const KernelArgument& argument = arguments[i];
    const std::size_t size = start.size() - guard_bytes;
    if (const std::size_t stray = content.find_first_not_of(guard, size);
        stray != std::string::npos) {
      throw KernelFailure(fmt::format("the kernel writes past the end of '{}', which has {} {} "
                                      "values: first at index {}, in work-groups of {}",
                                      argument.parameter.name, size / argument.element->bytes,
                                      argument.element->name, stray / argument.element->bytes,
                                      shape_text(variant.local)),
                          KernelFailure::Kind::users_mistake);
    }
    // A vector of three takes the room of four, and a store may leave anything in the fourth.
    const std::size_t bytes = argument.element->bytes;
    for (std::size_t at = 3 * bytes; argument.lanes == 3 && at < size; at += 4 * bytes)
      content.replace(at, bytes, start, at, bytes);
    const bool is_written =
        argument.role == Role::out || argument.role == Role::inout || content != start;
    content.resize(size);
    if (argument.members)
      content = packed(*argument.element->format, argument.members->values_in(content));
    done.outputs[i] = {argument.parameter.name, argument.element, is_written, std::move(content)};
  }
  return done;
}

}  // namespace clprec
