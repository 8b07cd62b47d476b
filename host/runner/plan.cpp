#include "host/runner/plan.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <set>

#include "host/model/lanes.hpp"
#include "reference/catalogue/catalogue.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

template <class Items, class Name>
std::vector<std::string> names_of(const Items& items, Name name) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(name(item));
  return names;
}

/// A name for each overload.
std::vector<std::string> overload_names() {
  return names_of(catalogue(), [](const Function& f) { return f.name; });
}

/// The places of the names that the words or globs of `lists` match.
std::set<std::size_t> select(const std::string& what, const std::vector<std::string>& lists,
                             const std::vector<std::string>& names) {
  std::set<std::size_t> places;
  for (const std::string& pattern :
       split_lists("--" + what, lists.empty() ? std::vector<std::string>{"*"} : lists)) {
    bool matched = false;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (pattern != "all" && fnmatch(pattern.c_str(), names[i].c_str(), 0) != 0) continue;
      places.insert(i);
      matched = true;
    }
    if (!matched) reject(what, pattern, names);
  }
  return places;
}

/// Says in which types, or else at which widths, a function exists.
[[noreturn]] void reject_overload(const std::string& name,
                                  const std::set<std::size_t>& wanted_types) {
  std::set<std::size_t> types;
  std::set<int> widths;
  for (const Function& function : catalogue()) {
    for (std::size_t type = 0; function.name == name && type < all_formats.size(); ++type) {
      if (!function.exists_in(*all_formats.at(type))) continue;
      types.insert(type);
      if (wanted_types.contains(type))
        widths.insert(function.spelling.widths.begin(), function.spelling.widths.end());
    }
  }
  if (!widths.empty())
    throw InputError(fmt::format("{} exists only at widths {}", name, fmt::join(widths, ", ")));
  const auto names = names_of(types, [](std::size_t type) { return all_formats.at(type)->name; });
  throw InputError(fmt::format("{} exists only for --type {}", name, fmt::join(names, " and ")));
}

std::string rounding_note(const std::string& text, const Format& format, Bits used) {
  return fmt::format("{} is not a {}; using the nearest, {}", text, format.name,
                     to_hex(Kind::real, format, used));
}

Bits read_result(Kind kind, const Format& format, const std::string& text, EvalOptions& eval) {
  const ParsedNumber number = parse_number(kind, format, text);
  if (number.exact) return number.bits;
  // A decimal is rounded when printed, but hex is exact: rounding it would judge another result.
  if (number.hexadecimal) {
    throw InputError(fmt::format("the result {} is not a {}; the nearest is {}. Is --type right?",
                                 text, format.name, to_hex(kind, format, number.bits)));
  }
  eval.notes.push_back(rounding_note(text, format, number.bits));
  return number.bits;
}

}  // namespace

std::vector<std::string> function_names() {
  std::vector<std::string> names = overload_names();
  std::set<std::string> seen;
  std::erase_if(names, [&seen](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

std::vector<std::string> type_names() {
  return names_of(all_formats, [](const Format* f) { return f->name; });
}

std::vector<std::string> width_names() {
  return names_of(all_widths, [](int width) { return std::to_string(width); });
}

std::vector<std::string> mode_names() {
  return names_of(mode_texts, [](const ModeText& m) { return m.name; });
}

std::vector<Job> plan_jobs(const CaseSelection& selection, bool fold_narrowest) {
  const auto functions = select("function", selection.functions, overload_names());
  const auto types = select("type", selection.types, type_names());
  std::vector<int> widths;
  for (const std::size_t place : select("width", selection.widths, width_names())) {
    widths.push_back(all_widths.at(place));
  }
  std::vector<Job> jobs;
  for (const std::size_t mode : selection.modes.empty()
                                    ? std::set<std::size_t>{0}
                                    : select("mode", selection.modes, mode_names())) {
    for (const std::size_t function : functions) {
      for (const std::size_t type : types) {
        Job job{.function = &catalogue()[function],
                .format = all_formats.at(type),
                .widths = widths,
                .mode = static_cast<Mode>(mode)};
        std::erase_if(job.widths,
                      [&](int width) { return !job.function->spelling.has_width(width); });
        if (job.widths.empty() || !job.function->exists_in(*job.format)) continue;
        if (job.mode == Mode::folded && fold_narrowest) job.widths.resize(1);
        jobs.push_back(job);
      }
    }
  }
  if (jobs.empty()) reject_overload(catalogue()[*functions.begin()].name, types);
  return jobs;
}

EvalOptions plan_evaluation(const std::string& function, const std::string& type,
                            const std::vector<std::string>& arguments,
                            const std::optional<std::string>& result) {
  choose("function", function, function_names());
  const std::size_t type_place = choose("type", type, type_names());
  const Format& format = *all_formats.at(type_place);
  int lanes = 1;
  for (const std::string& argument : arguments) {
    lanes = std::max(lanes, static_cast<int>(split_lists("an argument", {argument}).size()));
  }
  if (std::find(all_widths.begin(), all_widths.end(), lanes) == all_widths.end()) {
    throw InputError(fmt::format("a vector has 2, 3, 4, 8 or 16 lanes, not {}", lanes));
  }
  EvalOptions eval;
  eval.job = {find_function(function, format, lanes), &format, {lanes}};
  if (eval.job.function == nullptr) reject_overload(function, {type_place});
  eval.job.lanes = parse_lanes(eval.job, arguments,
                               [&](const std::string& text, const Format& operand, Bits used) {
                                 eval.notes.push_back(rounding_note(text, operand, used));
                               });
  if (!result) return eval;

  const Function& called = *eval.job.function;
  const std::size_t width = eval.job.lanes.size();

  const std::vector<std::string> values = split_lists("--result", {*result});
  if (values.size() != width * called.outputs.size()) {
    throw InputError(fmt::format(
        "--result needs {} value(s) joined by commas, not {}: {} has {} output(s) and this call {} "
        "lane(s)",
        width * called.outputs.size(), values.size(), function, called.outputs.size(), width));
  }
  eval.given.emplace(width);
  for (std::size_t i = 0; i < values.size(); ++i) {
    (*eval.given)[i % width][i / width] =
        read_result(called.outputs[i / width].kind, eval.job.result_format(), values[i], eval);
  }
  return eval;
}

}  // namespace clprec
