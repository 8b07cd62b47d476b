#include "host/support/saved_files.hpp"

#include <sstream>

#include "host/support/file_guard.hpp"
#include "host/support/fingerprint.hpp"
#include "host/support/output_file.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// Lists the files that clprec wrote. It is only appended to, so that commands which share the
/// folder lose none of its lines.
constexpr const char* saved_list_name = ".clprec-files";

std::string saved_list_line(const std::string& name, std::string_view content) {
  return fmt::format("{} {}", fingerprint(content), name);
}

}  // namespace

bool SavedFiles::is_listed(const std::string& name, std::string_view content) const {
  const std::string wanted = saved_list_line(name, content);
  std::ifstream list(path_of(saved_list_name));
  for (std::string line; std::getline(list, line);) {
    if (line == wanted) return true;
  }
  return false;
}

bool SavedFiles::may_write(const std::string& name, std::string_view content) const {
  const std::string path = path_of(name);
  check_output(path, role_);
  std::error_code error;
  if (!std::filesystem::exists(path, error)) return true;
  if (!std::filesystem::is_regular_file(path, error)) return false;
  const std::ifstream file(path, std::ios::binary);
  std::ostringstream present;
  present << file.rdbuf();
  return present.view() == content || is_listed(name, present.view());
}

void SavedFiles::write(const std::string& name, std::string_view content) const {
  if (!may_write(name, content))
    throw InputError(
        fmt::format("'{}' would be replaced by {}, but clprec did not write it, or it was edited "
                    "since; move it, or name another folder",
                    path_of(name), role_));
  const OutputFile file(path_of(name), role_);
  // The file is listed before it is written, so that a command which is stopped here leaves no file
  // unlisted.
  if (!is_listed(name, content) && !(std::ofstream(path_of(saved_list_name), std::ios::app)
                                     << saved_list_line(name, content) + "\n"
                                     << std::flush))
    throw InputError(fmt::format("cannot write '{}'", path_of(saved_list_name)));
  file.write(content);
}

int SavedFiles::write_numbered(const std::string& stem, const std::string& ending,
                               std::string_view content, int number) const {
  for (;; ++number) {
    const std::string name =
        number == 1 ? stem + ending : fmt::format("{}-{}{}", stem, number, ending);
    if (!may_write(name, content)) continue;
    write(name, content);
    return number;
  }
}

}  // namespace clprec
