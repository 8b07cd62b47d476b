// NumPy's .npz format: a zip archive of .npy files.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <minizip/unzip.h>

#include <algorithm>
#include <filesystem>

#include "host/support/arrays/formats.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr std::string_view npy_extension = ".npy";

[[noreturn]] void reject_damaged_archive() {
  throw InputError("it is a zip archive that is damaged, cut short, encrypted or in a pipe");
}

/// The names of the archive's arrays, without .npy.
std::vector<std::string> array_names(unzFile archive) {
  std::vector<std::string> names;
  int status = unzGoToFirstFile(archive);
  for (; status == UNZ_OK; status = unzGoToNextFile(archive)) {
    std::array<char, 1024> text{};
    if (unzGetCurrentFileInfo64(archive, nullptr, text.data(), text.size() - 1, nullptr, 0, nullptr,
                                0) != UNZ_OK)
      reject_damaged_archive();
    const std::string_view name = text.data();
    if (name.ends_with(npy_extension))
      names.emplace_back(name.substr(0, name.size() - npy_extension.size()));
  }
  if (status != UNZ_END_OF_LIST_OF_FILE) reject_damaged_archive();
  return names;
}

std::string take_array_name(const std::vector<std::string>& names, ArrayName& name) {
  if (names.empty())
    throw InputError(
        "it is an archive without NumPy arrays, such as .xlsx; save it as CSV or .npy");
  if (!name.suffixes.empty() && std::ranges::contains(names, name.suffixes[0])) {
    std::string chosen = name.suffixes[0];
    name.suffixes.erase(name.suffixes.begin());
    if (!name.parts.empty() && name.parts[0] == chosen) name.parts.erase(name.parts.begin());
    return chosen;
  }
  if (names.size() == 1 && name.parts.empty()) return names[0];
  throw InputError(fmt::format("{}; write FILE:NAME with one of: {}",
                               name.parts.empty()
                                   ? "it holds several arrays"
                                   : fmt::format("it has no array '{}'", name.parts[0]),
                               fmt::join(at_most(names, 20), ", ")));
}

}  // namespace

std::vector<std::string> arrays_in_archive(const std::string& path) {
  const std::shared_ptr<void> archive(
      os::first_bytes(path, npz_magic.size()) == npz_magic ? unzOpen64(path.c_str()) : nullptr,
      unzClose);
  return archive ? array_names(archive.get()) : std::vector<std::string>();
}

ByteSource npz_member(ArrayName& name) {
  std::error_code error;
  unzFile opened =
      std::filesystem::is_regular_file(name.path, error) ? unzOpen64(name.path.c_str()) : nullptr;
  if (opened == nullptr) reject_damaged_archive();
  const std::shared_ptr<void> archive(opened, unzClose);
  const std::string member = take_array_name(array_names(opened), name).append(npy_extension);
  unz_file_info64 facts{};
  if (unzLocateFile(opened, member.c_str(), 1) != UNZ_OK ||
      unzGetCurrentFileInfo64(opened, &facts, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK ||
      unzOpenCurrentFile(opened) != UNZ_OK)
    reject_damaged_archive();
  const auto fetch = [archive, left = facts.uncompressed_size](char* bytes,
                                                               std::size_t count) mutable {
    count = std::min<std::uint64_t>(count, left);
    if (count == 0) return count;
    if (unzReadCurrentFile(archive.get(), bytes, count) != static_cast<int>(count))
      reject_damaged_archive();
    // Closing checks the CRC.
    left -= count;
    if (left == 0 && unzCloseCurrentFile(archive.get()) != UNZ_OK) reject_damaged_archive();
    return count;
  };
  return ByteSource(fetch, facts.uncompressed_size);
}

}  // namespace clprec
