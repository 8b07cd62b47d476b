#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"

namespace clprec {

std::string summary(const Profiles& profiles) {
  std::vector<Row> rows{{"", ""}};
  for (const ArithmeticTrait& trait : profiles.rows.back().types.front().traits)
    rows[0].emplace_back(trait.heading);
  std::map<std::size_t, std::string> titles;
  std::string remarks;
  for (const Profile& profile : profiles.rows) {
    const auto& device = profile.device;
    titles[rows.size()] += printable(device ? device_name(*device) : profile.name) + "\n";
    if (device && !device->unusable.empty()) titles[rows.size()] += "  " + device->unusable + "\n";
    for (const TypeProfile& type : profile.types) {
      const std::string subject = printable(profile.name) + " in " + type.type;
      Row claims{"  " + type.type, "claims"};
      Row does{"", "does"};
      for (const ArithmeticTrait& trait : type.traits) {
        claims.push_back(trait.claimed.value_or("-"));
        does.push_back(trait.measured.value_or("-") + (trait.contradicts ? " !" : ""));
        if (!trait.contradicts) continue;
        remarks += fmt::format("FAIL: {}, {}: should be '{}', but is '{}'\n", subject,
                               trait.heading, claims.back(), trait.measured.value_or("-"));
      }
      rows.insert(rows.end(), {claims, does});
      if (!type.problem.empty())
        remarks += fmt::format("ERROR: {}: {}\n", subject, printable(first_line(type.problem)));
    }
  }
  std::vector<std::string> lines = aligned(rows);
  for (const auto& [place, title] : titles) lines.at(place).insert(0, title);
  const ExitStatus status = exit_status(profiles);
  const char* verdict = status == ExitStatus::good
                            ? "No probe contradicts a claim. The probes are a sample of scalar "
                              "calls; only a run tests conformance.\n"
                        : status == ExitStatus::incomplete
                            ? "INCOMPLETE: not every device and type could be measured\n"
                            : "";
  return fmt::format(
      "{}\n'bits' is the precision of a stored value, and 'between' that between two operations.\n"
      "'rounded' is correctly rounded on every probe, and 'on request' is so with "
      "-cl-fp32-correctly-rounded-divide-sqrt.\n{}{}{}",
      fmt::join(lines, ""), remarks, unavailable_text(profiles.unavailable), verdict);
}

}  // namespace clprec
