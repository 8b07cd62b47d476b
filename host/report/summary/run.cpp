#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "host/report/differences.hpp"
#include "host/report/faults/missing_results.hpp"
#include "host/report/summary/parts.hpp"
#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// A function's name, with the devices on which `applies` to one of its cases. Empty if none.
template <class Test>
std::string name_with_devices(const Group& group, Test applies) {
  std::string devices;
  for (std::size_t d = 0; d < group.by_device.size(); ++d) {
    if (std::any_of(group.by_device[d].begin(), group.by_device[d].end(), applies))
      devices += device_label(d);
  }
  if (devices.empty()) return "";
  return group.by_device.size() > 1 ? group.name + " (" + devices + ")" : group.name;
}

std::string incidents(const Run& run) {
  std::string text;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    for (const std::string& incident : run.devices[d].incidents)
      text += "ERROR on " + device_label(d) + ":\n" + indented(incident, "    ");
  }
  return text;
}

/// Cases with one reason share a line. Hangs and crashes are faults, and only `verbose` repeats
/// them.
std::string errors(const Run& run, const std::vector<Group>& functions, bool verbose) {
  std::string text;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    std::map<std::string, std::pair<std::string, std::vector<std::string>>> by_reason;
    for (const Group& group : functions) {
      Cases broken = having(group.by_device[d], Status::error);
      std::erase_if(broken, [&](const CaseResult* c) { return !verbose && is_hang_or_crash(*c); });
      if (broken.empty()) continue;
      auto& [reason, names] = by_reason[std::string(first_line(broken[0]->reason))];
      reason = broken[0]->reason;
      names.push_back(group.name + " " + which(broken, group.by_device[d]));
    }
    for (auto& [head, entry] : by_reason) {
      auto& [reason, names] = entry;
      text += folded("ERROR on " + device_label(d) + ":", at_most(names, verbose ? SIZE_MAX : 8)) +
              indented(verbose ? reason : head, "    ");
    }
  }
  text += incidents(run);
  return text.empty() ? "" : text + "\n";
}

std::string brief_warnings(const std::vector<Group>& functions) {
  std::string text;
  for (const Finding finding : {Finding::gross_error, Finding::free_zero_sign}) {
    const auto found = [&](const CaseResult* c) {
      return c->findings.contains(std::string(text_of(finding).name));
    };
    std::vector<std::string> names;
    for (const Group& group : functions) {
      if (auto name = name_with_devices(group, found); !name.empty())
        names.push_back(std::move(name));
    }
    if (!names.empty())
      text += folded(fmt::format("Warning, {}:", text_of(finding).meaning), at_most(names, 16));
  }
  return text.empty() ? "" : text + "\n";
}

std::string totals(const Run& run) {
  std::vector<Row> rows{{"", "fail", "error", "pass", "measured", "skip", "device"}};
  std::string skips;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    Row& row = rows.emplace_back(Row{device_label(d)});
    for (const std::string& count : status_counts(run.devices[d])) row.push_back(count);
    row.push_back(printable(device_name(run.devices[d].device)));
    std::set<std::string> reasons;
    for (const CaseResult& result : run.devices[d].results) {
      if (result.status == Status::skip) reasons.insert(printable(result.reason));
    }
    if (!reasons.empty())
      skips += fmt::format("Skipped on {}: {}\n", device_label(d), fmt::join(reasons, "; "));
  }
  return run.devices.empty() ? "" : fmt::format("{}{}", fmt::join(aligned(rows), ""), skips);
}

}  // namespace

std::string summary(const Run& run, bool verbose) {
  if (run.is_of_fuzz()) return fuzz_summary(run, verbose);
  const std::string end = (run.diff ? ""
                                    : differences_text(run, verbose ? SIZE_MAX : 18) +
                                          notes_text(run, verbose) + modes_text(run)) +
                          totals(run) + unavailable_text(run.unavailable) + verdict_line(run) +
                          "\n";
  const std::string library = library_text(run, verbose);
  if (run.diff) return library + summary(*run.diff, verbose) + incidents(run) + end;
  const std::vector<Group> functions = grouped(run, false);
  const std::string every_function = run.library ? library : largest_errors(run);
  if (verbose)
    return every_function + every_witness_text(run, functions) + errors(run, functions, true) + end;
  const std::string troubles = errors(run, functions, false) + brief_warnings(functions);
  const std::ptrdiff_t room = screen_lines - lines_in(troubles + end) - 1;
  if (run.library) return library + faults_text(run, room) + troubles + end;
  const bool shows_every_function =
      lines_in(every_function) <=
      std::max<std::ptrdiff_t>(room - lines_in(faults_text(run, room)), 4);
  const std::string table = shows_every_function ? every_function : headline_errors(run);
  return table + faults_text(run, room - lines_in(table)) + troubles + end;
}

}  // namespace clprec
