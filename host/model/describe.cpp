#include "host/model/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/check/block_judge.hpp"
#include "reference/numbers/text.hpp"
#include "reference/spec/exact.hpp"
#include "reference/standards/standards.hpp"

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
    const std::string value = print(rules.function.arguments[a], rules.operand, arguments[a]);
    if (a % rules.function.spelling.group() == 0) {
      text.args.push_back(value);
    } else {
      text.args.back() += "," + value;
    }
  }
  return text;
}

Status status_of(const Bound& bound, Finding finding) {
  if (is_violation(finding)) return Status::fail;
  const bool unjudged = bound.form == Bound::Form::none || finding == Finding::outside_domain ||
                        finding == Finding::gross_error;
  return unjudged ? Status::measured : Status::pass;
}

}  // namespace

Witness describe_call(const Rules& rules, const ArgumentBits& argument_bits, const OutputBits& got,
                      bool unwritten) {
  const Arguments arguments = rules.decode_arguments(argument_bits);
  const Truth truth = exact_truth(rules, arguments);
  const Verdict verdict =
      unwritten ? judge_unwritten(rules, arguments)
                : judge(rules, arguments, rules.decode_results(got), truth, exact_truth);
  const OutputBits rounded = rounded_outputs(rules, truth);
  Witness witness;
  witness.hex = call_text(rules, argument_bits, got, rounded, to_hex);
  witness.decimal = call_text(rules, argument_bits, got, rounded, to_decimal);
  if (verdict.most_error != infinity && verdict.finding != Finding::outside_domain)
    witness.ulp = verdict.most_error;
  witness.status = status_of(rules.bound_at(rules.call(arguments)), verdict.finding);
  const bool is_disputed = verdict.finding == Finding::disputed;
  witness.rule = is_disputed ? verdict.disputed_rule : verdict.finding;
  if (is_disputed) witness.dispute = verdict.dispute;
  if (is_disputed || is_violation(verdict.finding)) {
    witness.grade = is_disputed ? Grade::disputed : Grade::certain;
    witness.region = verdict.region;
  }
  return witness;
}

Witness describe_sample(const Rules& rules, const InputSet& inputs, int width, const Sample& sample,
                        std::optional<double> rank) {
  const ArgumentBits arguments = inputs.at(sample.index);
  confirm(rules, rules.decode_arguments(arguments), sample, rank);
  Witness witness =
      describe_call(rules, arguments, sample.got, sample.finding == Finding::unwritten);
  witness.index = sample.index;
  const Spelling& spelling = rules.function.spelling;
  const int step = spelling.inputs_per_call(width);
  witness.lane = static_cast<int>(sample.index % step);
  witness.launch_size = sample.launch / step;
  witness.vector = witness.hex.args;
  for (std::size_t a = 0; spelling.lanes == 0 && a < rules.function.arguments.size(); ++a) {
    if (spelling.is_scalar(a)) continue;
    std::vector<std::string> lanes(width);
    for (int lane = 0; lane < width; ++lane) {
      const Bits bits = inputs.at(sample.index - witness.lane + lane)[a];
      lanes[lane] = to_hex(rules.function.arguments[a], rules.operand, bits);
    }
    witness.vector[a] = fmt::format("{}", fmt::join(lanes, ","));
  }
  return witness;
}

namespace {

/// Whether the device fused a*b+c or rounded it twice. A user's inputs may not show which.
std::optional<std::string> contraction_of(const Rules& rules, const Tally& tally) {
  if (rules.bound.form != Bound::Form::fused_or_twice_rounded) return std::nullopt;
  if (tally.count(Finding::rounded_twice) != 0) return "rounded twice";
  return tally.violations() == 0 ? std::optional("fused") : std::nullopt;
}

/// Whether `witnesses` lack this one's rule in its region, or have it only with smaller errors.
bool shows_more(const Witness& witness, const std::vector<Witness>& witnesses) {
  return std::none_of(witnesses.begin(), witnesses.end(), [&](const Witness& other) {
    return other.rule == witness.rule && other.region == witness.region &&
           (!is_graded_by_error(witness.finding()) || other.ulp >= witness.ulp);
  });
}

/// Adds the worst case and witnesses of a stage after the sweep. Their index is one past the
/// sweep's.
void add_found(CaseResult& result, const CaseResult& found, FoundBy stage) {
  const auto placed = [&](Witness witness) {
    witness.index = result.inputs;
    witness.found_by = stage;
    return witness;
  };
  if (found.max_ulp > result.max_ulp) {
    result.max_ulp = found.max_ulp;
    result.worst = placed(found.worst.value());
  }
  for (const Witness& witness : found.witnesses) {
    result.witnesses.push_back(placed(witness));
    result.status = Status::fail;
  }
  for (const Witness& witness : found.disputed) {
    if (shows_more(witness, result.disputed)) result.disputed.push_back(placed(witness));
  }
  // Outside OpenCL, a gross error is all that most functions can show. In OpenCL, only those of
  // the sweep are counted, as in released baselines.
  if (result.standard == Standard::opencl || result.count_of(Finding::gross_error) != 0) return;
  for (const Witness& witness : found.warnings) {
    if (witness.rule != Finding::gross_error) continue;
    result.warnings.push_back(placed(witness));
    result.findings[std::string(text_of(Finding::gross_error).name)] =
        found.count_of(Finding::gross_error);
  }
}

void add_regions(const Rules& rules, const InputSet& inputs, const Tally& tally,
                 CaseResult& result) {
  for (const auto& [kind, breaches] : tally.breaches) {
    const auto [finding, region] = kind;
    const Witness worst =
        describe_sample(rules, inputs, result.width, breaches.worst, std::nullopt);
    result.regions.push_back(
        {finding, region, breaches.count, is_graded_by_error(finding) ? worst.ulp : std::nullopt});
    std::vector<Witness>& shown = worst.is_disputed() ? result.disputed : result.witnesses;
    if (shows_more(worst, shown)) shown.push_back(worst);
  }
  std::stable_sort(result.witnesses.begin(), result.witnesses.end(),
                   [](const Witness& a, const Witness& b) { return a.finding() > b.finding(); });
}

CaseResult blank_case(const Rules& rules, int width) {
  CaseResult result;
  result.function = rules.function.name;
  result.type = rules.type.name;
  result.width = width;
  result.mode = text_of(rules.traits.mode).name;
  result.standard = rules.function.standard;
  result.status = status_of(rules.bound, Finding::none);
  result.bound = rules.bound.describe();
  if (rules.bound.form == Bound::Form::ulp && rules.bound.derivation == nullptr)
    result.bound_ulp = rules.bound.ulps;
  if (const Function* in_opencl = find_function(result.function);
      in_opencl != nullptr && result.standard == Standard::c &&
      rules.bound.form == Bound::Form::none) {
    const Bound bound = in_opencl->bound(rules.type.type, false);
    if (bound.form != Bound::Form::none) result.opencl_bound = bound.describe();
  }
  return result;
}

}  // namespace

CaseResult unjudged_case(const Rules& rules, int width, Status status, std::string reason) {
  CaseResult result = blank_case(rules, width);
  result.status = status;
  result.reason = std::move(reason);
  return result;
}

Folding describe_folding(const Rules& rules, std::span<const ArgumentBits> calls,
                         std::span<const OutputBits> folded, std::span<const OutputBits> run_time) {
  Folding folding;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Results ours = rules.decode_results(folded[i]);
    const Results theirs = rules.decode_results(run_time[i]);
    if (std::equal(ours.begin(), ours.end(), theirs.begin(), same_value)) continue;
    const Witness a = describe_call(rules, calls[i], folded[i], false);
    const Witness b = describe_call(rules, calls[i], run_time[i], false);
    if (a.grade || b.grade || folding.differences++ != 0) continue;
    folding = {1, a.hex.args, a.hex.got, b.hex.got};
  }
  return folding;
}

CaseResult describe_lanes(const Rules& rules, int width, std::span<const ArgumentBits> arguments,
                          std::span<const OutputBits> got,
                          std::span<const std::uint8_t> unwritten) {
  CaseResult result = blank_case(rules, width);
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

void add_extra(CaseResult& result, ExtraInputs kind, CaseResult found) {
  ExtraResults& extra = result.extra(kind).emplace(
      ExtraResults{found.inputs, found.violations, {}, found.digest, result.max_ulp});
  result.violations += found.violations;
  for (const auto& [rule, count] : found.findings) {
    if (is_violation(finding_named(rule))) result.findings[rule] += extra.findings[rule] = count;
  }
  for (const RegionCount& more : found.regions) {
    auto same = std::find_if(result.regions.begin(), result.regions.end(), [&](const auto& other) {
      return other.rule == more.rule && other.region == more.region;
    });
    if (same == result.regions.end())
      same = result.regions.insert(same, {more.rule, more.region, 0, {}});
    same->count += more.count;
    same->max_ulp = std::max(same->max_ulp, more.max_ulp);
  }
  std::erase_if(found.witnesses,
                [&](const Witness& w) { return !shows_more(w, result.witnesses); });
  add_found(result, found, found_by_of(kind));
  result.nondeterministic = std::max(result.nondeterministic, found.nondeterministic);
}

void add_search(CaseResult& result, const CaseResult& found, std::uint64_t evaluations,
                double seconds) {
  result.search = {evaluations, seconds, found.max_ulp, result.max_ulp};
  add_found(result, found, FoundBy::search);
}

void add_replayed(CaseResult& result, const CaseResult& found) {
  add_found(result, found, FoundBy::baseline);
  result.nondeterministic = std::max(result.nondeterministic, found.nondeterministic);
}

bool repeats(const Rules& rules, const Witness& witness, const OutputBits& got, bool unwritten) {
  if (witness.rule == Finding::unwritten) return unwritten;
  return !unwritten && joined(rules, got, to_hex) == witness.hex.got;
}

CaseResult describe_sweep(const Rules& rules, const InputSet& inputs, int width,
                          const Tally& tally) {
  CaseResult result = blank_case(rules, width);
  result.inputs = tally.inputs();
  result.exhaustive = inputs.exhaustive();
  result.violations = tally.violations();
  if (tally.count(Finding::outside_domain) == result.inputs) result.status = Status::measured;
  if (result.violations != 0) result.status = Status::fail;
  if (inputs.is_generated()) result.contraction = contraction_of(rules, tally);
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
    (is_violation(sample.finding)          ? result.witnesses
     : sample.finding == Finding::disputed ? result.disputed
                                           : result.warnings)
        .push_back(describe_sample(rules, inputs, width, sample, std::nullopt));
  }
  add_regions(rules, inputs, tally, result);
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
