// The summary of `clprec fuzz`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

std::string findings_text(const DeviceResult& device, const std::string& label, bool verbose) {
  constexpr std::size_t shown_whole = 3;
  constexpr std::string_view margin = "     ";
  if (device.faults.empty()) return "";
  std::string text = fmt::format(
      "Faults of {}, the gravest first: {}{}\n", label, device.faults.size(),
      verbose || device.faults.size() <= shown_whole ? "" : ". --verbose shows every kernel.");
  for (std::size_t i = 0; i < device.faults.size(); ++i) {
    const Fault& fault = device.faults[i];
    text += fmt::format("{:<5}{} ({})\n", fmt::format("{}{}", label, i + 1), printable(fault.title),
                        counted(device.findings.at(i).programs, "program"));
    text += indented(vector_call_text(fault.shown, &Witness::hex), margin);
    if (!verbose && i >= shown_whole) continue;
    text += indented(fault.program, fmt::format("{}| ", margin));
    if (verbose) text += indented(device.findings[i].reason, margin);
    text += indented(fault.shown.witness.replay + device.selector, margin);
  }
  return text + "\n";
}

}  // namespace

std::string fuzz_summary(const Run& run, bool verbose) {
  std::string text;
  std::string notes;
  std::vector<Row> rows{{"", "programs", "failing", "skipped", "results", "not judged", "device"}};
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    const DeviceResult& device = run.devices[d];
    const std::string label = device_label(d);
    const FuzzCounts counts = device.fuzz.value_or(FuzzCounts{});
    // With --known, the failing kernels are shown only if the run does not pass.
    if (!run.diff || verbose || exit_status(run) != ExitStatus::good)
      text += findings_text(device, label, verbose);
    for (const std::string& incident : device.incidents)
      text += fmt::format("ERROR on {}:\n{}\n", label, indented(incident, "    "));
    const double share =
        static_cast<double>(counts.unjudged) / std::max(static_cast<double>(counts.results), 1.0);
    rows.push_back({label, with_commas(device.programs.value_or(0)), with_commas(counts.failing),
                    with_commas(counts.skipped), with_commas(counts.results),
                    fmt::format("{:.1f}%", 100 * share), printable(device_name(device.device))});
    std::set<std::string> reasons;
    for (const CaseResult& result : device.results) {
      if (result.status == Status::skip && reasons.insert(result.reason).second)
        notes += fmt::format("Skipped on {}: {}\n", label, printable(result.reason));
    }
    if (counts.ungrouped != 0) {
      notes +=
          fmt::format("On {}, {} not reduced, for lack of {}.\n", label,
                      counted(counts.ungrouped, "failing program", "was", "were"),
                      device.findings.size() < most_findings ? "time" : "room among the faults");
    }
  }
  if (run.diff) text += summary(*run.diff, verbose);
  return fmt::format("{}{}{}{}{}\n", text,
                     fmt::join(run.devices.empty() ? Row{} : aligned(rows), ""), notes,
                     unavailable_text(run.unavailable), verdict_line(run));
}

}  // namespace clprec
