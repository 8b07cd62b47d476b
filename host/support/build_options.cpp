#include "host/support/build_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/support/includes.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// The macros and the flags, each after a blank.
std::string without_folders(const BuildOptions& options) {
  std::string text;
  for (const std::string& macro : options.macros) text += " -D " + macro;
  for (const std::string& flag : options.flags) text += " " + flag;
  return text;
}

}  // namespace

void BuildOptions::add(std::string_view text) {
  const auto words = option_words(text);
  if (!words) throw InputError(fmt::format("a quote is not closed in the options '{}'", text));
  for (auto word = words->begin(); word != words->end(); ++word) {
    if (!word->starts_with("-D") && !word->starts_with("-I")) {
      flags.push_back(*word);
      continue;
    }
    const std::string option = word->substr(0, 2);
    if (*word == option && word + 1 == words->end())
      throw InputError(fmt::format("{} lacks its value in the options '{}'", option, text));
    const std::string value = *word == option ? *++word : word->substr(2);
    // A macro keeps its quotes, which the driver interprets.
    option == "-D" ? macros.push_back(value) : add_folder(unquoted(value));
  }
}

void BuildOptions::add_macro(const std::string& macro) {
  // Drivers read quotes in options differently, so a macro that needs them is refused.
  if (macro.empty() || macro.find_first_of(" \t\r\n\"") != std::string::npos)
    throw InputError(fmt::format("-D '{}' must not be empty or hold a blank or a quote", macro));
  add("-D " + macro);
}

void BuildOptions::add_folder(const std::string& folder) {
  if (folder.empty()) throw InputError("-I must name a folder");
  folders.emplace_back(folder);
}

bool BuildOptions::has(std::string_view flag) const { return std::ranges::contains(flags, flag); }

std::string BuildOptions::standard() const {
  constexpr std::string_view prefix = "-cl-std=";
  std::string version;
  for (const std::string& flag : flags) {
    if (flag.starts_with(prefix)) version = flag.substr(std::min(prefix.size() + 2, flag.size()));
  }
  return version;
}

std::string BuildOptions::text() const {
  std::string all = without_folders(*this);
  for (const std::string folder : folders) {
    std::string word;
    for (const char c : folder) word += c == '"' ? "\"'\"'\"" : std::string(1, c);
    const bool is_plain = folder.find_first_of(" \t\r\n\"'") == std::string::npos;
    all += is_plain ? " -I " + folder : fmt::format(" -I \"{}\"", word);
  }
  return all.erase(0, 1);
}

std::string BuildOptions::for_driver() const {
  std::string all = without_folders(*this);
  for (const auto& folder : folders) all += include_option(std::filesystem::absolute(folder));
  return all;
}

}  // namespace clprec
