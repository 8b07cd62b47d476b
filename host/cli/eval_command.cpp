#include "host/cli/commands.hpp"
#include "host/cli/devices.hpp"
#include "host/cli/user_files.hpp"
#include "host/model/describe.hpp"
#include "host/model/json.hpp"
#include "host/report/summary/summary.hpp"
#include "host/runner/plan.hpp"
#include "host/runner/supervise.hpp"
#include "reference/numbers/text.hpp"
#include "reference/spec/exact.hpp"

namespace clprec {
namespace {

const std::vector<std::string> roundings{"rte", "rtz"};
const std::vector<std::string> profiles{"full", "embedded"};

EvalOptions eval_options(const Words& words) {
  if (!words.has("FUNCTION")) throw InputError("function is required; see --help");
  EvalOptions eval = plan_evaluation(*words.one("FUNCTION"), words.one("--type", "float"),
                                     words.all("ARGUMENT"), words.one("--result"));
  eval.traits = {.embedded = words.choice("--profile", profiles) == 1,
                 .subnormals = !words.has("--ftz"),
                 .rounding = static_cast<Rounding>(words.choice("--rounding", roundings)),
                 .mode = static_cast<Mode>(words.choice("--mode", mode_names()))};
  Job& job = eval.job;
  job.mode = eval.traits.mode;
  job.launch_size =
      words.count("--launch-size", 1, largest_device_launch / job.widths.front()).value_or(256);
  if (words.has("--impl")) use_impl(*words.one("--impl"), {&job, 1});
  return eval;
}

Outcome eval(const Words& words) {
  const EvalOptions options = eval_options(words);
  const Job& job = options.job;
  const Rules rules(*job.function, *job.format, options.traits);
  std::vector<OutputBits> rounded;
  for (const ArgumentBits& lane : job.lanes) {
    rounded.push_back(rounded_outputs(rules, exact_truth(rules, rules.decode_arguments(lane))));
  }
  Evaluation evaluation{
      describe_lanes(rules, job.widths[0], job.lanes, rounded, {}), options.notes, {}};
  if (options.given) {
    DeviceResult& given = evaluation.run.devices.emplace_back();
    given.device.name = "given";
    given.results.push_back(describe_lanes(rules, job.widths[0], job.lanes, *options.given, {}));
  } else {
    const SelectedDevices bench(words);
    evaluation.run.unavailable = bench.all_unavailable();
    for (const Target& target : bench.targets) {
      evaluation.run.devices.push_back(supervise(target, {}, {job}));
      reject_compile_errors(evaluation.run.devices.back());
    }
  }
  return {summary(evaluation),
          exit_status(evaluation.run),
          {{"--json", [evaluation] { return json_document(evaluation); }}}};
}

}  // namespace

Command eval_command() {
  const Flags own{
      {.name = "FUNCTION",
       .value = "NAME",
       .help = "A built-in, or add, sub, mul, div or recip",
       .choices = function_names()},
      {"ARGUMENT", "NUMBER", "Decimal or hex floats, inf or nan; join a vector's lanes by commas",
       true},
      {.name = "--type",
       .value = "TYPE",
       .help = "half, float (default) or double",
       .choices = type_names()},
      {.name = "--mode",
       .value = "MODE",
       .help = "The build options, as for a run",
       .choices = mode_names()},
      {"--result", "VALUE", "Judge this value and use no device; join several outputs by commas"},
      {.name = "--impl",
       .value = "FILE.cl:NAME",
       .help = "Call your function in place of the built-in",
       .excludes = {"--result"}},
      {.name = "--launch-size",
       .value = "N",
       .help = "How many work-items make the call (default 256)",
       .excludes = {"--result"}},
      {.name = "--ftz",
       .value = "",
       .help = "The result's device may flush subnormals",
       .needs = "--result"},
      {.name = "--rounding",
       .value = "MODE",
       .help = "How it rounds: rte (default) or rtz",
       .needs = "--result",
       .choices = roundings},
      {.name = "--profile",
       .value = "PROFILE",
       .help = "Its profile: full (default) or embedded",
       .needs = "--result",
       .choices = profiles}};
  return {"eval",
          "Make one call on each device, or judge a given result",
          own + device_flags() + output_flags({"--json"}),
          {"clprec eval pow 2 0.5 --type double", "clprec eval sinpi 1 --result -0"},
          eval};
}

}  // namespace clprec
