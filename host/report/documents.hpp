// Runs in the formats of other programs. For a run with a baseline, the diff decides what fails.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

std::string junit_document(const std::vector<Run>& runs);
std::string csv_document(const std::vector<Run>& runs);
std::string markdown_document(const std::vector<Run>& runs);
std::string html_document(const std::vector<Run>& runs);

/// A device's case, and what the diff says of it. Either may be null.
struct CaseView {
  const CaseResult* result;
  const CaseChange* change;
  /// The faults that the case has, the gravest first.
  std::vector<const Fault*> faults{};

  CaseKey key() const { return result != nullptr ? result->key() : change->key; }
};

/// The device's cases, followed by the cases that only the baseline has.
std::vector<CaseView> case_views(const Run& run, std::size_t device);

}  // namespace clprec
