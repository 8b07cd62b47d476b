#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "reference/catalogue/catalogue.hpp"
#include "reference/spec/function.hpp"

namespace clprec {
namespace {

/// Some of one device's cases.
using Cases = std::vector<const CaseResult*>;

/// The cases of one function, or of one function in one type, on each device.
struct Group {
  std::string name;
  std::vector<Cases> by_device;
  const Run* run;
};

std::ptrdiff_t lines_in(const std::string& text) {
  return std::count(text.begin(), text.end(), '\n');
}

std::vector<Group> grouped(const Run& run, bool by_type) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    for (const CaseResult& result : run.devices[d].results) {
      const std::string mode =
          result.mode == text_of(Mode::standard).name ? "" : " [" + result.mode + "]";
      // A geometric function has another bound at each width.
      const Function* function = find_function(result.function);
      const bool by_width =
          result.width > 1 && function != nullptr && function->spelling.lanes != 0;
      const std::string type = result.type + (by_width ? std::to_string(result.width) : "");
      const std::string name =
          fmt::format("{}{}{}", result.function, by_type ? " " + type : "", mode);
      const auto [place, is_new] = places.emplace(name, groups.size());
      if (is_new) groups.push_back({name, std::vector<Cases>(run.devices.size()), &run});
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
  for (std::size_t d = 0; d < run.devices.size(); ++d) first.push_back(device_label(d));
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

/// One witness, as the rule that it breaks and as a call.
struct WitnessText {
  std::string rule;
  /// The failing call in hex and in decimal, as whole lines.
  std::string call;
  std::string replay;

  std::string text() const { return "  " + rule + "\n" + call + replay; }
};

/// The width, and the lane unless the call takes whole vectors.
std::string place_text(const CaseResult& result, const Witness& witness) {
  if (result.width == 1) return "";
  return witness.vector == witness.hex.args ? std::to_string(result.width)
                                            : fmt::format("{} lane {}", result.width, witness.lane);
}

WitnessText witness_text(std::size_t device, const std::string& selector, const CaseResult& result,
                         const Witness& witness) {
  const Finding finding = finding_named(witness.rule);
  const std::string rule = fmt::format(
      "{} {}{}: {} ({}{})", device_label(device), result.type, place_text(result, witness),
      finding == Finding::bound
          ? fmt::format("{} ulp, over the bound of {}", ulp_text(witness.ulp, 2), result.bound)
          : std::string(text_of(finding).meaning),
      result.findings.contains(witness.rule)
          ? with_commas(result.findings.at(witness.rule)) + " of " + with_commas(result.inputs)
      : result.search ? "found by the search"
                      : "at the baseline's witness",
      result.nondeterministic == true ? "; NONDETERMINISTIC" : "");
  const auto tail = [](const CallText& call) {
    return fmt::format("({}) = {}, want {}", arguments_text(call.args), call.got, call.rounded);
  };
  const std::string hex = "    " + result.function + tail(witness.hex);
  const std::string decimal = tail(witness.decimal);
  const bool fits = hex.size() + decimal.size() + 3 <= screen_columns;
  return {
      rule,
      hex + (fits ? " | " : "\n" + std::string(4 + result.function.size(), ' ')) + decimal + "\n",
      witness.replay.empty() ? "" : "    " + printable(witness.replay + selector) + "\n"};
}

/// A witness for each device, type and rule, from the narrowest width that shows it.
std::vector<WitnessText> witness_texts(const Group& group, std::vector<Witness> CaseResult::*list) {
  std::vector<WitnessText> texts;
  for (std::size_t d = 0; d < group.by_device.size(); ++d) {
    std::set<std::string> seen;
    for (const CaseResult* result : group.by_device[d]) {
      for (const Witness& witness : result->*list) {
        if (seen.insert(result->type + witness.rule).second)
          texts.push_back(witness_text(d, group.run->devices[d].selector, *result, witness));
      }
    }
  }
  return texts;
}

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

Row failure_row(const Group& group, bool detailed) {
  Row row{group.name};
  for (const Cases& cases : group.by_device) {
    const Cases failed = having(cases, Status::fail);
    row.push_back(failed.empty() ? std::string(name_of(calm_status(cases)))
                  : detailed     ? "FAIL " + which(failed, cases)
                                 : "FAIL");
  }
  return row;
}

/// Every witness of every failing function.
std::string all_failures(const Run& run, const std::vector<Group>& failing) {
  std::vector<Row> rows{heading(run, {"FAILURES"})};
  for (const Group& group : failing) rows.push_back(failure_row(group, true));
  std::vector<std::string> lines = aligned(rows);
  for (std::size_t i = 0; i < failing.size(); ++i) {
    for (const WitnessText& one : witness_texts(failing[i], &CaseResult::witnesses))
      lines[i + 1] += one.text();
  }
  return fmt::format("{}\n", fmt::join(lines, ""));
}

/// Shortens a long list: names that share their first word become one, such as "convert_* (40)".
std::vector<std::string> by_family(const std::vector<std::string>& names) {
  constexpr std::size_t most = 60;
  if (names.size() <= most) return names;
  const auto family = [](const std::string& name) {
    return name.substr(0, name.find_first_of("_ ") + 1);
  };
  std::map<std::string, int> sizes;
  for (const std::string& name : names) ++sizes[family(name)];
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    int& size = sizes[family(name)];
    const bool merged = size > 2 && family(name).ends_with('_');
    if (size != 0)
      shown.push_back(merged ? fmt::format("{}* ({})", family(name), std::exchange(size, 0))
                             : name);
  }
  return at_most(shown, 2 * most);
}

/// One witness each for the first `shown` failing functions, and the names of the rest.
std::string brief_failures(const Run& run, const std::vector<Group>& failing, std::size_t shown) {
  std::vector<Row> rows{heading(run, {"FAILURES"})};
  rows[0].emplace_back("one witness each; --verbose adds more, and replay commands");
  std::vector<std::string> calls;
  std::vector<std::string> rest;
  for (const Group& group : failing) {
    if (calls.size() == shown) {
      rest.push_back(
          name_with_devices(group, [](const CaseResult* c) { return c->status == Status::fail; }));
      continue;
    }
    const WitnessText first = witness_texts(group, &CaseResult::witnesses).front();
    rows.emplace_back(failure_row(group, run.devices.size() == 1)).push_back(first.rule);
    calls.push_back(first.call);
  }
  std::vector<std::string> lines = aligned(rows);
  for (std::size_t i = 0; i < calls.size(); ++i) lines[i + 1] += calls[i];
  return fmt::format("{}{}\n", fmt::join(lines, ""),
                     rest.empty() ? "" : folded("Also failing:", by_family(rest)));
}

/// As much detail as `room` lines hold.
std::string failures(const Run& run, std::vector<Group> functions, std::ptrdiff_t room) {
  std::erase_if(functions, [](const Group& group) {
    return witness_texts(group, &CaseResult::witnesses).empty();
  });
  if (functions.empty()) return "";
  std::string text = all_failures(run, functions);
  constexpr std::size_t fewest = 5;
  for (std::size_t shown = functions.size(); lines_in(text) > room; --shown) {
    text = brief_failures(run, functions, shown);
    if (shown <= fewest) break;
  }
  return text;
}

std::string incidents(const Run& run) {
  std::string text;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    for (const std::string& incident : run.devices[d].incidents)
      text += "ERROR on " + device_label(d) + ":\n" + indented(incident, "    ");
  }
  return text;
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
      text += folded("ERROR on " + device_label(d) + ":", at_most(names, verbose ? SIZE_MAX : 8)) +
              indented(verbose ? reason : head, "    ");
    }
  }
  text += incidents(run);
  return text.empty() ? "" : text + "\n";
}

std::string all_warnings(const std::vector<Group>& functions) {
  std::string text;
  for (const Group& group : functions) {
    const auto texts = witness_texts(group, &CaseResult::warnings);
    if (!texts.empty()) text += "Warning: " + group.name + "\n";
    for (const WitnessText& one : texts) text += one.text();
  }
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

/// With one device there is room to say where the largest error is.
std::string largest_errors(const Run& run) {
  std::vector<Row> rows{heading(run, {"Largest error, ulp", "bound"})};
  for (const Group& group : grouped(run, true)) {
    Row row{group.name, ""};
    std::set<std::string> bounds;
    for (const Cases& cases : group.by_device) {
      if (cases.empty()) {
        row.emplace_back("-");
        continue;
      }
      const CaseResult& worst = **std::max_element(
          cases.begin(), cases.end(), [](auto* a, auto* b) { return a->max_ulp < b->max_ulp; });
      const bool fails = !having(cases, Status::fail).empty();
      const std::string_view status = fails ? "FAIL" : name_of(calm_status(cases));
      row.push_back(worst.max_ulp ? fmt::format("{} {}", ulp_text(worst.max_ulp, 4), status)
                                  : std::string(status));
      if (worst.exhaustive) row.back() += ", all inputs";
      if (cases[0]->cost.kernel_ns)
        row.back() += fmt::format(", {:.3g} ns", *cases[0]->cost.kernel_ns);
      if (worst.builtin && worst.builtin->kernel_ns) {
        row.back() +=
            fmt::format(" (built-in: {} {}, {:.3g} ns)", ulp_text(worst.builtin->max_ulp, 4),
                        name_of(worst.builtin->status), *worst.builtin->kernel_ns);
      }
      if (worst.status != Status::skip) bounds.insert(worst.bound);
      // Beside FAIL, an input that passes would be taken for the cause.
      const bool misleads = fails && worst.worst && worst.worst->status != Status::fail;
      if (run.devices.size() == 1 && worst.worst && worst.max_ulp > 0.0 && !misleads)
        row.push_back("at " + arguments_text(worst.worst->hex.args));
    }
    row[1] = fmt::format("{}", fmt::join(bounds, " or "));
    if (!bounds.empty()) rows.push_back(row);
  }
  return rows.size() == 1
             ? ""
             : fmt::format("{}A largest error is a lower bound, unless it is over all inputs.\n\n",
                           fmt::join(aligned(rows), ""));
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
  const std::vector<Group> functions = grouped(run, false);
  const std::string troubles = errors(run, functions, verbose) +
                               (verbose ? all_warnings(functions) : brief_warnings(functions));
  const std::string end = (run.diff ? "" : notes_text(run, verbose) + modes_text(run)) +
                          totals(run) + unavailable_text(run.unavailable) + verdict_line(run) +
                          "\n";
  if (run.diff) return summary(*run.diff, verbose) + incidents(run) + end;
  const std::ptrdiff_t room = verbose ? PTRDIFF_MAX : screen_lines - lines_in(troubles + end) - 1;
  const std::string failed = failures(run, functions, room);
  std::string table = largest_errors(run);
  if (lines_in(table) > std::max<std::ptrdiff_t>(room - lines_in(failed), 1)) {
    table = "--verbose shows the largest error of every function.\n";
  }
  return failed + troubles + table + end;
}

}  // namespace clprec
