#include "host/runner/skips.hpp"

#include <algorithm>

#include "host/runner/select_cases.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

constexpr std::size_t largest_list = 1 << 20;

SkipRule parse_skip(std::string_view line) {
  const std::size_t end = std::min(line.find_first_of(":#"), line.size());
  const std::string reason(trimmed(line.substr(std::min(end + 1, line.size()))));
  if (reason.empty())
    throw InputError("give a reason after a colon, as in 'tgamma float: bug 1234'");
  std::vector<std::string> words = list_words(line.substr(0, end));
  if (words.empty() || words.size() > 4)
    throw InputError("a line is FUNCTION [TYPE [WIDTH [MODE]]]: REASON");
  words.resize(4, "*");
  return {parse_case_pattern(words), reason};
}

}  // namespace

std::vector<SkipRule> parse_skips(std::string_view text) {
  std::vector<SkipRule> skips;
  for_each_numbered_line(text, 1, [&skips](std::string_view raw, std::size_t /*number*/) {
    const std::string spaced = with_plain_spaces(raw);
    const std::string_view line = trimmed(spaced);
    if (!line.empty() && !line.starts_with('#')) skips.push_back(parse_skip(line));
  });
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
