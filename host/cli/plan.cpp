#include "host/cli/plan.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <set>

#include "host/cli/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

template <class Items, class Name>
std::vector<std::string> names_of(const Items& items, Name name) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(name(item));
  return names;
}

std::vector<std::string> function_names() {
  return names_of(catalogue(), [](const Function& f) { return f.name; });
}
std::vector<std::string> type_names() {
  return names_of(all_formats, [](const Format* f) { return f->name; });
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

[[noreturn]] void reject_type(const Function& function) {
  std::vector<std::string_view> types;
  for (const Format* format : all_formats) {
    if (function.exists_in(*format)) types.push_back(format->name);
  }
  throw InputError(
      fmt::format("{} exists only for --type {}", function.name, fmt::join(types, " and ")));
}

Bits read_number(Kind kind, const Format& format, const std::string& text, bool is_result,
                 EvalOptions& eval) {
  const ParsedNumber number = parse_number(kind, format, text);
  if (number.exact) return number.bits;
  const std::string used = to_hex(kind, format, number.bits);
  // A decimal is rounded when printed, but hex is exact: rounding it would judge another result.
  if (is_result && number.hexadecimal) {
    throw InputError(fmt::format("the result {} is not a {}; the nearest is {}. Is --type right?",
                                 text, format.name, used));
  }
  eval.notes.push_back(
      fmt::format("{} is not a {}; using the nearest, {}", text, format.name, used));
  return number.bits;
}

}  // namespace

std::vector<std::string> mode_names() {
  return names_of(mode_texts, [](const ModeText& m) { return m.name; });
}

std::vector<Job> plan_jobs(const CaseSelection& selection) {
  const auto functions = select("function", selection.functions, function_names());
  const auto types = select("type", selection.types, type_names());
  std::vector<int> widths;
  for (const std::size_t place : select("width", selection.widths, names_of(all_widths, [](int w) {
                                          return std::to_string(w);
                                        }))) {
    widths.push_back(all_widths.at(place));
  }
  std::vector<Job> jobs;
  for (const std::size_t mode : selection.modes.empty()
                                    ? std::set<std::size_t>{0}
                                    : select("mode", selection.modes, mode_names())) {
    for (const std::size_t function : functions) {
      for (const std::size_t type : types) {
        const Job job{.function = &catalogue()[function],
                      .format = all_formats.at(type),
                      .widths = widths,
                      .mode = static_cast<Mode>(mode)};
        if (job.function->exists_in(*job.format)) jobs.push_back(job);
      }
    }
  }
  if (jobs.empty()) reject_type(catalogue()[*functions.begin()]);
  return jobs;
}

EvalOptions plan_evaluation(const std::string& function, const std::string& type,
                            const std::vector<std::string>& arguments,
                            const std::optional<std::string>& result) {
  const Function& called = catalogue()[choose("function", function, function_names())];
  const Format& format = *all_formats.at(choose("type", type, type_names()));
  if (!called.exists_in(format)) reject_type(called);
  if (arguments.size() != called.arguments.size()) {
    throw InputError(fmt::format(
        "{} takes {} argument{}, not {}; commas join the lanes of one argument", function,
        called.arguments.size(), called.arguments.size() == 1 ? "" : "s", arguments.size()));
  }

  std::vector<std::vector<std::string>> columns;
  std::size_t width = 1;
  for (const std::string& argument : arguments) {
    width = std::max(width, columns.emplace_back(split_lists("an argument", {argument})).size());
  }
  if (std::find(all_widths.begin(), all_widths.end(), static_cast<int>(width)) ==
      all_widths.end()) {
    throw InputError(fmt::format("a vector has 2, 3, 4, 8 or 16 lanes, not {}", width));
  }
  EvalOptions eval;
  eval.job = {&called, &format, {static_cast<int>(width)}, std::vector<ArgumentBits>(width)};
  for (std::size_t a = 0; a < columns.size(); ++a) {
    if (columns[a].size() != width && columns[a].size() != 1) {
      throw InputError(fmt::format("argument {} has {} lanes, but another has {}", a + 1,
                                   columns[a].size(), width));
    }
    for (std::size_t lane = 0; lane < width; ++lane) {
      eval.job.lanes[lane][a] =
          lane < columns[a].size()
              ? read_number(called.arguments[a], format, columns[a][lane], false, eval)
              : eval.job.lanes[0][a];
    }
  }
  if (!result) return eval;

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
        read_number(called.outputs[i / width].kind, format, values[i], true, eval);
  }
  return eval;
}

}  // namespace clprec
