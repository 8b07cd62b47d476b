#include "host/diagnosis/liberties.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/measure/buffer_values.hpp"
#include "host/runner/script.hpp"

namespace clprec {
namespace {

std::string first_word_among(const Reach& reach, std::initializer_list<const char*> words) {
  const auto* found = std::find_if(words.begin(), words.end(), [&reach](const char* word) {
    return reach.words.contains(word);
  });
  return found != words.end() ? *found : "";
}

/// A macro that one compiler may define and another not.
std::string condition_on_device(const Reach& reach) {
  for (const std::string& word : reach.conditions) {
    if (word.starts_with("cl_") || word.starts_with("CL_") || word.starts_with("__") ||
        word.starts_with("FP_FAST_"))
      return word;
  }
  return "";
}

/// What the source lets a compiler decide, whatever the results are.
std::string liberty_in_source(const UserKernel& kernel) {
  const Reach& reach = kernel.reach;
  if (!reach.is_complete) return "Clang has not read its source";
  if (reach.uses_type("half"))
    return "it uses half, which a compiler may hold in float between operations";
  const std::string ordered = reach.word_starting(
      {"atom_", "atomic_", "sub_group_", "get_sub_group", "get_max_sub_group", "get_num_sub_groups",
       "intel_sub_group", "work_group_reduce", "work_group_scan"});
  if (!ordered.empty())
    return fmt::format("it uses {}, whose order or size the device chooses", ordered);
  const std::string foreign = reach.word_starting({"__builtin", "__asm", "amd_"});
  if (!foreign.empty() || reach.words.contains("asm"))
    return "it uses code for one compiler or device";
  const std::string open = first_word_among(reach, {"ilogb", "remquo", "nan", "mul24", "mad24"});
  if (!open.empty())
    return fmt::format("it uses {}, some of whose results each device chooses", open);
  const bool has_reals = reach.uses_type("float") || reach.uses_type("double");
  for (const std::string& word : reach.words) {
    if (has_reals &&
        (word.starts_with("as_") || word == "copysign" || word == "signbit" || word == "union"))
      return fmt::format("it uses {}, which may show the bits of a NaN", word);
    const bool makes_integer = word.starts_with("convert_") && !word.starts_with("convert_float") &&
                               !word.starts_with("convert_double");
    if (has_reals && makes_integer && word.find("_sat") == std::string::npos)
      return fmt::format("it uses {}, which may give anything for a value that is out of range",
                         word);
  }
  return reach.turns_contraction_on ? "it turns contraction on itself" : "";
}

/// What OpenCL leaves open about the very values that differ.
std::string liberty_in_values(const UserKernel& kernel, const OutputDifference& output) {
  const Reach& reach = kernel.reach;
  const Differences& d = output.differences;
  const auto is_of_three = [](const std::string& word) {
    return word.ends_with('3') && find_element(word.substr(0, word.size() - 1)) != nullptr;
  };
  const std::size_t lanes = kernel.arguments[output.place].lanes;
  if ((lanes == 0 && !first_word_among(reach, {"struct", "union"}).empty()) ||
      (lanes != 3 && output.worst_element().index % 4 == 3 &&
       std::any_of(reach.words.begin(), reach.words.end(), is_of_three)))
    return fmt::format("{} may hold the padding of a struct or of a vector of three", output.name);
  const std::string chooser = first_word_among(
      reach, {"min", "max", "clamp", "fmin", "fmax", "minmag", "maxmag", "step", "sign"});
  if (!chooser.empty() && (d.special != 0 || d.differing == 0))
    return fmt::format("{} may treat a NaN, an infinity or a zero's sign as it likes", chooser);
  return "";
}

/// A device may flush all the time, or ignore -cl-denorms-are-zero.
bool flushes_only_on_request(const Target& target) {
  const std::string tiny = packed(binary32, std::array{0x1p-70, 0x1p-140});
  const auto results = [&](std::string_view options) {
    Script script(target);
    const std::uint64_t program =
        script.build("kernel void scale(global float* x) { x[0] *= x[0]; x[1] *= 0x1p40f; }",
                     std::string(options));
    const BufferRange x = script.holding(tiny);
    script.add(step::Launch{program, "scale", {1}, {}, {{x}}});
    return unpacked(binary32, script.read(x));
  };
  return results("") == std::vector{0x1p-140, 0x1p-100} &&
         results(switches.at(switch_named("subnormals")).text) == std::vector{0.0, 0.0};
}

}  // namespace

Variant strict_variant(const UserKernel& kernel, const Sizes& local,
                       std::optional<Replacement> replaced) {
  Variant variant{local,
                  {switch_named("contraction"), switch_named("division-sqrt"),
                   switch_named("double-constants")}};
  if (!replaced) return variant;
  for (const std::string& name : inexact_built_ins(kernel.reach)) variant.replaced.insert(name);
  variant.replacement = *replaced;
  return variant;
}

std::string relaxing_option(const UserKernel& kernel) {
  for (const char* option :
       {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
        "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-denorms-are-zero"}) {
    if (kernel.options.find(option) != std::string::npos) return option;
  }
  return "";
}

bool knows_its_group(const UserKernel& kernel) {
  const Reach& reach = kernel.reach;
  return !reach.is_complete || reach.words.contains("local") ||
         !reach
              .word_starting({"get_local_", "get_group_id", "get_num_groups", "get_enqueued_",
                              "get_sub_group", "sub_group_", "work_group_", "atom_", "atomic_"})
              .empty();
}

std::string remaining_liberty(const UserKernel& kernel, const std::vector<const Target*>& devices,
                              bool is_across_compilers, const RunDifference& found) {
  if (std::string liberty = liberty_in_source(kernel); !liberty.empty()) return liberty;
  if (const std::string macro = condition_on_device(kernel.reach);
      is_across_compilers && !macro.empty())
    return fmt::format("it tests {}, so the compilers may see different code", macro);
  for (const Target* target : devices) {
    if (!kernel.can_switch(switch_named("division-sqrt"), target->info) &&
        kernel.reach.divides_floats)
      return fmt::format("it may divide floats, which {} need not round correctly",
                         target->info.name);
  }
  std::string liberty;
  for (const OutputDifference& output : found.outputs) {
    if (output.is_small()) continue;
    if ((liberty = liberty_in_values(kernel, output)).empty()) break;
  }
  return liberty;
}

std::optional<bool> flushing_matters(const UserKernel& kernel,
                                     const std::vector<const Target*>& devices,
                                     const Variant& variant) {
  Variant flushing = variant;
  flushing.switched.insert(switch_named("subnormals"));
  for (const Target* target : devices) {
    try {
      if (flushes_only_on_request(*target))
        return difference_between(kernel.run(*target, flushing), kernel.run(*target, variant))
            .differs();
    } catch (const std::runtime_error&) {
      continue;  // The next device may serve.
    }
  }
  return std::nullopt;
}

}  // namespace clprec
