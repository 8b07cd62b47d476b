// A device's results, as a file of known failures sees them.
#pragma once

#include <set>

#include "host/model/result.hpp"
#include "host/report/known/known_file.hpp"

namespace clprec {

/// One rule that one case breaks, or one finding of `clprec fuzz`.
struct Failure {
  /// A finding may have several names, and a line that has one of them waives it.
  std::vector<KnownEntry> names;
  CaseKey key;
  /// What a ceiling limits. Empty if the wrong results have no error in ulps.
  std::optional<double> error;
  /// What a new line would say.
  KnownTerms terms;
  std::string detail;
  std::string replay;
  /// False for a disputed rule without --strict.
  bool fails_case = true;

  bool is_error() const;
  bool is_within(const KnownTerms& line) const {
    return !line.ceiling || !error || *error <= *line.ceiling;
  }
};

/// What a run shows of one entry of a line. On several devices, the last of these prevails.
enum class EntryState : std::uint8_t { not_run, fixed, unconfirmed, failing };

struct EntryEvidence {
  EntryState state = EntryState::not_run;
  /// For `unconfirmed`: why the failure may not be fixed.
  std::string doubt{};
  /// The entry's cases that have a result.
  std::vector<CaseKey> cases{};
  std::vector<const Failure*> failures{};
  /// The run had the inputs that the line names.
  bool has_same_inputs = false;
};

class DeviceFailures {
 public:
  DeviceFailures(const Run& run, const DeviceResult& results);

  EntryEvidence evidence_for(const KnownEntry& entry, const KnownTerms& terms) const;

  const DeviceResult& device;
  std::vector<Failure> failures;

 private:
  void add_cases();
  void add_findings();
  void look_at_cases(const KnownEntry& entry, const KnownTerms& terms,
                     EntryEvidence& evidence) const;
  void look_at_programs(const KnownTerms& terms, EntryEvidence& evidence) const;

  const Run& run_;
  std::map<CaseKey, const CaseResult*> cases_;
  /// Places in `failures`, by the first field of their names.
  std::multimap<std::string, std::size_t> by_function_;
};

/// What all of `devices` that the section covers show of an entry.
EntryEvidence joint_evidence(const std::vector<DeviceFailures>& devices,
                             const KnownSection& section, const KnownEntry& entry,
                             const KnownTerms& terms);

/// The devices of all runs, in order. Throws InputError.
std::vector<DeviceFailures> failures_in(std::span<const Run> runs);

/// The error rounded up to two digits.
double ceiling_for(double error);

}  // namespace clprec
