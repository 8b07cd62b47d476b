// Lists the files near a program that could have given it a source.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clprec {

/// What a file's name says of it.
enum class FileKind : std::uint8_t { opencl, host_code, other };
FileKind kind_of_file(const std::filesystem::path& path);

struct NearbyFile {
  /// Absolute, and without links.
  std::string path;
  std::string bytes;
  /// It was one of the places, and not found in a folder.
  bool is_named = false;
};

/// The text files among `places` and below them, the nearest first. A file of kind `other` is left
/// out if it is larger than `largest_other`. So are hidden files, backups, and those that clprec
/// saved. In a large tree the search stops early, at the same file on any machine.
std::vector<NearbyFile> nearby_files(const std::vector<std::filesystem::path>& places,
                                     std::size_t largest_other);

}  // namespace clprec
