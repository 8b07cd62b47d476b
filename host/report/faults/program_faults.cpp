#include "host/report/faults/program_faults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/report/faults/evidence.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

Witness witness_of(const ProgramFinding& finding) {
  const bool is_wrong = finding.kind == ProgramFailure::wrong_result;
  Witness witness;
  witness.hex = {finding.args, is_wrong ? finding.got : "no result",
                 is_wrong ? fmt::format("{}", fmt::join(finding.allowed, " or ")) : "a result"};
  witness.decimal = witness.hex;
  witness.vector = finding.args;
  witness.status = is_wrong ? Status::fail : Status::error;
  const bool is_unwritten =
      !is_wrong || std::strtod(finding.got.c_str(), nullptr) == unwritten_value;
  witness.rule = is_unwritten                      ? Finding::unwritten
                 : finding.harm == Harm::zero_sign ? Finding::zero_sign
                                                   : Finding::rounding;
  witness.grade = Grade::certain;
  witness.lane = finding.lane;
  witness.launch_size = finding_work_items;
  witness.build_options = finding.options;
  witness.replay = finding.replay;
  return witness;
}

/// Such as "out0[0].s2 is wrong. -cl-opt-disable cures it."
std::string remark_on(const ProgramFinding& finding, const BufferType& stored) {
  const std::string others =
      finding.other_args.empty()
          ? ""
          : fmt::format(" if {} ({})",
                        finding.item == 0 ? "the other work-items have" : "work-item 0 has",
                        arguments_text(finding.other_args));
  const std::string what =
      finding.kind != ProgramFailure::wrong_result
          ? fmt::format("{}.", first_line(finding.reason))
          : fmt::format("out{}[{}]{} is wrong{}.", finding.output, finding.item,
                        stored.width == 1 ? "" : fmt::format(".s{:x}", finding.lane), others);
  return what + (finding.group_size == 1 ? " The work-groups have one work-item." : "") +
         (!finding.cured_by_opt_disable   ? " It is unknown if -cl-opt-disable cures it."
          : *finding.cured_by_opt_disable ? " -cl-opt-disable cures it."
                                          : " -cl-opt-disable does not cure it.");
}

}  // namespace

std::vector<Fault> program_faults(const DeviceResult& device) {
  std::vector<Fault> faults;
  for (const ProgramFinding& finding : device.findings) {
    if (finding.output >= finding.outputs.size() || finding.args.size() != finding.inputs.size())
      throw InputError("a finding's buffers do not match its arguments and its output");
    const BufferType& stored = finding.outputs[finding.output];
    const std::string& mode = finding.mode;
    Fault& fault = faults.emplace_back();
    fault.title = finding.title;
    fault.harm = finding.harm;
    cite(fault, nullptr, mode, "7.4");
    fault.region = "one set of arguments of a random program";
    fault.functions = finding.operations;
    fault.types = {stored.type};
    fault.widths = {stored.width};
    fault.modes = {mode};
    fault.cases = {{std::string(fuzz_case_name), stored.type, 1, mode}};
    fault.shown = {
        {"test", stored.type, stored.width, mode}, "the legal results", witness_of(finding)};
    fault.program = fmt::format("{} {}\n{}", spirv::is_assembly(finding.source) ? ";" : "//",
                                remark_on(finding, stored), finding.source);
  }
  return faults;
}

}  // namespace clprec
