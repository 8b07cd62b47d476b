// Sentences that the terminal and the documents share.
#include <fmt/format.h>

#include <algorithm>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "reference/spec/finding.hpp"

namespace clprec {

std::string call_text(const CaseResult& c, const Witness& witness) {
  return fmt::format("{}({}) = {}, want {}", c.function, arguments_text(witness.hex.args),
                     witness.hex.got, witness.hex.rounded);
}

std::string failure_text(const CaseResult& c, const Witness& witness) {
  const Finding finding = finding_named(witness.rule);
  return fmt::format("{}: {}",
                     finding == Finding::bound ? fmt::format("{} ulp, over the bound of {}",
                                                             ulp_text(witness.ulp, 2), c.bound)
                                               : std::string(text_of(finding).meaning),
                     call_text(c, witness));
}

std::string failure_text(const CaseResult& c) {
  return (c.witnesses.empty() ? "fail" : failure_text(c, c.witnesses.front())) +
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
  const char* bad = run.diff ? "FAIL: worse than the baseline"
                             : "FAIL: some results break the OpenCL specification";
  const char* good = run.diff ? "PASS: no regression from the baseline"
                              : "PASS: no result breaks the OpenCL specification";
  return fmt::format(
      "{} ({} effort, seed {}, {}{}{})",
      status == ExitStatus::violation    ? bad
      : status == ExitStatus::incomplete ? "INCOMPLETE: not everything could be tested"
                                         : good,
      printable(run.effort), run.seed,
      run.shard ? fmt::format("shard {}/{}, ", run.shard->index, run.shard->count) : "",
      run.unfinished ? "unfinished after " : "", duration_text(run.seconds));
}

}  // namespace clprec
