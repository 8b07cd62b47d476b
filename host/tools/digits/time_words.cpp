#include "host/tools/digits/time_words.hpp"

#include <algorithm>
#include <set>

#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

/// The runs of letters and slashes, in lower case.
std::vector<std::string> letter_groups(std::string_view text) {
  std::vector<std::string> groups(1);
  for (const char c : lower_case(text)) {
    if ((c >= 'a' && c <= 'z') || c == '/') {
      groups.back() += c;
    } else if (!groups.back().empty()) {
      groups.emplace_back();
    }
  }
  if (groups.back().empty()) groups.pop_back();
  return groups;
}

TimeLikeness likeness_of_unit(const std::string& word) {
  static const std::set<std::string> of_time{"s",       "ms",           "us",           "ns",
                                             "sec",     "secs",         "msec",         "usec",
                                             "seconds", "milliseconds", "microseconds", "min"};
  const auto ends = [&word](const char* end) { return word.ends_with(end); };
  if (std::ranges::any_of(std::array{"flops", "flop/s", "lups", "b/s", "it/s", "fps"}, ends))
    return TimeLikeness::clear;
  return of_time.contains(word) ? TimeLikeness::possible : TimeLikeness::none;
}

TimeLikeness likeness_of_label(const std::string& word) {
  if (word == "elapsed" || word == "took" || word == "runtime" || word == "pid")
    return TimeLikeness::clear;
  if (word == "s" || word == "min") return TimeLikeness::none;
  return word.ends_with("time") || word.starts_with("time") ? TimeLikeness::possible
                                                            : likeness_of_unit(word);
}

}  // namespace

TimeLikeness time_likeness(const OutputReading& reading, std::size_t index) {
  if (reading.array) return TimeLikeness::none;
  const PrintedNumber& number = reading.numbers[index];
  const PrintedLine& line = reading.lines[number.line];
  const bool is_last = index + 1 == line.end;
  const std::size_t from = index == line.first ? 0 : reading.numbers[index - 1].end;
  const std::size_t to = is_last ? line.text.size() : reading.numbers[index + 1].begin;
  const std::string_view before = std::string_view(line.text).substr(from, number.begin - from);
  const std::string_view after = std::string_view(line.text).substr(number.end, to - number.end);
  // As in 12:30:05.
  const bool is_of_clock = (from != 0 && before == ":") || (!is_last && after == ":");
  TimeLikeness likeness = is_of_clock ? TimeLikeness::possible : TimeLikeness::none;
  std::vector<std::string> labels = letter_groups(before);
  // The first of these words may be the unit of the number before.
  if (from != 0 && labels.size() > 1) labels.erase(labels.begin());
  for (const std::string& word : labels) likeness = std::max(likeness, likeness_of_label(word));
  const std::vector<std::string> units = letter_groups(after);
  const bool is_next_label =
      !is_last && units.size() == 1 && after.find_first_of("=:") != after.npos;
  if (units.empty() || is_next_label) return likeness;
  return std::max(likeness, likeness_of_unit(units[0]));
}

}  // namespace clprec
