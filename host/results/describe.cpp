#include "host/results/describe.hpp"

#include <fmt/format.h>

#include "reference/judge/block_judge.hpp"
#include "reference/judge/exact.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

using Printer = std::string (*)(Kind, const Format&, Bits);

std::string joined(const Rules& rules, const OutputBits& bits, Printer print) {
  std::string text;
  for (std::size_t o = 0; o < rules.function.outputs.size(); ++o) {
    text += (o == 0 ? "" : ",") + print(rules.function.outputs[o].kind, rules.format, bits[o]);
  }
  return text;
}

CallText call_text(const Rules& rules, const ArgumentBits& arguments, const OutputBits& got,
                   const OutputBits& rounded, Printer print) {
  CallText text{{}, joined(rules, got, print), joined(rules, rounded, print)};
  for (std::size_t a = 0; a < rules.function.arguments.size(); ++a) {
    text.args.push_back(print(rules.function.arguments[a], rules.format, arguments[a]));
  }
  return text;
}

Status status_of(const Rules& rules, Finding finding) {
  if (is_violation(finding)) return Status::fail;
  const bool unjudged = rules.bound.form == Bound::Form::none || finding == Finding::outside_domain;
  return unjudged ? Status::measured : Status::pass;
}

Witness describe_call(const Rules& rules, const ArgumentBits& argument_bits, const OutputBits& got,
                      bool unwritten) {
  const Arguments arguments = rules.decode_arguments(argument_bits);
  const Truth truth = exact_truth(rules, arguments);
  const Verdict verdict =
      unwritten ? unwritten_verdict
                : judge(rules, arguments, rules.decode_results(got), truth, exact_truth);
  const OutputBits rounded = rounded_outputs(rules, truth);
  Witness witness;
  witness.hex = call_text(rules, argument_bits, got, rounded, to_hex);
  witness.decimal = call_text(rules, argument_bits, got, rounded, to_decimal);
  if (verdict.most_error != infinity && verdict.finding != Finding::outside_domain)
    witness.ulp = verdict.most_error;
  witness.status = status_of(rules, verdict.finding);
  witness.rule = text_of(verdict.finding).name;
  return witness;
}

Witness describe_sample(const Rules& rules, const InputSet& inputs, int width, const Sample& sample,
                        std::optional<double> rank) {
  const ArgumentBits arguments = inputs.at(sample.index);
  confirm(rules, rules.decode_arguments(arguments), sample, rank);
  Witness witness =
      describe_call(rules, arguments, sample.got, sample.finding == Finding::unwritten);
  witness.index = sample.index;
  witness.lane = static_cast<int>(sample.index % width);
  witness.launch_size = sample.launch / width;
  for (std::size_t a = 0; a < rules.function.arguments.size(); ++a) {
    std::vector<std::string> lanes(width);
    for (int lane = 0; lane < width; ++lane) {
      const Bits bits = inputs.at(sample.index - witness.lane + lane)[a];
      lanes[lane] = to_hex(rules.function.arguments[a], rules.format, bits);
    }
    witness.vector.push_back(fmt::format("{}", fmt::join(lanes, ",")));
  }
  return witness;
}

CaseResult blank_case(const Rules& rules, int width) {
  CaseResult result;
  result.function = rules.function.name;
  result.type = rules.format.name;
  result.width = width;
  result.mode = text_of(rules.traits.mode).name;
  result.status = status_of(rules, Finding::none);
  result.bound = rules.bound.describe();
  if (rules.bound.form == Bound::Form::ulp) result.bound_ulp = rules.bound.ulps;
  return result;
}

}  // namespace

CaseResult unjudged_case(const Rules& rules, int width, Status status, std::string reason) {
  CaseResult result = blank_case(rules, width);
  result.status = status;
  result.reason = std::move(reason);
  return result;
}

CaseResult describe_lanes(const Rules& rules, std::span<const ArgumentBits> arguments,
                          std::span<const OutputBits> got,
                          std::span<const std::uint8_t> unwritten) {
  CaseResult result = blank_case(rules, static_cast<int>(arguments.size()));
  result.status = Status::measured;
  for (std::size_t lane = 0; lane < arguments.size(); ++lane) {
    const Witness& witness = result.witnesses.emplace_back(describe_call(
        rules, arguments[lane], got[lane], !unwritten.empty() && unwritten[lane] != 0));
    if (result.status != Status::fail && witness.status != Status::measured)
      result.status = witness.status;
    result.max_ulp = std::max(result.max_ulp, witness.ulp);
  }
  return result;
}

CaseResult describe_sweep(const Rules& rules, const InputSet& inputs, int width,
                          const Tally& tally) {
  CaseResult result = blank_case(rules, width);
  result.inputs = tally.inputs();
  result.exhaustive = inputs.exhaustive();
  result.violations = tally.violations();
  if (result.violations != 0) result.status = Status::fail;
  result.digest = fmt::format("{:016x}", tally.digest);
  result.cost.mpfr_judgements = tally.exact_judgements;

  std::vector<Sample> samples = tally.witnesses;
  if (tally.worst_rank >= 0) {
    result.worst = describe_sample(rules, inputs, width, tally.worst, tally.worst_rank);
    result.max_ulp = result.worst->ulp;
    // The worst case leads the witnesses of its own rule.
    if (is_reported(tally.worst.finding)) {
      std::erase(samples, tally.worst);
      const auto same_rule = [&](const Sample& s) { return s.finding <= tally.worst.finding; };
      samples.insert(std::find_if(samples.begin(), samples.end(), same_rule), tally.worst);
    }
  }
  for (const Sample& sample : samples) {
    (is_violation(sample.finding) ? result.witnesses : result.warnings)
        .push_back(describe_sample(rules, inputs, width, sample, std::nullopt));
  }
  for (std::size_t i = 1; i < finding_count; ++i) {
    if (tally.findings[i] != 0) result.findings.emplace(finding_texts[i].name, tally.findings[i]);
  }
  for (std::size_t i = 0; i < histogram_bins; ++i) {
    if (tally.histogram[i] == 0) continue;
    HistogramBin& bin = result.histogram.emplace_back();
    bin.count = tally.histogram[i];
    if (i + 1 < histogram_bins) bin.up_to = pow2(static_cast<int>(i) - 1);
  }
  return result;
}

}  // namespace clprec
