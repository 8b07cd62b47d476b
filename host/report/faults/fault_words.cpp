// A fault's lists of cases, and its title, region and section.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "host/report/faults/evidence.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// Such as "a, b and c".
std::string listed(std::vector<std::string> words, std::string_view last_joint = "and") {
  if (words.size() < 2) return words.empty() ? "" : words.front();
  const std::string last = words.back();
  words.pop_back();
  return fmt::format("{} {} {}", fmt::join(words, ", "), last_joint, last);
}

/// A witness's wrong result in words, such as "errors of 3 ulp". `largest` is the fault's largest
/// error among the results that exceed a bound.
std::string wrong_result(const Evidence& evidence, std::optional<double> largest) {
  const std::string& got = evidence.witness.hex.got;
  switch (evidence.rule()) {
    case Finding::bound:
      if (largest >= largest_double) return "wrong results";  // The error is capped.
      return fmt::format("errors of {} ulp", ulp_text(largest, largest < 100.0 ? 2 : 0));
    case Finding::wrong_nan:
      return got.contains("nan") ? "NaN in place of a number" : "a number in place of NaN";
    case Finding::wrong_infinity:
      return got.contains("inf") ? "a wrong infinity" : "no infinity";
    case Finding::rounding:
      return evidence.is_edge_case() || evidence.witness.ulp > 1.0 ? "wrong results"
                                                                   : "misrounding";
    case Finding::exact:
      return "wrong results";
    case Finding::integer:
      return "a wrong integer output";
    default:
      return std::string(text_of(evidence.rule()).meaning);
  }
}

/// A fault's wrong results in words. If it fails at ordinary inputs, only those results are named.
std::string wrong_results(std::vector<const Evidence*> evidence) {
  if (evidence.front()->witness.region == Region::ordinary)
    std::erase_if(evidence,
                  [](const Evidence* e) { return e->witness.region != Region::ordinary; });
  std::optional<double> largest;
  for (const Evidence* one : evidence) {
    if (one->rule() == Finding::bound) largest = std::max(largest, one->witness.ulp);
  }
  std::vector<std::string> texts;
  for (const Evidence* one : evidence) {
    const std::string text = wrong_result(*one, largest);
    if (!std::ranges::contains(texts, text)) texts.push_back(text);
  }
  const std::string all = listed(texts, "or");
  return texts.size() > 2 || all.size() > 45 || std::ranges::contains(texts, "wrong results")
             ? "wrong results"
             : all;
}

std::string region_words(const std::vector<const Evidence*>& evidence) {
  std::set<Region> regions;
  for (const Evidence* one : evidence) {
    if (one->witness.region) regions.insert(*one->witness.region);
  }
  std::vector<std::string> words;
  words.reserve(regions.size());
  for (const Region region : regions) words.emplace_back(text_of(region).inputs);
  // "zero and NaN arguments", not "zero arguments and NaN arguments".
  constexpr std::string_view shared = " arguments";
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i].ends_with(shared) && words[i + 1].ends_with(shared))
      words[i].resize(words[i].size() - shared.size());
  }
  return words.empty() ? "unknown" : listed(words);
}

std::string symptom_words(const Fault& fault, const std::vector<const Evidence*>& evidence) {
  const Evidence& lead = *evidence.front();
  if (lead.witness.dispute) return std::string(text_of(*lead.witness.dispute).symptom);
  if (lead.symptom == Symptom::spoiled_lane) return "a lane's result is spoiled by the other lanes";
  if (lead.symptom == Symptom::flushed) return "subnormals act as zero, though they must be kept";
  if (!lead.witness.region || lead.symptom == Symptom::unwritten) return wrong_results(evidence);
  const bool is_ordinary = lead.witness.region == Region::ordinary;
  return fmt::format("{} for {}", wrong_results(evidence),
                     is_ordinary ? std::string(text_of(Region::ordinary).inputs) : fault.region);
}

std::string section_of(const Evidence& evidence) {
  if (evidence.witness.dispute && evidence.result->standard == Standard::opencl)
    return std::string(text_of(*evidence.witness.dispute).section);
  if (evidence.function == nullptr) return "unknown";
  const Function& function = *evidence.function;
  if (function.standard != Standard::opencl) return std::string(function.reporting.section);
  const Finding rule = evidence.rule();
  // A bound also holds at a special argument for which nothing is prescribed.
  const bool is_edge_case =
      evidence.is_edge_case() && (rule != Finding::bound || !function.is_math);
  if (rule == Finding::unwritten) return std::string(function.reporting.section);
  if (is_edge_case && function.reporting.has_listed_edge_cases) return "7.5.1";
  if (is_edge_case && function.is_math && !function.is_operator) return "7.5 (C99 F.9)";
  const bool breaks_definition =
      rule == Finding::integer || rule == Finding::contracted ||
      (!function.is_math && (is_edge_case || function.bounds.f32.allows_one_value()));
  return breaks_definition ? std::string(function.reporting.section) : "7.4";
}

}  // namespace

Fault fault_in(const std::vector<const CaseResult*>& cases) {
  const auto add_once = [](auto& list, const auto& item) {
    if (!std::ranges::contains(list, item)) list.push_back(item);
  };
  Fault fault;
  std::set<std::string> types;
  for (const CaseResult* result : cases) {
    add_once(fault.functions, result->function);
    add_once(fault.modes, result->mode);
    add_once(fault.widths, result->width);
    types.insert(result->type);
    fault.standard = result->standard;
    if (result->nondeterministic == true) fault.is_nondeterministic = true;
    fault.cases.push_back(result->key());
  }
  for (const Format* format : all_formats) {
    if (types.erase(std::string(format->name)) != 0) fault.types.emplace_back(format->name);
  }
  fault.types.append_range(types);
  std::sort(fault.widths.begin(), fault.widths.end());
  return fault;
}

void cite(Fault& fault, const Function* function, const std::string& mode,
          const std::string& section) {
  fault.section = section;
  if (function != nullptr && !function->reporting.document.empty()) {
    fault.document = function->reporting.document;
    fault.section = function->reporting.section;
  } else if (mode_named(mode) == Mode::spirv) {
    // The environment has its own copies of OpenCL C's rules for accuracy, edge cases and images.
    const char* own = section == "7.4"             ? "6.6"
                      : section.starts_with("7.5") ? "6.7"
                      : section == "8.3"           ? "7.4"
                                                   : nullptr;
    const bool is_instruction = own == nullptr && function != nullptr;
    fault.document = is_instruction ? "SPIR-V" : "SPIR-V Environment";
    fault.section = is_instruction ? function->spirv_instruction() : own != nullptr ? own : "";
  }
}

std::string subject_of(const Fault& fault) {
  std::vector<std::string> names = fault.functions;
  const std::size_t most = names.front().size() > 12 ? 1 : 3;
  if (names.size() > most + 1) {
    names.resize(most);
    names.push_back(fmt::format("{} more", fault.functions.size() - most));
  }
  const bool is_default = std::any_of(fault.modes.begin(), fault.modes.end(), [](const auto& mode) {
    return mode_named(mode) == Mode::standard;
  });
  return fmt::format("{} ({}{}{})", listed(names), fmt::join(fault.types, ", "),
                     fault.widths.front() == 1 ? "" : " vectors",
                     is_default ? "" : fmt::format("; mode {}", fmt::join(fault.modes, ", ")));
}

void put_in_words(Fault& fault, const std::vector<const Evidence*>& evidence) {
  fault.region = region_words(evidence);
  fault.title = fmt::format("{}: {}", subject_of(fault), symptom_words(fault, evidence));
  const Evidence& lead = *evidence.front();
  cite(fault, lead.function, lead.result->mode, section_of(lead));
  if (const auto dispute = evidence.front()->witness.dispute)
    fault.why_disputed = text_of(*dispute).why;
}

}  // namespace clprec
