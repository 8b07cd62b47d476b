#include "host/cli/command.hpp"

#include <fmt/format.h>

#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {

std::vector<std::string> Words::all(const std::string& name) const {
  return has(name) ? values.at(name) : std::vector<std::string>{};
}

std::optional<std::string> Words::one(const std::string& name) const {
  return has(name) ? std::optional(values.at(name).back()) : std::nullopt;
}

std::string Words::one(const std::string& name, const std::string& otherwise) const {
  return one(name).value_or(otherwise);
}

std::size_t Words::choice(const std::string& name, const std::vector<std::string>& choices,
                          std::size_t otherwise) const {
  return has(name) ? choose(name.substr(2), *one(name), choices) : otherwise;
}

std::optional<std::uint64_t> Words::count(const std::string& name, std::uint64_t least,
                                          std::uint64_t most) const {
  if (!has(name)) return std::nullopt;
  const auto value = whole_text_as<std::uint64_t>(*one(name));
  if (value && *value >= least && *value <= most) return value;
  throw InputError(fmt::format("{} takes a whole number from {} to {}, not '{}'", name, least,
                               most == UINT64_MAX ? "2^64 - 1" : std::to_string(most), *one(name)));
}

std::optional<double> Words::amount(const std::string& name, const std::string& wanted,
                                    bool may_be_zero) const {
  if (!has(name)) return std::nullopt;
  const auto value = whole_text_as<double>(*one(name));
  if (may_be_zero ? value >= 0.0 && value < infinity : value > 0.0) return value;
  throw InputError(fmt::format("{} takes {}, not '{}'", name, wanted, *one(name)));
}

Flags output_flags(const std::vector<std::string>& names) {
  const std::map<std::string, std::string> helps{
      {"--json", "Write JSON to this file; - is standard output"},
      {"--html", "Write a self-contained page"},
      {"--junit", "Write JUnit XML for a CI server"},
      {"--csv", "Write a row for each case"},
      {"--markdown", "Write a summary in Markdown"}};
  Flags flags;
  for (const std::string& name : names) flags.push_back({name, "FILE", helps.at(name)});
  return flags;
}

}  // namespace clprec
