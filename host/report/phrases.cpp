// Sentences that the terminal and the documents share.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "reference/spec/finding.hpp"

namespace clprec {
namespace {

/// An output that was not written still holds clprec's marker, which the device did not return.
std::string result_text(const Witness& witness, const CallText& call) {
  const bool is_marker = witness.rule == Finding::unwritten && witness.status != Status::error;
  return is_marker ? call.got + " (not written)" : call.got;
}

}  // namespace

std::string call_text(const CaseResult& c, const Witness& witness) {
  return fmt::format("{}({}) = {}, want {}", c.function, arguments_text(witness.hex.args),
                     result_text(witness, witness.hex), witness.hex.rounded);
}

std::string broken_rule_text(const CaseWitness& shown) {
  const Finding finding = shown.witness.rule;
  return finding == Finding::bound ? fmt::format("{} ulp, over the bound of {}",
                                                 ulp_text(shown.witness.ulp, 2), shown.bound)
                                   : std::string(text_of(finding).meaning);
}

std::string vector_call_text(const CaseWitness& shown, CallText Witness::* radix) {
  const Witness& witness = shown.witness;
  const CallText& call = witness.*radix;
  const bool shows_lanes =
      radix == &Witness::hex && !witness.vector.empty() && witness.vector != call.args;
  return fmt::format("{}({}){} = {}, want {}", shown.key.function,
                     arguments_text(shows_lanes ? witness.vector : call.args),
                     shows_lanes ? fmt::format(" lane {}", witness.lane) : "",
                     result_text(witness, call), call.rounded);
}

std::string fault_facts(const Fault& fault) {
  const bool by_search = fault.shown.witness.found_by == FoundBy::search;
  constexpr std::array cts_texts{"the CTS misses it", "unknown if the CTS catches it",
                                 "the CTS catches it"};
  const bool is_of_opencl = fault.standard == Standard::opencl;
  return fmt::format(
      "{}, {}; {}{}{}; width{} {}; {}{}{}{}{}", name_in(grade_names, fault.grade),
      name_in(harm_names, fault.harm),
      fault.document.empty() ? text_of(fault.standard).document : fault.document,
      fault.section.empty() ? "" : " ", fault.section, fault.widths.size() == 1 ? "" : "s",
      fmt::join(fault.widths, ","), counted(fault.cases.size(), "case"), is_of_opencl ? "; " : "",
      is_of_opencl ? name_in(cts_texts, fault.cts) : "", by_search ? "; found by the search" : "",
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

}  // namespace clprec
