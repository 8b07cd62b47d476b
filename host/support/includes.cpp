#include "host/support/includes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "host/support/file_guard.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;

void add_included(const fs::path& file, std::string_view source,
                  const std::vector<fs::path>& folders, IncludedFiles& found) {
  while (!source.empty()) {
    const std::string_view line = take_line(source);
    if (after_directive(line, "include").empty()) continue;
    const fs::path included = included_by(file, line, folders);
    found.is_complete = found.is_complete && !included.empty();
    if (included.empty() || found.texts.contains(included)) continue;
    guard_input(included, "an included file");
    std::string& text = found.texts[included];
    try {
      text = read_text(included, largest_included_file);
    } catch (const InputError&) {
      found.is_complete = false;  // If the file is needed, the compiler will say so.
    }
    add_included(included, text, folders, found);
  }
}

}  // namespace

std::string_view after_directive(std::string_view line, std::string_view word) {
  line = trimmed(line);
  if (!line.starts_with('#')) return {};
  line = trimmed(line.substr(1));
  return line.starts_with(word) ? trimmed(line.substr(word.size())) : std::string_view{};
}

fs::path included_by(const fs::path& file, std::string_view line,
                     const std::vector<fs::path>& folders) {
  const std::string_view rest = after_directive(line, "include");
  if (rest.size() < 2) return {};
  const std::string_view name = rest.substr(1, rest.find_first_of("\">", 1) - 1);
  std::error_code error;
  for (std::size_t i = 0; i <= folders.size(); ++i) {
    const fs::path path = (i == 0 ? file.parent_path() : folders[i - 1]) / name;
    if (fs::is_regular_file(path, error)) return fs::canonical(path, error);
  }
  return {};
}

IncludedFiles read_included_files(const std::string& path, std::string_view source,
                                  std::vector<fs::path> folders) {
  const fs::path file = fs::absolute(path);
  folders.push_back(file.parent_path());
  IncludedFiles found;
  add_included(file, source, folders, found);
  return found;
}

std::string include_option(const std::string& folder) {
  if (folder.find_first_of(" \t\r\n\"'\\") == std::string::npos) return " -I " + folder;
  static std::mutex mutex;
  static std::map<std::string, int> descriptors;
  const std::lock_guard lock(mutex);
  if (!descriptors.contains(folder))
    descriptors[folder] = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // A compiler passes over a folder that does not exist.
  const int descriptor = descriptors[folder];
  return descriptor < 0 ? "" : fmt::format(" -I /proc/{}/fd/{}", getpid(), descriptor);
}

}  // namespace clprec
