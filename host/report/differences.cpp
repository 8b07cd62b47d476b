#include "host/report/differences.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/report/documents.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// How many values of the format lie between two, counting one end.
double steps_between(const Format& format, double a, double b) {
  const Bits from = format.encode(std::abs(a));
  const Bits to = format.encode(std::abs(b));
  return static_cast<double>(
      std::signbit(a) != std::signbit(b) ? from + to : std::max(from, to) - std::min(from, to));
}

PairDifference difference_of(const CaseResult& own, const CaseResult& other,
                             std::size_t other_place) {
  const Format& format = *find_format(own.type);
  PairDifference found{.device = other_place, .width = other.width};
  for (std::size_t i = 0; i < own.sampled.size(); ++i) {
    const auto [ours, our_error] = own.sampled[i];
    const auto [theirs, their_error] = other.sampled[i];
    if (our_error < 0 || their_error < 0) continue;
    ++found.inputs;
    const double a = format.decode(ours);
    const double b = format.decode(theirs);
    if (same_value(a, b)) continue;
    ++found.differing;
    found.nearer += our_error < their_error ? 1 : 0;
    found.farther += our_error > their_error ? 1 : 0;
    if (std::isnan(a) || std::isnan(b)) {
      ++found.nan_on_one;
    } else {
      found.max_ulp = std::max(found.max_ulp, steps_between(format, a, b));
    }
  }
  return found;
}

void add_to(PairDifference& total, const PairDifference& more) {
  total.inputs += more.inputs;
  total.differing += more.differing;
  total.nearer += more.nearer;
  total.farther += more.farther;
  total.nan_on_one += more.nan_on_one;
  total.max_ulp = std::max(total.max_ulp, more.max_ulp);
}

Row difference_row(const std::string& subject, std::size_t place, const PairDifference& found) {
  const auto share = [](std::uint64_t part, std::uint64_t whole) {
    return fmt::format("{:.3g}%", 100.0 * static_cast<double>(part) / static_cast<double>(whole));
  };
  const std::string own = device_label(place);
  const std::string other = device_label(found.device);
  Row row{subject, other + " and " + own,
          fmt::format("{} of {}", share(found.differing, found.inputs), with_commas(found.inputs))};
  if (found.differing == 0) return row;
  row.push_back(
      fmt::format("{:.3g} ulp{}", found.max_ulp, found.nan_on_one != 0 ? ", or a NaN" : ""));
  row.push_back(fmt::format("{} in {}, {} in {}", other, share(found.farther, found.differing), own,
                            share(found.nearer, found.differing)));
  return row;
}

}  // namespace

void find_differences(Run& run) {
  // By function, type and mode: the narrowest width of each device so far.
  std::map<CaseKey, std::map<std::size_t, const CaseResult*>> earlier;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    for (CaseResult& result : run.devices[d].results) {
      if (result.sampled.empty()) continue;
      auto& by_device = earlier[{result.function, result.type, 1, result.mode}];
      if (!by_device.emplace(d, &result).second) continue;
      for (const auto& [place, other] : by_device) {
        if (place == d || other->sampled.size() != result.sampled.size()) continue;
        if (const PairDifference found = difference_of(result, *other, place); found.inputs != 0)
          result.differences.push_back(found);
      }
    }
  }
}

std::string differences_text(const Run& run, std::size_t most_lines) {
  std::map<std::string, std::vector<Row>> by_function;
  std::vector<std::string> order;
  std::map<std::pair<std::size_t, std::size_t>, PairDifference> by_pair;
  std::size_t lines = 0;
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    for (const CaseResult& result : run.devices[d].results) {
      for (const PairDifference& found : result.differences) {
        if (found.inputs == 0) continue;
        const std::string name = result.function + " " + result.type + mode_suffix(result.mode);
        if (!by_function.contains(name)) order.push_back(name);
        by_function[name].push_back(difference_row(name, d, found));
        add_to(by_pair.try_emplace({d, found.device}, PairDifference{.device = found.device})
                   .first->second,
               found);
        ++lines;
      }
    }
  }
  if (lines == 0) return "";
  std::vector<Row> rows{
      {"On a sample", "devices", "differ in", "by up to", "of those, nearer the truth is"}};
  if (lines <= most_lines) {
    for (const std::string& name : order) rows.append_range(by_function[name]);
  } else {
    for (const auto& [pair, total] : by_pair)
      rows.push_back(difference_row("all functions", pair.first, total));
  }
  return fmt::format("{}\n", fmt::join(aligned(rows), ""));
}

}  // namespace clprec
