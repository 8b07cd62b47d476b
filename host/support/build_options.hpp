// A user's options for the OpenCL C compiler: -D, -I and --options.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/includes/option_words.hpp"

namespace clprec {

struct BuildOptions {
  /// Each is NAME or NAME=VALUE.
  std::vector<std::string> macros{};
  std::vector<std::filesystem::path> folders{};
  /// The words that are neither -D nor -I, as they were typed.
  std::vector<std::string> flags{};

  /// Appends the options in `text`. Quotes keep blanks within a word. Throws InputError.
  void add(std::string_view text);
  /// Add the value of one -D or -I. Both throw InputError.
  void add_macro(const std::string& macro);
  void add_folder(const std::string& folder);

  bool has(std::string_view flag) const;
  /// The 1.2 of the last -cl-std=CL1.2. Empty if there is no such option.
  std::string standard() const;

  /// The options as a person would type them, which `parse_build_options` reads back.
  std::string text() const;
  /// The options in a form that every driver reads. The text is valid while this process lives.
  std::string for_driver() const;
};

inline BuildOptions parse_build_options(std::string_view text) {
  BuildOptions options;
  options.add(text);
  return options;
}

}  // namespace clprec
