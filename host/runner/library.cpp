#include "host/runner/library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/model/call_source.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

/// What libraries without overloads put after a function's name, as in expf, exp_f32 or exp_float4.
std::set<std::string> suffixes_for(const Format& type, int width) {
  const std::string lanes = width == 1 ? "" : std::to_string(width);
  // A scalar's name may have overloads for vectors.
  std::set<std::string> suffixes = width == 1 ? std::set<std::string>() : suffixes_for(type, 1);
  for (const std::string& word :
       {fmt::format("{}{}", type.name[0], lanes), fmt::format("{}{}", type.name, lanes),
        fmt::format("f{}{}{}", 8 * type.bytes, width == 1 ? "" : "x", lanes), lanes})
    suffixes.insert({word, "_" + word});
  return suffixes;
}

class LibraryMatcher {
 public:
  LibraryMatcher(const ImplName& impl, const std::vector<DefinedFunction>& functions) {
    const std::size_t star = impl.function.find('*');
    const std::string prefix = impl.function.substr(0, star);
    const std::string suffix = impl.function.substr(star + 1);
    for (const DefinedFunction& function : functions) {
      const std::string& name = function.name;
      if (name.size() > prefix.size() + suffix.size() && name.starts_with(prefix) &&
          name.ends_with(suffix))
        by_stem_.emplace(name.substr(prefix.size(), name.size() - prefix.size() - suffix.size()),
                         &function);
    }
    for (Job& job : plan_jobs({})) {
      job.user_code.emplace();
      if (job.facility() == job.function->spelling.facility) jobs_.push_back(job);
      names_.insert(job.function->name);
    }
    for (const bool has_suffix : {false, true}) {
      for (const Job& job : jobs_) {
        for (const int width : job.widths) match(job, width, has_suffix);
      }
    }
  }

  /// Null if no function stands for the case.
  const DefinedFunction* function_for(CaseKey key) const {
    key.mode = text_of(Mode::standard).name;
    const auto found = matches_.find(key);
    return found == matches_.end() ? nullptr : found->second;
  }

  std::vector<UnmatchedFunction> unmatched() const {
    std::vector<UnmatchedFunction> all;
    for (const auto& [stem, function] : by_stem_) {
      if (matched_.contains(function)) continue;
      all.push_back({function->name, function->signature,
                     reasons_.contains(function) ? reasons_.at(function)
                     : names_.contains(stem)
                         ? fmt::format("no overload of {} has this signature", stem)
                         : "its name is not that of a function that clprec tests"});
    }
    return all;
  }

 private:
  /// With log and log4, but no scalar log2, a log2 of float2 may be the log of two lanes.
  bool may_end_in_width(const std::string& stem, int width) const {
    const std::string shorter = stem.substr(0, stem.size() - 1);
    return width != 1 && stem == shorter + std::to_string(width) && by_stem_.count(stem) == 1 &&
           names_.contains(shorter) && by_stem_.contains(shorter + "4");
  }

  void match(const Job& job, int width, bool has_suffix) {
    const std::string name(job.overloaded_name().empty() ? job.function->name
                                                         : job.overloaded_name());
    const std::string signature = signature_of(job, width);
    for (const std::string& suffix :
         has_suffix ? suffixes_for(*job.format, width) : std::set<std::string>{""}) {
      const std::string stem = name + suffix;
      // modf is never read as mod with a suffix, nor exp2 as exp.
      if (has_suffix && names_.contains(stem)) continue;
      for (auto [entry, last] = by_stem_.equal_range(stem); entry != last; ++entry) {
        const DefinedFunction* function = entry->second;
        if (function->signature != signature) continue;
        if (!has_suffix && may_end_in_width(stem, width)) {
          reasons_[function] = "the last digit of its name may be the width of its vectors";
        } else if (const auto [taken, is_new] = matches_.emplace(job.key(width), function);
                   is_new) {
          matched_.insert(function);
        } else {
          reasons_[function] =
              fmt::format("{} stands for {} already", taken->second->name, case_name(taken->first));
        }
      }
    }
  }

  /// By the part of the name that the * stands for.
  std::multimap<std::string, const DefinedFunction*> by_stem_;
  std::vector<Job> jobs_;
  std::set<std::string> names_;
  std::map<CaseKey, const DefinedFunction*> matches_;
  std::set<const DefinedFunction*> matched_;
  std::map<const DefinedFunction*, std::string> reasons_;
};

/// A part of `job` for each function of the library that stands for some of its widths.
std::vector<Job> parts_of(const Job& job, const LibraryMatcher& matcher) {
  std::map<std::string, std::vector<int>> widths_by_name;
  for (const int width : job.widths) {
    if (const DefinedFunction* function = matcher.function_for(job.key(width)))
      widths_by_name[function->name].push_back(width);
  }
  std::vector<Job> parts;
  for (const auto& [name, widths] : widths_by_name) {
    Job& part = parts.emplace_back(job);
    part.widths = widths;
    part.user_code.value().name = name;
  }
  return parts;
}

/// Those that the file defines on any device and in any mode, each once.
std::vector<DefinedFunction> all_functions(const ImplOutline& outline) {
  std::vector<DefinedFunction> all;
  std::set<std::string> seen;
  for (const auto& [build, functions] : outline.functions) {
    for (const DefinedFunction& function : functions) {
      if (seen.insert(function.name + " " + function.signature).second) all.push_back(function);
    }
  }
  return all;
}

[[noreturn]] void reject_library(const ImplName& impl, const Library& library,
                                 const std::string& lacking) {
  std::vector<std::string> lines{fmt::format("{} defines no function {} that stands for {}",
                                             impl.path, impl.function, lacking)};
  for (const UnmatchedFunction& function : library.unmatched)
    lines.push_back(fmt::format("{}, {}: {}", function.name, function.signature, function.reason));
  lines = at_most(lines, 10);
  if (!library.problem.empty()) lines.push_back("Clang says: " + library.problem);
  throw Untestable(fmt::format("{}", fmt::join(lines, "\n")));
}

}  // namespace

void use_library(const RunConfig& config, RunPlan& plan) {
  const ImplName& impl = config.impl.value();
  const std::vector<DefinedFunction> functions = all_functions(impl.outline.value());
  const LibraryMatcher matcher(impl, functions);
  const Library& library = plan.run.library.emplace(
      Library{impl.path + ":" + impl.function, matcher.unmatched(), impl.outline.value().problem});
  std::vector<Job> jobs;
  std::set<std::string> found;
  for (Job& job : plan.jobs) {
    job.user_code = plan.user_code;
    for (Job& part : parts_of(job, matcher)) {
      found.insert(job.function->name);
      jobs.push_back(std::move(part));
    }
    for (const int width : job.widths) {
      if (matcher.function_for(job.key(width)) == nullptr)
        plan.not_in_library.insert(job.key(width));
    }
  }
  // A gate must not pass because a function has gone.
  const std::vector<std::string> names = function_names();
  for (const std::string& word : split_lists("--function", config.cases.functions)) {
    if (!found.contains(word) && std::ranges::contains(names, word))
      reject_library(impl, library, word);
  }
  if (jobs.empty()) reject_library(impl, library, "a selected built-in");
  plan.jobs = std::move(jobs);
}

void fit_library(const ImplName& impl, const DeviceInfo& device, std::vector<Job>& jobs) {
  std::map<Mode, LibraryMatcher> matchers;
  for (Job& job : std::exchange(jobs, {})) {
    const auto& functions = impl.outline.value().functions.at({device.index, job.mode});
    for (Job& part : parts_of(job, matchers.try_emplace(job.mode, impl, functions).first->second)) {
      for (const int width : part.widths) std::erase(job.widths, width);
      jobs.push_back(std::move(part));
    }
    if (job.widths.empty()) continue;
    if (job.as<work::Skip>() == nullptr)
      job.work = work::Skip{"the library does not define the function under this device's macros"};
    jobs.push_back(std::move(job));
  }
}

}  // namespace clprec
