// What clprec prints for people.
#pragma once

#include "host/model/evaluation.hpp"
#include "host/model/listing.hpp"
#include "host/model/profiles.hpp"

namespace clprec {

/// Fits a screen, unless `verbose` asks for every failure and every row.
std::string summary(const Run& run, bool verbose);
/// What `summary` gives for a run of `clprec fuzz`.
std::string fuzz_summary(const Run& run, bool verbose);
std::string summary(const Diff& diff, bool verbose);
std::string summary(const Evaluation& evaluation);
std::string summary(const Listing& listing);
std::string summary(const Profiles& profiles);

/// What the exit status says, without a line end.
std::string verdict_line(const Run& run);

/// Such as "1.50 ulp, over the bound of 1 ulp".
std::string broken_rule_text(const CaseWitness& shown);
/// The call with its whole vectors, such as "sin((1, 9)) lane 0 = 2, want 3". In decimal, it shows
/// only the failing lane.
std::string vector_call_text(const CaseWitness& shown, CallText Witness::* radix);
/// Such as "certain, wrong-value; OpenCL C 7.4; widths 2, 4; 6 cases; the CTS misses it".
std::string fault_facts(const Fault& fault);

/// Such as "sin(1) = 2, want 3".
std::string call_text(const CaseResult& c, const Witness& witness);
/// The broken rule, followed by call_text.
std::string failure_text(const CaseResult& c, const Witness& witness);
/// The failure_text of the case's first witness.
std::string failure_text(const CaseResult& c);

/// How many cases fail, end in an error, pass, are measured and are skipped.
std::vector<std::string> status_counts(const DeviceResult& device);

/// The widths of one function, type and mode that changed alike.
struct ChangeGroup {
  const CaseChange* first;
  std::vector<int> widths;

  std::string name() const;
};

/// Errors that grew come with the largest growth first.
std::vector<ChangeGroup> grouped_changes(const DeviceDiff& device, ChangeKind kind);

/// Each mode's error and speed beside the default mode's. Empty if the run lacks either.
std::string modes_text(const Run& run);

/// Where results were screened, which expressions each device fuses, and where constant folding
/// gives another legal result.
std::string notes_text(const Run& run, bool verbose);

/// A line for each driver or platform that gave no device.
std::string unavailable_text(const std::vector<UnavailableDriver>& unavailable);

}  // namespace clprec
