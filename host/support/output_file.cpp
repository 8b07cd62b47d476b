#include "host/support/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "host/support/ending_signals.hpp"
#include "host/support/file_guard.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;

/// Returns 0, or the error.
int write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return errno;
    content.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return 0;
}

/// The descriptor of this process that a path such as /dev/stderr or /dev/fd/3 names.
std::optional<int> descriptor_named(const std::string& path) {
  if (path == "-") return STDOUT_FILENO;
  std::error_code error;
  const fs::path descriptors = fs::canonical("/proc/self/fd", error);
  for (const fs::path& link : link_chain(path)) {
    if (!descriptors.empty() && fs::canonical(link.parent_path(), error) == descriptors)
      return whole_text_as<int>(link.filename().string());
  }
  return std::nullopt;
}

mode_t mode_for(const std::string& path) {
  struct stat existing {};
  if (stat(path.c_str(), &existing) == 0) return existing.st_mode & 0777;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

OutputFile::OutputFile(std::string path, const std::string& role)
    : path_(std::move(path)), descriptor_(descriptor_named(path_)) {
  check_output(path_ == "-" ? "/dev/stdout" : path_, role);
  if (descriptor_ && fcntl(*descriptor_, F_GETFD) < 0) fail(errno);
  if (descriptor_) return;
  if (path_.empty()) throw InputError("the output file's name is empty");
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (error && error != std::errc::no_such_file_or_directory) fail(error.value());
  if (fs::is_directory(status) || path_.ends_with('/')) fail(EISDIR);
  if (fs::exists(status) && access(path_.c_str(), W_OK) != 0) fail(errno);
  if (fs::exists(status) && !fs::is_regular_file(status)) return;
  target_ = link_chain(path_).back();
  const EndingSignalsHeld held;
  std::string trial;
  close(open_temporary(trial));
  unlink(trial.c_str());
}

void print_summary(std::string_view text) {
  const int error = write_all(STDOUT_FILENO, text);
  if (error != 0 && error != EPIPE && error != EBADF)
    throw InputError(fmt::format("cannot write standard output: {}", std::strerror(error)));
}

void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void prepare_directory(const std::string& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error)
    throw InputError(
        fmt::format("cannot create the directory '{}': {}", directory, error.message()));
  const OutputFile trial(directory + "/.clprec-trial");
}

void OutputFile::fail(int error) const {
  const std::string what = is_standard_output() ? "standard output" : "'" + path_ + "'";
  throw InputError(
      fmt::format("cannot write {}: {}", what,
                  error == ENOENT ? "its directory does not exist" : std::strerror(error)));
}

int OutputFile::open_temporary(std::string& name) const {
  name = fs::path(target_).parent_path() / ".clprec-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) fail(errno);
  return descriptor;
}

void OutputFile::write(std::string_view content) const {
  if (target_.empty()) {
    const int descriptor =
        descriptor_ ? dup(*descriptor_) : open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) fail(errno);
    const int error = write_all(descriptor, content);
    close(descriptor);
    if (error != 0 && error != EPIPE) fail(error);
    return;
  }
  const EndingSignalsHeld held;  // Otherwise Ctrl-C would leave the temporary file.
  std::string temporary;
  const int descriptor = open_temporary(temporary);
  fchmod(descriptor, mode_for(target_));  // Some file systems have no modes.
  int error = write_all(descriptor, content);
  if (error == 0 && fsync(descriptor) != 0) error = errno;
  if (close(descriptor) != 0 && error == 0) error = errno;
  if (error == 0 && rename(temporary.c_str(), target_.c_str()) != 0) error = errno;
  if (error == 0) return;
  unlink(temporary.c_str());
  fail(error);
}

}  // namespace clprec
