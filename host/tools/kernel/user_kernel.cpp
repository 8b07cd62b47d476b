#include "host/tools/kernel/user_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/runner/run_task.hpp"
#include "host/source/tokens.hpp"
#include "host/support/terminal.hpp"
#include "reference/formula/exact_value.hpp"

namespace clprec {
namespace {

using Role = KernelArgument::Role;

/// Makes the compiler's messages name the user's file and lines.
std::string line_directive(const std::string& path) {
  std::string name = printable(path);
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '"' || c == '\\'; }, '_');
  return fmt::format("#line 1 \"{}\"\n", name);
}

Task task_for(const UserKernel& kernel, const Variant& variant, const DeviceInfo& device) {
  auto [prelude, source] = with_replacements(kernel.source, variant.replaced, variant.replacement);
  std::string options = kernel.options;
  if (variant.is_promoted) {
    prelude = promotion_prelude();
    source = promoted(source);
    // A folder may be called float too.
    const std::size_t folders = std::min(options.find(" -I "), options.size());
    options = promoted(options.substr(0, folders)) + options.substr(folders);
  }
  for (const std::size_t place : variant.switched) {
    const std::string_view text = switches.at(place).text;
    if (kernel.can_switch(place, device))
      text[0] == '#' ? prelude.append(text).append("\n") : options.append(" ").append(text);
  }
  return {prelude + line_directive(kernel.path) + source, options};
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

std::vector<double> values_of(const KernelOutput& output) {
  const Element& element = *output.element;
  std::vector<double> values(output.content.size() / element.bytes);
  if (element.format != nullptr || element.bytes < 8) {
    decode_elements(element, output.content.data(), values);
    return values;
  }
  // A double cannot hold every long, so the halves are compared.
  values.resize(2 * values.size());
  decode_elements(*find_element("uint"), output.content.data(), values);
  return values;
}

/// As a host would finish a reduction: in order, and in the output's type.
std::map<std::string, double> reductions_of(const std::vector<double>& values,
                                            const Format* format) {
  double sum = 0;
  for (const double value : values)
    sum = nearest_in(format != nullptr ? *format : binary64, sum + value);
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  return {{"sum", sum}, {"maximum", *most}, {"minimum", *least}};
}

RunDifference contrast_of(std::string name, std::span<const double> x, std::span<const double> y,
                          const Format* format, const KernelRun& run, CompareTolerance allowance) {
  DifferenceCounter counter(format, allowance);
  counter.add(x, y);
  Differences found = counter.result();
  // A few outputs of many inputs are sums, whose rounding goes with the terms, however they cancel.
  if (format != nullptr && found.is_gross() && found.special == 0 && 16 * x.size() <= run.inputs &&
      found.max_absolute <= run.input_size * pow2(2 - format->precision))
    found.pattern = Pattern::noise;
  return {std::move(name), found};
}

RunDifference contrast_of(const KernelOutput& ours, const KernelOutput& theirs,
                          const KernelRun& run, CompareTolerance allowance) {
  const std::vector<double> x = values_of(ours);
  const std::vector<double> y = values_of(theirs);
  const Format* format =
      (ours.element->bytes < theirs.element->bytes ? ours : theirs).element->format;
  if (x.size() == y.size()) return contrast_of(ours.name, x, y, format, run, allowance);
  const auto first = reductions_of(x, format);
  const auto second = reductions_of(y, format);
  const auto by = [&](const char* way) {
    return contrast_of(fmt::format("the {} of {}", way, ours.name), {&first.at(way), 1},
                       {&second.at(way), 1}, format, run, allowance);
  };
  const bool is_no_sum = by("sum").differences.is_gross();
  return by(is_no_sum && !by("maximum").differs()   ? "maximum"
            : is_no_sum && !by("minimum").differs() ? "minimum"
                                                    : "sum");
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
  const std::set<std::string> words =
      words_in(source + " " + options.substr(0, options.find(" -I ")));
  return std::none_of(words.begin(), words.end(), [](const std::string& word) {
    return word.starts_with("double") &&
           word.find_first_not_of("0123456789", 6) == std::string::npos;
  });
}

KernelInfo UserKernel::describe(const Target& target) const {
  Task task = task_for(*this, {}, target.info);
  task.options += " -cl-kernel-arg-info";
  std::vector<std::string> names;
  for (const KernelInfo& kernel : perform(target, task).kernels) {
    if (kernel.name == name) return kernel;
    names.push_back(kernel.name);
  }
  throw KernelFailure(fmt::format("it has no kernel '{}'{}{}", name,
                                  names.empty() ? "" : ", but: ", fmt::join(names, ", ")),
                      KernelFailure::Kind::users_mistake);
}

KernelRun UserKernel::run(const Target& target, const Variant& variant) const {
  const std::vector<KernelArgument> wide =
      variant.is_promoted ? promoted(arguments) : std::vector<KernelArgument>{};
  const std::vector<KernelArgument>& used = variant.is_promoted ? wide : arguments;
  const std::size_t group = product_of(variant.local);
  const std::size_t guard_bytes = variant.guard ? 4096 : 0;
  const char guard = variant.guard.value_or(0);
  Task task = task_for(*this, variant, target.info);
  TaskLaunch& launch = task.launches.emplace_back(TaskLaunch{name, global, variant.local, {}});
  std::map<std::size_t, std::string> starts;
  for (std::size_t i = 0; i < used.size(); ++i) {
    const KernelArgument& argument = used[i];
    if (!argument.is_buffer()) {
      launch.arguments.push_back(
          {-1, argument.count.among(group, 1), {argument.content.begin(), argument.content.end()}});
      continue;
    }
    std::string& start = starts[i] = argument.content;
    if (argument.role == Role::out)
      start.resize(argument.count.among(product_of(global), product_of(global) / group) *
                   argument.element->bytes);
    const bool is_writable = argument.parameter.space == "global";
    start.append(is_writable ? guard_bytes : 0, guard);
    launch.arguments.push_back({static_cast<int>(task.buffers.size())});
    task.buffers.push_back(TaskBuffer::holding(start, is_writable));
  }

  TaskResult result = perform(target, task);
  KernelRun done{{}, result.seconds[0]};
  for (const KernelArgument& argument : used) {
    if (!argument.is_buffer() || argument.element->format == nullptr) continue;
    for (const double value : unpacked(*argument.element->format, argument.content))
      done.input_size += std::isfinite(value) ? std::abs(value) : 0;
    done.inputs += argument.content.size() / argument.element->bytes;
  }
  for (const auto& [i, start] : starts) {
    std::string& content = result.contents[launch.arguments[i].buffer];
    if (content.empty()) continue;
    const KernelArgument& argument = used[i];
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
    const bool is_written =
        argument.role == Role::out || argument.role == Role::inout || content != start;
    content.resize(size);
    done.outputs[i] = {argument.parameter.name, argument.element, is_written, std::move(content)};
  }
  return done;
}

bool RunDifference::is_milder_than(const RunDifference& other) const {
  const auto gravity = [](const Differences& d) {
    return std::tuple(d.mismatches != 0, d.is_gross(), d.differing != 0, d.special != 0, d.max_ulp);
  };
  return gravity(differences) < gravity(other.differences);
}

std::string RunDifference::text() const {
  if (!differs()) return "identical";
  if (differences.elements != 1)
    return fmt::format("in {}, {}", output, differences_text(differences));
  const Mismatch& one = differences.worst[0];
  return fmt::format("{} is {:.9g} against {:.9g}, {} ulp apart", output, one.a, one.b,
                     ulp_text(one.ulp, 0));
}

RunDifference difference_between(const KernelRun& a, const KernelRun& b,
                                 CompareTolerance allowance) {
  RunDifference worst;
  for (const auto& [place, ours] : a.outputs) {
    const auto theirs = b.outputs.find(place);
    if (!(ours.is_written || theirs->second.is_written) || theirs->second.content == ours.content)
      continue;
    const RunDifference found = contrast_of(ours, theirs->second, a, allowance);
    if (worst.is_milder_than(found)) worst = found;
  }
  return worst;
}

}  // namespace clprec
