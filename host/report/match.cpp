#include "host/report/match.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// A score of how much two records of one model have in common. Zero for different models.
int likeness(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.platform != b.platform || a.standard != b.standard) return 0;
  // A library's next build may have any file name, and glibc's name holds its version.
  if (a.api == Api::host) {
    const auto has_scalars = [](const DeviceInfo& d) {
      return d.type(binary32).widths == std::vector{1};
    };
    return has_scalars(a) != has_scalars(b)
               ? 0
               : 1 + (a.name == b.name ? 2 : 0) + (a.library == b.library ? 4 : 0);
  }
  // A PCI address may hold another card by now, but a UUID is one card's.
  const bool same_card = a.id == b.id && a.id.size() >= 32 && a.kind == DeviceKind::gpu;
  if (model_of(a.name) != model_of(b.name) && !same_card) return 0;
  return 1 + (a.name == b.name ? 8 : 0) + (a.driver_version == b.driver_version ? 4 : 0) +
         (a.id == b.id ? 2 : 0);
}

std::size_t chosen(const std::string& word, const Run& run, const char* which) {
  std::vector<std::size_t> places;
  std::vector<std::string> choices;
  const auto number = whole_text_as<std::size_t>(word);
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    const DeviceInfo& info = run.devices[d].device;
    const std::string strings =
        lower_case(fmt::format("{}\n{}\n{}", device_name(info), info.version, info.id));
    if (number ? *number == d : strings.contains(lower_case(word))) places.push_back(d);
    choices.push_back(fmt::format("\n{}: {}", d, device_name(info)));
  }
  if (places.size() == 1) return places[0];
  throw InputError(fmt::format("--pair: '{}' matches {} devices of the {} run; choose one of:{}",
                               word, places.size(), which, fmt::join(choices, "")));
}

}  // namespace

std::string model_of(std::string_view name) {
  if (constexpr std::string_view glibc = "glibc "; name.starts_with(glibc))
    return fmt::format("glibc{}", name.substr(std::min(name.find(' ', glibc.size()), name.size())));
  const std::size_t dash =
      name.substr(0, name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-")).rfind('-');
  if (dash != std::string_view::npos && name.substr(dash).find(' ') != std::string_view::npos)
    name.remove_prefix(dash + 1);
  const std::size_t bracket = name.rfind(" (");
  if (name.ends_with(')') && bracket != std::string_view::npos &&
      name.find("LLVM", bracket) != std::string_view::npos)
    name = name.substr(0, bracket);
  return std::string(trimmed(name));
}

std::vector<DeviceInfo> infos_of(const Run& run) {
  std::vector<DeviceInfo> infos;
  infos.reserve(run.devices.size());
  for (const DeviceResult& device : run.devices) infos.push_back(device.device);
  return infos;
}

Matches match_devices(const std::vector<DeviceInfo>& before, const std::vector<DeviceInfo>& after) {
  std::multimap<int, Match, std::greater<>> candidates;
  for (std::size_t a = 0; a < after.size(); ++a) {
    for (std::size_t b = 0; b < before.size(); ++b) {
      if (const int score = likeness(before[b], after[a]); score != 0)
        candidates.emplace(score, Match{b, a});
    }
  }
  Matches matches;
  for (const auto& candidate : candidates) {
    const Match& next = candidate.second;
    const auto clashes = [&next](const Match& m) {
      return m.before == next.before || m.after == next.after;
    };
    if (std::none_of(matches.begin(), matches.end(), clashes)) matches.push_back(next);
  }
  std::sort(matches.begin(), matches.end(),
            [](const Match& a, const Match& b) { return a.after < b.after; });
  return matches;
}

Matches match_devices(const Run& before, const Run& after, const Pairs& pairs) {
  if (pairs.empty()) return match_devices(infos_of(before), infos_of(after));
  Matches matches;
  for (const auto& [old_word, new_word] : pairs)
    matches.push_back({chosen(old_word, before, "old"), chosen(new_word, after, "new")});
  return matches;
}

}  // namespace clprec
