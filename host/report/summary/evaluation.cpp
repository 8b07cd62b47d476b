#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "reference/spec/finding.hpp"

namespace clprec {
namespace {

std::string call_text(const CaseResult& reference, CallText Witness::* radix) {
  std::vector<std::string> arguments;
  for (std::size_t a = 0; a < reference.witnesses.front().hex.args.size(); ++a) {
    arguments.push_back(join_argument(reference, radix, a));
  }
  return fmt::format("{}({})", reference.function, arguments_text(arguments));
}

std::string verdict_text(const CaseResult& result) {
  const Witness* lane = notable_lane(result);
  if (lane == nullptr)
    return fmt::format("{}: {}", name_of(result.status), printable(first_line(result.reason)));
  std::string text(result.status == Status::fail ? "FAIL" : name_of(result.status));
  if (lane->is_disputed()) text = result.status == Status::fail ? "FAIL, disputed" : "disputed";
  if (lane->rule != Finding::none) {
    text += fmt::format(": {}", text_of(lane->rule).meaning);
    if (result.witnesses.size() > 1)
      text += fmt::format(" in lane {}", lane - result.witnesses.data());
  }
  return fmt::format("{} (bound: {}{})", text, result.bound,
                     result.opencl_bound.empty() ? "" : "; in OpenCL " + result.opencl_bound);
}

}  // namespace

std::string summary(const Evaluation& evaluation) {
  const CaseResult& reference = evaluation.reference;
  std::string text = fmt::format("{} in {}, that is {}\n", call_text(reference, &Witness::hex),
                                 reference.type, call_text(reference, &Witness::decimal));
  for (const std::string& note : evaluation.notes) text += printable(note) + "\n";
  std::set<std::string> disputes;
  std::vector<Row> rows{
      {"", "hex", "decimal", "ulp", "verdict"},
      {"correctly rounded", join_lanes(reference, &Witness::hex, &CallText::rounded),
       join_lanes(reference, &Witness::decimal, &CallText::rounded), ""}};
  for (const DeviceResult& device : evaluation.run.devices) {
    const CaseResult& result = device.results.front();
    rows.push_back(
        {printable(device.device.name) + (device.device.api == Api::cuda ? " (CUDA)" : ""),
         join_lanes(result, &Witness::hex, &CallText::got),
         join_lanes(result, &Witness::decimal, &CallText::got), ulp_text(result.max_ulp, 4),
         verdict_text(result)});
    if (const Witness* lane = notable_lane(result); lane != nullptr && lane->dispute)
      disputes.insert(wrapped(fmt::format("Disputed: {}.", text_of(*lane->dispute).why)));
  }
  return fmt::format("{}\n{}{}{}", text, fmt::join(aligned(rows), ""), fmt::join(disputes, ""),
                     unavailable_text(evaluation.run.unavailable));
}

}  // namespace clprec
