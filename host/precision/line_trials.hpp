// Runs of a study in which only some sites round.
#pragma once

#include "host/precision/line_graph.hpp"
#include "host/precision/study.hpp"

namespace clprec {

/// The three words that each site recorded in a run.
using SiteRecords = std::map<const Site*, std::array<std::uint32_t, words_of_site - 1>>;

/// The records of the sites that recorded anything so far.
SiteRecords records_of(const PrecisionModel& model, Replay& replay);

/// Every member function that runs the workload may throw WorkerLost.
class LineTrials {
 public:
  /// `misses` says for each output whether it misses the tolerance. If some do, only they count.
  LineTrials(const Study& of_study, std::vector<bool> misses);

  OutputErrors errors_with(const SiteTest& is_rounded) const;
  /// Runs with `flag` added to the mode of each site that `is_flagged`.
  SiteRecords records_with(const SiteTest& is_rounded, const SiteTest& is_flagged,
                           unsigned flag) const;
  /// The sum of the outputs' mean squared errors, by which lines are ranked.
  double squares_of(const OutputErrors& errors) const;
  /// The largest error of any output that counts in `squares_of`.
  double largest_in(const OutputErrors& errors) const;

  const Study& study;
  /// The errors when every site rounds.
  const OutputErrors as_written;

 private:
  unsigned rounded(const Site& site) const;

  /// For each output, whether its error counts in the ranking.
  std::vector<bool> counts_;
};

const Format& coarsest_format(const PrecisionModel& model, const SiteTest& is_among);

/// An error of up to this many roundings is what any short formula has, so it needs no cause.
inline constexpr double ordinary_roundings = 8;

}  // namespace clprec
