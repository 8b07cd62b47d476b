#include "host/precision/plan_patch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/precision/other_users.hpp"
#include "host/source/patch.hpp"
#include "host/support/terminal.hpp"
#include "host/support/unified_diff.hpp"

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

/// A file's path in the patch. It is relative to the current folder if the source lies below that,
/// and otherwise to the source's folder.
std::string patch_path(const std::string& file, const UserSource& source) {
  namespace fs = std::filesystem;
  const auto whole = [](const std::string& path) { return fs::absolute(path).lexically_normal(); };
  const bool is_below = *whole(source.path).lexically_relative(fs::current_path()).begin() != "..";
  return whole(file).lexically_relative(is_below ? fs::current_path()
                                                 : whole(source.path).parent_path());
}

std::optional<std::string> patch_for(const PrecisionModel& model, const TypePlan& plan,
                                     PrecisionFindings& findings) {
  std::string patch;
  std::vector<std::string> notes;
  for (std::size_t p = 0; p < model.programs.size(); ++p) {
    const Dataflow& flow = model.programs[p].flow;
    const WholeChange change = retyped_with_other_users(flow, model.typing(plan, p));
    note_other_users(change, notes);
    const auto files = changed_files(flow.tree, change.edits, pragma_for_plan(plan, flow));
    if (!files) return std::nullopt;
    for (const ChangedFile& file : *files)
      patch += unified_diff(patch_path(model.workload.shown_name(file.path), flow.tree.source),
                            file.before, file.after);
  }
  findings.notes.insert(findings.notes.end(), notes.begin(), notes.end());
  return patch;
}

}  // namespace

void add_patch(const PrecisionModel& model, const TypePlan& plan, PrecisionFindings& findings) {
  const WorkloadVariant changed = model.relaid(plan);
  for (const auto* launch : model.workload.all<step::Launch>()) {
    for (std::size_t a = 0; a < launch->arguments.size(); ++a) {
      if (!changed.parameters.at({launch->program, launch->kernel})[a]) continue;
      const std::string name = model.buffers.argument_name(*launch, a);
      if (std::count(findings.host_changes.begin(), findings.host_changes.end(), name) == 0)
        findings.host_changes.push_back(name);
    }
  }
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
  findings.patch = patch_for(model, plan, findings);
  if (!findings.patch)
    findings.conclusion +=
        " That change cannot be written as a patch of your own text, so make it by hand.";
}

}  // namespace clprec
