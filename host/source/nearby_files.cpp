#include "host/source/nearby_files.hpp"

#include <algorithm>
#include <set>

#include "host/os/file.hpp"
#include "host/support/includes.hpp"
#include "host/support/saved_files.hpp"

namespace clprec {
namespace {

/// These keep the search within about a second, even in a home folder.
constexpr std::size_t most_listed_files = 20000;
constexpr std::size_t most_nearby_bytes = std::size_t{32} << 20;

bool has_ending(const std::filesystem::path& path, std::initializer_list<const char*> endings) {
  return std::ranges::contains(endings, path.extension().string());
}

bool is_hidden_or_backup(const std::filesystem::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name.ends_with('~') || has_ending(path, {".orig", ".bak"});
}

/// The entries of a folder in the order of their names. None if there are more than `limit`.
std::set<std::filesystem::path> entries_of(const std::filesystem::path& folder, std::size_t limit) {
  std::set<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entries.size() == limit) return {};
    if (!is_hidden_or_backup(entry->path())) entries.insert(entry->path());
  }
  return entries;
}

/// The regular files among `places` and below them, level by level.
std::vector<NearbyFile> list_files(const std::vector<std::filesystem::path>& places) {
  std::vector<std::filesystem::path> queue = places;
  std::set<std::filesystem::path> seen;
  std::vector<NearbyFile> files;
  for (std::size_t i = 0; i < queue.size(); ++i) {
    std::error_code error;
    const std::filesystem::path path = std::filesystem::canonical(queue[i], error);
    // Reading a file of these folders can block, or have an effect.
    if (error || path == "/proc" || path == "/sys" || !seen.insert(path).second) continue;
    if (is_regular_file(path, error)) files.push_back({path, "", i < places.size()});
    if (!is_directory(path, error)) continue;
    const auto entries = entries_of(path, most_listed_files + places.size() - queue.size());
    queue.append_range(entries);
  }
  return files;
}

}  // namespace

FileKind kind_of_file(const std::filesystem::path& path) {
  if (has_ending(path, {".cl", ".clh", ".ocl", ".opencl"})) return FileKind::opencl;
  return has_ending(path, {".py", ".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hpp", ".inc", ".rs",
                           ".jl", ".go", ".java", ".cs", ".f90", ".m", ".R", ".js", ".lua"})
             ? FileKind::host_code
             : FileKind::other;
}

std::vector<NearbyFile> nearby_files(const std::vector<std::filesystem::path>& places,
                                     std::size_t largest_other) {
  std::vector<NearbyFile> files = list_files(places);
  std::size_t room = most_nearby_bytes;
  for (const FileKind kind : {FileKind::opencl, FileKind::host_code, FileKind::other}) {
    for (NearbyFile& file : files) {
      const std::filesystem::path path = file.path;
      if ((file.is_named ? FileKind::opencl : kind_of_file(path)) != kind) continue;
      std::error_code error;
      const std::size_t size = file_size(path, error);
      if (size > std::min(room, kind == FileKind::other ? largest_other : largest_source)) continue;
      room -= size;
      file.bytes = os::first_bytes(file.path, size);
      if (file.bytes.contains('\0') ||
          SavedFiles(path.parent_path(), "").is_listed(path.filename(), file.bytes))
        file.bytes = {};
    }
  }
  std::erase_if(files, [](const NearbyFile& file) { return file.bytes.empty(); });
  return files;
}

}  // namespace clprec
