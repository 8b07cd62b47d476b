#include "host/precision/plan_patch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/precision/other_users.hpp"
#include "host/precision/patch_writer.hpp"
#include "host/source/clang.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

void note_other_users(const WholeChange& change, std::vector<std::string>& notes) {
  if (change.functions.empty()) return;
  notes.push_back(fmt::format("The patch also reaches {}, which did not run.",
                              fmt::join(at_most(change.functions, 12), ", ")));
  if (!change.parameters.empty())
    notes.back() += fmt::format(" The host must pass {} in the new type.",
                                fmt::join(at_most(change.parameters, 12), ", "));
  if (change.has_conflict)
    notes.back() += " That code needs other types than the code that ran, so check it by hand.";
}

/// For each program that has some code of the user's, the candidates that the code belongs to.
using SharedCode = std::map<std::size_t, std::set<std::size_t>>;

/// The declarations and expressions that several programs have, as from one header.
std::vector<SharedCode> shared_code(const PrecisionModel& model) {
  std::map<std::pair<SourceLine, std::string_view>, SharedCode> by_place;
  for (std::size_t p = 0; p < model.programs.size(); ++p) {
    const PrecisionModel::Program& program = model.programs[p];
    const SyntaxTree& tree = program.flow.tree;
    const auto add = [&](SourceLine line, std::string_view text, std::size_t candidate) {
      line.file = model.workload.shown_name(line.file);
      if (candidate != PrecisionModel::none) by_place[{line, text}][p].insert(candidate);
    };
    for (std::size_t s = 0; s < program.flow.storages.size(); ++s) {
      for (const SyntaxNode* node : program.flow.storages[s].declarations)
        add(tree.expanded.line_at(node->name_begin), node->name, program.storage_candidates[s]);
    }
    for (std::size_t e = 0; e < program.flow.expressions.size(); ++e)
      add(tree.line_of(*program.flow.expressions[e].root), "", program.expression_candidates[e]);
  }
  std::vector<SharedCode> shared;
  for (const auto& [place, code] : by_place) {
    if (code.size() > 1) shared.push_back(code);
  }
  return shared;
}

/// A file has one text for all programs, so what is widened in one is widened in all.
TypePlan for_shared_files(const PrecisionModel& model, TypePlan plan) {
  const std::vector<SharedCode> shared = shared_code(model);
  for (std::size_t known = 0; std::exchange(known, plan.widened.size()) != plan.widened.size();) {
    for (const SharedCode& code : shared) {
      std::set<std::size_t> all;
      for (const auto& [program, candidates] : code)
        all.insert(candidates.begin(), candidates.end());
      if (std::any_of(all.begin(), all.end(), [&](auto c) { return plan.widened.contains(c); }))
        plan.widened.merge(all);
    }
  }
  return plan;
}

/// False if the change cannot be written as a patch. `preprocessed` gets it in any case.
bool write_changes(const PrecisionModel& model, const TypePlan& plan, PatchWriter& writer,
                   PatchWriter& preprocessed, std::vector<std::string>& notes) try {
  bool is_written = true;
  for (std::size_t p = 0; p < model.programs.size(); ++p) {
    const WorkProgram& program = model.workload.programs[p];
    const WholeChange change =
        retyped_with_other_users(model.programs[p].flow, model.typing(plan, p));
    note_other_users(change, notes);
    const std::string pragmas = pragma_for_plan(plan, model.programs[p].flow);
    const std::vector<const SyntaxTree*> units = program.unit_trees();
    for (std::size_t u = 0; u < units.size(); ++u) {
      const std::vector<Edit> edits =
          program.linked ? program.linked->edits_of(u, program.tree->expanded.text, change.edits)
                         : change.edits.sorted();
      preprocessed.add_as_preprocessed(*units[u], edits, pragmas);
      is_written = is_written && writer.add(*units[u], edits, pragmas);
    }
  }
  return is_written;
} catch (const ClangFailure&) {
  return false;
}

/// The names of the parameters whose type changes. Each has its kernel's name too, if another
/// kernel has one of that name which stays as it is.
std::vector<std::string> changed_parameters(const PrecisionModel& model, const TypePlan& plan) {
  const WorkloadVariant variant = model.relaid(plan);
  std::vector<std::pair<std::string, std::string>> changed;
  std::set<std::string> unchanged;
  for (const auto* launch : model.workload.all<step::Launch>()) {
    for (std::size_t a = 0; a < launch->arguments.size(); ++a) {
      const std::pair place(model.buffers.argument_name(*launch, a), launch->kernel);
      if (!variant.parameters.at({launch->program, launch->kernel})[a]) {
        unchanged.insert(place.first);
      } else if (!std::ranges::contains(changed, place)) {
        changed.push_back(place);
      }
    }
  }
  std::vector<std::string> names;
  for (const auto& [parameter, kernel] : changed) {
    const std::string name =
        unchanged.contains(parameter) ? fmt::format("{} of {}", parameter, kernel) : parameter;
    if (!std::ranges::contains(names, name)) names.push_back(name);
  }
  return names;
}

void set_patch(const PrecisionModel& model, const TypePlan& plan, PrecisionFindings& findings) {
  PatchWriter writer(model.workload);
  PatchWriter preprocessed(model.workload);
  std::vector<std::string> notes;
  if (!write_changes(model, plan, writer, preprocessed, notes)) {
    findings.change_by_hand = preprocessed.change_by_hand();
    findings.conclusion +=
        " That change cannot be written as a patch of your own text, so make it by hand.";
    if (!findings.change_by_hand.empty())
      findings.conclusion += " These lines have their macros expanded:";
    return;
  }
  findings.patch = writer.diff();
  findings.change_by_hand = writer.change_by_hand();
  findings.notes.append_range(notes);
  for (const std::string& doubt : writer.doubts()) findings.notes.push_back(doubt);
  if (!writer.obstacles.empty()) {
    findings.conclusion +=
        fmt::format(" Make the change by hand: a patch cannot be applied, since {}.",
                    fmt::join(writer.obstacles, ", and "));
    if (findings.questions.wants_patch)
      findings.conclusion += " The file of --patch is only for reading.";
  } else if (findings.questions.wants_patch && writer.folder() != std::filesystem::current_path()) {
    findings.conclusion += fmt::format(" Apply the patch in {}.", writer.folder().string());
  }
}

}  // namespace

void add_patch(const PrecisionModel& model, const TypePlan& measured, PrecisionFindings& findings) {
  const TypePlan plan = for_shared_files(model, measured);
  if (plan.widened != measured.widened)
    findings.notes.emplace_back(
        "The patch also widens types in other programs, since they share the changed lines.");
  findings.host_changes = changed_parameters(model, plan);
  findings.conclusion +=
      findings.host_changes.empty()
          ? " The host program stays as it is."
          : fmt::format(" The host program must change too: it passes {} in the new type.",
                        fmt::join(at_most(findings.host_changes, 12), ", "));
  const auto trial =
      std::find_if(findings.trials.begin(), findings.trials.end(),
                   [&findings](const TypeTrial& t) { return t.types == findings.recommendation; });
  if (!trial->seconds)
    findings.notes.emplace_back("The patch was not built, since it did not run on any device.");
  if (const std::string why = model.why_unpatchable(plan); !why.empty()) {
    findings.conclusion += fmt::format(" There is no patch, since {}.", why);
    return;
  }
  set_patch(model, plan, findings);
}

}  // namespace clprec
