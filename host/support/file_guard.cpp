#include "host/support/file_guard.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;

struct GuardedFile {
  std::string path;
  std::string role;
  bool is_output;
};

std::vector<GuardedFile> guarded_files;

void reject_clash(const GuardedFile& file) {
  for (const GuardedFile& other : guarded_files) {
    const bool may_share =
        file.is_output == other.is_output && (!file.is_output || file.role == other.role);
    if (may_share || !is_one_file(file.path, other.path)) continue;
    const GuardedFile& output = file.is_output ? file : other;
    const GuardedFile& kept = file.is_output ? other : file;
    throw InputError(fmt::format(
        "'{}' is both {} and {}{}; name another file for one of them", output.path, output.role,
        kept.role, kept.path == output.path ? "" : fmt::format(" ('{}')", kept.path)));
  }
}

}  // namespace

std::vector<fs::path> link_chain(const fs::path& path) {
  constexpr std::size_t most_links = 40;  // As in Linux.
  std::vector<fs::path> chain{path};
  std::error_code error;
  while (chain.size() <= most_links && fs::is_symlink(chain.back(), error))
    chain.push_back(chain.back().parent_path() / fs::read_symlink(chain.back(), error));
  return chain;
}

bool is_one_file(const std::string& a, const std::string& b) {
  std::error_code error;
  if (a.empty() || b.empty()) return false;
  if (fs::exists(a, error)) return fs::is_regular_file(a, error) && fs::equivalent(a, b, error);
  const auto place = [&error](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(link_chain(path).back(), error), error);
  };
  return !place(a).empty() && place(a) == place(b);
}

void guard_input(const std::string& path, const std::string& role) {
  reject_clash({path, role, false});
  guarded_files.push_back({path, role, false});
}

void guard_output(const std::string& path, const std::string& role) {
  check_output(path, role);
  guarded_files.push_back({path, role, true});
}

std::vector<std::string> guarded_outputs() {
  std::vector<std::string> paths;
  for (const GuardedFile& file : guarded_files) {
    if (file.is_output) paths.push_back(file.path);
  }
  return paths;
}

bool is_guarded(const std::string& path) {
  return std::any_of(guarded_files.begin(), guarded_files.end(),
                     [&path](const GuardedFile& file) { return is_one_file(path, file.path); });
}

void check_output(const std::string& path, const std::string& role) {
  reject_clash({path, role, true});
}

}  // namespace clprec
