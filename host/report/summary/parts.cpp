#include "host/report/summary/parts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/standards/standards.hpp"

namespace clprec {

std::ptrdiff_t lines_in(const std::string& text) {
  return std::count(text.begin(), text.end(), '\n');
}

std::vector<Group> grouped(const Run& run, bool by_type) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    for (const CaseResult& result : run.devices[d].results) {
      // A geometric function has another bound at each width.
      const Function* function = find_function(result.function);
      const bool by_width =
          result.width > 1 && function != nullptr && function->spelling.lanes != 0;
      const std::string type = result.type + (by_width ? std::to_string(result.width) : "");
      const std::string name = fmt::format("{}{}{}", result.function, by_type ? " " + type : "",
                                           mode_suffix(result.mode));
      const auto [place, is_new] = places.emplace(name, groups.size());
      if (is_new) groups.push_back({name, std::vector<Cases>(run.devices.size()), &run});
      groups[place->second].by_device[d].push_back(&result);
    }
  }
  return groups;
}

Cases having(Cases cases, Status status) {
  std::erase_if(cases, [status](const CaseResult* c) { return c->status != status; });
  return cases;
}

Row heading(const Run& run, Row first) {
  for (std::size_t d = 0; d < run.devices.size(); ++d) first.push_back(device_label(d));
  return first;
}

Status calm_status(const Cases& cases) {
  for (const Status status : {Status::error, Status::pass, Status::measured}) {
    if (!having(cases, status).empty()) return status;
  }
  return Status::skip;
}

std::string status_word(const Cases& cases) {
  if (!having(cases, Status::fail).empty()) return "FAIL";
  const Status status = calm_status(cases);
  const bool is_disputed =
      std::any_of(cases.begin(), cases.end(), [](auto* c) { return !c->disputed.empty(); });
  return std::string(status == Status::pass && is_disputed ? "disputed" : name_of(status));
}

std::string which(const Cases& some, const Cases& all) {
  std::vector<std::string> types;
  for (const Format* format : all_formats) {
    const auto in_type = [&](const CaseResult* c) { return c->type == format->name; };
    std::vector<int> widths;
    for (const CaseResult* c : some) {
      if (in_type(c)) widths.push_back(c->width);
    }
    if (widths.empty()) continue;
    const bool every = std::ssize(widths) == std::count_if(all.begin(), all.end(), in_type);
    types.push_back(every ? std::string(format->name)
                          : fmt::format("{} x{}", format->name, fmt::join(widths, ",")));
  }
  return fmt::format("{}", fmt::join(types, " "));
}

}  // namespace clprec
