#include "host/runner/select_devices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// A platform or a device.
struct Candidate {
  std::size_t place;
  std::string name;
  /// What a selector's text is looked for in.
  std::string strings;
  /// A device's kind, such as gpu, or the kinds of all of a platform's devices.
  std::vector<std::string> kinds;
};

bool is_kind(const std::string& selector) { return selector == "cpu" || selector == "gpu"; }

bool is_index(const std::string& selector) {
  return selector.find_first_not_of("0123456789") == std::string::npos;
}

bool matches(const Candidate& candidate, std::size_t index, const std::string& selector) {
  if (selector == "all") return true;
  if (is_index(selector)) return selector == std::to_string(index);
  if (is_kind(selector)) return std::ranges::contains(candidate.kinds, selector);
  return lower_case(candidate.strings).find(selector) != std::string::npos;
}

[[noreturn]] void reject_selector(const std::string& what, const std::string& selector,
                                  const std::vector<Candidate>& candidates) {
  std::vector<std::string> choices;
  std::vector<std::string> words;
  for (const Candidate& candidate : candidates) {
    choices.push_back(fmt::format("{} ({})", choices.size(), candidate.name));
    words.append_range(candidate.kinds);
    words.emplace_back();
    for (const unsigned char c : lower_case(candidate.strings)) {
      if (std::isalnum(c) != 0) {
        words.back() += static_cast<char>(c);
      } else {
        words.emplace_back();
      }
    }
  }
  std::erase_if(words, [](const std::string& word) { return word.size() < 3 || is_index(word); });
  const std::string guess =
      nearest(selector, words.empty() ? std::vector<std::string>{"all"} : words);
  const bool close = !is_index(selector) && !is_kind(selector) && is_close(selector, guess);
  throw InputError(fmt::format("no {} matches '{}'; {}choose from: {}", what, selector,
                               close ? fmt::format("did you mean '{}'? Or ", guess) : "",
                               fmt::join(choices, ", ")));
}

std::vector<std::size_t> matching(const std::string& what, const std::string& selector,
                                  const std::vector<Candidate>& candidates) {
  if (selector.empty())
    throw InputError(fmt::format("--{} is empty; 'all' selects every one", what));
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (matches(candidates[i], i, selector)) places.push_back(candidates[i].place);
  }
  if (places.empty() && !candidates.empty()) reject_selector(what, selector, candidates);
  return places;
}

}  // namespace

SelectedPlaces select_devices(const Listing& listing, const DeviceSelection& selection) {
  std::vector<Candidate> candidates;
  for (const auto& [index, icd, info] : listing.platforms) {
    candidates.push_back(
        {index, info.name, fmt::format("{}\n{}\n{}", info.name, info.vendor, info.version), {}});
    for (const DeviceInfo& device : info.devices)
      candidates.back().kinds.emplace_back(name_in(device_kind_names, device.kind));
  }
  const std::string platform = lower_case(trimmed(selection.platform));
  SelectedPlaces selected{matching("platform", platform, candidates), {}};

  candidates.clear();
  for (const std::size_t place : selected.platforms) {
    for (const DeviceInfo& device : listing.platforms[place].info.devices) {
      const Candidate candidate{
          device.index,
          device.name,
          fmt::format("{}\n{}\n{}\n{}", device.name, device.vendor, device.version, device.id),
          {std::string(name_in(device_kind_names, device.kind))}};
      if (!is_kind(platform) || candidate.kinds[0] == platform) candidates.push_back(candidate);
    }
  }
  selected.devices = matching("device", lower_case(trimmed(selection.device)), candidates);
  return selected;
}

}  // namespace clprec
