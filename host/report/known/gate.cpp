#include "host/report/known/gate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/report/known/failures.hpp"
#include "host/report/known/versions.hpp"
#include "host/report/migration.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

class DeviceGate {
 public:
  DeviceGate(const KnownFile& file, const DeviceFailures& found) : file_(file), found_(found) {
    for (const Failure& failure : found.failures) {
      if (failure.fails_case) judge(failure);
    }
    // A case of `clprec fuzz` can fail with no finding of its own, since reducing a program may
    // change the type that it stores.
    const std::uint64_t ungrouped = found.device.fuzz.value_or(FuzzCounts()).ungrouped;
    const bool has_new_finding = std::ranges::any_of(
        changes_, [](const auto& change) { return change.second.kind <= ChangeKind::new_error; });
    for (const CaseResult& result : found.device.results) {
      if (!found.device.fuzz || (result.status != Status::fail && result.status != Status::error))
        continue;
      if (ungrouped != 0) {
        note(result.key(), ChangeKind::new_error,
             fmt::format("the cause of {} is unknown", counted(ungrouped, "failing program")));
      } else if (has_new_finding && !changes_.contains(result.key())) {
        note(result.key(), ChangeKind::unknown, "its programs may belong to a new finding");
      } else {
        note(result.key(), ChangeKind::known_failure, "its programs resemble known findings");
      }
    }
  }

  void add_stale(const KnownLine& line, const KnownEntry& entry, const EntryEvidence& joint) {
    const std::string what =
        line.is_of_fuzz() ? "the cause " + entry[1] : "the rule " + entry[rule_field];
    for (const CaseKey& key : found_.evidence_for(entry, line.terms).cases) {
      if (joint.state == EntryState::skipped) {
        note(key, ChangeKind::unknown,
             fmt::format("line {} no longer runs: {}", line.number, joint.doubt));
      } else if (joint.state == EntryState::unconfirmed) {
        note(key, ChangeKind::unconfirmed,
             fmt::format("line {} did not fail for {}, but {}", line.number, what, joint.doubt));
      } else if (found_.is_only_disputed(key, entry[rule_field])) {
        note(key, ChangeKind::no_longer_failing,
             fmt::format("line {} lists {}, which is only disputed there", line.number, what));
      } else {
        note(key, ChangeKind::fixed,
             fmt::format("line {} no longer fails for {}", line.number, what));
      }
    }
  }

  /// The numbers of the lines that waived a failure without saying where it may be.
  std::set<std::size_t> lines_without_places;
  /// The numbers of the lines whose limit on the count was set for other inputs than this run's.
  std::set<std::size_t> lines_of_other_inputs;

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
  /// Records a change of a case, unless the case already has one that is as grave.
  void note(const CaseKey& key, ChangeKind kind, const std::string& detail,
            const std::string& replay = "") {
    if (kind == ChangeKind::fixed) fixed_.insert(key);
    if (!changes_.contains(key) || kind < changes_[key].kind) {
      changes_[key] = {.key = key, .kind = kind, .detail = detail, .replay = replay};
    } else if (found_.device.fuzz && kind == ChangeKind::new_failure) {
      changes_[key].detail += "; " + detail;  // Each new behaviour needs a line of its own.
    }
  }

  void waive(const Failure& failure, const KnownLine& line) {
    const KnownTerms& terms = line.terms;
    if (terms.places.empty() && failure.names[0][rule_field] != error_rule)
      lines_without_places.insert(line.number);
    if (terms.most_results && (!failure.effort || failure.terms.effort != terms.effort))
      lines_of_other_inputs.insert(line.number);
    note(failure.key, failure.is_error() ? ChangeKind::known_error : ChangeKind::known_failure,
         fmt::format("line {}{}{}", line.number, terms.comment.empty() ? "" : ": ", terms.comment));
  }

  /// `line` names the failure's case and rule, and does not waive it.
  void reject(const Failure& failure, const KnownLine& line) {
    const KnownTerms& terms = line.terms;
    const std::string where = failure.place.empty() ? "" : " at=" + failure.place;
    if (!failure.may_lie_within(terms)) {
      note(failure.key, ChangeKind::new_failure,
           line.is_of_fuzz() ? failure.detail
                             : fmt::format("{} (no line has{})", failure.detail, where),
           failure.replay);
    } else if (failure.place.empty() && !terms.places.empty()) {
      note(
          failure.key, ChangeKind::unknown,
          fmt::format("the saved run does not say {}, as line {} needs; run it again with --known",
                      line.is_of_fuzz() ? "how each program goes wrong" : "where each result fails",
                      line.number));
    } else if (failure.is_over_ceiling(terms)) {
      note(failure.key, ChangeKind::worse,
           fmt::format("{} ulp{}, over the ceiling of {:g} in line {}", ulp_text(failure.error, 4),
                       where, terms.ceiling.value(), line.number),
           failure.replay);
    } else {
      note(failure.key, ChangeKind::worse,
           fmt::format("{} fail{}, over the count of {} in line {}",
                       counted(failure.count, "result"), where,
                       with_commas(terms.most_results.value()), line.number),
           failure.replay);
    }
  }

  /// Whether the line was written with this case in mind: it names the case, and spells out the
  /// function and any mode but the default.
  static bool spells_out(const KnownLine& line, const KnownEntry& failure) {
    return std::ranges::any_of(line.entries(), [&failure](KnownEntry entry) {
      entry[rule_field] = failure[rule_field];
      return entry_names(entry, failure) && entry[0] == failure[0] &&
             (entry[3] == failure[3] || mode_named(failure[3]) == Mode::standard);
    });
  }

  /// The device's lines that name the failure's case and rule.
  std::vector<const KnownLine*> lines_naming(const Failure& failure) const {
    std::vector<const KnownLine*> lines;
    for (const KnownSection& section : file_) {
      if (!section.covers(found_.device.device)) continue;
      for (const KnownLine& line : section.lines) {
        if (std::any_of(failure.names.begin(), failure.names.end(),
                        [&](const KnownEntry& name) { return line.names(name); }))
          lines.push_back(&line);
      }
    }
    return lines;
  }

  /// Whether a scalar case has all the results of a vector width whose failure is listed.
  bool repeats_known_vector(const Failure& scalar) const {
    if (scalar.key.width != 1 || scalar.digest.empty()) return false;
    return std::ranges::any_of(found_.failures, [&](const Failure& vector) {
      KnownEntry as_scalar = vector.names.front();
      as_scalar[2] = "1";
      return vector.key.width != 1 && vector.digest == scalar.digest &&
             vector.place == scalar.place && as_scalar == scalar.names.front() &&
             std::ranges::any_of(lines_naming(vector), [&](const KnownLine* line) {
               return vector.is_waived_by(line->terms);
             });
    });
  }

  bool is_newer_than_file(const Failure& failure) const {
    const KnownVersions covered = versions_for(file_, found_.device.device);
    if (found_.device.fuzz) return failure.first_version > covered.programs;
    const bool is_newer = failure.first_version > covered.rules ||
                          (shared_scalar_kernels(covered.rules, found_.device.device) &&
                           repeats_known_vector(failure));
    return is_newer && std::ranges::none_of(file_, [&](const KnownSection& section) {
             return section.covers(found_.device.device) &&
                    std::ranges::any_of(section.lines, [&](const KnownLine& line) {
                      return spells_out(line, failure.names.front());
                    });
           });
  }

  void judge(const Failure& failure) {
    const KnownLine* nearest = nullptr;
    for (const KnownLine* line : lines_naming(failure)) {
      if (failure.is_waived_by(line->terms)) return waive(failure, *line);
      if (nearest == nullptr || failure.may_lie_within(line->terms)) nearest = line;
    }
    if (is_newer_than_file(failure))
      return note(failure.key, ChangeKind::newly_checked, failure.detail, failure.replay);
    if (nearest != nullptr) return reject(failure, *nearest);
    note(failure.key, failure.is_error() ? ChangeKind::new_error : ChangeKind::new_failure,
         failure.detail, failure.replay);
  }

  const KnownFile& file_;
  const DeviceFailures& found_;
  std::map<CaseKey, CaseChange> changes_;
  std::set<CaseKey> fixed_;
};

/// The entries of a file that name no case of the runs.
struct NotRun {
  std::set<KnownEntry> cases;
  std::set<std::string> names;

  void add(KnownEntry entry) {
    names.insert(entry[entry[0] == fuzz_case_name ? 1 : 0]);
    entry[rule_field].clear();
    cases.insert(std::move(entry));
  }
};

/// Finds the entries of `line` that did not fail, and reports them to each device's gate.
void find_stale(const KnownSection& section, const KnownLine& line,
                const std::vector<DeviceFailures>& devices, std::vector<DeviceGate>& gates,
                NotRun& not_run) {
  std::vector<std::pair<KnownEntry, EntryEvidence>> stale;
  const std::vector<KnownEntry> entries = line.entries();
  for (const KnownEntry& entry : entries) {
    const EntryEvidence joint = joint_evidence(devices, section, entry, line.terms);
    if (joint.state == EntryState::not_run) {
      not_run.add(entry);
    } else if (joint.state != EntryState::failing) {
      stale.emplace_back(entry, joint);
    }
  }
  // The causes in a line are names of one finding, and a campaign need not meet them all.
  if (line.is_of_fuzz() && stale.size() != entries.size()) return;
  for (std::size_t d = 0; d < devices.size(); ++d) {
    for (const auto& [entry, joint] : stale) {
      if (section.covers(devices[d].device.device)) gates[d].add_stale(line, entry, joint);
    }
  }
}

std::vector<std::string> limits_of(std::span<const DeviceGate> gates, const NotRun& not_run) {
  std::set<std::size_t> without_places;
  std::set<std::size_t> of_other_inputs;
  for (const DeviceGate& gate : gates) {
    without_places.insert(gate.lines_without_places.begin(), gate.lines_without_places.end());
    of_other_inputs.insert(gate.lines_of_other_inputs.begin(), gate.lines_of_other_inputs.end());
  }
  std::vector<std::string> limits;
  if (!without_places.empty())
    limits.push_back(fmt::format("{} waived a rule at any input, which --write-known narrows",
                                 counted(without_places.size(), "line")));
  if (!of_other_inputs.empty())
    limits.push_back(
        fmt::format("{} had a count for other inputs, so a failure may have become more frequent",
                    counted(of_other_inputs.size(), "line")));
  if (!not_run.cases.empty())
    limits.push_back(fmt::format("{} did not run", counted(not_run.cases.size(), "listed case")));
  return limits;
}

}  // namespace

void compare_with_known(const KnownFile& file, const std::string& path, bool fail_on_fixed,
                        std::span<Run> runs) {
  const std::vector<DeviceFailures> devices = failures_in(runs);
  std::vector<DeviceGate> gates;
  gates.reserve(devices.size());
  for (const DeviceFailures& device : devices) gates.emplace_back(file, device);
  NotRun not_run;
  for (const KnownSection& section : file) {
    if (std::none_of(devices.begin(), devices.end(),
                     [&](const DeviceFailures& d) { return section.covers(d.device.device); }))
      continue;
    for (const KnownLine& line : section.lines) {
      if (std::any_of(runs.begin(), runs.end(),
                      [&](const Run& run) { return run.is_of_fuzz() == line.is_of_fuzz(); }))
        find_stale(section, line, devices, gates, not_run);
    }
  }
  auto gate = gates.begin();
  for (Run& run : runs) {
    // The other shards may have run those cases.
    const NotRun missing = run.shard ? NotRun() : not_run;
    run.diff = {path, true, {}, {}, limits_of({gate, run.devices.size()}, missing)};
    if (!missing.cases.empty())
      run.diff->notes.push_back(
          fmt::format("Listed in the file, but not run: cases of {}.",
                      fmt::join(at_most({missing.names.begin(), missing.names.end()}, 12), ", ")));
    for (std::size_t d = 0; d < run.devices.size(); ++d)
      run.diff->devices.push_back(gate++->diff(path, d, fail_on_fixed));
  }
}

}  // namespace clprec
