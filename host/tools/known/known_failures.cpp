#include "host/tools/known/known_failures.hpp"

#include "host/os/file.hpp"
#include "host/report/known/gate.hpp"
#include "host/report/known/update.hpp"
#include "host/report/known/versions.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/output_file.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"
#include "reference/spec/rules.hpp"

namespace clprec {
namespace {

constexpr const char* write_known_role = "--write-known";
constexpr std::string_view new_file_head =
    "# Known failures, for clprec --known. A line waives its rules for its cases, within its "
    "limits.\n"
    "# FUNCTION TYPE WIDTH MODE RULE [at=REGIONS] [count<=RESULTS] [<=ULPS] [# COMMENT]\n\n";

KnownFile new_known_file(std::span<const Run> runs) {
  KnownFile file = parse_known_file(new_file_head);
  file.front().versions = versions_of(runs);
  return file;
}

KnownFile read_known_file(const std::string& path) {
  return about_file(path, [&] { return parse_known_file(read_text(path, largest_known_file)); });
}

/// Shards that run side by side may update one file. The file itself is replaced, so its folder
/// holds the lock. A folder that may be written but not read goes without.
os::File locked_folder_of(const std::string& file) try {
  os::File folder(std::filesystem::absolute(file).parent_path(), os::File::Mode::folder);
  folder.lock(true);
  return folder;
} catch (const std::system_error&) {
  return {};
}

}  // namespace

KnownFailures::KnownFailures(KnownConfig config, bool fail_on_fixed)
    : config_(std::move(config)), fail_on_fixed_(fail_on_fixed) {
  const auto& [path, write_path] = config_;
  if (path && !(write_path && is_one_file(*path, *write_path))) guard_input(*path, "--known");
  if (path) known_ = read_known_file(*path);
  if (!write_path) return;
  if (OutputFile(*write_path, write_known_role).is_descriptor())
    throw InputError("--write-known takes a file, which it reads and updates");
  guard_output(*write_path, write_known_role);
  start_of_update({});
}

void KnownFailures::judge(std::span<Run> runs) const {
  if (config_.path) compare_with_known(known_, *config_.path, fail_on_fixed_, runs);
}

KnownFile KnownFailures::start_of_update(std::span<const Run> runs) const {
  const std::string& path = config_.write_path.value();
  std::error_code error;
  return std::filesystem::is_regular_file(path, error) && !std::filesystem::is_empty(path, error)
             ? read_known_file(path)
         : config_.path ? known_
                        : new_known_file(runs);
}

std::string KnownFailures::write(std::span<const Run> runs) const {
  if (!config_.write_path) return "";
  const std::string& path = *config_.write_path;
  if (std::all_of(runs.begin(), runs.end(), is_idle))
    return fmt::format("{} is left as it was, since no case was judged.\n", printable(path));
  const os::File lock = locked_folder_of(path);
  KnownFile file = start_of_update(runs);
  update_known(file, runs);
  OutputFile(path, write_known_role).write(known_file_text(file));
  std::size_t lines = 0;
  for (const KnownSection& section : file) lines += section.lines.size();
  return fmt::format("Wrote {} of known failures to {}\n", counted(lines, "line"), printable(path));
}

}  // namespace clprec
