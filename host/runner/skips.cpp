#include "host/runner/skips.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <sstream>

#include "host/runner/select_cases.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

constexpr std::size_t largest_list = 1 << 20;
constexpr std::size_t longest_glob = 64;

bool glob_matches(const std::string& glob, const std::string& name) {
  return glob == "all" || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

/// A line that was copied from a web page may have no-break spaces.
std::string with_plain_spaces(std::string_view line) {
  std::string text(line);
  for (std::size_t at = 0; (at = text.find("\xc2\xa0", at)) != std::string::npos;)
    text.replace(at, 2, 1, ' ');
  return text;
}

SkipRule parse_skip(std::string_view line) {
  static const std::array<std::pair<std::string, std::vector<std::string>>, 4> known{
      {{"function", function_names()},
       {"type", type_names()},
       {"width", width_names()},
       {"mode", mode_names()}}};
  const std::size_t end = std::min(line.find_first_of(":#"), line.size());
  SkipRule skip{{}, std::string(trimmed(line.substr(std::min(end + 1, line.size()))))};
  if (skip.reason.empty())
    throw InputError("give a reason after a colon, as in 'tgamma float: bug 1234'");
  std::vector<std::string> words;
  std::istringstream stream{std::string(line.substr(0, end))};
  for (std::string word; stream >> word;) {
    const bool goes_on = !words.empty() && (words.back().ends_with(',') || word.starts_with(','));
    (goes_on ? words.back() : words.emplace_back()) += word;
  }
  if (words.empty() || words.size() > known.size())
    throw InputError("a line is FUNCTION [TYPE [WIDTH [MODE]]]: REASON");
  words.resize(known.size(), "*");
  for (std::size_t f = 0; f < known.size(); ++f) {
    const auto& [what, names] = known.at(f);
    skip.fields.at(f) = split_lists("the " + what, {words[f]});
    for (const std::string& glob : skip.fields.at(f)) {
      if (glob.size() > longest_glob)
        throw InputError(fmt::format("a {} is longer than {} characters", what, longest_glob));
      // A misspelt name would skip nothing, and say nothing of it.
      if (std::none_of(names.begin(), names.end(),
                       [&](const auto& name) { return glob_matches(glob, name); }))
        reject(what, glob, names);
    }
  }
  return skip;
}

}  // namespace

bool SkipRule::matches(const CaseKey& key) const {
  const std::array names{key.function, key.type, std::to_string(key.width), key.mode};
  return std::equal(
      fields.begin(), fields.end(), names.begin(), [](const auto& globs, const std::string& name) {
        return std::any_of(globs.begin(), globs.end(),
                           [&](const auto& glob) { return glob_matches(glob, name); });
      });
}

std::vector<SkipRule> parse_skips(std::string_view text) {
  std::vector<SkipRule> skips;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string spaced = with_plain_spaces(take_line(text));
    const std::string_view line = trimmed(spaced);
    if (line.empty() || line.starts_with('#')) continue;
    skips.push_back(about_file(fmt::format("line {}", number), [&] { return parse_skip(line); }));
  }
  return skips;
}

void use_skips_file(const std::string& path, RunPlan& plan) {
  const auto skips = about_file(path, [&] { return parse_skips(read_text(path, largest_list)); });
  std::vector<Job> jobs;
  for (const Job& job : plan.jobs) {
    std::map<std::string, std::vector<int>> widths_by_reason;
    for (const int width : job.widths) {
      const auto skip =
          std::find_if(skips.begin(), skips.end(),
                       [key = job.key(width)](const SkipRule& s) { return s.matches(key); });
      const bool is_listed = skip != skips.end() && job.as<work::Skip>() == nullptr;
      widths_by_reason[is_listed ? skip->reason : ""].push_back(width);
    }
    for (const auto& [reason, widths] : widths_by_reason) {
      Job& part = jobs.emplace_back(job);
      part.widths = widths;
      if (!reason.empty()) part.work = work::Skip{reason, true};
    }
  }
  plan.jobs = std::move(jobs);
}

}  // namespace clprec
