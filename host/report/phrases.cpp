// Sentences that the terminal and the documents share.
#include <fmt/format.h>

#include <algorithm>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "reference/spec/finding.hpp"

namespace clprec {
namespace {

const char* gate_failure(const Diff& diff) {
  bool is_worse = false;
  for (const DeviceDiff& device : diff.devices) {
    is_worse = is_worse || device.is_missing() ||
               std::any_of(device.changes.begin(), device.changes.end(), [](const CaseChange& c) {
                 return c.fails && c.kind != ChangeKind::fixed;
               });
  }
  if (diff.known.empty())
    return is_worse ? "FAIL: worse than the baseline" : "FAIL: a failure of the baseline is fixed";
  return is_worse ? "FAIL: worse than the known failures"
                  : "FAIL: a known failure is fixed; --write-known updates the file";
}

}  // namespace

std::string call_text(const CaseResult& c, const Witness& witness) {
  return fmt::format("{}({}) = {}, want {}", c.function, arguments_text(witness.hex.args),
                     witness.hex.got, witness.hex.rounded);
}

std::string broken_rule_text(const CaseWitness& shown) {
  const Finding finding = finding_named(shown.witness.rule);
  return finding == Finding::bound ? fmt::format("{} ulp, over the bound of {}",
                                                 ulp_text(shown.witness.ulp, 2), shown.bound)
                                   : std::string(text_of(finding).meaning);
}

std::string vector_call_text(const CaseWitness& shown, CallText Witness::*radix) {
  const Witness& witness = shown.witness;
  const CallText& call = witness.*radix;
  const bool shows_lanes =
      radix == &Witness::hex && !witness.vector.empty() && witness.vector != call.args;
  return fmt::format("{}({}){} = {}, want {}", shown.key.function,
                     arguments_text(shows_lanes ? witness.vector : call.args),
                     shows_lanes ? fmt::format(" lane {}", witness.lane) : "", call.got,
                     call.rounded);
}

std::string fault_facts(const Fault& fault) {
  const bool by_search = fault.shown.witness.found_by == FoundBy::search;
  constexpr std::array cts_texts{"the CTS misses it", "unknown if the CTS catches it",
                                 "the CTS catches it"};
  return fmt::format("{}, {}; OpenCL C {}; width{} {}; {} case{}; {}{}{}",
                     name_in(grade_names, fault.grade), name_in(harm_names, fault.harm),
                     fault.section, fault.widths.size() == 1 ? "" : "s",
                     fmt::join(fault.widths, ","), with_commas(fault.cases.size()),
                     fault.cases.size() == 1 ? "" : "s", name_in(cts_texts, fault.cts),
                     by_search ? "; found by the search" : "",
                     fault.is_nondeterministic ? "; NONDETERMINISTIC" : "");
}

std::string failure_text(const CaseResult& c, const Witness& witness) {
  return fmt::format("{}{}: {}", broken_rule_text({c.key(), c.bound, witness}),
                     witness.is_disputed() ? " (disputed)" : "", call_text(c, witness));
}

std::string failure_text(const CaseResult& c) {
  return (!c.witnesses.empty() ? failure_text(c, c.witnesses.front())
          : c.reason.empty()   ? "fail"
                               : c.reason) +
         (c.nondeterministic == true ? " (nondeterministic)" : "");
}

std::vector<std::string> status_counts(const DeviceResult& device) {
  std::vector<std::string> counts;
  for (const Status status :
       {Status::fail, Status::error, Status::pass, Status::measured, Status::skip}) {
    counts.push_back(std::to_string(
        std::count_if(device.results.begin(), device.results.end(),
                      [status](const CaseResult& c) { return c.status == status; })));
  }
  return counts;
}

std::string verdict_line(const Run& run) {
  const ExitStatus status = exit_status(run);
  const bool has_known = run.diff && !run.diff->known.empty();
  const char* bad =
      run.diff ? gate_failure(*run.diff) : "FAIL: some results break the OpenCL specification";
  const auto has = [&run](Grade grade) {
    return std::any_of(run.devices.begin(), run.devices.end(), [grade](const DeviceResult& d) {
      return std::any_of(d.faults.begin(), d.faults.end(),
                         [grade](const Fault& f) { return f.grade == grade; });
    });
  };
  if (!run.diff && !run.is_of_fuzz() && !has(Grade::certain) &&
      (run.strict || run.rules < rules_version))
    bad = run.strict ? "FAIL: some results break a disputed rule, under --strict"
                     : "FAIL: by the rules of the clprec that made the run";
  const char* good = has_known  ? "PASS: no failure beyond the known ones"
                     : run.diff ? "PASS: no regression from the baseline"
                     : has(Grade::disputed)
                         ? "PASS: only disputed rules are broken, which --strict would fail"
                         : "PASS: no result breaks the OpenCL specification";
  return fmt::format(
      "{} ({}, seed {}, {}{}{})",
      status == ExitStatus::violation    ? bad
      : status == ExitStatus::incomplete ? "INCOMPLETE: not everything could be tested"
                                         : good,
      run.is_of_fuzz() ? "random programs" : printable(run.effort) + " effort", run.seed,
      run.shard ? fmt::format("shard {}/{}, ", run.shard->index, run.shard->count) : "",
      run.unfinished ? "unfinished after " : "", duration_text(run.seconds));
}

}  // namespace clprec
