// Runs as CSV, with a row for each case: RFC 4180, in UTF-8.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/report/documents.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// A spreadsheet would run text that starts like a formula, unless an apostrophe goes before it.
std::string cell(const std::string& raw) {
  std::string text = printable(raw);
  const std::size_t start = text.find_first_not_of(' ');
  const bool is_number = text.find_first_not_of("0123456789abcdefxp.+-, ins") == std::string::npos;
  if (start != std::string::npos &&
      std::string_view("=+-@").find(text[start]) != std::string_view::npos && !is_number)
    text.insert(0, "'");
  if (text.find_first_of("\",;") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

std::string line(Row cells) {
  std::transform(cells.begin(), cells.end(), cells.begin(), cell);
  return fmt::format("{}\r\n", fmt::join(cells, ","));
}

template <class Value>
std::string or_empty(const std::optional<Value>& value) {
  return value ? fmt::format("{}", *value) : "";
}

/// The case's grade, the titles of its faults, and the facts of the gravest.
Row fault_cells(const CaseView& view) {
  if (view.faults.empty()) return Row(5);
  std::string titles;
  Grade grade = Grade::disputed;
  for (const Fault* fault : view.faults) {
    titles += (titles.empty() ? "" : " | ") + fault->title;
    grade = std::min(grade, fault->grade);
  }
  const Fault& gravest = *view.faults.front();
  return {std::string(name_in(grade_names, grade)), titles,
          std::string(name_in(harm_names, gravest.harm)), gravest.cited(),
          std::string(name_in(cts_claim_names, gravest.cts))};
}

Row row_of(const DeviceInfo& device, const CaseView& view) {
  const CaseKey key = view.key();
  const CaseResult c = view.result != nullptr ? *view.result : CaseResult{};
  const bool judged = view.result != nullptr && is_judged(c.status);
  const auto count = [judged](std::uint64_t value) { return judged ? std::to_string(value) : ""; };
  const CallText worst = c.worst ? c.worst->hex : CallText{};
  const CaseChange* change = view.change;
  Row row{
      device.platform,
      device.name,
      device.driver_version,
      device.id,
      key.function,
      key.type,
      std::to_string(key.width),
      key.mode,
      view.result != nullptr ? std::string(name_of(c.status)) : "missing",
      count(c.inputs),
      count(c.violations),
      or_empty(c.max_ulp),
      c.bound,
      or_empty(c.bound_ulp),
      judged ? fmt::format("{}", c.exhaustive) : "",
      fmt::format("{}", fmt::join(worst.args, " ")),
      worst.got,
      worst.rounded,
      c.digest.empty() ? "" : "0x" + c.digest,  // Else one like 12e345 would be read as a number.
      or_empty(c.nondeterministic),
      std::string(first_line(c.reason)),
      c.witnesses.empty() ? "" : c.witnesses.front().replay,
      change != nullptr ? std::string(text_of(change->kind).name) : "",
      change != nullptr ? change->detail : ""};
  for (std::string& cell : fault_cells(view)) row.push_back(std::move(cell));
  row.push_back(count(c.count_of(Finding::gross_error)));
  return row;
}

}  // namespace

std::string csv_document(const std::vector<Run>& runs) {
  std::string text = line({"platform",  "device",        "driver_version", "id",
                           "function",  "type",          "width",          "mode",
                           "status",    "inputs",        "violations",     "max_ulp",
                           "bound",     "bound_ulp",     "exhaustive",     "worst_args",
                           "worst_got", "worst_rounded", "digest",         "nondeterministic",
                           "reason",    "replay",        "change",         "change_detail",
                           "grade",     "faults",        "harm",           "section",
                           "cts",       "gross_errors"});
  for (const Run& run : runs) {
    for (std::size_t d = 0; d < run.devices.size(); ++d) {
      for (const CaseView& view : case_views(run, d))
        text += line(row_of(run.devices[d].device, view));
    }
  }
  return text;
}

}  // namespace clprec
