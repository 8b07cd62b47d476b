#include "host/tools/advise/formula_advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "host/tools/advise/cures.hpp"
#include "host/tools/advise/formula_trial.hpp"
#include "host/tools/advise/singularity.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

std::string left_out_note(const FormulaQuestion& question, std::size_t count, std::size_t first,
                          bool is_undefined) {
  const std::span<const double> row = question.samples.row(first);
  const std::string part = is_undefined ? undefined_part_text(question.formula, row) : "";
  return fmt::format(
      "At {} of {} inputs{} {}{}", count, question.samples.size(),
      row.empty() ? "" : fmt::format(", such as {},", inputs_text(question.formula, row, binary64)),
      is_undefined ? "the formula is undefined"
                   : "4096 bits do not settle the exact value, as happens at a jump or a pole",
      part.empty() ? "" : ": " + part);
}

/// The first division of integer literals that has a remainder, such as 1/2. Null if there is none.
const Node* division_of_whole_literals(const Formula& formula) {
  const auto whole = [&formula](std::size_t place) {
    while (formula.nodes[place].kind == Node::Kind::negate)
      place = formula.nodes[place].operands[0];
    const Node& node = formula.nodes[place];
    return node.kind == Node::Kind::literal && !node.is_named
               ? whole_text_as<std::uint64_t>(node.word)
               : std::nullopt;
  };
  for (const Node& node : formula.nodes) {
    if (node.kind != Node::Kind::call || node.word != "/") continue;
    const auto dividend = whole(node.operands[0]);
    const std::uint64_t divisor = whole(node.operands[1]).value_or(0);
    if (dividend && divisor != 0 && *dividend % divisor != 0) return &node;
  }
  return nullptr;
}

}  // namespace

Advice describe_question(const FormulaQuestion& question) {
  Advice advice{Question::formula, std::string(trimmed(question.formula.text)), question.tolerance,
                question.samples.size()};
  advice.variables = question.formula.variables;
  advice.sampled = question.sampler.has_value();
  std::map<ExactValue::State, std::pair<std::size_t, std::size_t>> left_out;
  for (std::size_t i = 0; i < question.samples.size(); ++i) {
    const ExactValue& exact = question.samples.truths[i].result;
    if (exact.is_known()) continue;
    ++left_out.emplace(exact.state, std::pair{0, i}).first->second.first;
    ++(exact.state == ExactValue::State::undefined ? advice.undefined : advice.unsettled);
  }
  for (const auto& [state, found] : left_out)
    advice.notes.push_back(
        left_out_note(question, found.first, found.second, state == ExactValue::State::undefined));
  if (advice.undefined + advice.unsettled == advice.count)
    throw InputError(fmt::format("no input can be judged.\n{}.", fmt::join(advice.notes, ".\n")));
  for (std::string& note : advice.notes) note += ". No error can be measured there.";
  if (question.formula.has_casts)
    advice.assumptions.emplace_back("the casts to floating types left out");
  if (const Node* division = division_of_whole_literals(question.formula))
    advice.assumptions.push_back(
        fmt::format("'{}' as a real division, unlike in C", question.formula.text_of(*division)));
  advice.untried_jumps = question.jumps.untried;
  return advice;
}

DeviceAdvice try_formula(const FormulaQuestion& question, const Target& target) {
  DeviceAdvice device{target.info};
  const std::vector<double> hard_inputs =
      question.sampler
          ? inputs_near_singularities(question.formula, question.samples, *question.sampler)
          : std::vector<double>{};
  for (const Format* type : all_formats) {
    if (!is_tried_on(target.info, *type)) continue;
    try {
      TypeAdvice advice = try_in_type(question, question.formula, target, *type, hard_inputs);
      try_rewritings(question, target, *type, advice);
      device.types.push_back(std::move(advice));
    } catch (const WorkerLost& lost) {
      device.types.push_back({choice_of(*type), lost.what()});
    }
  }
  return device;
}

}  // namespace clprec
