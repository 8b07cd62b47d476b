#include "host/workload/included_copies.hpp"

#include <algorithm>

#include "host/includes/scanner.hpp"
#include "host/source/tokens.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/text_file.hpp"

namespace clprec {

std::filesystem::path original_path(const step::Program& program,
                                    const std::filesystem::path& path) {
  // A path is normalised from the root, so that ".." in a trace cannot lead out of the copies.
  return (std::filesystem::path("/") / program.working_folder / path).lexically_normal();
}

IncludedCopies::IncludedCopies(const step::Program& program, const TemporaryFolder& folder,
                               Workload& workload)
    : program_(program) {
  const std::vector<NamedText>& files = program.included_files;
  // Of two files with one name, which the units of one program may have, the first counts.
  std::map<std::filesystem::path, const std::string*> texts;
  for (const auto& [name, text] : files) texts.emplace(original_path(program, name), &text);
  const auto has_other_text = [&](const auto& file) {
    const std::string* saved = workload.saved_file(copy_of(file.first));
    return saved != nullptr && *saved != *file.second;
  };
  int number = 0;
  do {
    root_ = std::filesystem::path(workload.file_prefix) / std::to_string(number++);
  } while (std::any_of(texts.begin(), texts.end(), has_other_text));
  for (const auto& [path, text] : texts) copies_.insert(copy_of(path));
  for (const auto& [path, text] : texts) {
    guard_input(path, "a file that the program's kernels include");
    workload.files[copy_of(path)] = *text;
    folder.write(copy_of(path).lexically_relative(workload.file_prefix), redirected(*text, {}));
  }
}

std::filesystem::path IncludedCopies::copy_of(const std::filesystem::path& path) const {
  return root_ / original_path(program_, path).relative_path();
}

UserSource IncludedCopies::source_of(const ProgramUnit& unit) const {
  BuildOptions options = parse_build_options(unit.options);
  options.folders.emplace_back(".");
  std::vector<std::filesystem::path> folders = std::exchange(options.folders, {});
  for (const std::filesystem::path& folder : folders) {
    std::error_code error;
    create_directories(options.folders.emplace_back(copy_of(folder)), error);
  }
  // The recorder misses a file whose #include uses a macro, so the originals are searched too.
  for (const std::filesystem::path& folder : folders)
    options.folders.push_back(original_path(program_, folder));
  return {"", redirected(without_byte_order_mark(unit.text), folders), options};
}

std::string IncludedCopies::redirected(std::string_view text,
                                       const std::vector<std::filesystem::path>& folders) const {
  Edits edits;
  for (const Include& include : find_includes(text, "", {})) {
    if (!include.is_plain) continue;
    const std::filesystem::path name = include.name;
    std::set<std::filesystem::path> meant;
    if (name.is_absolute()) meant.insert(copy_of(name));
    for (const std::filesystem::path& folder : folders) meant.insert(copy_of(folder / name));
    std::erase_if(meant, [this](const auto& path) { return !copies_.contains(path); });
    const std::size_t begin = offset_in(text, include.name);
    if (meant.size() == 1) edits.replace(begin, begin + include.name.size(), *meant.begin());
  }
  return edits.applied_to(text);
}

}  // namespace clprec
