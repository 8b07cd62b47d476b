#include "host/support/temporary_folder.hpp"

#include <fmt/format.h>

#include <fstream>

#include "reference/numbers/text.hpp"

namespace clprec {

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string name =
      std::filesystem::absolute(std::filesystem::temp_directory_path(error) / "clprec-XXXXXX");
  if (error || mkdtemp(name.data()) == nullptr)
    throw InputError("cannot make a temporary folder; set TMPDIR to one that can be written");
  path = name;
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
