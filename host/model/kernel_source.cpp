#include "host/model/kernel_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "host/model/call_source.hpp"
#include "host/model/constant_source.hpp"
#include "host/support/build_options.hpp"
#include "kernels/sources.hpp"

namespace clprec {
namespace {

/// A kernel's first argument selects a job and a width. For a job in mode `folded`, adding this to
/// it selects the same call on arguments loaded at run time.
constexpr int run_time_choice_offset = 32;

/// Sharing a program saves parsing the built-ins' header again, and sharing a kernel saves linking.
/// But the time to compile a kernel grows faster than its size.
constexpr std::size_t most_in_program = 24;
constexpr std::size_t most_in_kernel = 6;

bool shares_kernel(const Job& job, bool share) {
  return share && job.function->spelling.shares_kernel && !job.user_code &&
         !writes_arguments(job.mode);
}

bool forbids_contraction(const Job& job) { return job.function->contraction == Contraction::off; }

bool fit_one_program(const Job& a, const Job& b) {
  const auto traits = [](const Job& job) {
    return std::tuple(job.mode, shares_kernel(job, true), forbids_contraction(job),
                      job.user_code ? std::string_view(job.user_code->source) : "", job.facility());
  };
  return traits(a) == traits(b);
}

std::string cases(const KernelPlan::Part& part) {
  const Job& job = *part.job;
  const KernelEntry& entry = *part.entry;
  unsigned widths = 0;
  for (const int width : part.widths) widths |= 1U << width;
  std::string text = fmt::format("// {}\n#define CALL(N, AT) {}\n", job.name(), call_source(job));
  text += fmt::format("#define LOAD(N, COUNT) {}\n", load_source(job));
  if (!job.literals().empty() || job.mode == Mode::literal) {
    text += fmt::format(
        "  case {}: {{\n{}  }} break;\n", entry.first_choice + job.widths.front(),
        job.mode == Mode::literal ? constant_calls_source(job) : literal_calls_source(job));
  }
  return text + fmt::format("#define FIRST {}\n#define WIDTHS {}\n{}",
                            (job.literals().empty() ? entry : entry.at_run_time()).first_choice,
                            job.mode == Mode::literal ? 0 : widths, kernels::sweep);
}

/// The entry of the first of the jobs that share a kernel.
KernelEntry shared_entry(std::span<const Job* const> jobs, std::string kernel) {
  const Job& first = *jobs.front();
  KernelEntry entry{std::move(kernel)};
  entry.shared = jobs.size() > 1;
  entry.facility = first.facility();
  entry.channel = first.function->spelling.channel;
  for (const Job* job : jobs) {
    entry.inputs = std::max(entry.inputs, job->function->arguments.size());
    entry.outputs = std::max(entry.outputs, job->function->outputs.size());
  }
  // With a single case, the kernel has no branch.
  entry.can_idle = entry.shared || first.widths.size() > 1 || !first.literals().empty() ||
                   first.as<work::Bisect>() != nullptr;
  return entry;
}

/// A kernel's text up to its first case.
std::string kernel_opening(const KernelPlan& kernel) {
  const KernelPlan::Part& first = kernel.parts.front();
  const KernelEntry& entry = *first.entry;
  std::string text = fmt::format("\nkernel void {}(int choice", kernel.name);
  for (std::size_t a = 0; a < entry.inputs; ++a)
    text += fmt::format(", global const void* restrict in{}", a);
  for (std::size_t o = 0; o < entry.outputs; ++o)
    text += fmt::format(", global void* restrict out{}", o);
  return text +
         fmt::format("{}) {{\n{}  const size_t i = get_global_id(0);\n  switch ({}) {{\n",
                     facility_parameter(entry.facility), facility_declaration(entry.facility),
                     kernel.chooses() ? "choice"
                                      : std::to_string(entry.first_choice + first.widths.front()));
}

BuildOptions all_options(const Job& job, const DeviceInfo& device) {
  BuildOptions options =
      parse_build_options(options_of(job.mode, job.function->standard).value_or(""));
  options.add(job.options);
  // The default is OpenCL C 1.x, which has no relaxed bounds, collectives or atomic floats.
  if ((is_unsafe(job.mode) || needs_opencl_c_2(job.facility())) && device.has_relaxed_bounds() &&
      options.standard().empty() && job.mode != Mode::spirv)
    options.flags.push_back("-cl-std=CL" + device.c_version);
  if (job.user_code && job.user_code->source.contains("include"))
    options.folders.push_back(std::filesystem::absolute(job.user_code->path).parent_path());
  return options;
}

}  // namespace

KernelEntry KernelEntry::at_run_time() const {
  KernelEntry loading = *this;
  loading.first_choice += run_time_choice_offset;
  loading.literal_calls = 0;
  return loading;
}

std::string c_string(std::string_view text, std::string_view after_newline) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    if (c == '\n') {
      literal += fmt::format("\\n{}", after_newline);
    } else if (c < ' ' || c > '~' || c == '?') {
      literal += fmt::format("\\{:03o}", c);
    } else {
      literal += fmt::format("{}{:c}", c == '"' || c == '\\' ? "\\" : "", c);
    }
  }
  return literal + '"';
}

std::string_view facility_parameter(Facility facility) {
  if (has_global_scratch(facility)) return ", global void* scratch";
  if (facility == Facility::image_to_read) return ", read_only image2d_t image";
  return facility == Facility::image_to_write ? ", write_only image2d_t image" : "";
}

std::string facility_declaration(Facility facility) {
  if (!has_local_scratch(facility)) return "";
  return fmt::format("  local uint16 scratch[{}] __attribute__((aligned(128)));\n",
                     local_scratch_bytes / 64);
}

std::string pragma_for(const Format& format) {
  return format.type == Type::f32
             ? ""
             : fmt::format("#pragma OPENCL EXTENSION cl_khr_fp{} : enable\n", 8 * format.bytes);
}

std::string pragmas(std::span<const Job> jobs) {
  std::string text;
  for (const Format* format : {&binary16, &binary64}) {
    if (std::any_of(jobs.begin(), jobs.end(),
                    [format](const Job& job) { return job.needs(*format); })) {
      text += pragma_for(*format);
    }
  }
  if (!jobs.empty() && jobs[0].facility() == Facility::sub_group)
    text += "#ifdef cl_khr_subgroups\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n#endif\n";
  for (const char* kind : {"base", "extended"}) {
    if (jobs.empty() || !is_atomic(jobs[0].facility())) break;
    text += fmt::format(
        "#ifdef cl_khr_int64_{0}_atomics\n"
        "#pragma OPENCL EXTENSION cl_khr_int64_{0}_atomics : enable\n#endif\n",
        kind);
  }
  if (!jobs.empty() && forbids_contraction(jobs[0])) text += "#pragma OPENCL FP_CONTRACT OFF\n";
  return text;
}

std::string build_options(const Job& job, const DeviceInfo& device) {
  return all_options(job, device).text();
}

std::string options_for_driver(const Job& job, const DeviceInfo& device) {
  return all_options(job, device).for_driver();
}

std::size_t batch_length(std::span<const Job> jobs, bool share) {
  if (!share) return 1;
  std::size_t count = 1;
  while (count < std::min(most_in_program, jobs.size()) && fit_one_program(jobs[0], jobs[count]))
    ++count;
  return count;
}

std::deque<std::vector<Job>> batches_for(std::vector<Job> jobs, bool share, std::size_t workers) {
  // Each worker should get several batches, so that all finish at about the same time.
  const std::size_t longest = std::max<std::size_t>(jobs.size() / workers / 6, 8);
  // Functions with a kernel of their own take long to compile, so none should come last.
  std::stable_partition(jobs.begin(), jobs.end(),
                        [](const Job& job) { return !job.function->spelling.shares_kernel; });
  std::deque<std::vector<Job>> batches;
  for (Job& job : jobs) {
    const auto open =
        std::find_if(batches.begin(), batches.end(), [&](const std::vector<Job>& batch) {
          return share && batch.size() < std::min(longest, most_in_program) &&
                 fit_one_program(batch[0], job);
        });
    (open != batches.end() ? *open : batches.emplace_back()).push_back(std::move(job));
  }
  return batches;
}

std::string user_source(const UserCode& code) {
  // A driver's cache of programs may not notice that an included file has changed.
  return fmt::format(
      "{}#line 1 {}\n{}\n\n#line 1 \"clprec's call of it\"\n",
      code.includes.empty() ? "" : fmt::format("enum {{ clprec_includes_{} }};\n", code.includes),
      c_string(code.path, ""), code.source);
}

std::vector<KernelEntry> kernel_entries(std::span<const Job> jobs, bool share, DeviceKind kind) {
  // The search for a hang needs a kernel that can idle.
  const auto parts_scalars = [kind](const Job& job) {
    return kind != DeviceKind::gpu && std::ranges::contains(job.widths, 1) &&
           job.as<work::Bisect>() == nullptr;
  };
  std::vector<std::vector<const Job*>> groups;
  std::optional<std::size_t> open;
  for (const Job& job : jobs) {
    if (!shares_kernel(job, share) || (parts_scalars(job) && job.widths.size() == 1)) {
      groups.push_back({&job});
    } else if (open && groups[*open].size() < most_in_kernel) {
      groups[*open].push_back(&job);
    } else {
      open = groups.size();
      groups.push_back({&job});
    }
  }
  const auto name = [&jobs](const Job* job) {
    return fmt::format("test_{}_{}_{}", job->function->name, job->format->name, job - jobs.data());
  };
  std::vector<KernelEntry> entries(jobs.size());
  for (const std::vector<const Job*>& group : groups) {
    KernelEntry next = shared_entry(group, name(group.front()));
    for (const Job* job : group) {
      KernelEntry& entry = entries[job - jobs.data()] = next;
      entry.literal_calls = job->literals().size();
      if (parts_scalars(*job) && job->widths.size() > 1)
        entry.scalar_kernel = name(job) + "_scalar";
      next.first_choice += 2 * run_time_choice_offset;
    }
  }
  return entries;
}

std::vector<KernelPlan> kernel_plans(std::span<const Job> jobs,
                                     std::span<const KernelEntry> entries) {
  std::vector<KernelPlan> plans;
  for (std::size_t j = 0; j < jobs.size(); ++j) {
    for (const int width : jobs[j].widths) {
      const std::string& name = entries[j].kernel_for(width);
      const auto found = std::find_if(plans.begin(), plans.end(),
                                      [&](const KernelPlan& plan) { return plan.name == name; });
      auto& parts =
          (found != plans.end() ? *found : plans.emplace_back(KernelPlan{name, {}})).parts;
      if (parts.empty() || parts.back().job != &jobs[j])
        parts.push_back({&jobs[j], &entries[j], {}});
      parts.back().widths.push_back(width);
    }
  }
  return plans;
}

ProgramSource program_source(std::span<const Job> jobs, bool share, DeviceKind kind) {
  ProgramSource program{std::string(kernels::support) + pragmas(jobs),
                        kernel_entries(jobs, share, kind)};
  if (!jobs.empty() && jobs[0].user_code) program.text += user_source(*jobs[0].user_code);
  for (const KernelPlan& kernel : kernel_plans(jobs, program.entries)) {
    program.text += kernel_opening(kernel);
    for (const KernelPlan::Part& part : kernel.parts) program.text += cases(part);
    program.text += "  }\n}\n";
  }
  return program;
}

}  // namespace clprec
