#include "host/interposer/included_files.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace clprec::record {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_file = 16 << 20;

void scan(std::string_view text, const fs::path& own_folder, const std::vector<fs::path>& folders,
          std::vector<NamedText>& files) {
  std::error_code error;
  for (std::size_t at = 0; (at = text.find("include", at + 1)) != std::string_view::npos;) {
    const std::size_t hash = text.find_last_not_of(" \t", at - 1);
    const std::size_t open = text.find_first_of("\"<\n", at);
    if (hash == std::string_view::npos || text[hash] != '#' || open == std::string_view::npos ||
        text[open] == '\n')
      continue;
    const std::string_view name =
        text.substr(open + 1, text.find_first_of("\">\n", open + 1) - open - 1);
    for (std::size_t i = 0; i <= folders.size(); ++i) {
      const fs::path path =
          fs::absolute((i == 0 ? own_folder : folders[i - 1]) / name, error).lexically_normal();
      if (!fs::is_regular_file(path, error) || fs::file_size(path, error) > largest_file ||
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
  std::istringstream words(options);
  for (std::string word; words >> std::quoted(word);) {
    if (!word.starts_with("-I")) continue;
    word.erase(0, 2);
    if (word.empty()) words >> std::quoted(word);
    std::erase(word, '"');
    folders.emplace_back(word);
  }
  scan(source, ".", folders, files);
}

}  // namespace clprec::record
