#include "host/precision/verdicts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/precision/findings_text.hpp"

namespace clprec {
namespace {

/// Whether low parts that could not be added to their high parts may make up for some error.
bool lacks_low_parts(const PrecisionFindings& findings) {
  return std::ranges::any_of(
      findings.outputs, [](const OutputFinding& o) { return o.low_parts == LowPartUse::left_out; });
}

bool are_all_within(const PrecisionFindings& findings, double tolerance) {
  return std::ranges::all_of(findings.outputs, [tolerance](const OutputFinding& o) {
    return o.error.is_within(tolerance);
  });
}

/// Whether integers change, but by no more than the tolerance if they are fixed-point numbers.
bool may_be_fixed_point(const OutputError& error, double tolerance) {
  return error.changed != 0 && error.as_fixed_point <= tolerance;
}

bool shows_nothing(const Study& study, const PrecisionFindings& findings) {
  bool has_real = false;
  bool has_nonfinite = false;
  for (const Study::Read& read : study.reads) {
    if (read.scale->has_digits) return false;
    has_real = has_real || read.scale->relative_to != RelativeTo::exact;
    has_nonfinite = has_nonfinite || read.scale->nonfinite != 0;
  }
  return has_real && (has_nonfinite || are_all_within(findings, 0));
}

}  // namespace

std::string why_no_type(const Study& study, const RecommendInputs& inputs,
                        const PrecisionFindings& findings) {
  const double tolerance = findings.questions.tolerance.value();
  const auto since = [tolerance](const std::string& why) {
    return fmt::format("No type can be said to meet {:g}, since {}.", tolerance, why);
  };
  if (std::ranges::any_of(findings.outputs, [tolerance](const OutputFinding& o) {
        return o.repeat_error > tolerance / 2;
      }))
    return since("the results change from run to run even in double, which no type cures");
  if (!inputs.blind_spot.empty()) return since(inputs.blind_spot);
  for (const OutputFinding& output : findings.outputs) {
    if (!may_be_fixed_point(output.error, tolerance)) continue;
    return since(
        fmt::format("the 64-bit integers of {} change, by up to {} of their size. That is within "
                    "it if they are "
                    "fixed-point numbers, but not if they are keys or times",
                    output.name, relative_text(output.error.as_fixed_point)));
  }
  if (lacks_low_parts(findings) && !are_all_within(findings, tolerance))
    return since("the high parts alone miss it, and which low part belongs to each is unknown");
  if (shows_nothing(study, findings))
    return "Every floating-point result of the reference is zero, infinite, NaN or a low part, so "
           "these inputs show nothing.";
  return "";
}

bool can_recommend(const WorkloadVariant& variant, const Study& study,
                   const RecommendInputs& inputs, const PrecisionFindings& findings) {
  const double tolerance = findings.questions.tolerance.value();
  if (!why_no_type(study, inputs, findings).empty() || findings.uncertainty() > tolerance / 2)
    return false;
  const auto meets_in = [&](const Study& of_inputs) {
    return findings.surely_meets(of_inputs.largest_error(variant, inputs.devices));
  };
  return meets_in(study) && std::ranges::all_of(inputs.fresh, [&](const StepData& draw) {
           return meets_in({study.model, draw, study.target, findings.questions.measure});
         });
}

void judge_outputs(const Study& study, const RecommendInputs& inputs, const OutputErrors& errors,
                   PrecisionFindings& findings) {
  const double tolerance = findings.questions.tolerance.value();
  const bool double_misses = findings.recommendation == TypeChoice::none;
  const bool keeps_types = study.model.rounds_in_reference();
  if (double_misses) findings.as_written = ToleranceVerdict::misses;
  if (shows_nothing(study, findings)) return;
  for (std::size_t o = 0; o < errors.size(); ++o) {
    OutputFinding& output = findings.outputs[o];
    const double uncertainty = output.uncertainty();
    // An integer that changes may hold the bits of a float, which one rounding changes.
    const double sure_error = keeps_types || may_be_fixed_point(errors[o], tolerance)
                                  ? errors[o].worst
                                  : errors[o].largest();
    const bool can_miss = !lacks_low_parts(findings) && output.repeat_error <= tolerance / 2 &&
                          !inputs.unsure_outputs.contains(output.name);
    const ErrorScale& scale = *study.last_read(o).scale;
    const bool can_meet =
        inputs.blind_spot_of(output.name).empty() && uncertainty <= tolerance / 2 &&
        (scale.has_digits || (scale.nonfinite == 0 && output.low_parts == LowPartUse::none));
    if (can_miss &&
        (sure_error > tolerance + uncertainty || (double_misses && uncertainty > tolerance))) {
      findings.as_written = output.as_written = ToleranceVerdict::misses;
    } else if (can_meet && errors[o].largest() + uncertainty + output.argument_error <= tolerance) {
      output.as_written = ToleranceVerdict::meets;
    }
  }
}

std::string outputs_that_meet_text(const PrecisionFindings& findings) {
  const auto meets = [](const OutputFinding& o) { return o.as_written == ToleranceVerdict::meets; };
  const std::vector<std::string> names = outputs_that(findings, meets);
  if (findings.as_written == ToleranceVerdict::meets || names.empty()) return "";
  return fmt::format(
      "As written, the code meets {:g} in {}. If only that matters, change nothing; --output "
      "chooses outputs. For all of them: ",
      findings.questions.tolerance.value(), fmt::join(names, ", "));
}

}  // namespace clprec
