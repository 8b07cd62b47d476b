#include "host/support/includes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "host/support/file_guard.hpp"
#include "host/support/fingerprint.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;

/// Every file that the line may name. Drivers do not agree on the order of the folders.
std::vector<fs::path> candidates_for(const fs::path& file, std::string_view line,
                                     const std::vector<fs::path>& folders) {
  const std::string_view rest = after_directive(line, "include");
  if (rest.size() < 2 || (rest[0] != '"' && rest[0] != '<')) return {};
  const std::string_view name = rest.substr(1, rest.find_first_of("\">", 1) - 1);
  std::vector<fs::path> paths;
  std::error_code error;
  for (std::size_t i = 0; i <= folders.size(); ++i) {
    const fs::path path = (i == 0 ? file.parent_path() : folders[i - 1]) / name;
    if (fs::is_regular_file(path, error)) paths.push_back(fs::canonical(path, error));
  }
  return paths;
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
  const std::vector<fs::path> paths = candidates_for(file, line, folders);
  return paths.empty() ? fs::path() : paths.front();
}

IncludedFiles::IncludedFiles(const std::string& path, std::string_view source,
                             std::vector<fs::path> folders)
    : folders_(std::move(folders)) {
  const fs::path file = fs::absolute(path);
  folders_.push_back(file.parent_path());
  folders_.emplace_back(".");
  scan(file, source);
}

void IncludedFiles::scan(const fs::path& file, std::string_view source) {
  while (!source.empty()) {
    const std::string_view line = take_line(source);
    const std::size_t word = line.find("include");
    if (word == std::string_view::npos || line.find('#') > word) continue;
    const std::string_view rest = after_directive(line, "include");
    has_unread_names = has_unread_names || !(rest.starts_with('"') || rest.starts_with('<'));
    for (const fs::path& included : candidates_for(file, line, folders_)) add(included);
  }
}

void IncludedFiles::add(const fs::path& file) {
  if (texts.contains(file)) return;
  guard_input(file, "an included file");
  std::string& text = texts[file];
  try {
    text = read_text(file, largest_included_file);
  } catch (const InputError&) {
    text = fingerprint_of_file(file);  // If the compiler cannot read it either, it will say so.
  }
  scan(file, text);
}

std::string IncludedFiles::digest() const {
  std::string all;
  for (const auto& [path, text] : texts) all += fingerprint(path.filename().string() + text);
  return all.empty() ? "" : fingerprint(all);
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
