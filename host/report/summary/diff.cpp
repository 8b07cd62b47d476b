#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

std::string kind_text(const DeviceDiff& device, ChangeKind kind, bool verbose) {
  const std::vector<ChangeGroup> groups = grouped_changes(device, kind);
  if (groups.empty()) return "";
  std::size_t cases = 0;
  bool fails = false;
  for (const ChangeGroup& group : groups) {
    cases += group.widths.size();
    fails = fails || group.first->fails;
  }
  const std::string head =
      fmt::format("{}{}: {}", fails ? "FAIL  " : "", text_of(kind).title, counted(cases, "case"));
  const bool is_listed = fails || kind <= ChangeKind::unconfirmed;
  const std::size_t shown =
      verbose ? groups.size() : std::min<std::size_t>(groups.size(), is_listed ? 8 : 0);
  std::vector<Row> rows;
  std::vector<std::string> rest;
  for (const ChangeGroup& group : groups) {
    if (rows.size() < shown) {
      rows.push_back({"  " + printable(group.name()), printable(group.first->detail)});
    } else if (const std::string name = printable(group.first->key.function);
               !std::ranges::contains(rest, name)) {
      rest.push_back(name);
    }
  }
  if (rows.empty()) return folded(head + ", in", at_most(rest, 10));
  std::vector<std::string> lines = aligned(rows);
  for (std::size_t i = 0; i < lines.size() && (verbose || lines.size() <= 3); ++i) {
    if (!groups[i].first->replay.empty())
      lines[i] += "    " + printable(groups[i].first->replay) + "\n";
  }
  return fmt::format("{}\n{}{}", head, fmt::join(lines, ""),
                     rest.empty() ? "" : folded("  and in", at_most(rest, 20)));
}

}  // namespace

std::string ChangeGroup::name() const {
  const CaseKey& key = first->key;
  return fmt::format("{} {} x{}{}", key.function, key.type, fmt::join(widths, ","),
                     mode_suffix(key.mode));
}

std::vector<ChangeGroup> grouped_changes(const DeviceDiff& device, ChangeKind kind) {
  std::vector<ChangeGroup> groups;
  for (const CaseChange& change : device.changes) {
    if (change.kind != kind) continue;
    const auto joins = [&change](const CaseChange& first) {
      CaseKey key = first.key;
      key.width = change.key.width;
      // Failures are grouped even if their details differ, since each width has its own witness.
      return key == change.key && first.fails == change.fails &&
             (first.detail == change.detail || !first.replay.empty());
    };
    if (groups.empty() || !joins(*groups.back().first)) groups.push_back({&change, {}});
    groups.back().widths.push_back(change.key.width);
  }
  const auto growth = [](const ChangeGroup& group) {
    const CaseChange& c = *group.first;
    return c.before && c.after
               ? c.after->max_ulp.value_or(0) / std::max(c.before->max_ulp.value_or(0), 0.5)
               : 0;
  };
  if (kind == ChangeKind::grown)
    std::stable_sort(groups.begin(), groups.end(),
                     [&](const auto& a, const auto& b) { return growth(a) > growth(b); });
  return groups;
}

std::string summary(const Diff& diff, bool verbose) {
  std::string text;
  for (const std::string& note : diff.notes) text += wrapped(note) + "\n";
  for (const DeviceDiff& device : diff.devices) {
    if (device.is_missing()) {
      text += fmt::format("FAIL  Device missing: {}\n\n", printable(device.before));
      continue;
    }
    text += diff.known.empty()
                ? fmt::format("Old: {}\nNew: {}\n",
                              device.before.empty() ? "no such device" : printable(device.before),
                              printable(device.after))
                : fmt::format("{}, against {}\n", printable(device.after), printable(diff.known));
    for (const std::string& note : device.notes) text += wrapped(note);
    for (std::size_t kind = 0; kind < change_texts.size(); ++kind)
      text += kind_text(device, static_cast<ChangeKind>(kind), verbose);
    text += fmt::format("{}: {}\n\n",
                        !diff.known.empty() ? "No failure"
                        : diff.same_inputs  ? "Unchanged"
                                            : "No change seen",
                        counted(device.unchanged, "case"));
  }
  return text;
}

}  // namespace clprec
