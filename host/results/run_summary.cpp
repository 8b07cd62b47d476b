#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/results/summary.hpp"
#include "host/results/terminal.hpp"
#include "reference/judge/finding.hpp"

namespace clprec {
namespace {

constexpr std::ptrdiff_t screen_lines = 60;

/// Some of one device's cases.
using Cases = std::vector<const CaseResult*>;

/// The cases of one function, or of one function in one type, on each device.
struct Group {
  std::string name;
  std::vector<Cases> by_device;
};

std::string label(std::size_t device) {
  return device < 26 ? std::string(1, static_cast<char>('A' + device)) : std::to_string(device);
}

std::ptrdiff_t lines_in(const std::string& text) {
  return std::count(text.begin(), text.end(), '\n');
}

std::vector<Group> grouped(const Run& run, bool by_type) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    for (const CaseResult& result : run.devices[d].results) {
      const std::string name = by_type ? result.function + " " + result.type : result.function;
      const auto [place, is_new] = places.emplace(name, groups.size());
      if (is_new) groups.push_back({name, std::vector<Cases>(run.devices.size())});
      groups[place->second].by_device[d].push_back(&result);
    }
  }
  return groups;
}

Cases having(Cases cases, Status status) {
  std::erase_if(cases, [status](const CaseResult* c) { return c->status != status; });
  return cases;
}

Row heading(const Run& run, Row first) {
  for (std::size_t d = 0; d < run.devices.size(); ++d) first.push_back(label(d));
  return first;
}

/// The status of cases of which none failed.
Status calm_status(const Cases& cases) {
  for (const Status status : {Status::error, Status::pass, Status::measured}) {
    if (!having(cases, status).empty()) return status;
  }
  return Status::skip;
}

/// Which of a function's cases these are: "float x2,4; double" means every width of double.
std::string which(const Cases& some, const Cases& all) {
  std::vector<std::string> types;
  for (const Format* format : all_formats) {
    const auto in_type = [&](const CaseResult* c) { return c->type == format->name; };
    std::vector<int> widths;
    for (const CaseResult* c : some) {
      if (in_type(c)) widths.push_back(c->width);
    }
    if (widths.empty()) continue;
    const bool every = std::ssize(widths) == std::count_if(all.begin(), all.end(), in_type);
    types.push_back(every ? std::string(format->name)
                          : fmt::format("{} x{}", format->name, fmt::join(widths, ",")));
  }
  return fmt::format("{}", fmt::join(types, " "));
}

std::string call_text(const std::string& function, const CallText& call) {
  return fmt::format("{}({}) = {}, want {}", function, fmt::join(call.args, ", "), call.got,
                     call.rounded);
}

/// The rule that a witness breaks, and the witness in hex and in decimal.
std::string witness_text(std::size_t device, const CaseResult& result, const Witness& witness) {
  const Finding finding = finding_named(witness.rule);
  std::string text =
      fmt::format("    {} {}{}: {}", label(device), result.type,
                  result.width > 1 ? fmt::format("{} lane {}", result.width, witness.lane) : "",
                  text_of(finding).meaning);
  if (finding == Finding::bound)
    text += fmt::format(", {} for {}", ulp_text(witness.ulp, 2), result.bound);
  text += fmt::format(" ({} of {} inputs)\n", with_commas(result.findings.at(witness.rule)),
                      with_commas(result.inputs));
  const std::string hex = call_text(result.function, witness.hex);
  const std::string decimal = call_text(result.function, witness.decimal);
  return text + fmt::format("      {}{}{}\n", hex,
                            hex.size() + decimal.size() > 90 ? "\n      " : "  |  ", decimal);
}

/// A witness for each device, type and rule, from the narrowest width that shows it.
std::vector<std::string> witnesses_of(const Group& group, std::vector<Witness> CaseResult::*list) {
  std::vector<std::string> texts;
  for (std::size_t d = 0; d < group.by_device.size(); ++d) {
    std::set<std::string> seen;
    for (const CaseResult* result : group.by_device[d]) {
      for (const Witness& witness : result->*list) {
        if (seen.insert(result->type + witness.rule).second)
          texts.push_back(witness_text(d, *result, witness));
      }
    }
  }
  return texts;
}

/// Every failing function gets a row. Witnesses are then dealt out, one to each row in turn, as
/// long as `room` lasts.
std::string failures(const Run& run, const std::vector<Group>& functions, std::ptrdiff_t room) {
  std::vector<Row> rows{heading(run, {"FAILURES"})};
  std::vector<std::vector<std::string>> witnesses;
  for (const Group& group : functions) {
    auto texts = witnesses_of(group, &CaseResult::witnesses);
    if (texts.empty()) continue;
    witnesses.push_back(std::move(texts));
    Row& row = rows.emplace_back(Row{group.name});
    for (const Cases& cases : group.by_device) {
      const Cases failed = having(cases, Status::fail);
      row.push_back(failed.empty() ? std::string(name_of(calm_status(cases)))
                                   : "FAIL " + which(failed, cases));
    }
  }
  if (witnesses.empty()) return "";

  std::vector<std::string> lines = aligned(rows);
  room -= std::ssize(lines) + 2;
  std::size_t left = 0;
  for (const auto& texts : witnesses) left += texts.size();
  for (std::size_t round = 0, shown = 1; shown != 0; ++round) {
    shown = 0;
    for (std::size_t i = 0; i < witnesses.size(); ++i) {
      // The first witness of each function is worth a longer page.
      if (round >= witnesses[i].size() || (round > 0 && lines_in(witnesses[i][round]) > room))
        continue;
      room -= lines_in(witnesses[i][round]);
      lines[i + 1] += witnesses[i][round];
      ++shown;
    }
    left -= shown;
  }
  if (left != 0) lines.push_back(fmt::format("--verbose shows {} more witnesses.\n", left));
  return fmt::format("{}\n", fmt::join(lines, ""));
}

/// Cases with one reason share a line.
std::string errors(const Run& run, const std::vector<Group>& functions, bool verbose) {
  std::string text;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    std::map<std::string, std::pair<std::string, std::vector<std::string>>> by_reason;
    for (const Group& group : functions) {
      const Cases broken = having(group.by_device[d], Status::error);
      if (broken.empty()) continue;
      auto& [reason, names] = by_reason[std::string(first_line(broken[0]->reason))];
      reason = broken[0]->reason;
      names.push_back(group.name + " " + which(broken, group.by_device[d]));
    }
    for (auto& [head, entry] : by_reason) {
      auto& [reason, names] = entry;
      constexpr std::size_t most_names = 8;
      if (!verbose && names.size() > most_names) {
        names[most_names - 1] = fmt::format("and {} more", names.size() - most_names + 1);
        names.resize(most_names);
      }
      text +=
          folded("ERROR on " + label(d) + ":", names) + indented(verbose ? reason : head, "    ");
    }
    for (const std::string& incident : run.devices[d].incidents) {
      text += "ERROR on " + label(d) + ":\n" + indented(incident, "    ");
    }
  }
  return text.empty() ? "" : text + "\n";
}

std::string warnings(const Run& run, const std::vector<Group>& functions, bool verbose) {
  std::string text;
  for (const Group& group : functions) {
    const auto texts = witnesses_of(group, &CaseResult::warnings);
    if (verbose && !texts.empty())
      text += fmt::format("Warning: {}\n{}", group.name, fmt::join(texts, ""));
  }
  for (const Finding finding : {Finding::gross_error, Finding::free_zero_sign}) {
    const auto found = [&](const CaseResult* c) {
      return c->findings.contains(std::string(text_of(finding).name));
    };
    std::vector<std::string> names;
    for (const Group& group : functions) {
      std::string devices;
      for (std::size_t d = 0; d < run.devices.size(); ++d) {
        if (std::any_of(group.by_device[d].begin(), group.by_device[d].end(), found))
          devices += label(d);
      }
      if (!devices.empty())
        names.push_back(run.devices.size() > 1 ? group.name + " (" + devices + ")" : group.name);
    }
    if (!verbose && !names.empty())
      text += folded(fmt::format("Warning, {}:", text_of(finding).meaning), names);
  }
  return text.empty() ? "" : text + "\n";
}

/// With one device there is room to say where the largest error is.
std::string largest_errors(const Run& run) {
  std::vector<Row> rows{heading(run, {"Largest error, ulp", "bound"})};
  for (const Group& group : grouped(run, true)) {
    Row row{group.name, ""};
    std::set<std::string> bounds;
    for (const Cases& cases : group.by_device) {
      const CaseResult& worst = **std::max_element(
          cases.begin(), cases.end(), [](auto* a, auto* b) { return a->max_ulp < b->max_ulp; });
      const std::string_view status =
          having(cases, Status::fail).empty() ? name_of(calm_status(cases)) : "FAIL";
      row.push_back(worst.max_ulp ? fmt::format("{} {}", ulp_text(worst.max_ulp, 4), status)
                                  : std::string(status));
      if (worst.status != Status::skip) bounds.insert(worst.bound);
      if (run.devices.size() == 1 && worst.max_ulp > 0.0)
        row.push_back(fmt::format("at {}", fmt::join(worst.worst->hex.args, ", ")));
    }
    row[1] = fmt::format("{}", fmt::join(bounds, " or "));
    if (!bounds.empty()) rows.push_back(row);
  }
  return rows.size() == 1 ? "" : fmt::format("{}\n", fmt::join(aligned(rows), ""));
}

std::string totals(const Run& run) {
  std::vector<Row> rows{{"", "fail", "error", "pass", "measured", "skip", "device"}};
  std::string skips;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    const auto& [info, results, incidents] = run.devices[d];
    Row& row = rows.emplace_back(Row{label(d)});
    for (const Status status :
         {Status::fail, Status::error, Status::pass, Status::measured, Status::skip}) {
      row.push_back(std::to_string(
          std::count_if(results.begin(), results.end(),
                        [status](const CaseResult& c) { return c.status == status; })));
    }
    row.push_back(
        printable(fmt::format("{} ({} {})", info.name, info.platform, info.driver_version)));
    std::set<std::string> reasons;
    for (const CaseResult& result : results) {
      if (result.status == Status::skip) reasons.insert(result.reason);
    }
    if (!reasons.empty())
      skips += fmt::format("Skipped on {}: {}\n", label(d), fmt::join(reasons, "; "));
  }
  return run.devices.empty() ? "" : fmt::format("{}{}", fmt::join(aligned(rows), ""), skips);
}

std::string conclusion(const Run& run) {
  const ExitStatus status = exit_status(run);
  const std::string_view verdict =
      status == ExitStatus::violation    ? "FAIL: some results break the OpenCL specification"
      : status == ExitStatus::incomplete ? "INCOMPLETE: not everything could be tested"
                                         : "PASS: no result breaks the OpenCL specification";
  return fmt::format("{} ({} effort, seed {}, {})\n", verdict, run.effort, run.seed,
                     duration_text(run.seconds));
}

}  // namespace

std::string summary(const Run& run, bool verbose) {
  const std::vector<Group> functions = grouped(run, false);
  const std::string troubles = errors(run, functions, verbose) + warnings(run, functions, verbose);
  const std::string end = totals(run) + absences_text(run.absences) + conclusion(run);
  const std::ptrdiff_t room = verbose ? PTRDIFF_MAX : screen_lines - lines_in(troubles + end) - 1;
  const std::string failed = failures(run, functions, room);
  std::string table = largest_errors(run);
  if (lines_in(table) > std::max<std::ptrdiff_t>(room - lines_in(failed), 1)) {
    table = "--verbose shows the largest error of every function.\n";
  }
  return failed + troubles + table + end;
}

}  // namespace clprec
