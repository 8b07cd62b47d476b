#include "host/precision/proof.hpp"

#include "host/support/fingerprint.hpp"

namespace clprec {
namespace {

/// A hash of every chosen result. All NaNs count as one, since OpenCL leaves their bits open.
std::string results_of(const PrecisionModel& model, const StepData& data, const Target& target,
                       WorkloadVariant variant, bool runs_one_group) {
  variant.runs_one_group = runs_one_group;
  Replay replay(model.workload, data, std::move(variant), target);
  std::string hash;
  for (const ResultRead& result : model.buffers.results) {
    if (!result.is_chosen) continue;
    const BufferRange& range = model.workload.at<step::Read>(result.step).range;
    const Packing& packing = model.buffers.of(range.buffer).packing;
    replay.run_to(result.step);
    for_each_part(range, packing.bytes, [&](const BufferRange& part) {
      std::vector<double> values = replay.values(part, packing);
      for (double& value : values) value = std::isnan(value) ? NAN : value;
      hash += fingerprint(
          {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
      hash = fingerprint(hash);
    });
  }
  return hash;
}

}  // namespace

Proof prove_faithful(PrecisionModel& model, const StepData& data, const Target& target) {
  // A compiler may divide by a constant, or fold a call, in another way than at run time. So
  // several build options are tried. Each pair has those of the original and of the rewritten code.
  std::vector<std::pair<std::string, std::string>> option_pairs{{"", ""}, {" -cl-opt-disable", ""}};
  if (target.info.type(binary32).correctly_rounded_divide_sqrt) {
    const std::string rounded = " -cl-fp32-correctly-rounded-divide-sqrt";
    option_pairs.insert(option_pairs.end(),
                        {{rounded, rounded}, {rounded + " -cl-opt-disable", rounded}});
  }
  option_pairs.emplace_back(option_pairs.back().first, option_pairs.back().first);
  for (const bool one_group : {false, true}) {
    std::map<std::string, std::string> rewritten;
    std::string first;
    for (const auto& [of_original, of_rewritten] : option_pairs) {
      model.rewritten_options = of_rewritten;
      const std::string original =
          results_of(model, data, target, model.strict(of_original), one_group);
      if (first.empty()) first = original;
      if (!rewritten.contains(of_rewritten))
        rewritten[of_rewritten] = results_of(model, data, target, model.simulated({}), one_group);
      if (original != rewritten[of_rewritten]) continue;
      std::string remark = of_original.empty() ? "" : "built with" + of_original;
      if (one_group)
        remark += (remark.empty() ? "" : ", and ") +
                  std::string("in one work-group, since whole runs differ from each other");
      return {true, remark};
    }
    // Retry in one work-group only if the code is nondeterministic, as with atomics. A short kernel
    // may nearly always run in one order, whereas its slower rewriting does not.
    bool repeats = true;
    for (int i = 0; i < 4 && repeats; ++i)
      repeats = results_of(model, data, target, model.strict(""), one_group) == first &&
                results_of(model, data, target, model.simulated({}), one_group) ==
                    rewritten[model.rewritten_options];
    if (repeats) return {};
  }
  return {false, "its own results change from run to run"};
}

}  // namespace clprec
