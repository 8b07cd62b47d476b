#include "host/workload/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "host/os/system.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {

void name_outputs(std::vector<ResultRead>& results) {
  // A program that makes a new buffer for each step would otherwise have an output for each.
  constexpr std::size_t most_buffers_apart = 8;
  std::map<std::pair<std::string, std::string>, std::set<std::uint64_t>> buffers;
  for (const ResultRead& result : results)
    buffers[{result.kernel, result.parameter}].insert(result.buffer);
  using Identity = std::pair<std::string, std::uint64_t>;
  std::map<std::string, std::map<Identity, std::size_t>> numbers;
  const auto number_of = [&](const ResultRead& result) {
    const bool is_series =
        buffers.at({result.kernel, result.parameter}).size() > most_buffers_apart;
    auto& known = numbers[result.parameter];
    return known
        .emplace(is_series ? Identity{result.kernel, 0} : Identity{"", result.buffer},
                 known.size() + 1)
        .first->second;
  };
  for (const ResultRead& result : results) number_of(result);
  for (ResultRead& result : results) {
    if (numbers.at(result.parameter).size() > 1)
      result.name = fmt::format("{}#{}", result.parameter, number_of(result));
  }
}

bool OutputChoice::skips(const std::string& kernel) const {
  return std::any_of(
      skipped_kernels.begin(), skipped_kernels.end(),
      [&kernel](const std::string& glob) { return os::matches_glob(glob.c_str(), kernel); });
}

void OutputChoice::apply(std::vector<ResultRead>& results) const {
  for (ResultRead& result : results) {
    result.is_skipped = skips(result.kernel);
    result.is_chosen = !result.is_skipped;
  }
  if (!results.empty() && output_names(results).empty())
    throw InputError("--skip-kernel leaves no output");
  for (const std::string& name : names) {
    if (results.empty())
      throw InputError(fmt::format("there is no output, so none is named '{}'", name));
    if (std::none_of(results.begin(), results.end(),
                     [&name](const ResultRead& r) { return r.is_named(name); }))
      reject("output", name, output_names(results));
  }
  if (names.empty()) return;
  for (ResultRead& result : results)
    result.is_chosen = std::ranges::any_of(
        names, [&result](const std::string& name) { return result.is_named(name); });
}

std::vector<std::string> output_names(const std::vector<ResultRead>& results) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const ResultRead& result : results) {
    if (result.is_chosen && seen.insert(result.name).second) names.push_back(result.name);
  }
  return names;
}

}  // namespace clprec
