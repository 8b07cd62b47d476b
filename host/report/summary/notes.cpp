// Remarks on a run: where it was screened, and legal choices of a device that change results.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// One line for each mode: the commoner behaviour, and the cases that have the other.
std::string contraction_lines(const DeviceResult& device, const std::string& label, bool verbose) {
  std::map<std::string, std::map<std::string, std::set<std::string>>> by_mode;
  for (const CaseResult& result : device.results) {
    if (result.contraction)
      by_mode[result.mode][*result.contraction].insert(result.function + " " + result.type);
  }
  std::string text;
  for (const auto& [mode, behaviours] : by_mode) {
    const bool is_default = mode == text_of(Mode::standard).name;
    if (!verbose && !is_default && by_mode.contains("default") &&
        behaviours == by_mode.at("default"))
      continue;
    const auto usual = std::max_element(
        behaviours.begin(), behaviours.end(),
        [](const auto& a, const auto& b) { return a.second.size() < b.second.size(); });
    const std::string head =
        fmt::format("Contraction on {}{}: {}", label, mode_suffix(mode), usual->first);
    if (behaviours.size() == 1) text += head + "\n";
    for (const auto& [behaviour, names] : behaviours) {
      if (behaviour != usual->first)
        text += folded(fmt::format("{}, but {} in", head, behaviour),
                       at_most({names.begin(), names.end()}, verbose ? SIZE_MAX : 8));
    }
  }
  return text;
}

std::string folding_lines(const DeviceResult& device, const std::string& label, bool verbose) {
  std::vector<std::string> lines;
  std::vector<std::string> names;
  for (const CaseResult& result : device.results) {
    if (!result.folding || result.folding->differences == 0) continue;
    const Folding& folding = *result.folding;
    names.push_back(result.function + " " + result.type);
    lines.push_back(fmt::format("    {} {}({}) is {} folded and {} at run time ({} of {})\n",
                                result.type, result.function, arguments_text(folding.args),
                                folding.folded, folding.run_time, folding.differences,
                                result.inputs));
  }
  if (names.empty()) return "";
  if (!verbose) lines.resize(1);
  return fmt::format("{}{}",
                     folded("Note, on " + label + " literals give other legal results in",
                            at_most(names, verbose ? SIZE_MAX : 8)),
                     fmt::join(lines, ""));
}

/// The example is of a failing case, if any of those differs.
std::string language_lines(const DeviceResult& device, const std::string& label, bool verbose) {
  std::vector<const CaseResult*> differing;
  std::size_t compared = 0;
  for (const CaseResult& result : device.results) {
    compared += result.opencl_c ? 1 : 0;
    if (result.opencl_c && result.opencl_c->differences != 0) differing.push_back(&result);
  }
  if (compared == 0) return "";
  if (differing.empty())
    return fmt::format("On {}, SPIR-V and OpenCL C agree in {}.\n", label,
                       counted(compared, "case"));
  std::stable_partition(differing.begin(), differing.end(),
                        [](const CaseResult* c) { return c->status == Status::fail; });
  std::vector<std::string> names;
  std::string examples;
  for (const CaseResult* result : differing) {
    const std::string name = printable(result->function + " " + result->type);
    if (std::ranges::contains(names, name)) continue;
    names.push_back(name);
    const LanguageDifference& found = result->opencl_c.value();
    if (!verbose && names.size() > 3) continue;
    examples +=
        indented(fmt::format("{}({}) is {} in SPIR-V and {} in OpenCL C ({} of {})",
                             case_name({result->function, result->type, result->width, "default"}),
                             arguments_text(found.args), found.spirv, found.opencl_c,
                             with_commas(found.differences), with_commas(found.inputs)),
                 "    ");
  }
  return folded(fmt::format("On {}, SPIR-V and OpenCL C differ in {} of {}, of", label,
                            with_commas(differing.size()), counted(compared, "case")),
                at_most(names, verbose ? SIZE_MAX : 8)) +
         examples;
}

std::string screen_lines_of(const DeviceResult& device, const std::string& label, bool verbose) {
  std::map<std::string, int> reasons;
  int on_device = 0;
  for (const CaseResult& result : device.results) {
    on_device += result.screen == ScreenPlace::device ? 1 : 0;
    if (!result.screen_note.empty()) ++reasons[printable(first_line(result.screen_note))];
  }
  std::vector<std::string> lines;
  if (on_device != 0)
    lines.push_back(fmt::format("Screened on device {}: {}", label, counted(on_device, "case")));
  for (const auto& [reason, cases] : reasons)
    lines.push_back(fmt::format("Screened on the host, not on {}: {}; {}", label,
                                counted(cases, "case"), reason));
  return lines.empty()
             ? ""
             : fmt::format("{}\n", fmt::join(at_most(lines, verbose ? SIZE_MAX : 4), "\n"));
}

std::string nondeterminism_lines(const DeviceResult& device, const std::string& label,
                                 bool verbose) {
  std::vector<std::string> names;
  for (const CaseResult& result : device.results) {
    if (result.nondeterministic == true) names.push_back(case_name(result.key()));
  }
  if (names.empty()) return "";
  return folded("Failing, and nondeterministic when run again, on " + label + ":",
                at_most(names, verbose ? SIZE_MAX : 8));
}

}  // namespace

std::string notes_text(const Run& run, bool verbose) {
  std::string text;
  if (!run.opencl_layers.empty())
    text += wrapped("OPENCL_LAYERS was set, and a layer can change results: " + run.opencl_layers);
  if (!run.options.empty()) text += wrapped("Built with: " + run.options);
  if (run.rules < rules_version)
    text += wrapped(
        "An earlier clprec judged these cases. Their faults follow today's rules, but the counts "
        "and statuses are as saved.");
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    text += nondeterminism_lines(run.devices[d], device_label(d), verbose) +
            screen_lines_of(run.devices[d], device_label(d), verbose) +
            contraction_lines(run.devices[d], device_label(d), verbose) +
            folding_lines(run.devices[d], device_label(d), verbose) +
            language_lines(run.devices[d], device_label(d), verbose);
  }
  return text.empty() ? "" : text + "\n";
}

}  // namespace clprec
