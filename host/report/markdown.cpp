// A summary for a merge request, in GitHub's dialect.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/report/documents.hpp"
#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// Keeps a summary well within the 65,536 characters of a comment.
constexpr std::size_t most_rows = 40;

std::string markdown_escaped(std::string_view raw) {
  const std::string text = printable(raw);
  const auto is_word = [&text](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool makes_link =
        text.compare(i, 3, "://") == 0 || (text[i] == '.' && out.ends_with("www"));
    const bool marks = text[i] == '_' ? !is_word(i - 1) || !is_word(i + 1)
                                      : std::string_view("\\`*[]<>|&~$#@!").find(text[i]) !=
                                            std::string_view::npos;
    if (makes_link || marks) out += '\\';
    out += text[i];
  }
  return out;
}

std::string table(const Row& heads, const std::vector<Row>& rows) {
  const auto line = [](Row cells) {
    std::transform(cells.begin(), cells.end(), cells.begin(), markdown_escaped);
    return fmt::format("| {} |\n", fmt::join(cells, " | "));
  };
  std::string text = line(heads) + line(Row(heads.size(), "---"));
  for (std::size_t i = 0; i < std::min(rows.size(), most_rows); ++i) text += line(rows[i]);
  return text + (rows.size() > most_rows
                     ? fmt::format("\nAnd {} more rows.\n\n", rows.size() - most_rows)
                     : "\n");
}

std::string totals_table(const Run& run) {
  std::vector<Row> rows;
  for (const DeviceResult& device : run.devices) {
    Row& row = rows.emplace_back(Row{device_name(device.device)});
    for (const std::string& count : status_counts(device)) row.push_back(count);
  }
  return rows.empty() ? "" : table({"Device", "fail", "error", "pass", "measured", "skip"}, rows);
}

std::string faults_table(const DeviceResult& device) {
  std::vector<Row> rows;
  rows.reserve(device.faults.size());
  for (const Fault& fault : device.faults) {
    rows.push_back({fault.title, std::string(name_in(grade_names, fault.grade)),
                    std::string(name_in(harm_names, fault.harm)), fault.cited(),
                    with_commas(fault.cases.size()),
                    std::string(name_in(cts_claim_names, fault.cts)),
                    vector_call_text(fault.shown, &Witness::hex)});
  }
  return rows.empty()
             ? ""
             : fmt::format(
                   "### Faults of {}\n\n{}", markdown_escaped(device_name(device.device)),
                   table({"Fault", "Grade", "Harm", "Section", "Cases", "CTS", "Witness"}, rows));
}

/// The kernels of `clprec fuzz`, as indented code.
std::string fault_programs(const DeviceResult& device) {
  std::string text;
  for (const Fault& fault : device.faults) {
    if (!fault.program.empty())
      text += fmt::format("#### {}\n\n{}\n", markdown_escaped(fault.title),
                          indented(fault.program, "    "));
  }
  return text;
}

/// The cases that ended in an error.
std::string errors_table(const DeviceResult& device) {
  std::vector<Row> rows;
  const CaseResult* last = nullptr;
  for (const CaseResult& c : device.results) {
    if (c.status != Status::error) continue;
    if (last != nullptr &&
        std::tie(last->function, last->type, last->mode) == std::tie(c.function, c.type, c.mode)) {
      rows.back()[2] += fmt::format(", {}", c.width);
    } else {
      rows.push_back(
          {c.function, c.type, std::to_string(c.width), c.mode, std::string(first_line(c.reason))});
    }
    last = &c;
  }
  if (rows.empty()) return "";
  return fmt::format("### Errors on {}\n\n{}", markdown_escaped(device_name(device.device)),
                     table({"Function", "Type", "Widths", "Mode", "At the first width"}, rows));
}

std::string changes_tables(const DeviceDiff& device) {
  if (device.is_missing())
    return fmt::format("### Device missing: {}\n\n", markdown_escaped(device.before));
  std::string text =
      fmt::format("### {}\n\nBaseline: {}\n\n", markdown_escaped(device.after),
                  device.before.empty() ? "no such device" : markdown_escaped(device.before));
  for (const std::string& note : device.notes) text += "Note: " + markdown_escaped(note) + "\n\n";
  std::vector<Row> counts;
  std::vector<Row> rows;
  for (std::size_t k = 0; k < change_texts.size(); ++k) {
    const auto kind = static_cast<ChangeKind>(k);
    const std::string title(text_of(kind).title);
    std::size_t cases = 0;
    for (const ChangeGroup& group : grouped_changes(device, kind)) {
      cases += group.widths.size();
      if (group.first->fails || kind <= ChangeKind::unconfirmed)
        rows.push_back(
            {group.first->fails ? "FAIL" : "", title, group.name(), group.first->detail});
    }
    if (cases != 0) counts.push_back({title, with_commas(cases)});
  }
  counts.push_back({"Unchanged", with_commas(device.unchanged)});
  return text + table({"Change", "Cases"}, counts) +
         (rows.empty() ? "" : table({"Gate", "Change", "Cases", "Detail"}, rows));
}

}  // namespace

std::string markdown_document(const std::vector<Run>& runs) {
  std::string text;
  for (const Run& run : runs) {
    text +=
        fmt::format("## clprec: {}\n\n{}", markdown_escaped(verdict_line(run)), totals_table(run));
    for (const UnavailableDriver& missing : run.unavailable) {
      if (missing.is_error)
        text += fmt::format("Could not load {}: {}\n\n", markdown_escaped(missing.source),
                            markdown_escaped(first_line(missing.reason)));
    }
    for (const DeviceResult& device : run.devices) {
      for (const std::string& incident : device.incidents)
        text += fmt::format("Incident on {}: {}\n\n", markdown_escaped(device.device.name),
                            markdown_escaped(first_line(incident)));
      if (!run.diff) text += faults_table(device) + fault_programs(device) + errors_table(device);
    }
    if (!run.diff) continue;
    for (const std::string& note : run.diff->notes)
      text += "Note: " + markdown_escaped(note) + "\n\n";
    for (const DeviceDiff& device : run.diff->devices) text += changes_tables(device);
    for (const DeviceResult& device : run.devices) text += faults_table(device);
  }
  return text.substr(0, text.size() - 1);
}

}  // namespace clprec
