// What a command is: its flags, and a function from what was typed to what it has to show.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/support/exit_status.hpp"

namespace clprec {

/// An option, or without dashes in its name a positional argument.
struct Flag {
  std::string name;
  /// What its value is called. Empty if it takes none.
  std::string value;
  std::string help;
  bool repeats = false;
  std::vector<std::string> excludes{};
  std::string needs{};
  /// What the shell may offer for its value.
  std::vector<std::string> choices{};
  /// How many values follow it.
  int count = 1;

  bool is_positional() const { return !name.starts_with('-'); }
};

using Flags = std::vector<Flag>;

inline Flags operator+(Flags first, const Flags& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

/// What was typed, by the flag's name. The functions that read numbers throw InputError.
struct Words {
  std::map<std::string, std::vector<std::string>> values;

  bool has(const std::string& name) const { return values.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  std::optional<std::string> one(const std::string& name) const;
  std::string one(const std::string& name, const std::string& otherwise) const;
  /// The place of the value among `choices`.
  std::size_t choice(const std::string& name, const std::vector<std::string>& choices,
                     std::size_t otherwise = 0) const;
  std::optional<std::uint64_t> count(const std::string& name, std::uint64_t least,
                                     std::uint64_t most) const;
  /// Not negative, and zero only if allowed. `wanted` describes such a value.
  std::optional<double> amount(const std::string& name, const std::string& wanted,
                               bool may_be_zero) const;
};

struct Outcome {
  std::string text;
  ExitStatus status = ExitStatus::good;
  /// By the flag that asks for each.
  std::map<std::string, std::function<std::string()>> documents{};
  /// Told whether every document was written. Returns a remark for the user, if any.
  std::function<std::string(bool saved)> conclude{};
  /// An error to report once the documents are written.
  std::exception_ptr failure{};
};

struct Command {
  /// Empty for a run.
  std::string name;
  std::string help;
  Flags flags;
  std::vector<std::string> examples;
  /// Throws InputError.
  Outcome (*run)(const Words& words);
};

/// The flags of these documents, of "--json", "--html", "--junit", "--csv" and "--markdown".
Flags output_flags(const std::vector<std::string>& names);
inline const std::vector<std::string> all_outputs{"--json", "--html", "--junit", "--csv",
                                                  "--markdown"};

inline const Flag verbose_flag{"--verbose", "", "Leave nothing out of the summary"};

}  // namespace clprec
