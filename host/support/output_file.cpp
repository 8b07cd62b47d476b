#include "host/support/output_file.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "host/os/file.hpp"
#include "host/support/file_guard.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;

/// The descriptor of this process that a path such as /dev/stderr or /dev/fd/3 names.
std::optional<int> descriptor_named(const std::string& path) {
  if (path == "-") return os::standard_output;
  std::error_code error;
  const fs::path descriptors = fs::canonical("/proc/self/fd", error);
  for (const fs::path& link : link_chain(path)) {
    if (!descriptors.empty() && fs::canonical(link.parent_path(), error) == descriptors)
      return whole_text_as<int>(link.filename().string());
  }
  return std::nullopt;
}

}  // namespace

OutputFile::OutputFile(std::string path, const std::string& role)
    : path_(std::move(path)), descriptor_(descriptor_named(path_)) {
  check_output(path_ == "-" ? "/dev/stdout" : path_, role);
  if (path_.empty()) throw InputError("the output file's name is empty");
  try {
    if (descriptor_) {
      os::check_open(*descriptor_);
      return;
    }
    std::error_code error;
    const fs::file_status status = fs::status(path_, error);
    if (error && error != std::errc::no_such_file_or_directory) fail(error);
    if (fs::is_directory(status) || path_.ends_with('/'))
      fail(make_error_code(std::errc::is_a_directory));
    if (fs::exists(status)) os::check_writable(path_);
    if (fs::exists(status) && !fs::is_regular_file(status)) return;
    target_ = link_chain(path_).back();
    os::check_replaceable(target_);
  } catch (const std::system_error& error) {
    fail(error.code());
  }
}

void print_summary(std::string_view text) try {
  os::write_all(os::standard_output, text);
} catch (const std::system_error& error) {
  if (error.code() != std::errc::broken_pipe && error.code() != std::errc::bad_file_descriptor)
    throw InputError(fmt::format("cannot write standard output: {}", error.what()));
}

void prepare_directory(const std::string& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error)
    throw InputError(
        fmt::format("cannot create the directory '{}': {}", directory, error.message()));
  const OutputFile trial(directory + "/.clprec-trial");
}

void OutputFile::fail(std::error_code error) const {
  const std::string what = is_standard_output() ? "standard output" : "'" + path_ + "'";
  throw InputError(fmt::format("cannot write {}: {}", what,
                               error == std::errc::no_such_file_or_directory
                                   ? "its directory does not exist"
                                   : error.message()));
}

void OutputFile::write(std::string_view content) const try {
  if (descriptor_) return os::write_all(*descriptor_, content);
  if (!target_.empty()) return os::replace_file(target_, content);
  os::write_all(os::File(path_, os::File::Mode::write).descriptor(), content);
} catch (const std::system_error& error) {
  if (error.code() != std::errc::broken_pipe) fail(error.code());
}

}  // namespace clprec
