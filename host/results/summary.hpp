// What clprec prints for people.
#pragma once

#include "host/results/evaluation.hpp"
#include "host/results/listing.hpp"
#include "host/results/profiles.hpp"

namespace clprec {

/// Fits a screen, unless `verbose` asks for every failure and every row.
std::string summary(const Run& run, bool verbose);
std::string summary(const Evaluation& evaluation);
std::string summary(const Listing& listing);
std::string summary(const Profiles& profiles);

/// Each mode's error and speed beside the default mode's. Empty if the run lacks either.
std::string modes_text(const Run& run);

/// Which screen served, which expressions each device fuses, and where folding gives another legal
/// result.
std::string notes_text(const Run& run, bool verbose);

/// A line for each driver or platform that gave no device.
std::string absences_text(const std::vector<Absence>& absences);

}  // namespace clprec
