#include "host/tools/eval/eval.hpp"

#include "host/model/describe.hpp"
#include "host/runner/impl.hpp"
#include "host/runner/selected_devices.hpp"
#include "host/runner/supervise.hpp"
#include "host/tools/eval/call.hpp"
#include "reference/spec/exact.hpp"

namespace clprec {

namespace {

void fail_disputed_lanes(CaseResult& result) {
  for (Witness& lane : result.witnesses) {
    if (lane.is_disputed()) result.status = lane.status = Status::fail;
  }
}

}  // namespace

Evaluation evaluate_call(const EvalConfig& config) {
  ParsedCall call = parse_call(config.function, *config.type, config.arguments, config.result);
  Job& job = call.job;
  job.mode = config.mode;
  std::get<work::Eval>(job.work).repeats = config.launch_size;
  job.options = config.build.text();
  if (config.impl && config.impl->is_pattern())
    throw InputError("eval needs the name of one function in --impl, without a *");
  if (config.impl) job.user_code = read_impl(*config.impl, config.build);

  DeviceInfo any_device;
  any_device.c_version = "3.0";
  const Rules rules(
      *job.function, *job.format,
      {.embedded = config.is_embedded,
       .subnormals = !config.may_flush,
       .rounding = config.rounding,
       .mode = config.mode,
       .has_relaxed_bounds = config.opencl >= 200 && job.traits_on(any_device).has_relaxed_bounds,
       .opencl = config.opencl,
       .options = math_options_in(job.options)});
  std::vector<OutputBits> rounded;
  for (const ArgumentBits& lane : call.lanes())
    rounded.push_back(rounded_outputs(rules, exact_truth(rules, rules.decode_arguments(lane))));
  Evaluation evaluation{
      describe_lanes(rules, job.widths[0], call.lanes(), rounded, {}), call.notes, {}};
  if (call.given) {
    DeviceResult& given = evaluation.run.devices.emplace_back();
    given.device.name = "given";
    given.results.push_back(describe_lanes(rules, job.widths[0], call.lanes(), *call.given, {}));
  } else {
    const SelectedDevices devices(config.devices);
    evaluation.run.unavailable = devices.all_unavailable();
    for (const Target& target : devices.targets) {
      if (!job.options.empty()) check_builds(target, job);
      check_definitions_count(target, {&job, 1});
      evaluation.run.devices.push_back(supervise(target, {}, {job}));
      reject_compile_errors(evaluation.run.devices.back());
    }
  }
  for (DeviceResult& device : evaluation.run.devices) {
    if (config.strict) fail_disputed_lanes(device.results.front());
  }
  return evaluation;
}

}  // namespace clprec
