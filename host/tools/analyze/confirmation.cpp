#include "host/tools/analyze/confirmation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/precision/spread.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

constexpr std::uint32_t confirming_runs = 4;

/// The number of the first launch that uses one of the `shared` buffers, which the host can reach
/// directly, and whose results no captured read checks.
std::optional<std::size_t> first_unchecked_launch(const Recording& recording,
                                                  const std::set<std::uint64_t>& shared) {
  const std::vector<Step>& steps = recording.workload.steps;
  std::optional<std::size_t> first;
  std::set<std::uint64_t> checked;
  std::size_t launch = recording.launches.size();
  for (std::size_t s = steps.size(); s-- > 0;) {
    if (const auto* read = steps[s].as<step::Read>(); read != nullptr && !read->pieces.empty())
      checked.insert(read->range.buffer);
    if (const auto* copy = steps[s].as<step::Copy>();
        copy != nullptr && checked.contains(copy->to.buffer))
      checked.insert(copy->from.buffer);
    if (steps[s].as<step::Launch>() == nullptr) continue;
    const step::Launch& step = recording.launch(--launch);
    bool is_checked = false;
    bool has_unseen_result = false;
    for (const std::size_t a : recording.buffers->written_by(step)) {
      const std::uint64_t buffer = step.arguments[a].range.buffer;
      is_checked = is_checked || checked.contains(buffer);
      has_unseen_result =
          has_unseen_result || (shared.contains(buffer) && !checked.contains(buffer));
    }
    for (const LaunchArgument& argument : step.arguments) {
      const std::uint64_t buffer = argument.range.buffer;
      if (has_unseen_result || (!is_checked && shared.contains(buffer))) first = launch;
      if (is_checked && buffer != 0) checked.insert(buffer);
    }
  }
  return first;
}

OutputErrors recorded_errors(const Study& study) {
  OutputErrors errors(study.outputs.size());
  study.run(in_double(study.model), [&](const Study::Read& read, std::size_t first, auto /*got*/,
                                        auto reference) {
    const auto& step = study.model.workload.at<step::Read>(read.step);
    if (step.pieces.empty()) return;
    const std::size_t width = read.native->numbers.size();
    const std::vector<double> recorded = read.native->values_in(study.data(
        step, first / width * read.native->bytes, reference.size() / width * read.native->bytes));
    study.add_errors(read, first, recorded, reference, errors);
  });
  return errors;
}

}  // namespace

std::string why_inputs_are_unsure(const Recording& recording) {
  if (!recording.unknown_pointer.empty())
    return recording.unknown_pointer + " is memory that an extension made, which the trace lacks";
  std::set<std::uint64_t> shared;
  bool is_stated = true;
  for (const auto* create : recording.workload.all<step::Create>()) {
    if (create->home == BufferHome::host) shared.insert(create->buffer);
    is_stated = is_stated && create->home != BufferHome::unstated;
  }
  if (!is_stated && recording.reads_nothing)
    return "the trace has no read to check the replay against, and does not say whether the "
           "program could change its buffers without a call; record it again";
  const std::optional<std::size_t> launch = first_unchecked_launch(recording, shared);
  if (!launch) return "";
  return fmt::format(
      "launch {} ({}) uses CL_MEM_USE_HOST_PTR memory, which the program can change and read "
      "without a call, and no read or map shows that its replay is right",
      with_commas(*launch), recording.launch(*launch).kernel);
}

std::optional<OutputErrors> recorded_errors_if_rounding(const Study& study, OutputErrors replayed) {
  const OutputErrors recorded = recorded_errors(study);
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
