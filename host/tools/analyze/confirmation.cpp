#include "host/tools/analyze/confirmation.hpp"

#include <algorithm>

#include "host/precision/spread.hpp"

namespace clprec {
namespace {

constexpr std::uint32_t confirming_runs = 4;

}  // namespace

std::string why_inputs_are_unsure(const Recording& recording) {
  if (!recording.unknown_pointer.empty())
    return recording.unknown_pointer + " is memory that an extension made, which the trace lacks";
  bool is_stated = true;
  for (const auto* create : recording.workload.all<step::Create>())
    is_stated = is_stated && create->home != BufferHome::unstated;
  if (!is_stated && recording.reads_nothing)
    return "the trace has no read to check the replay against, and does not say whether the "
           "program could change its buffers without a call; record it again";
  return "";
}

std::optional<OutputErrors> recorded_errors_if_rounding(const Study& study, OutputErrors replayed) {
  OutputErrors recorded = study.recorded_errors();
  for (std::size_t o = 0; o < recorded.size(); ++o) {
    // An infinite error on only one side cannot be put down to rounding.
    if ((recorded[o].worst == infinity) != (replayed[o].worst == infinity)) return std::nullopt;
  }
  for (std::uint32_t seed = 1; seed <= confirming_runs; ++seed) {
    const OutputErrors errors = study.errors_of(rounded_at_random(study.model, seed));
    for (std::size_t o = 0; o < errors.size(); ++o) {
      if (errors[o].worst != infinity)
        replayed[o].worst = std::max(replayed[o].worst, errors[o].worst);
      replayed[o].squares = std::max(replayed[o].squares, errors[o].squares);
    }
  }
  for (std::size_t o = 0; o < recorded.size(); ++o) {
    if (recorded[o].worst > explained_distance * replayed[o].worst ||
        recorded[o].typical() > explained_distance * replayed[o].typical())
      return std::nullopt;
  }
  return recorded;
}

}  // namespace clprec
