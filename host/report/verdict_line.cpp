// The last line of a run. A PASS says in the same sentence what it does not cover.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "reference/spec/finding.hpp"

namespace clprec {
namespace {

const char* gate_failure(const Diff& diff) {
  const bool is_worse = std::ranges::any_of(diff.devices, [](const DeviceDiff& device) {
    return std::ranges::any_of(
        device.changes, [](const CaseChange& c) { return c.fails && c.kind != ChangeKind::fixed; });
  });
  if (!is_worse && std::ranges::any_of(diff.devices, &DeviceDiff::is_missing))
    return "FAIL: a device of the baseline is missing; --pair compares two different devices";
  if (diff.known.empty())
    return is_worse ? "FAIL: worse than the baseline" : "FAIL: a failure of the baseline is fixed";
  return is_worse ? "FAIL: worse than the known failures"
                  : "FAIL: a known failure is fixed; --write-known updates the file";
}

bool has_wrong_results(const Run& run, Grade grade) {
  return std::any_of(run.devices.begin(), run.devices.end(), [grade](const DeviceResult& d) {
    return std::any_of(d.faults.begin(), d.faults.end(), [grade](const Fault& f) {
      return f.grade == grade && f.harm != Harm::no_result;
    });
  });
}

/// Such as "the OpenCL specification", for the standards of the devices on which `concerns` holds.
std::string standards_text(const Run& run, bool (*concerns)(const DeviceResult&)) {
  constexpr std::array names{"the OpenCL specification", "the C standard", "CUDA's documentation"};
  std::set<Standard> standards;
  for (const DeviceResult& device : run.devices) {
    if (concerns(device)) standards.insert(device.device.standard);
  }
  std::vector<std::string_view> texts;
  texts.reserve(standards.size());
  for (const Standard standard : standards) texts.push_back(name_in(names, standard));
  return fmt::format("{}", fmt::join(texts, " or "));
}

std::string failure_words(const Run& run) {
  if (run.diff) return gate_failure(*run.diff);
  if (!run.is_of_fuzz() && !has_wrong_results(run, Grade::certain)) {
    if (run.strict) return "FAIL: some results break a disputed rule, under --strict";
    if (run.rules < rules_version) return "FAIL: by the rules of the clprec that made the run";
  }
  return "FAIL: some results break " + standards_text(run, [](const DeviceResult& device) {
           return std::ranges::any_of(device.results,
                                      [](const CaseResult& c) { return c.status == Status::fail; });
         });
}

/// Collects the clauses that say what a PASS does not cover.
class PassLimits {
 public:
  explicit PassLimits(const Run& run) : run_(run) {
    run.is_of_fuzz() ? add_programs() : add_cases();
    if (run.diff) add_comparison(*run.diff);
    if (run.library) add_library(*run.library);
    if (run.shard && run.shard_cases == 0) clauses.emplace_back("this shard has no case");
    add(run.resumed_cases, "case", "came from the resumed run");
    add(run.unavailable.size(), "platform", "offered no device");
    if (run.rules < rules_version) clauses.emplace_back("an earlier clprec made fewer checks");
  }

  std::vector<std::string> clauses;

 private:
  /// `fact` is in the past tense, so that it fits both a singular and a plural noun.
  void add(std::uint64_t count, std::string_view noun, std::string_view fact) {
    if (count != 0) clauses.push_back(fmt::format("{} {}", counted(count, noun), fact));
  }

  void add_cases_where(std::string_view fact, bool (*holds)(const CaseResult&)) {
    std::uint64_t count = 0;
    for (const DeviceResult& device : run_.devices)
      count += std::count_if(device.results.begin(), device.results.end(), holds);
    add(count, "case", fact);
  }

  void add_cases() {
    add_cases_where("had no bound", [](const auto& c) { return c.status == Status::measured; });
    add_cases_where("erred grossly where no bound applies",
                    [](const auto& c) { return c.count_of(Finding::gross_error) != 0; });
    add_cases_where("could not run or stood in a skip list",
                    [](const auto& c) { return c.status == Status::skip; });
    add_cases_where("ended in a known error",
                    [](const auto& c) { return c.status == Status::error; });
  }

  void add_programs() {
    FuzzCounts all;
    for (const DeviceResult& device : run_.devices) {
      all.skipped += device.fuzz.value_or(FuzzCounts()).skipped;
      all.unjudged += device.fuzz.value_or(FuzzCounts()).unjudged;
    }
    add(all.skipped, "program", "needed a type that the device lacks");
    add(all.unjudged, "result", "had too many legal values to judge");
  }

  void add_comparison(const Diff& diff) {
    clauses.append_range(diff.limits);
    if (!diff.same_inputs)
      clauses.emplace_back("the inputs differ, so only verdicts were compared");
    std::uint64_t newly_checked = 0;
    std::uint64_t changed = 0;
    for (const DeviceDiff& device : diff.devices) {
      for (const CaseChange& change : device.changes) {
        newly_checked += change.kind == ChangeKind::newly_checked ? 1 : 0;
        const bool still_fails = change.after && change.after->status == Status::fail;
        changed += still_fails && change.bits_changed == true ? 1 : 0;
      }
    }
    add(newly_checked, "case", "failed a check that is newer than the baseline or known file");
    add(changed, "failing case", "gave other bits, and perhaps failed at other inputs");
  }

  void add_library(const Library& library) {
    add(library.unmatched.size(), "function", "of the library went untested");
    if (!library.problem.empty()) clauses.emplace_back("Clang may have missed some functions");
  }

  const Run& run_;
};

std::string pass_words(const Run& run) {
  const std::string claim =
      run.diff && !run.diff->known.empty() ? "no failure beyond the known ones"
      : run.diff                           ? "no regression from the baseline"
      : has_wrong_results(run, Grade::disputed)
          ? "only disputed rules are broken, which --strict would fail"
          : "no result breaks " + standards_text(run, [](const DeviceResult&) { return true; });
  const bool tried_all = std::all_of(run.devices.begin(), run.devices.end(), [&](const auto& d) {
    return std::all_of(d.results.begin(), d.results.end(), [&](const CaseResult& c) {
      return !is_judged(c.status) || (c.exhaustive && run.has_generated_inputs());
    });
  });
  const std::vector<std::string> limits = PassLimits(run).clauses;
  return fmt::format("PASS: {}{}{}{}", claim, tried_all ? "" : ", on the inputs tried",
                     limits.empty() ? "" : "; but ",
                     printable(fmt::format("{}", fmt::join(limits, "; "))));
}

}  // namespace

std::string verdict_line(const Run& run) {
  const ExitStatus status = exit_status(run);
  return fmt::format(
      "{} ({}, seed {}, {}{}{})",
      status == ExitStatus::violation    ? failure_words(run)
      : status == ExitStatus::incomplete ? "INCOMPLETE: not everything could be tested"
                                         : pass_words(run),
      run.is_of_fuzz() ? "random programs" : printable(run.effort) + " effort", run.seed,
      run.shard ? fmt::format("shard {}/{}, ", run.shard->index, run.shard->count) : "",
      run.unfinished ? "unfinished after " : "", duration_text(run.seconds));
}

}  // namespace clprec
