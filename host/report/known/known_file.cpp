#include "host/report/known/known_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "host/model/program_finding.hpp"
#include "host/os/system.hpp"
#include "host/support/text_file.hpp"
#include "reference/inputs/input_set.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/spec/region.hpp"

namespace clprec {
namespace {

std::vector<std::string> rule_names(bool of_fuzz) {
  std::vector<std::string> names{std::string(text_of(Finding::zero_sign).name)};
  if (of_fuzz) {
    names.insert(names.end(), program_failure_names.begin(), program_failure_names.end());
    return names;
  }
  for (std::size_t f = static_cast<std::size_t>(Finding::zero_sign) + 1; f < finding_count; ++f)
    names.emplace_back(finding_texts.at(f).name);
  names.insert(names.end(), {std::string(disputed_rule), std::string(error_rule)});
  return names;
}

/// A glob does not waive a crash or a hang by the way.
bool rule_names_failure(const std::string& rule, const std::string& broken) {
  // The same fault may spoil only the sign of a zero in one campaign, and a value in the next.
  if (rule == name_in(program_failure_names, ProgramFailure::wrong_result) &&
      broken == text_of(Finding::zero_sign).name)
    return true;
  return broken == error_rule ? rule == broken : glob_matches(rule, broken);
}

std::vector<std::string> region_names() {
  return names_of(region_texts, [](const RegionText& region) { return region.name; });
}

void read_term(const std::string& word, bool is_of_fuzz, KnownTerms& terms) {
  const std::string name = word.substr(0, word.find('='));
  const std::string value = word.substr(std::min(name.size() + 1, word.size()));
  const auto count = whole_text_as<std::uint64_t>(value);
  if (name == "<") {
    terms.ceiling = whole_text_as<double>(value);
    if (!(terms.ceiling >= 0.0) || terms.ceiling == infinity)
      throw InputError(fmt::format("'{}' is no ceiling in ulps, such as <=4.5", word));
  } else if (name == "at" && !is_of_fuzz) {
    for (const std::string& region : split_lists("at=", {value}))
      terms.places.insert(region_names().at(choose("region", region, region_names())));
  } else if (name == "as" && is_of_fuzz && !value.empty()) {
    terms.places.insert(value);
  } else if (name == "count<" && count && !is_of_fuzz) {
    terms.most_results = count;
  } else if (name == "effort") {
    choose("effort", value, {effort_names.begin(), effort_names.end()});
    terms.effort = value;
  } else if (name == "seed" && count) {
    terms.seed = *count;
  } else if (name == "program" && count) {
    terms.program = count;
  } else if (name == "generator" && count) {
    terms.generator = *count;
  } else if (word == "flaky") {
    terms.is_flaky = true;
  } else if (word == "keep-limits" && !is_of_fuzz) {
    terms.keeps_limits = true;
  } else {
    throw InputError(fmt::format(
        "'{}' cannot follow the rule; write {}, seed=N, flaky, or a comment after #", word,
        is_of_fuzz ? "as=BEHAVIOUR, program=N"
                   : "at=REGIONS, count<=N, <=ULPS, keep-limits, effort=EFFORT"));
  }
}

KnownLine parse_known_line(std::string_view text) {
  const std::size_t hash = std::min(text.find('#'), text.size());
  std::vector<std::string> words = list_words(text.substr(0, hash));
  KnownLine line{.as_written = std::string(text)};
  line.terms.comment = trimmed(text.substr(std::min(hash + 1, text.size())));
  const bool is_of_fuzz = !words.empty() && words[0] == fuzz_case_name;
  const std::size_t count = is_of_fuzz ? 3 : 5;
  if (words.size() < count)
    throw InputError(is_of_fuzz ? "a line for clprec fuzz is: fuzz CAUSE RULE"
                                : "a line is FUNCTION TYPE WIDTH MODE RULE [TERM]... [# COMMENT]");
  if (is_of_fuzz) {
    line.fields = {{{words[0]}, split_lists("the cause", {words[1]}), {""}, {""}}};
  } else {
    const CasePattern pattern = parse_case_pattern(words);
    std::copy(pattern.fields.begin(), pattern.fields.end(), line.fields.begin());
  }
  line.fields[rule_field] = parse_globs("rule", words[count - 1], rule_names(is_of_fuzz));
  for (std::size_t w = count; w < words.size(); ++w) {
    if (words[w] == "<=" && w + 1 < words.size()) words[++w].insert(0, "<=");
    read_term(words[w], is_of_fuzz, line.terms);
  }
  return line;
}

int version_in(std::string_view line) {
  const std::string_view setting = trimmed(line.substr(0, line.find('#')));
  const auto version = whole_text_as<int>(setting.substr(setting.find('=') + 1));
  if (!version) throw InputError(fmt::format("'{}' is no version, such as rules=4", setting));
  return *version;
}

std::string lines_of(const KnownVersions& versions) {
  std::string text;
  if (versions.rules != KnownVersions().rules) text += fmt::format("rules={}\n", versions.rules);
  if (versions.programs != KnownVersions().programs)
    text += fmt::format("programs={}\n", versions.programs);
  return text.empty() ? text : text + "\n";
}

KnownSection parse_heading(std::string_view text) {
  const std::string_view heading = trimmed(text.substr(0, text.find('#')));
  const std::string device(trimmed(heading.substr(1, heading.size() - 2)));
  if (!heading.ends_with(']') || device.empty())
    throw InputError(
        "a heading is part of a device's platform or name in brackets, as in [NVIDIA]");
  return {device, fmt::format("{}\n", text)};
}

}  // namespace

std::string KnownTerms::text(bool is_of_fuzz) const {
  std::string all;
  if (is_of_fuzz) {
    for (const std::string& behaviour : places) all += " as=" + behaviour;
  } else if (!places.empty()) {
    std::vector<std::string> regions = region_names();
    std::erase_if(regions, [this](const std::string& name) { return !places.contains(name); });
    all = fmt::format(" at={}", fmt::join(regions, ","));
  }
  if (most_results) all += fmt::format(" count<={}", *most_results);
  if (ceiling) {
    const std::string brief = fmt::format("{:g}", *ceiling);
    all += " <=" + (whole_text_as<double>(brief) == ceiling ? brief : fmt::format("{}", *ceiling));
  }
  if (keeps_limits) all += " keep-limits";
  if (effort != KnownTerms().effort) all += " effort=" + effort;
  if (seed != 0) all += fmt::format(" seed={}", seed);
  if (program) all += fmt::format(" program={}", *program);
  if (generator != KnownTerms().generator) all += fmt::format(" generator={}", generator);
  return all + (is_flaky ? " flaky" : "") + (comment.empty() ? "" : "  # " + comment);
}

bool KnownLine::is_of_fuzz() const { return fields[0].at(0) == fuzz_case_name; }

bool KnownLine::names(const KnownEntry& failure) const {
  return is_of_fuzz() == (failure[0] == fuzz_case_name) &&
         std::equal(fields.begin(), fields.begin() + rule_field, failure.begin(),
                    any_glob_matches) &&
         std::any_of(fields[rule_field].begin(), fields[rule_field].end(), [&](const auto& rule) {
           return rule_names_failure(rule, failure[rule_field]);
         });
}

std::vector<KnownEntry> KnownLine::entries() const {
  std::vector<KnownEntry> all(1);
  for (std::size_t f = 0; f < fields.size(); ++f) {
    std::vector<KnownEntry> longer;
    for (const KnownEntry& start : all) {
      for (const std::string& item : fields.at(f)) longer.emplace_back(start).at(f) = item;
    }
    all = std::move(longer);
  }
  return all;
}

std::string KnownLine::text() const {
  if (!as_written.empty()) return as_written;
  std::vector<std::string> words =
      names_of(fields, [](const auto& items) { return fmt::format("{}", fmt::join(items, ",")); });
  std::erase(words, "");
  return fmt::format("{}{}", fmt::join(words, " "), terms.text(is_of_fuzz()));
}

bool KnownSection::covers(const DeviceInfo& info) const {
  return os::holds_text_or_glob(fmt::format("{}; {}", info.platform, info.name), device);
}

bool has_glob(const KnownEntry& entry) {
  return std::any_of(entry.begin(), entry.end(), [](const std::string& item) {
    return item == "all" || item.find_first_of("*?[\\") != std::string::npos;
  });
}

bool entry_names(const KnownEntry& entry, const KnownEntry& failure) {
  return (entry[0] == fuzz_case_name) == (failure[0] == fuzz_case_name) &&
         std::equal(entry.begin(), entry.begin() + rule_field, failure.begin(), glob_matches) &&
         rule_names_failure(entry[rule_field], failure[rule_field]);
}

KnownFile parse_known_file(std::string_view text) {
  KnownFile file(1);
  std::string remarks;
  double entries = 0;
  for_each_numbered_line(text, 1, [&](std::string_view raw, std::size_t number) {
    const std::string spaced = with_plain_spaces(raw);
    const std::string_view line = trimmed(spaced);
    if (line.starts_with('#')) {
      remarks.append(line).append("\n");
    } else if (line.empty()) {
      if (file.back().lines.empty() && !remarks.empty())
        file.back().head += std::exchange(remarks, "") + "\n";
    } else if (line.starts_with("rules=") || line.starts_with("programs=")) {
      KnownVersions& versions = file.back().versions;
      (line.starts_with("rules=") ? versions.rules : versions.programs) = version_in(line);
      if (const std::size_t comment = line.find('#'); comment != std::string::npos)
        remarks += fmt::format("{}\n", line.substr(comment));
      if (!remarks.empty()) file.back().head += std::exchange(remarks, "") + "\n";
    } else if (line.starts_with('[')) {
      file.push_back(parse_heading(line));
      file.back().head.insert(0, std::exchange(remarks, ""));
    } else {
      KnownLine& known = file.back().lines.emplace_back(parse_known_line(line));
      known.number = number;
      known.remarks = std::exchange(remarks, "");
      double combinations = 1;
      for (const auto& items : known.fields) combinations *= static_cast<double>(items.size());
      if ((entries += combinations) > most_known_entries)
        throw InputError(fmt::format("the lists have more than the limit of {} combinations",
                                     most_known_entries));
    }
  });
  file.back().tail = remarks;
  return file;
}

std::string known_file_text(const KnownFile& file) {
  std::string text;
  for (const KnownSection& section : file) {
    if (!text.empty() && !text.ends_with("\n\n")) text += "\n";
    text += section.head + lines_of(section.versions);
    std::multimap<std::string, const KnownLine*> sorted;
    for (const KnownLine& line : section.lines) sorted.emplace(line.text(), &line);
    for (const auto& [words, line] : sorted) text += line->remarks + words + "\n";
    text += section.tail;
  }
  return text;
}

}  // namespace clprec
