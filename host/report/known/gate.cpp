#include "host/report/known/gate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/report/known/failures.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

class DeviceGate {
 public:
  DeviceGate(const KnownFile& file, const DeviceFailures& found) : file_(file), found_(found) {
    for (const Failure& failure : found.failures) {
      if (failure.fails_case) judge(failure);
    }
    // The programs of a finding may store other types than its reduced program does.
    const std::uint64_t ungrouped = found.device.fuzz.value_or(FuzzCounts()).ungrouped;
    for (const CaseResult& result : found.device.results) {
      if (!found.device.fuzz || (result.status != Status::fail && result.status != Status::error))
        continue;
      if (ungrouped == 0) {
        note(result.key(), ChangeKind::known_failure, "its programs resemble known findings");
      } else {
        note(result.key(), ChangeKind::new_error,
             fmt::format("the cause of {} failing program(s) is unknown", ungrouped));
      }
    }
  }

  void add_stale(const KnownLine& line, const KnownEntry& entry, const EntryEvidence& joint) {
    const std::string what =
        line.is_of_fuzz() ? "the cause " + entry[1] : "the rule " + entry[rule_field];
    for (const CaseKey& key : found_.evidence_for(entry, line.terms).cases) {
      if (joint.state == EntryState::fixed) {
        note(key, ChangeKind::fixed,
             fmt::format("line {} no longer fails for {}", line.number, what));
      } else {
        note(key, ChangeKind::unconfirmed,
             fmt::format("line {} did not fail for {}, but {}", line.number, what, joint.doubt));
      }
    }
  }

  DeviceDiff diff(const std::string& path, std::size_t place, bool fail_on_fixed) {
    DeviceDiff all{path, device_name(found_.device.device), place};
    for (const CaseResult& result : found_.device.results) {
      const auto found = changes_.find(result.key());
      if (found == changes_.end()) {
        all.unchanged += result.status == Status::skip ? 0 : 1;
        continue;
      }
      CaseChange& change = all.changes.emplace_back(found->second);
      change.after = {result.status, result.max_ulp, result.violations};
      change.fails =
          change.kind <= ChangeKind::worse || (fail_on_fixed && fixed_.contains(change.key));
    }
    std::stable_sort(all.changes.begin(), all.changes.end(),
                     [](const CaseChange& a, const CaseChange& b) { return a.kind < b.kind; });
    return all;
  }

 private:
  /// A case keeps its gravest change.
  void note(const CaseKey& key, ChangeKind kind, const std::string& detail,
            const std::string& replay = "") {
    if (kind == ChangeKind::fixed) fixed_.insert(key);
    if (!changes_.contains(key) || kind < changes_[key].kind)
      changes_[key] = {.key = key, .kind = kind, .detail = detail, .replay = replay};
  }

  void judge(const Failure& failure) {
    const KnownLine* exceeded = nullptr;
    for (const KnownSection& section : file_) {
      if (!section.covers(found_.device.device)) continue;
      for (const KnownLine& line : section.lines) {
        if (std::none_of(failure.names.begin(), failure.names.end(),
                         [&](const KnownEntry& name) { return line.names(name); }))
          continue;
        if (failure.is_within(line.terms)) {
          const std::string& comment = line.terms.comment;
          return note(
              failure.key, failure.is_error() ? ChangeKind::known_error : ChangeKind::known_failure,
              fmt::format("line {}{}{}", line.number, comment.empty() ? "" : ": ", comment));
        }
        exceeded = &line;
      }
    }
    if (exceeded == nullptr)
      return note(failure.key, failure.is_error() ? ChangeKind::new_error : ChangeKind::new_failure,
                  failure.detail, failure.replay);
    note(failure.key, ChangeKind::worse,
         fmt::format("{} ulp, over the ceiling of {:g} in line {}", ulp_text(failure.error, 4),
                     exceeded->terms.ceiling.value(), exceeded->number),
         failure.replay);
  }

  const KnownFile& file_;
  const DeviceFailures& found_;
  std::map<CaseKey, CaseChange> changes_;
  std::set<CaseKey> fixed_;
};

}  // namespace

void compare_with_known(const KnownFile& file, const std::string& path, bool fail_on_fixed,
                        std::span<Run> runs) {
  const std::vector<DeviceFailures> devices = failures_in(runs);
  std::vector<DeviceGate> gates;
  gates.reserve(devices.size());
  for (const DeviceFailures& device : devices) gates.emplace_back(file, device);
  for (const KnownSection& section : file) {
    for (const KnownLine& line : section.lines) {
      std::vector<std::pair<KnownEntry, EntryEvidence>> stale;
      const std::vector<KnownEntry> entries = line.entries();
      for (const KnownEntry& entry : entries) {
        const EntryEvidence joint = joint_evidence(devices, section, entry, line.terms);
        if (joint.state == EntryState::fixed || joint.state == EntryState::unconfirmed)
          stale.emplace_back(entry, joint);
      }
      // The causes in a line are names of one finding, and a campaign need not meet them all.
      if (line.is_of_fuzz() && stale.size() != entries.size()) continue;
      for (std::size_t d = 0; d < devices.size(); ++d) {
        for (const auto& [entry, joint] : stale) {
          if (section.covers(devices[d].device.device)) gates[d].add_stale(line, entry, joint);
        }
      }
    }
  }
  auto gate = gates.begin();
  for (Run& run : runs) {
    run.diff = {path, true, {}, {}};
    for (std::size_t d = 0; d < run.devices.size(); ++d)
      run.diff->devices.push_back(gate++->diff(path, d, fail_on_fixed));
  }
}

}  // namespace clprec
