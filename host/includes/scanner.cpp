#include "host/includes/scanner.hpp"

namespace clprec {

std::vector<Include> find_includes(std::string_view text, const std::filesystem::path& own_folder,
                                   std::vector<std::filesystem::path> folders) {
  constexpr std::string_view keyword = "include";
  constexpr const char* blanks = " \t";
  folders.insert(folders.begin(), own_folder);
  std::vector<Include> includes;
  for (std::string_view line; !text.empty(); text.remove_prefix(line.size())) {
    line = text.substr(0, std::min(text.find_first_of("\r\n"), text.size() - 1) + 1);
    const std::size_t word = line.find(keyword, line.find('#'));
    if (word == std::string_view::npos) continue;
    Include& include = includes.emplace_back();
    const std::size_t hash = line.find_last_not_of(blanks, word - 1);
    const std::size_t open = line.find_first_of("\"<", word);
    if (line[hash] != '#' || open == std::string_view::npos) continue;
    include.is_plain = line.find_first_not_of(blanks) == hash &&
                       line.find_first_not_of(blanks, word + keyword.size()) == open;
    const std::string_view rest = line.substr(open + 1);
    const std::string_view name = include.name = rest.substr(0, rest.find_first_of("\">\r\n"));
    std::error_code error;
    for (const std::filesystem::path& folder : folders) {
      if (is_regular_file(folder / name, error)) include.files.push_back(folder / name);
    }
  }
  return includes;
}

}  // namespace clprec
