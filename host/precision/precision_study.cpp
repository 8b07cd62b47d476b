#include "host/precision/precision_study.hpp"

#include <algorithm>

#include "host/precision/argument_rounding.hpp"
#include "host/precision/plan_patch.hpp"
#include "host/precision/proof.hpp"
#include "host/source/clang.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

std::string line_of_text(std::string_view text, std::size_t number) {
  for (; number > 1; --number) take_line(text);
  return std::string(trimmed(take_line(text)));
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
  tell_("checking the rewritten code");
  model.emplace(workload_, buffers);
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
  for (std::size_t o = 0; o < study->outputs.size(); ++o) {
    const ErrorScale& scale = *study->last_read(o).scale;
    findings.outputs.push_back({study->outputs[o], scale.relative_to});
    if (scale.nonfinite != 0)
      findings.notes.push_back(fmt::format("In {}, {} NaN or infinite in double too.",
                                           study->outputs[o],
                                           counted(scale.nonfinite, "value", "is", "are")));
  }
  measure_errors();
  set_scope();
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
    count_errors(study->errors_of(as_recorded(workload_), device));
  if (!model->unfollowed_built_ins().empty()) {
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
    if (read.scale->relative_to == RelativeTo::median)
      by_median.insert(study->outputs[read.output]);
  }
  if (!by_median.empty())
    findings.scope =
        fmt::format(", where the small values of {} are judged against the median size",
                    fmt::join(at_most({by_median.begin(), by_median.end()}, 4), ", "));
  if (inputs_.has_host)
    findings.scope +=
        ", only for the values that the program reads back, with the host's decisions and data "
        "fixed";
  if (inputs_.has_host && inputs_.rounded_arguments) findings.scope += " and its arguments exact";
  if (std::any_of(study->reads.begin(), study->reads.end(),
                  [](const Study::Read& read) { return read.scale->nonfinite != 0; }))
    findings.scope += ", apart from the values that are NaN or infinite in double too";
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
  if (const std::set<std::string> names = model->unfollowed_built_ins(); !names.empty()) {
    const std::string why = fmt::format("the reference cannot follow the rounding inside {}",
                                        fmt::join(names, " and "));
    findings.notes.push_back(fmt::format("The true error may be larger, since {}.", why));
    if (inputs_.blind_spot.empty()) inputs_.blind_spot = why;
  }
  if (!places.empty())
    findings.notes.push_back(fmt::format(
        "These keep their type, since a cast, a union or a built-in depends on their bits: {}.",
        fmt::join(at_most(places, 6), ", ")));
}

void PrecisionStudy::add_lines() {
  std::vector<std::string> unranked;
  findings.lines = rank_lines(*study, tell_, unranked);
  for (const std::string& clause : unranked) {
    findings.unchecked.push_back(clause);
    findings.notes.push_back(fmt::format("The ranking is not whole: {}.", clause));
  }
  for (LineFinding& line : findings.lines) {
    const std::string shown = workload_.shown_name(line.line.file);
    if (!findings.sources.contains(shown))
      findings.sources[shown] = workload_.text_of(line.line.file);
    line.text = line_of_text(findings.sources[shown], line.line.number);
    line.line.file = shown;
  }
}

void PrecisionStudy::answer(const std::vector<Array>& references) {
  const PrecisionQuestions& questions = findings.questions;
  for (const auto& [name, file] : questions.references) {
    if (study) choose("output", name, study->outputs);
    findings.references.push_back({name, file, ReferenceVerdict::unknown, findings.problem});
  }
  if (!study) return;
  try {
    if (questions.tolerance) {
      tell_("measuring the reference's own error");
      const OutputErrors errors = study->reference_errors(2, true);
      for (std::size_t o = 0; o < errors.size(); ++o)
        findings.outputs[o].reference_error = errors[o];
      if (inputs_.blind_spot.empty()) {
        tell_("moving the float arguments");
        findings.argument_error = error_from_arguments(*study, inputs_.rounded_arguments);
      }
    }
    for (std::size_t r = 0; r < references.size(); ++r) {
      const std::size_t output = choose("output", findings.references[r].name, study->outputs);
      judge_reference(*study, output, references[r], tell_, findings.references[r],
                      findings.outputs[output]);
      if (!inputs_.blind_spot.empty() &&
          findings.references[r].verdict != ReferenceVerdict::rounding)
        findings.references[r] = {
            findings.references[r].name, findings.references[r].file, ReferenceVerdict::unknown,
            fmt::format("It cannot be judged, since {}.", inputs_.blind_spot)};
    }
    if (questions.ranks_lines) add_lines();
    if (const auto plan =
            questions.tolerance ? recommend(*study, inputs_, tell_, findings) : std::nullopt) {
      add_patch(*model, *plan, findings);
    } else if (findings.as_written == ToleranceVerdict::meets) {
      findings.patch = "";
    }
    for (Candidate& candidate : findings.needs_double)
      candidate.line.file = workload_.shown_name(candidate.line.file);
  } catch (const WorkerLost& lost) {
    findings = {.questions = questions,
                .problem = fmt::format("a variant of the code does not run: {}", lost.what())};
  }
}

}  // namespace clprec
