#include "reference/numbers/choices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "reference/numbers/text.hpp"

namespace clprec {

namespace {

constexpr std::size_t longest_compared = 64;

/// How many insertions, deletions, replacements and swaps of neighbours turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::ranges::iota(cost[0], 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

/// Such as --tol for --tolerance.
bool shortens_option(std::string_view word, std::string_view choice) {
  return word.starts_with("--") && word.size() >= 5 && choice.starts_with(word);
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower;
  for (const unsigned char c : text) lower += static_cast<char>(std::tolower(c));
  return lower;
}

std::vector<std::string> split_lists(std::string_view what, const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    for (std::size_t begin = 0, end = 0; begin <= list.size(); begin = end + 1) {
      end = std::min(list.find(',', begin), list.size());
      items.emplace_back(trimmed(std::string_view(list).substr(begin, end - begin)));
      if (items.back().empty())
        throw InputError(fmt::format("{} has an empty item in '{}'", what, trimmed(list)));
    }
  }
  return items;
}

std::string nearest(std::string_view word, const std::vector<std::string>& choices) {
  const std::string lower = lower_case(word.substr(0, longest_compared));
  // Among equals, prefer the choice that starts as the word does, and then the shorter.
  const auto distance = [&](const std::string& choice) {
    const auto common =
        std::mismatch(lower.begin(), lower.end(), choice.begin(), choice.end()).first -
        lower.begin();
    return std::tuple(!shortens_option(lower, choice), edit_distance(lower, choice), -common,
                      choice.size());
  };
  return *std::min_element(choices.begin(), choices.end(),
                           [&](const auto& a, const auto& b) { return distance(a) < distance(b); });
}

bool is_close(std::string_view word, const std::string& choice) {
  const std::size_t dashes = choice.starts_with("--") ? 2 : 0;
  return shortens_option(word, choice) ||
         2 * edit_distance(lower_case(word.substr(0, longest_compared)), choice) <=
             choice.size() - dashes;
}

void reject(std::string_view what, std::string_view word, const std::vector<std::string>& choices) {
  constexpr std::size_t most_listed = 16;
  const bool lists_all = choices.size() <= most_listed;
  const std::string guess = nearest(word, choices);
  throw InputError(
      fmt::format("unknown {} '{}'{}{}", what, trimmed(word),
                  is_close(word, guess) ? fmt::format("; did you mean '{}'?", guess)
                  : lists_all           ? "."
                                        : fmt::format("; the nearest is '{}'.", guess),
                  lists_all ? fmt::format(" Choose from: {}", fmt::join(choices, ", ")) : ""));
}

std::size_t choose(std::string_view what, std::string_view word,
                   const std::vector<std::string>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), word);
  if (found == choices.end()) reject(what, word, choices);
  return found - choices.begin();
}

}  // namespace clprec
