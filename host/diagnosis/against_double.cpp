#include "host/diagnosis/against_double.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/diagnosis/fast_math.hpp"
#include "host/measure/buffer_values.hpp"
#include "host/precision/precision_study.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// An output with fewer correct digits than this is reported as sensitive to precision.
constexpr double enough_digits = 6;

constexpr std::uint64_t fresh_draws = 2;

std::size_t argument_of(const Study& study, const Study::Read& read) {
  return argument_of(study.model.workload.at<step::Read>(read.step));
}

/// The study's reference results, as a `KernelRun`.
KernelRun run_in_double(const UserKernel& kernel, const Study& study) {
  KernelRun run;
  for (const Study::Read& read : study.reads) {
    const std::size_t place = argument_of(study, read);
    const KernelArgument& argument = kernel.arguments[place];
    KernelOutput& output =
        run.outputs[place] = {argument.parameter.name, find_element("double"), true, ""};
    const std::size_t lanes = argument.lanes == 3 ? 4 : 0;
    if (argument.members) {
      output.content = packed(binary64, read.held.values_in(read.reference));
    } else if (read.held.uniform_element() == output.element ||
               (lanes != 0 && read.held.numbers[0].element == output.element)) {
      output.content = read.reference;
      for (std::size_t at = 3; lanes != 0 && at < output.content.size() / sizeof(double);
           at += lanes) {
        const std::vector<double> padding =
            argument.content.empty()
                ? std::vector<double>{0}
                : Packing::of(*argument.element)
                      .values_in(argument.content.substr(at * argument.element->bytes,
                                                         argument.element->bytes));
        output.content.replace(at * sizeof(double), sizeof(double), packed(binary64, padding));
      }
    } else {
      output.element = argument.element;
      output.content = read.native->converted(read.held, read.reference);
    }
  }
  return run;
}

OutputPrecision precision_of(const Element& element, const Differences& d) {
  if (element.format == nullptr) return {.changed = d.differing};
  const auto digits = [&](double error) {
    return d.special != 0 ? 0 : digits_for(error, *element.format);
  };
  return {digits(d.normwise), digits(d.max_relative), std::nullopt,
          d.special == 0 && d.normwise > vanishing_error};
}

bool is_less_precise(const OutputPrecision& a, const OutputPrecision& b) {
  return a.digits ? !b.digits || a.digits < b.digits : a.changed > b.changed;
}

DoubleComparison compared_with_double(KernelRun base, const KernelRun& wide) {
  std::erase_if(base.outputs,
                [&wide](const auto& output) { return !wide.outputs.contains(output.first); });
  for (auto& [place, output] : base.outputs) {
    // The reference has doubles for bytes or integers only where those carry floats.
    if (output.element->format == nullptr && wide.outputs.at(place).element->format != nullptr)
      output.element = &element_of(binary32);
  }
  DoubleComparison against_double{.why_not_tried = "",
                                  .difference = difference_between(base, wide),
                                  .float_seconds = base.seconds};
  for (const auto& [place, output] : base.outputs)
    against_double.outputs[place] = precision_of(*output.element, {});
  for (const OutputDifference& found : against_double.difference.outputs)
    against_double.outputs[found.place] =
        precision_of(*base.outputs.at(found.place).element, found.differences);
  return against_double;
}

/// The time of the kernel with its types simply changed to double, since the instrumented reference
/// is slower. Zero if that kernel does not run.
double seconds_in_double(const Study& study, const Target& target) {
  double least = infinity;
  try {
    for (int i = 0; i < 2 || (i < 5 && least < 0.1); ++i) {
      Replay replay(study.model.workload, study.data, study.model.retyped({&binary64}), target);
      replay.run_to(study.model.workload.steps.size());
      least = std::min(least, replay.seconds());
    }
  } catch (const std::runtime_error&) {
    return 0;
  }
  return least;
}

/// A compiler may hold a half in float between operations, as Intel's does in small work-groups.
/// Two builds then lie anywhere between no rounding and `strict` rounding, so they may be twice
/// that error apart. Returns whether each unexplained difference is within that.
bool does_rounding_explain(const std::vector<RunDifference>& unexplained, const Study& study,
                           const OutputErrors& strict) {
  std::map<std::size_t, double> apart;
  for (const RunDifference& difference : unexplained) {
    for (const OutputDifference& output : difference.outputs) {
      const Differences& d = output.differences;
      apart[output.place] = std::max(
          apart[output.place], d.special != 0 || output.format == nullptr ? infinity : d.normwise);
    }
  }
  return std::ranges::all_of(study.reads, [&](const Study::Read& read) {
    const double error = strict[read.output].norms.relative();
    return error < infinity && apart[argument_of(study, read)] <= 2 * error;
  });
}

}  // namespace

void study_precision(const UserKernel& kernel, const std::vector<Target>& targets,
                     const Sizes& local, std::map<std::size_t, KernelRun> runs,
                     const std::vector<RunDifference>& unexplained, const DiagnosisOptions& options,
                     Diagnosis& diagnosis) {
  Workload workload = kernel.lowered(local);
  const std::vector<ResultRead> results = read_outputs(diagnosis, workload);
  BufferTypes buffers(workload);
  // The runs have shown which buffers change. The source alone can mislead, if it casts a const
  // away.
  buffers.results = results;
  RecommendInputs inputs{};
  std::set<double>& rounded = inputs.rounded_arguments.emplace();
  for (const KernelArgument& argument : kernel.arguments)
    rounded.insert(argument.rounded.begin(), argument.rounded.end());
  std::vector<std::string> labels;
  for (const auto& [d, run] : runs) {
    inputs.devices.push_back(&targets[d]);
    labels.push_back(device_label(d));
  }
  if (reference_device_among(inputs.devices) == nullptr && options.questions.are_asked())
    inputs.reference = options.spare_device();
  inputs.is_all_fresh = std::ranges::none_of(kernel.arguments, [](const KernelArgument& argument) {
    return argument.role == KernelArgument::Role::in ||
           argument.role == KernelArgument::Role::inout;
  });
  // Only one fresh draw is held at a time.
  std::pair<std::uint64_t, std::vector<KernelArgument>> drawn;
  for (std::uint64_t draw = 1; options.redraw && draw <= fresh_draws; ++draw) {
    inputs.fresh.emplace_back(
        [&, draw](const Transfer& write, std::size_t offset, std::size_t bytes) {
          if (std::exchange(drawn.first, draw) != draw) {
            drawn.second.clear();
            drawn.second = options.redraw(draw);
          }
          return data_of(drawn.second)(write, offset, bytes);
        });
  }
  PrecisionStudy precision(workload, buffers, data_of(kernel.arguments), inputs, options.questions);
  if (precision.study && !unexplained.empty()) {
    // The build that is studied may be the lucky one, so the error of strict rounding counts too.
    const OutputErrors strict = precision.study->errors_of(precision.study->model.simulated({}));
    precision.count_errors(strict);
    if (!does_rounding_explain(unexplained, *precision.study, strict)) {
      precision.study.reset();
      precision.findings = {.questions = options.questions, .problem = may_be_miscompiled};
    }
  }
  KernelRun wide = precision.study ? run_in_double(kernel, *precision.study) : KernelRun();
  while (!runs.empty()) {
    // Each run's memory is given back before the study goes on.
    auto entry = runs.extract(runs.begin());
    const std::size_t d = entry.key();
    if (!precision.study) {
      report_precision({precision.findings.problem}, d, diagnosis);
      continue;
    }
    options.keep(device_label(d) + "-double", wide);
    DoubleComparison against_double = compared_with_double(std::move(entry.mapped()), wide);
    for (const Study::Read& read : precision.study->reads) {
      const OutputFinding& output = precision.findings.outputs[read.output];
      OutputPrecision& kept = against_double.outputs[argument_of(*precision.study, read)];
      if (output.low_parts == LowPartUse::added)
        kept = {digits_for(output.error.norms.relative(), binary64),
                digits_for(output.error.worst, binary64)};
      if (output.possible_error) kept = {};
    }
    if (targets[d].info.type(binary64).supported)
      against_double.double_seconds = seconds_in_double(*precision.study, targets[d]);
    report_precision(std::move(against_double), d, diagnosis);
  }
  wide = {};
  precision.answer(options.references);
  if (options.questions.tolerance && precision.findings.problem.empty()) {
    if (auto cause = blame_options_for_error(precision)) {
      cause->device = fmt::format("{}", fmt::join(labels, " and "));
      diagnosis.causes.push_back(*cause);
    }
  }
  diagnosis.precision = std::move(precision.findings);
  if (!options.questions.are_asked()) diagnosis.notes.append_range(diagnosis.precision.notes);
}

void report_precision(DoubleComparison against_double, std::size_t place, Diagnosis& diagnosis) {
  std::vector<std::string> findings;
  std::vector<std::string> losers;
  for (const auto& [parameter, precision] : against_double.outputs) {
    if (!diagnosis.outputs.contains(parameter)) continue;
    OutputDiagnosis& output = diagnosis.outputs.at(parameter);
    if (is_less_precise(precision, output.precision)) output.precision = precision;
    findings.push_back(
        precision.changed ? fmt::format("in {}, {}", output.name,
                                        counted(*precision.changed, "integer", "changes", "change"))
        : precision.vanishes ? fmt::format("{} is almost zero in double", output.name)
        : precision.digits   ? fmt::format("{} keeps {:.1f} digits", output.name, *precision.digits)
                             : fmt::format("the error of {} is unknown", output.name));
    if (precision.changed > 0U ||
        (precision.digits.value_or(enough_digits) < enough_digits && !precision.vanishes))
      losers.push_back(output.name);
  }
  const std::string text = fmt::format(
      "{}; float takes {:.3g} ms{}", fmt::join(findings, "; "), against_double.float_seconds * 1e3,
      against_double.double_seconds == 0
          ? ""
          : fmt::format(", and double {:.3g} ms", against_double.double_seconds * 1e3));
  DeviceDiagnosis& device = diagnosis.devices[place];
  device.steps.emplace_back(
      "Float as double",
      against_double.why_not_tried.empty()
          ? text
          : fmt::format("not tried: {}", first_line(against_double.why_not_tried)));
  if (!losers.empty()) {
    diagnosis.sensitivities.push_back(
        {CauseKind::precision, device_label(place),
         fmt::format("Against the same kernel in double, {}.", text),
         fmt::format("Double gives other values in {}, and any change of rounding may do so too. "
                     "If that matters, try double or a better conditioned method.",
                     fmt::join(losers, ", ")),
         false, against_double.difference});
  }
  device.against_double = std::move(against_double);
}

}  // namespace clprec
