#include "host/support/temporary_folder.hpp"

#include <fmt/format.h>

#include <fstream>

#include "host/os/file.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) try {
  namespace fs = std::filesystem;
  const os::EndingSignalsHeld held;
  path = os::make_unique_folder(
      fs::absolute((parent.empty() ? fs::temp_directory_path() : parent) / "clprec-"));
  cleanup_.emplace(path);
} catch (const std::system_error&) {
  throw InputError(parent.empty()
                       ? "cannot make a temporary folder; set TMPDIR to one that can be written"
                       : fmt::format("cannot make a temporary folder in '{}'", parent.string()));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code error;
  std::filesystem::remove_all(path, error);
}

std::string TemporaryFolder::write(const std::filesystem::path& name,
                                   std::string_view content) const {
  const std::filesystem::path file = path / name;
  std::error_code error;
  std::filesystem::create_directories(file.parent_path(), error);
  if (!(std::ofstream(file, std::ios::binary) << content << std::flush))
    throw InputError(fmt::format("cannot write '{}'", file.string()));
  return file;
}

}  // namespace clprec
