#include "host/interposer/included_files.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "host/includes/option_words.hpp"
#include "host/includes/scanner.hpp"

namespace clprec::interposer {
namespace {

namespace fs = std::filesystem;

void scan(std::string_view text, const fs::path& own_folder, const std::vector<fs::path>& folders,
          std::vector<NamedText>& files) {
  std::error_code error;
  for (const Include& include : find_includes(text, own_folder, folders)) {
    for (const fs::path& found : include.files) {
      const fs::path path = fs::absolute(found, error).lexically_normal();
      if (fs::file_size(path, error) > largest_included_file ||
          std::any_of(files.begin(), files.end(),
                      [&path](const NamedText& file) { return file.name == path; }))
        continue;
      const std::string content(
          std::istreambuf_iterator<char>(std::ifstream(path, std::ios::binary).rdbuf()), {});
      files.push_back({path, content});
      scan(content, path.parent_path(), folders, files);
    }
  }
}

}  // namespace

void add_included_files(std::string_view source, const std::string& options,
                        std::vector<NamedText>& files) {
  std::vector<fs::path> folders;
  const auto words = option_words(options).value_or(std::vector<std::string>());
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->starts_with("-I"))
      folders.emplace_back(
          unquoted(*word == "-I" && word + 1 != words.end() ? *++word : word->substr(2)));
  }
  scan(source, ".", folders, files);
}

}  // namespace clprec::interposer
