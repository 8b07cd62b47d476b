// The parts of a run's summary, and the groups of cases that they show.
#pragma once

#include "host/model/result.hpp"
#include "host/support/terminal.hpp"

namespace clprec {

/// Some of one device's cases.
using Cases = std::vector<const CaseResult*>;

/// The cases of one function, or of one function in one type, on each device.
struct Group {
  std::string name;
  std::vector<Cases> by_device;
  const Run* run;
};

std::vector<Group> grouped(const Run& run, bool by_type);
Cases having(Cases cases, Status status);
/// The joint status of cases that did not fail: error, pass, measured or skip, in that priority.
Status calm_status(const Cases& cases);
/// FAIL if any case fails; else calm_status, but "disputed" for a pass with a disputed result.
std::string status_word(const Cases& cases);
/// Which of a function's cases these are: "float x2,4 double" means every width of double.
std::string which(const Cases& some, const Cases& all);
/// `first`, and then the label of each device.
Row heading(const Run& run, Row first);
std::ptrdiff_t lines_in(const std::string& text);

/// Such as "3", or "c.r." for correctly rounded.
std::string short_bound(const CaseResult& result);
/// What a library's functions were judged as, and which were not. Empty for any other run.
std::string library_text(const Run& run, bool verbose);
/// The largest error of every function and type.
std::string largest_errors(const Run& run);
/// The largest errors of the operators and the commonest functions.
std::string headline_errors(const Run& run);

/// Each device's faults, in as much detail as `room` lines hold, but each with its witness.
std::string faults_text(const Run& run, std::ptrdiff_t room);
/// The faults in full, then each failing function and each warning with its other witnesses.
std::string every_witness_text(const Run& run, const std::vector<Group>& functions);

}  // namespace clprec
