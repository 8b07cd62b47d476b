// The functions of a user's library, each beside the driver's built-in.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/report/summary/parts.hpp"

namespace clprec {
namespace {

/// The largest error and the gravest status of several widths, and the time of the narrowest.
BuiltIn joined_widths(const std::vector<BuiltIn>& widths) {
  BuiltIn all{Status::skip, {}, {}};
  for (const Status status : {Status::measured, Status::pass, Status::error, Status::fail}) {
    for (const BuiltIn& one : widths) {
      if (one.status == status) all.status = status;
      all.max_ulp = std::max(all.max_ulp, one.max_ulp);
      if (!all.kernel_ns) all.kernel_ns = one.kernel_ns;
    }
  }
  return all;
}

void add_figures(Row& row, const BuiltIn& figures, std::string_view status) {
  row.insert(row.end(), {"| " + ulp_text(figures.max_ulp, 3), std::string(status),
                         figures.kernel_ns ? fmt::format("{:.3g}", *figures.kernel_ns) : "-"});
}

Row library_row(const std::string& name, const Cases& cases) {
  std::vector<std::string> names;
  std::vector<int> widths;
  std::vector<BuiltIn> users;
  std::vector<BuiltIn> builtins;
  for (const CaseResult* result : cases) {
    const std::string own = printable(result->impl.substr(result->impl.rfind(':') + 1));
    if (!std::ranges::contains(names, own)) names.push_back(own);
    widths.push_back(result->width);
    users.push_back({result->status, result->max_ulp, result->cost.kernel_ns});
    if (result->builtin) builtins.push_back(*result->builtin);
  }
  Row row{fmt::format("{}", fmt::join(at_most(names, 2), ", ")), name,
          fmt::format("{}", fmt::join(widths, ",")), short_bound(*cases.front())};
  add_figures(row, joined_widths(users), status_word(cases));
  const BuiltIn builtin = joined_widths(builtins);
  add_figures(row, builtin, builtin.status == Status::fail ? "FAIL" : name_of(builtin.status));
  return row;
}

std::string unmatched_text(const Library& library, bool verbose) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const UnmatchedFunction& function : library.unmatched)
    by_reason[function.reason].push_back(
        printable(fmt::format("{} {}", function.name, function.signature)));
  std::string text;
  for (const auto& [reason, names] : by_reason)
    text += folded(fmt::format("Not tested, since {}:", printable(reason)),
                   at_most(names, verbose ? SIZE_MAX : 12));
  if (!library.problem.empty())
    text += wrapped("Clang may have missed functions, since it says: " + library.problem);
  return text;
}

}  // namespace

std::string library_text(const Run& run, bool verbose) {
  if (!run.library) return "";
  const std::vector<Group> groups = grouped(run, true);
  std::string text;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    std::vector<Row> rows{{"Function on " + device_label(d), "judged as", "widths", "bound",
                           "| ulp", "", "ns", "| built-in: ulp", "", "ns"}};
    for (const Group& group : groups) {
      if (!group.by_device[d].empty()) rows.push_back(library_row(group.name, group.by_device[d]));
    }
    text += fmt::format("{}\n", fmt::join(aligned(rows), ""));
  }
  return text +
         "ulp is the largest error found, and ns the time for one value at the narrowest width. "
         "c.r. is correctly rounded.\n" +
         unmatched_text(*run.library, verbose) + "\n";
}

}  // namespace clprec
