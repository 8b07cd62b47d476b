#include "host/diagnosis/kernel_faults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "host/diagnosis/casts.hpp"
#include "host/diagnosis/compare_and_swap.hpp"
#include "host/diagnosis/uninitialised.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

struct FaultKind {
  /// Part of the heading of Oclgrind's report.
  std::string_view heading;
  CauseKind kind;
  const char* change;
};

constexpr const char* stay_in_bounds =
    "Keep each index within its array or buffer: what lies outside can change at any time.";

constexpr std::string_view uninitialised_heading = "ninitialized";

constexpr auto fault_kinds = std::to_array<FaultKind>({
    {"data race", CauseKind::nondeterminism,
     "Give each work-item its own element, or use barriers or atomics."},
    {"divergence", CauseKind::barrier_divergence,
     "Every work-item of a group must reach each barrier or group copy. Move it out of the branch "
     "or loop, and do not return before it."},
    {"Invalid wait event", CauseKind::nondeterminism,
     "Wait only for the event that a group copy returns, and pass 0 to a copy that starts one."},
    {"Invalid ", CauseKind::nondeterminism, stay_in_bounds},
    {"exceeds static array size", CauseKind::nondeterminism, stay_in_bounds},
    {uninitialised_heading, CauseKind::nondeterminism, advice_to_initialise},
});

std::string report_text(const UserKernel& kernel, const OclgrindReport& report) {
  std::set<std::string> places;
  const std::string own_file = std::filesystem::path(kernel.path).filename();
  for (const OclgrindAccess& access : report.accesses) {
    if (access.line != 0)
      places.insert(fmt::format("line {}{}", access.line,
                                access.file == own_file ? "" : " of " + access.file));
  }
  return places.empty() ? report.heading
                        : fmt::format("{}, {}", report.heading, fmt::join(places, " and "));
}

}  // namespace

void KernelFaults::add_findings(const OclgrindRun& run, const Sizes& local) {
  std::map<const FaultKind*, std::vector<std::string>> found;
  for (const OclgrindReport& report : run.reports) {
    const std::string text = report_text(kernel_, report);
    const auto* kind =
        std::find_if(fault_kinds.begin(), fault_kinds.end(),
                     [&](const FaultKind& k) { return report.heading.contains(k.heading); });
    std::string note;
    if (read_for_swap(kernel_, report)) {
      note = fmt::format(
          "Oclgrind reports: {}. That read gives a compare-and-swap its expected value, which the "
          "swap checks, so it is not counted.",
          text);
    } else if (kind == fault_kinds.end()) {
      note = fmt::format("Oclgrind also reports: {}.", text);
    } else if (reported_.insert(text).second) {
      found[kind].push_back(text);
    }
    if (!note.empty() && noted_.size() < 20 && noted_.insert(note).second)
      diagnosis_.notes.push_back(note);
  }
  // A kernel that crashes keeps exit status 3, and the report says why it crashed.
  const bool has_crashed = std::any_of(diagnosis_.devices.begin(), diagnosis_.devices.end(),
                                       [](const DeviceDiagnosis& d) { return !d.problem.empty(); });
  for (const auto& [kind, texts] : found) {
    const std::string list = fmt::format("{}", fmt::join(at_most(texts, 6), "; "));
    if (has_crashed && kind->change == stay_in_bounds) {
      diagnosis_.notes.push_back(fmt::format("Oclgrind also reports: {}.", list));
      continue;
    }
    diagnosis_.causes.push_back(
        {kind->kind,
         "",
         fmt::format("In work-groups of {}, Oclgrind reports: {}.", shape_text(local), list),
         kind->change,
         true,
         {},
         true});
  }
}

void KernelFaults::check_behind_swaps(const OclgrindRun& run, const Sizes& local) {
  std::vector<OclgrindAccess> reads;
  for (const OclgrindReport& report : run.reports) {
    if (const auto read = read_for_swap(kernel_, report)) reads.push_back(*read);
  }
  if (reads.empty()) return;
  const UserKernel changed = with_atomic_reads(kernel_, reads);
  OclgrindRun second = oclgrind_.for_kernel(changed).run({local}, Oclgrind::Check::races);
  const auto is_known = [&reads](const OclgrindReport& report) {
    return std::any_of(
        report.accesses.begin(), report.accesses.end(), [&reads](const OclgrindAccess& access) {
          return std::any_of(reads.begin(), reads.end(), [&access](const OclgrindAccess& read) {
            return read.file == access.file && read.line == access.line &&
                   read.column == access.column;
          });
        });
  };
  const bool is_unchecked = std::erase_if(second.reports, is_known) != 0 || !second.problem.empty();
  const std::string note =
      "other plain reads of the value that is swapped were not checked for races";
  if (is_unchecked && noted_.insert(note).second) diagnosis_.unchecked.push_back(note);
  add_findings(second, local);
}

const OclgrindRun& KernelFaults::check(const Sizes& local) {
  if (runs_.contains(local)) return runs_.at(local);
  const OclgrindRun& run = runs_[local] = oclgrind_.run({local}, Oclgrind::Check::races);
  const std::size_t known = reported_.size();
  add_findings(run, local);
  check_behind_swaps(run, local);
  std::string remark =
      !oclgrind_.is_installed()
          ? "not run; install oclgrind to find the races and divergent barriers that repeats miss"
      : reported_.size() > known ? "faults"
      : !run.problem.empty()     ? "not finished: " + run.problem
      : known != 0               ? "no other fault"
                                 : "no race";
  if (run.is_partial && run.problem.empty()) remark += " in the first and the last work-group";
  if (runs_.size() == 1 || oclgrind_.is_installed())
    diagnosis_.steps.emplace_back(
        runs_.size() == 1 ? "Oclgrind" : "Oclgrind, work-groups of " + shape_text(local), remark);
  return run;
}

std::string KernelFaults::check_closely(const Sizes& local) {
  if (close_checks_.contains(local)) return close_checks_.at(local);
  const OclgrindRun& races = check(local);
  std::string problem = races.problem;
  if (problem.empty() && races.is_partial && !are_found()) {
    const OclgrindRun whole = oclgrind_.run({local}, Oclgrind::Check::races, true);
    add_findings(whole, local);
    check_behind_swaps(whole, local);
    problem = whole.problem;
  }
  if (problem.empty() && !are_found()) {
    // The optimiser would give an uninitialised variable a value of its choice.
    OclgrindRun values =
        oclgrind_.run({local, {CauseKind::optimisation}}, Oclgrind::Check::uninitialised, true);
    problem = values.problem;
    // Oclgrind also reports values that reach no result, such as a vector's unused lane.
    const auto is_of_value = [](const OclgrindReport& report) {
      return report.heading.contains(uninitialised_heading);
    };
    const auto first = std::ranges::find_if(values.reports, is_of_value);
    if (ignores_filling_ && first != values.reports.end()) {
      problem = fmt::format("it reports '{}', though filling such memory changes no result",
                            report_text(kernel_, *first));
      std::erase_if(values.reports, is_of_value);
    }
    add_findings(values, local);
  }
  return close_checks_[local] =
             are_found() ? "the kernel has a fault"
             : problem.empty()
                 ? ""
                 : "Oclgrind did not rule out a race or an uninitialised value, since " + problem;
}

void KernelFaults::check_initialisation(const Target& target, const Sizes& local,
                                        const Observations& seen) {
  if (are_found()) return;
  const std::string unchecked = "reads of uninitialised memory were not looked for";
  if (!kernel_.reach.is_complete)
    return diagnosis_.unchecked.push_back(unchecked + ", since Clang has not read the source");
  try {
    if (const auto cause = find_uninitialised(kernel_, target, local, seen)) {
      reported_.insert(cause->evidence);
      diagnosis_.causes.push_back(*cause);
    } else {
      ignores_filling_ = true;
    }
  } catch (const KernelFailure& failure) {
    diagnosis_.unchecked.push_back(fmt::format("{}: {}", unchecked, first_line(failure.what())));
  }
}

void KernelFaults::check_cast_ranges(const Target& target, const Sizes& local) {
  if (are_found()) return;
  Workload workload = kernel_.lowered(local);
  const std::vector<ResultRead> results = read_outputs(diagnosis_, workload);
  const CastFindings found = check_casts(workload, results, data_of(kernel_.arguments), target);
  has_bad_cast_ = !found.causes.empty();
  diagnosis_.causes.append_range(found.causes);
  for (const std::string& note : found.notes) {
    if (noted_.insert(note).second) diagnosis_.notes.push_back(note);
  }
  if (!found.unchecked.empty() && noted_.insert(found.unchecked).second)
    diagnosis_.unchecked.push_back(found.unchecked);
}

}  // namespace clprec
