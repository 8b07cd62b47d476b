#include "host/runner/select_cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "reference/inputs/constants.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

/// The places of the names that the words or globs of `lists` match.
std::set<std::size_t> select(const std::string& what, const std::vector<std::string>& lists,
                             const std::vector<std::string>& names) {
  std::set<std::size_t> places;
  for (const std::string& pattern :
       split_lists("--" + what, lists.empty() ? std::vector<std::string>{"*"} : lists)) {
    bool matched = false;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!glob_matches(pattern, names[i])) continue;
      places.insert(i);
      matched = true;
    }
    if (!matched) reject(what, pattern, names);
  }
  return places;
}

/// The overloads of these standards, one standard after another.
std::vector<const Function*> overloads_in(const std::vector<Standard>& standards) {
  std::vector<const Function*> overloads;
  for (const Standard standard : standards) {
    for (const Function& function : functions_of(standard)) overloads.push_back(&function);
  }
  return overloads;
}

std::vector<const Function*> selected_overloads(const CaseSelection& selection,
                                                const std::set<std::size_t>& types) {
  std::vector<const Function*> overloads = overloads_in(selection.standards);
  if (selection.functions.empty()) return overloads;
  std::set<std::string> wanted;
  for (const std::string& word : split_lists("--function", selection.functions)) {
    std::set<std::string> names;
    for (const std::size_t place : select("function", {word}, all_function_names()))
      names.insert(all_function_names()[place]);
    if (std::ranges::none_of(overloads, [&](const Function* f) { return names.contains(f->name); }))
      reject_overload(*names.begin(), types, selection.standards);
    wanted.merge(names);
  }
  std::erase_if(overloads, [&](const Function* f) { return !wanted.contains(f->name); });
  return overloads;
}

}  // namespace

void reject_overload(const std::string& name, const std::set<std::size_t>& wanted_types,
                     const std::vector<Standard>& standards) {
  std::set<std::size_t> types;
  std::set<int> widths;
  for (const Function* overload : overloads_in(standards)) {
    const Function& function = *overload;
    for (std::size_t type = 0; function.name == name && type < all_formats.size(); ++type) {
      if (!function.exists_in(*all_formats.at(type))) continue;
      types.insert(type);
      if (wanted_types.contains(type))
        widths.insert(function.spelling.widths.begin(), function.spelling.widths.end());
    }
  }
  if (types.empty()) {
    constexpr std::array choices{"--api opencl", "--api host or --library", "--api cuda"};
    std::vector<std::string> having;
    for (const Standard standard : all_standards) {
      if (find_function(name, standard) != nullptr)
        having.push_back(
            fmt::format("{} ({})", text_of(standard).title, name_in(choices, standard)));
    }
    throw InputError(fmt::format("{} exists only in {}", name, fmt::join(having, " and ")));
  }
  if (!widths.empty())
    throw InputError(fmt::format("{} exists only at widths {}", name, fmt::join(widths, ", ")));
  const auto names = names_of(types, [](std::size_t type) { return all_formats.at(type)->name; });
  throw InputError(fmt::format("{} exists only for --type {}", name, fmt::join(names, " and ")));
}

std::vector<Job> plan_jobs(const CaseSelection& selection, bool fold_narrowest) {
  const auto types = select("type", selection.types, type_names());
  const std::vector<const Function*> functions = selected_overloads(selection, types);
  std::vector<int> widths;
  for (const std::size_t place : select("width", selection.widths, width_names())) {
    widths.push_back(all_widths.at(place));
  }
  std::vector<Job> jobs;
  bool lacks_constants = false;
  const Function* needs_spirv = nullptr;
  for (const std::size_t mode : selection.modes.empty()
                                    ? std::set<std::size_t>{0}
                                    : select("mode", selection.modes, mode_names())) {
    for (const Function* function : functions) {
      for (const std::size_t type : types) {
        Job job{.function = function,
                .format = all_formats.at(type),
                .widths = widths,
                .mode = static_cast<Mode>(mode)};
        std::erase_if(job.widths,
                      [&](int width) { return !job.function->spelling.has_width(width); });
        if (job.widths.empty() || !job.function->exists_in(*job.format)) continue;
        if (!function->has_mode(job.mode)) {
          needs_spirv = function;
          continue;
        }
        if (job.mode == Mode::literal && !takes_constants(*job.function)) {
          lacks_constants = true;
          continue;
        }
        if (writes_arguments(job.mode) && fold_narrowest) job.widths.resize(1);
        jobs.push_back(job);
      }
    }
  }
  if (jobs.empty() && needs_spirv != nullptr)
    throw InputError(fmt::format("{} exists only in --mode spirv", needs_spirv->name));
  if (jobs.empty() && lacks_constants) {
    throw InputError(
        "mode literal needs a function of two or three plain arguments, such as pow; mode folded "
        "makes every argument a literal");
  }
  if (jobs.empty()) reject_overload(functions.front()->name, types, selection.standards);
  return jobs;
}

std::function<bool(const CaseKey&)> case_filter(CaseSelection selection) {
  if (selection.modes.empty()) selection.modes = {"all"};
  selection.standards.assign(all_standards.begin(), all_standards.end());
  std::set<CaseKey> keys;
  for (const Job& job : plan_jobs(selection, false)) {
    for (const int width : job.widths) keys.insert(job.key(width));
  }
  return [keys = std::move(keys)](const CaseKey& key) { return keys.contains(key); };
}

}  // namespace clprec
