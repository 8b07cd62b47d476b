#include "host/precision/line_trials.hpp"

#include <algorithm>

namespace clprec {

SiteRecords records_of(const PrecisionModel& model, Replay& replay) {
  SiteRecords records;
  for (std::size_t p = 0; p < model.programs.size(); ++p) {
    const std::vector<std::uint32_t> table = replay.table(p);
    const std::uint32_t* entry = table.data() + 1;
    for (const Site& site : model.programs[p].rewritten.sites) {
      if ((entry[1] | entry[2] | entry[3]) != 0) records[&site] = {entry[1], entry[2], entry[3]};
      entry += words_of_site;
    }
  }
  return records;
}

const Format& coarsest_format(const PrecisionModel& model, const SiteTest& is_among) {
  const Format* coarsest = &binary64;
  for (const Site* site : model.all_sites()) {
    if (is_among(*site) && site->format->bytes < coarsest->bytes) coarsest = site->format;
  }
  return *coarsest;
}

LineTrials::LineTrials(const Study& of_study, std::vector<bool> misses)
    : study(of_study), as_written(errors_with([](const Site& /*site*/) { return true; })) {
  // An output that is itself a rounding error, such as a residual, would drown the others.
  for (const OutputError& error : as_written)
    counts_.push_back(error.norms.size() != 0 || error.norms.difference() == 0);
  if (!std::ranges::contains(counts_, true)) counts_.flip();
  for (std::size_t o = 0; o < misses.size(); ++o)
    misses[o] = misses[o] && counts_[o] && !as_written[o].is_within(0);
  if (std::ranges::contains(misses, true)) counts_ = misses;
}

/// The mode in which a site rounds as the user's code does. A site in double rounds at random
/// instead, since there is no wider type to compare it with.
unsigned LineTrials::rounded(const Site& site) const {
  return study.model.widest == &binary64 && site.format == &binary64
             ? random_mode(binary64)
             : mode_for(*site.format, *site.format);
}

OutputErrors LineTrials::errors_with(const SiteTest& is_rounded) const {
  return study.errors_of(study.model.rewritten([&](std::size_t /*program*/, const Site& site) {
    return is_rounded(site) ? rounded(site) : 0;
  }));
}

SiteRecords LineTrials::records_with(const SiteTest& is_rounded, const SiteTest& is_flagged,
                                     unsigned flag) const {
  Replay replay(study.model.workload, study.data,
                study.model.rewritten([&](std::size_t /*program*/, const Site& site) {
                  return (is_rounded(site) ? rounded(site) : 0) | (is_flagged(site) ? flag : 0);
                }),
                study.target);
  replay.run_to(study.reads.back().step);
  return records_of(study.model, replay);
}

double LineTrials::squares_of(const OutputErrors& errors) const {
  double squares = 0;
  for (std::size_t o = 0; o < errors.size(); ++o)
    squares += counts_[o] ? std::pow(errors[o].typical(), 2) : 0;
  return squares;
}

double LineTrials::largest_in(const OutputErrors& errors) const {
  double largest = 0;
  for (std::size_t o = 0; o < errors.size(); ++o)
    largest = std::max(largest, counts_[o] ? errors[o].largest() : 0);
  return largest;
}

}  // namespace clprec
