#include "host/support/unified_diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <dtl/dtl.hpp>

namespace clprec {
namespace {

std::vector<std::string_view> lines_with_ends(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> common_items(
    const std::vector<std::string_view>& a, const std::vector<std::string_view>& b,
    bool only_ends) {
  const std::size_t head = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  const std::size_t tail =
      std::mismatch(a.rbegin(), a.rend() - head, b.rbegin(), b.rend() - head).first - a.rbegin();
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i < head; ++i) pairs.emplace_back(i, i);
  if (!only_ends) {
    dtl::Diff<std::string_view> diff({a.begin() + head, a.end() - tail},
                                     {b.begin() + head, b.end() - tail});
    diff.compose();
    // dtl's own indices, and so its hunks, go wrong once several thousand items differ.
    std::pair next(head, head);
    for (const auto& [item, step] : diff.getSes().getSequence()) {
      if (step.type == dtl::SES_COMMON) pairs.push_back(next);
      if (step.type != dtl::SES_ADD) ++next.first;
      if (step.type != dtl::SES_DELETE) ++next.second;
    }
  }
  for (std::size_t i = tail; i > 0; --i) pairs.emplace_back(a.size() - i, b.size() - i);
  return pairs;
}

std::string unified_diff(const std::string& path, std::string_view before, std::string_view after) {
  constexpr std::size_t context = 3;
  const std::vector<std::string_view> a = lines_with_ends(before);
  const std::vector<std::string_view> b = lines_with_ends(after);
  struct Line {
    char sign;
    std::string_view text;
    std::size_t old_number, new_number;
  };
  std::vector<Line> lines;
  auto pairs = common_items(a, b);
  pairs.emplace_back(a.size(), b.size());
  std::size_t i = 0;
  std::size_t j = 0;
  for (const auto& [next_old, next_new] : pairs) {
    for (; i < next_old; ++i) lines.push_back({'-', a[i], i, j});
    for (; j < next_new; ++j) lines.push_back({'+', b[j], i, j});
    if (i < a.size()) lines.push_back({' ', a[i], i, j});
    ++i, ++j;
  }
  std::string hunks;
  for (std::size_t first = 0; first < lines.size(); ++first) {
    if (lines[first].sign == ' ') continue;
    std::size_t last = first;
    for (std::size_t k = first; k < lines.size() && k <= last + 2 * context + 1; ++k) {
      if (lines[k].sign != ' ') last = k;
    }
    const std::size_t start = first - std::min(first, context);
    first = std::min(last + context, lines.size() - 1);
    std::string body;
    std::size_t old_count = 0;
    std::size_t new_count = 0;
    for (std::size_t k = start; k <= first; ++k) {
      body += fmt::format("{}{}{}", lines[k].sign, lines[k].text,
                          lines[k].text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
      old_count += lines[k].sign != '+' ? 1 : 0;
      new_count += lines[k].sign != '-' ? 1 : 0;
    }
    hunks += fmt::format("@@ -{},{} +{},{} @@\n{}", lines[start].old_number + 1, old_count,
                         lines[start].new_number + 1, new_count, body);
  }
  // `patch` takes a file name with blanks only if a tab ends it.
  return hunks.empty() ? ""
                       : fmt::format("--- a/{0}{1}\n+++ b/{0}{1}\n{2}", path,
                                     path.contains(' ') ? "\t" : "", hunks);
}

std::string new_file_diff(const std::string& path, std::string_view text) {
  const std::vector<std::string_view> lines = lines_with_ends(text);
  return fmt::format("--- /dev/null\n+++ b/{}{}\n@@ -0,0 +1,{} @@\n+{}", path,
                     path.contains(' ') ? "\t" : "", lines.size(), fmt::join(lines, "+"));
}

bool is_unified_diff(std::istream& text) {
  if (!text) return false;
  bool is_empty = true;
  bool has_hunk = false;
  for (std::string line; std::getline(text, line); is_empty = false) {
    has_hunk = has_hunk || line.starts_with("@@ -");
    const bool is_heading = line.starts_with("--- ") || line.starts_with("+++ ") ||
                            line.starts_with("diff ") || line.starts_with("index ");
    // An editor may strip the blank that starts an empty line of context.
    const bool is_of_hunk = has_hunk && (line.empty() || line.find_first_of(" +-@\\\r") == 0);
    if (!is_heading && !is_of_hunk) return false;
  }
  return is_empty || has_hunk;
}

}  // namespace clprec
