#include "host/report/reproducer/reproducer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "host/report/reproducer/c_program.hpp"
#include "host/report/reproducer/finding_program.hpp"
#include "host/report/reproducer/single_call.hpp"
#include "host/support/saved_files.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

class ReproducerFiles {
 public:
  ReproducerFiles(const std::string& directory, const std::optional<UserCode>& user_code)
      : files_(directory, "a file of --reproducer"), user_code_(user_code) {}

  /// Writes a witness's program. If an earlier witness took its file name, it gets a numbered name
  /// if `must_show`, and is otherwise left out.
  void add(const DeviceInfo& device, const CaseResult& result, const Witness& witness,
           bool must_show) {
    std::optional<SavedCall> call = saved_call(device, result, witness);
    // The program checks today's rules, so it needs a witness that they grade as the run did.
    if (!call || call->judged().grade != witness.grade.value_or(Grade::certain)) return;
    if (!result.impl.empty() && !user_code_)
      throw InputError(fmt::format("the results are those of {0}; add --impl {0}", result.impl));
    if (!result.impl.empty()) call->job.user_code = user_code_;
    if (!result.impl.empty() && user_code_->name.contains('*'))
      call->job.user_code->name = result.impl.substr(result.impl.rfind(':') + 1);
    const std::string name = fmt::format("device{}-{}-{}-{}-{}", device.index, result.function,
                                         result.type, result.mode, text_of(witness.rule).name);
    int& count = counts_[name];
    if (count != 0 && !must_show) return;
    count = files_.write_numbered(name, device.api == Api::cuda ? ".cu" : ".c",
                                  (device.api == Api::opencl ? c_program : single_call_program)(
                                      device, result, witness, *call),
                                  count + 1);
    ++written;
  }

  void add(const DeviceInfo& device, const ProgramFinding& finding, std::size_t number) {
    files_.write_numbered(fmt::format("device{}-fuzz-{}", device.index, number), ".c",
                          finding_program(device, finding));
    ++written;
  }

  std::size_t written = 0;

 private:
  SavedFiles files_;
  const std::optional<UserCode>& user_code_;
  std::map<std::string, int> counts_;
};

/// The options that build a case's kernel again, each after a blank.
std::string build_flags_of(const CaseResult& result) {
  return fmt::format(" --type {}{}{}{}", result.type,
                     result.mode == text_of(Mode::standard).name ? "" : " --mode " + result.mode,
                     result.impl.empty() ? "" : " --impl " + shell_word(result.impl),
                     result.options.empty() ? "" : " --options " + shell_word(result.options));
}

}  // namespace

std::string replay_command(const CaseResult& result, const Witness& witness) {
  return fmt::format("clprec eval {} {}{}{} --launch-size {}", result.function,
                     fmt::join(witness.vector, " "), build_flags_of(result),
                     witness.is_disputed() ? " --strict" : "", witness.launch_size);
}

std::string rerun_command(const CaseResult& result) {
  return fmt::format("clprec --function {} --width {}{}", result.function, result.width,
                     build_flags_of(result));
}

std::size_t write_reproducers(const std::string& directory, const Run& run,
                              const std::optional<UserCode>& user_code) {
  ReproducerFiles files(directory, user_code);
  for (const DeviceResult& device : run.devices) {
    for (std::size_t i = 0; i < device.findings.size(); ++i)
      files.add(device.device, device.findings[i], i + 1);
    if (run.is_of_fuzz()) continue;
    const auto cases = by_key(device.results);
    for (const Fault& fault : device.faults) {
      if (fault.grade == Grade::certain || run.strict)
        files.add(device.device, *cases.at(fault.shown.key), fault.shown.witness, true);
    }
    for (const CaseResult& result : device.results) {
      for (const Witness& witness : result.witnesses)
        files.add(device.device, result, witness, false);
    }
  }
  return files.written;
}

}  // namespace clprec
