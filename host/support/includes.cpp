#include "host/support/includes.hpp"

#include <map>
#include <mutex>

#include "host/os/file.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/fingerprint.hpp"
#include "host/support/text_file.hpp"

namespace clprec {

namespace fs = std::filesystem;

std::string_view after_directive(std::string_view line, std::string_view word) {
  line = trimmed(line);
  if (!line.starts_with('#')) return {};
  line = trimmed(line.substr(1));
  return line.starts_with(word) ? trimmed(line.substr(word.size())) : std::string_view{};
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
  for (const Include& include : find_includes(source, file.parent_path(), folders_)) {
    has_unread_names = has_unread_names || !include.is_plain;
    if (!include.is_plain) continue;
    std::error_code error;
    for (const fs::path& included : include.files) add(fs::canonical(included, error));
  }
}

void IncludedFiles::add(const fs::path& file) {
  if (texts.contains(file)) return;
  guard_input(file, "an included file");
  std::string& text = texts[file];
  try {
    text = read_text(file, largest_included_file);
  } catch (const InputError&) {
    // The file still counts in the digest. If it is needed, the compiler will report the fault.
    text = fingerprint_of_file(file);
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
  static std::map<std::string, os::File> opened;
  const std::lock_guard lock(mutex);
  try {
    return " -I " +
           opened.try_emplace(folder, folder, os::File::Mode::folder).first->second.path_in_proc();
  } catch (const std::system_error&) {
    return "";  // A compiler, too, passes over a folder that does not exist.
  }
}

}  // namespace clprec
