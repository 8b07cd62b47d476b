// `record` and `analyze`.
#include "host/cli/commands.hpp"
#include "host/cli/shared_options.hpp"
#include "host/os/process.hpp"
#include "host/tools/analyze/analyze.hpp"

namespace clprec {
namespace {

void add_record_options(Command& command, RecordConfig& config) {
  command.program = &config.program;
  command.add(
      {"--max-size", "MIB", "Stop recording when the trace has this many MiB (default 4096)"},
      config.most_mebibytes, whole_number(1, 1 << 24));
  command.add_switch("--refuse-binaries",
                     "Reject the program's cached binaries, so that it builds from source",
                     config.refuses_binaries);
}

}  // namespace

Command record_command() {
  Command command("record", "Run the program after --, and write a trace of its OpenCL work",
                  {"clprec record --output run.trace -- python3 simulate.py"});
  auto& config = command.make_config<RecordConfig>();
  command
      .add({"--output", "TRACE",
            "Write the program's trace here, replacing only an earlier trace. It holds the "
            "program's data and kernels"},
           config.trace, file_name(FileUse::output))
      .is_required = true;
  add_record_options(command, config);
  command.own_exit_status = "that of the program; 2 for bad usage.";
  command.add_list(
      {"--icd", "FILE", "Show the program only this driver: an .icd file or a library; may repeat"},
      config.icds, file_name(FileUse::input));
  command.run = [&config]() -> Outcome {
    if (config.trace.empty()) throw InputError("the output file's name is empty");
    // Ending runs no destructor, so the temporary files must be gone by then.
    const int status = RecordedProgram(config).wait_status;
    os::end_like(status);
  };
  return command;
}

Command analyze_command() {
  Command command(
      "analyze",
      "Replay a trace, or the program after --, and find its NaNs, differences and lost digits",
      {"clprec analyze --tolerance 1e-6 --lines -- python3 simulate.py",
       "clprec analyze run.trace --platform all --html run.html"});
  auto& config = command.make_config<AnalyzeConfig>();
  command.add({"TRACE", "FILE", "From clprec record. Analysing it runs its kernels"}, config.trace,
              file_name(FileUse::input));
  command
      .add_option({"--output", "NAME",
                   "Judge only this output; may repeat. With a dot or a slash, the file in which "
                   "to keep the trace"},
                  {},
                  [&config](const std::string& value) {
                    if (value.find_first_of("./") == std::string::npos)
                      return config.questions.choice.names.push_back(value);
                    config.record.trace = value;
                  })
      .repeats = true;
  add_record_options(command, config.record);
  command.add_switch("--independent-inputs",
                     "The program computes none of the data that it sends from results",
                     config.has_independent_inputs);
  command.add_switch("--exact-arguments",
                     "The program's float arguments are exact, and not rounded as 1/n is",
                     config.has_exact_arguments);
  command.add({"--save", "DIR", "Save the first launch that differs there, for clprec kernel"},
              config.save_directory, file_name(FileUse::output));
  add_device_options(command, config.devices);
  add_precision_options(command, config.questions);
  command.run = [&config, &outputs = command.output_paths()] {
    prepare_precision_documents(outputs, config.questions);
    config.record.diverts_output = std::any_of(
        outputs.begin(), outputs.end(), [](const auto& output) { return output.second == "-"; });
    const Analysis analysis = analyze(config);
    return with_precision_documents(outcome_of(analysis), analysis.precision, outputs);
  };
  return command;
}

}  // namespace clprec
