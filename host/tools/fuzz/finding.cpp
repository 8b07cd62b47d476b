#include "host/tools/fuzz/finding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/fuzz/resemblance.hpp"
#include "reference/fuzz/source.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

std::string hex_of(const fuzz::Node& node, double value) {
  return to_hex(Kind::real, *node.type.format, node.type.format->encode(value));
}

Harm harm_of(const fuzz::Program& program, const fuzz::Mismatch& mismatch) {
  if (mismatch.is_zero_sign()) return Harm::zero_sign;
  Harm harm = Harm::wrong_value;
  for (const fuzz::Node& node : program.nodes) {
    const Format& format = *node.type.format;
    for (const double value : node.values) {
      const double size = std::abs(value);
      if (!std::isfinite(value)) return Harm::special_value;
      if (size > pow2(format.emax / 2) || (size != 0 && size < pow2(format.emin / 2)))
        harm = Harm::edge_of_range;
    }
  }
  return std::isfinite(mismatch.allowed.at(0)) ? harm : Harm::special_value;
}

std::string title_of(const fuzz::Program& program, const ProgramFinding& finding) {
  constexpr std::size_t longest_expression = 48;
  std::string subject = program.outputs.size() == 1 ? fuzz::expression_of(program) : "";
  if (subject.empty() || subject.size() > longest_expression)
    subject = fmt::format("{}", fmt::join(finding.operations, ", "));
  constexpr std::array failures{"wrong result", "the driver crashes", "the driver hangs",
                                "a valid kernel does not build"};
  return fmt::format("{} ({}{}{}): {}", subject,
                     fuzz::name_of(program.nodes[program.outputs[finding.output]].type),
                     program.has_barrier() ? ", with a barrier" : "",
                     program.may_contract ? "" : ", FP_CONTRACT OFF",
                     finding.harm == Harm::zero_sign
                         ? "wrong sign of zero"
                         : failures.at(static_cast<std::size_t>(finding.kind)));
}

}  // namespace

ProgramFinding finding_of(const Failing& failing) {
  const fuzz::Program& program = failing.program;
  ProgramFinding finding;
  finding.kind = failing.kind();
  finding.operations = fuzz::operations_in(program);
  finding.reason = failing.trial.reason;
  const auto type_of = [](const fuzz::Node& node) {
    return BufferType{std::string(node.type.format->name), node.type.width};
  };
  finding.item = failing.mismatch() != nullptr ? failing.mismatch()->row : 0;
  for (const int place : program.inputs()) {
    const fuzz::Node& input = program.nodes[place];
    for (std::size_t row = 0; row < program.rows; ++row) {
      std::vector<std::string> lanes;
      for (const double value :
           std::span(input.values).subspan(row * input.type.width, input.type.width))
        lanes.push_back(hex_of(input, value));
      (row == finding.item ? finding.args : finding.other_args)
          .push_back(fmt::format("{}", fmt::join(lanes, ",")));
    }
    finding.inputs.push_back(type_of(input));
  }
  for (const int place : program.outputs) finding.outputs.push_back(type_of(program.nodes[place]));
  if (const fuzz::Mismatch* mismatch = failing.mismatch()) {
    const fuzz::Node& output = program.nodes[program.outputs[mismatch->output]];
    finding.harm = harm_of(program, *mismatch);
    finding.output = mismatch->output;
    finding.lane = mismatch->lane;
    finding.got = hex_of(output, mismatch->got);
    for (const double value : mismatch->allowed) finding.allowed.push_back(hex_of(output, value));
  }
  finding.title = title_of(program, finding);
  return finding;
}

}  // namespace clprec
