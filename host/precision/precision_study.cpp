#include "host/precision/precision_study.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "host/precision/argument_rounding.hpp"
#include "host/precision/findings_text.hpp"
#include "host/precision/plan_patch.hpp"
#include "host/precision/proof.hpp"
#include "host/source/clang.hpp"
#include "host/support/stopwatch.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {

namespace {

/// A clause that names rounding which the reference makes and cannot vary. Empty if there is none.
std::string unfollowed_rounding(const PrecisionModel& model) {
  if (const std::set<std::string> names = model.unfollowed_names(); !names.empty())
    return fmt::format("the reference cannot follow the rounding inside {}",
                       fmt::join(names, " and "));
  return model.narrows_round_trip()
             ? "the host hands results back into memory that keeps its type, such as an image"
             : "";
}

/// Memory that keeps its type, or an argument that the host rounded, can give the reference a NaN
/// or an infinity that a program in double would not have.
const char* in_reference_too(const PrecisionModel& model, const RecommendInputs& inputs) {
  if (model.rounds_in_reference()) return "in the reference too, where some memory keeps its type";
  bool has_rounded = false;
  for_each_move_of_arguments(model, inputs.rounded_arguments,
                             [&](const WorkloadVariant& /*moved*/) { has_rounded = true; });
  return has_rounded ? "in the reference too, which gets the host's float arguments"
                     : "in double too";
}

const Format* widest_format_in(const Packing& packing) {
  const Format* widest = nullptr;
  for (const PackedNumber& number : packing.numbers) {
    const Format* format = number.element->format;
    if (format != nullptr && (widest == nullptr || format->bytes > widest->bytes)) widest = format;
  }
  return widest;
}

}  // namespace

std::vector<Array> load_references(const PrecisionQuestions& questions) {
  std::vector<Array> arrays;
  for (const auto& [name, file] : questions.references) arrays.push_back(load_array(file));
  return arrays;
}

const Target* reference_device_among(const std::vector<const Target*>& devices) {
  const auto found = std::find_if(devices.begin(), devices.end(), [](const Target* device) {
    return device->info.type(binary64).supported;
  });
  return found == devices.end() ? nullptr : *found;
}

const Target& device_to_parse_for(const std::vector<Target>& targets) {
  for (const Target& target : targets) {
    if (target.info.type(binary64).supported) return target;
  }
  return targets.at(0);
}

const Target* SpareDevice::with_double() {
  chosen_.platform = chosen_.device = "all";
  chosen_.expected_drivers.clear();
  for (const Target& target : all_.emplace(chosen_).targets) {
    if (target.info.type(binary64).supported && target.info.unusable.empty()) return &target;
  }
  return nullptr;
}

PrecisionStudy::PrecisionStudy(const Workload& workload, const BufferTypes& buffers,
                               const StepData& data, RecommendInputs inputs,
                               const PrecisionQuestions& questions, const Study::Guide& guide)
    : findings{questions}, workload_(workload), inputs_(std::move(inputs)) {
  try {
    start(buffers, data, guide);
  } catch (const ClangFailure& failure) {
    findings.problem = failure.what();
  } catch (const WorkerLost& lost) {
    findings.problem = fmt::format("the rewritten code does not run: {}", lost.what());
  }
  if (findings.problem.empty()) return;
  study.reset();
  findings.outputs.clear();
}

void PrecisionStudy::start(const BufferTypes& buffers, const StepData& data,
                           const Study::Guide& guide) {
  const Target* device =
      inputs_.reference != nullptr ? inputs_.reference : reference_device_among(inputs_.devices);
  if (device == nullptr) {
    findings.problem = "no device has double, for the reference; add one, such as PoCL";
    return;
  }
  findings.reference_device = device->info.name;
  reference_device = device;
  tell_("checking the rewritten code");
  model.emplace(workload_, buffers);
  model->has_many_variants = findings.questions.are_asked();
  if (model->widest == nullptr) findings.problem = "the code has no floating point";
  if (buffers.results.empty()) findings.problem = "nothing that a kernel writes is read";
  if (model->widest == &binary64 && !findings.questions.are_asked() && !inputs_.needs_reference &&
      std::all_of(model->programs.begin(), model->programs.end(),
                  [](const PrecisionModel::Program& program) {
                    const std::vector<Site>& sites = program.rewritten.sites;
                    return std::all_of(sites.begin(), sites.end(),
                                       [](const Site& site) { return site.format == &binary64; });
                  }))
    findings.problem = "the code has no float";
  if (!findings.problem.empty()) return;
  const Proof proof = prove_faithful(*model, data, *device);
  findings.is_faithful = proof.holds;
  if (!proof.holds) {
    findings.problem =
        "with every operation rounded, the rewritten code does not give the original's bits" +
        (proof.remark.empty() ? "" : "; " + proof.remark);
    return;
  }
  if (!proof.remark.empty())
    findings.notes.push_back(fmt::format("The bits were compared {}.", proof.remark));
  note_kept_types();
  study.emplace(*model, data, *device, findings.questions.measure, guide);
  if (inputs_.has_host && findings.questions.references.empty()) study->free_references_if_rerun();
  list_outputs();
  measure_errors();
  set_scope();
}

void PrecisionStudy::list_outputs() {
  std::map<std::string, std::string> kernels;
  for (const ResultRead& result : model->buffers.results) kernels[result.name] = result.kernel;
  for (std::size_t o = 0; o < study->outputs.size(); ++o) {
    const std::string& name = study->outputs[o];
    const ErrorScale& scale = *study->last_read(o).scale;
    findings.outputs.push_back(
        {name, kernels[name], scale.relative_to, widest_format_in(*study->last_read(o).native)});
    for (const Study::Read& read : study->reads) {
      if (read.output == o && read.scale->relative_to == RelativeTo::median)
        findings.outputs[o].relative_to = RelativeTo::median;
    }
    if (scale.nonfinite != 0)
      findings.notes.push_back(fmt::format("In {}, {} NaN or infinite {}.", name,
                                           counted(scale.nonfinite, "value", "is", "are"),
                                           in_reference_too(*model, inputs_)));
    const auto pairing = study->low_parts.pairings.find(o);
    if (pairing == study->low_parts.pairings.end()) continue;
    const auto [partner, sign] = pairing->second;
    findings.outputs[o].low_parts = partner != 0 ? LowPartUse::added : LowPartUse::left_out;
    findings.notes.push_back(fmt::format(
        "{} holds low parts of compensated arithmetic. {}", name,
        partner == 0 ? "They are not judged, since their high parts are not beside them."
                     : fmt::format("Each is {} the number {} it, and that pair is judged.",
                                   sign > 0 ? "added to" : "subtracted from",
                                   partner < 0 ? "before" : "after")));
  }
}

/// A race, or a read of memory that was never written, changes the reference as no rounding does.
void PrecisionStudy::repeat_reference(int runs) {
  // Atomics may add a million terms in another order. In double, that moves a sum by less than
  // this.
  constexpr double from_order = 0x1p-36;
  tell_("running the reference again");
  const OutputErrors errors = study->repeat_errors(runs);
  const bool was_known = differs_from_itself(findings);
  double largest = 0;
  for (std::size_t o = 0; o < errors.size(); ++o) {
    OutputFinding& output = findings.outputs[o];
    const double error = errors[o].largest();
    if (error <= from_order) continue;
    output.repeat_error = std::max(output.repeat_error, error);
    largest = std::max(largest, error);
    if (explained_distance * error > output.error.largest())
      output.possible_error = error + output.error.largest();
  }
  if (was_known || largest == 0) return;
  findings.notes.push_back(fmt::format(
      "The reference differs from itself: two runs in double give other values in {}{}. Look for a "
      "race, a "
      "read of memory that was never written, or a result that depends on the order of atomics.",
      fmt::join(outputs_that(findings, [](const OutputFinding& o) { return o.repeat_error != 0; }),
                ", "),
      largest == infinity ? "" : ", by up to " + relative_text(largest)));
}

void PrecisionStudy::count_errors(const OutputErrors& errors) {
  for (std::size_t o = 0; o < errors.size(); ++o) {
    OutputError& worst = findings.outputs[o].error;
    if (std::pair(errors[o].changed, errors[o].worst) >= std::pair(worst.changed, worst.worst))
      worst = errors[o];
  }
}

void PrecisionStudy::measure_errors() {
  for (const Target* device : inputs_.devices)
    count_errors(inputs_.as_traced.contains(device)
                     ? study->recorded_errors()
                     : study->errors_of(as_recorded(workload_), device));
  if (!unfollowed_rounding(*model).empty()) {
    for (OutputFinding& output : findings.outputs) output.possible_error = infinity;
    return;
  }
  if (!model->rounds_in_reference()) return;
  const OutputErrors kept = study->reference_errors(2, false);
  for (std::size_t o = 0; o < kept.size(); ++o) {
    OutputFinding& output = findings.outputs[o];
    if (kept[o].largest() > output.error.largest())
      output.possible_error = kept[o].largest() + output.error.largest();
  }
}

void PrecisionStudy::set_scope() {
  std::set<std::string> by_median;
  for (const Study::Read& read : study->reads) {
    if (read.scale->relative_to == RelativeTo::median || read.scale->has_near_zeros)
      by_median.insert(study->outputs[read.output]);
  }
  if (!by_median.empty())
    findings.scope =
        fmt::format(", where the small values of {} are judged against the median size",
                    fmt::join(at_most({by_median.begin(), by_median.end()}, 4), ", "));
  for (const LowPartUse use : {LowPartUse::added, LowPartUse::left_out}) {
    const auto names =
        outputs_that(findings, [use](const OutputFinding& o) { return o.low_parts == use; });
    if (!names.empty())
      findings.scope +=
          fmt::format(", with the low parts in {} {}", fmt::join(names, ", "),
                      use == LowPartUse::added ? "joined to their high parts" : "left out");
  }
  if (!findings.questions.choice.names.empty())
    findings.scope += fmt::format(", in {} alone", fmt::join(at_most(study->outputs, 4), ", "));
  if (!findings.questions.choice.skipped_kernels.empty())
    findings.scope += ", apart from the skipped kernels";
  if (inputs_.has_host)
    findings.scope +=
        ", only for the values that the program reads back, with the host's decisions and data "
        "fixed";
  if (inputs_.has_host && inputs_.rounded_arguments) findings.scope += " and its arguments exact";
  if (std::any_of(study->reads.begin(), study->reads.end(),
                  [](const Study::Read& read) { return read.scale->nonfinite != 0; }))
    findings.scope += fmt::format(", apart from the values that are NaN or infinite {}",
                                  in_reference_too(*model, inputs_));
}

void PrecisionStudy::note_kept_types() {
  std::vector<std::string> places;
  for (const PrecisionModel::Program& program : model->programs) {
    std::set<int> written;
    for (const Site& site : program.rewritten.sites) written.insert(site.storage);
    for (const int place : written) {
      if (place < 0) continue;
      const Storage& storage = program.flow.storages[place];
      if (storage.kept_by == nullptr || storage.declarations.empty() ||
          storage.declarations[0]->name.empty())
        continue;
      const SourceLine& line = program.flow.tree.line_of(*storage.kept_by);
      places.push_back(fmt::format("{} ({}:{})", storage.declarations[0]->name,
                                   workload_.shown_name(line.file), line.number));
    }
  }
  if (model->rounds_in_reference())
    findings.notes.emplace_back(
        "Where the code must keep its type, the reference rounds too, so the true error may be "
        "larger.");
  if (const std::string why = unfollowed_rounding(*model); !why.empty()) {
    findings.notes.push_back(fmt::format("The true error may be larger, since {}.", why));
    if (inputs_.blind_spot.empty() || !inputs_.clear_outputs.empty()) inputs_.blind_spot = why;
    inputs_.clear_outputs.clear();
  }
  if (!places.empty())
    findings.notes.push_back(fmt::format(
        "These keep their type, since a cast, a union or a built-in depends on their bits: {}.",
        fmt::join(at_most(places, 6), ", ")));
}

void PrecisionStudy::add_lines() {
  for (std::size_t o = 0; o < findings.outputs.size(); ++o) {
    const Study::Read& read = study->last_read(o);
    OutputFinding& output = findings.outputs[o];
    if (!output.error.norms.has_unmatched() && read.scale->nonfinite == 0) continue;
    tell_("tracing NaNs and infinities");
    output.nonfinite =
        trace_nonfinite(*model, study->data, study->target, read.step,
                        workload_.at<step::Read>(read.step).range, inputs_.rounded_arguments);
  }
  // Each run of a ranking would differ from the last by more than any line's rounding.
  if (differs_from_itself(findings) && has_unknown_error(findings)) return;
  const std::optional<double>& tolerance = findings.questions.tolerance;
  std::vector<bool> misses;
  misses.reserve(findings.outputs.size());
  for (const OutputFinding& output : findings.outputs)
    misses.push_back(tolerance && !output.error.is_within(*tolerance));
  std::vector<std::string> unranked;
  findings.lines = rank_lines(*study, misses, tell_, findings.sources, unranked);
  for (const std::string& clause : unranked) {
    findings.unchecked.push_back(clause);
    findings.notes.push_back(fmt::format("The ranking is not whole: {}.", clause));
  }
}

void PrecisionStudy::measure_margins() {
  tell_("measuring the reference's own error");
  const Stopwatch clock;
  const OutputErrors errors = study->reference_errors(2, true);
  inputs_.random_seconds = clock.seconds();
  for (std::size_t o = 0; o < errors.size(); ++o) findings.outputs[o].reference_error = errors[o];
  // Two runs of a race can agree by chance. It takes more before rounding in double is blamed.
  constexpr int further_runs = 6;
  if (largest_of(errors) > findings.questions.tolerance.value() / 2) repeat_reference(further_runs);
  if (!inputs_.blind_spot.empty() && inputs_.clear_outputs.empty()) return;
  tell_("moving the float arguments");
  const OutputErrors moved = errors_from_arguments(*study, inputs_.rounded_arguments);
  for (std::size_t o = 0; o < moved.size(); ++o)
    findings.outputs[o].argument_error = moved[o].largest();
  findings.argument_error = largest_of(moved);
}

/// Of several buffers with one parameter name, that name means the last that is read.
std::size_t PrecisionStudy::output_named(const std::string& name) const {
  const std::vector<ResultRead>& results = model->buffers.results;
  const auto last = std::find_if(results.rbegin(), results.rend(), [&name](const ResultRead& r) {
    return r.is_chosen && r.is_named(name);
  });
  return choose("output", last != results.rend() ? last->name : name, study->outputs);
}

void PrecisionStudy::judge_references(const std::vector<Array>& references) {
  for (std::size_t r = 0; r < references.size(); ++r) {
    ReferenceFinding& finding = findings.references[r];
    const std::size_t o = output_named(finding.name);
    OutputFinding& output = findings.outputs[o];
    judge_reference(*study, o, references[r], tell_, finding, output);
    const std::string why =
        output.repeat_error != 0 ? "the code's own results change from run to run"
        : finding.verdict == ReferenceVerdict::rounding ? ""
                                                        : inputs_.blind_spot_of(output.name);
    if (!why.empty())
      finding = {finding.name, finding.file, ReferenceVerdict::unknown,
                 fmt::format("It cannot be judged, since {}.", why)};
  }
}

void PrecisionStudy::answer(const std::vector<Array>& references) {
  const PrecisionQuestions& questions = findings.questions;
  for (const auto& [name, file] : questions.references) {
    if (study) output_named(name);
    findings.references.push_back({name, file, ReferenceVerdict::unknown, findings.problem});
  }
  if (!study || !questions.are_asked()) return;
  try {
    repeat_reference(1);
    if (questions.tolerance) measure_margins();
    judge_references(references);
    if (questions.ranks_lines) add_lines();
    if (const auto plan =
            questions.tolerance ? recommend(*study, inputs_, tell_, findings) : std::nullopt) {
      add_patch(*model, *plan, findings);
    } else if (findings.as_written == ToleranceVerdict::meets) {
      findings.patch = "";
    }
    for (Candidate& candidate : findings.widened)
      candidate.line.file = workload_.shown_name(candidate.line.file);
  } catch (const WorkerLost& lost) {
    findings = {.questions = questions,
                .problem = fmt::format("a variant of the code does not run: {}", lost.what())};
  }
}

}  // namespace clprec
