#include "host/support/temporary_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "host/support/ending_signals.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// Unlike std::filesystem, it allocates nothing, so a signal handler may call it.
void remove_tree(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 1024> entries{};
  for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      const std::string_view child = entry->d_name;
      if (child != "." && child != "..") remove_tree(folder, entry->d_name);
      at += entry->d_reclen;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

/// A signal that is ignored, or that other code handles, is left so.
void swap_ending_handlers(sighandler_t from, sighandler_t to) {
  for (const int signal : ending_signals) {
    struct sigaction old {};
    if (sigaction(signal, nullptr, &old) == 0 && old.sa_handler == from) std::signal(signal, to);
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  namespace fs = std::filesystem;
  const EndingSignalsHeld held;
  std::error_code error;
  std::string name =
      fs::absolute((parent.empty() ? fs::temp_directory_path(error) : parent) / "clprec-XXXXXX");
  if (error || mkdtemp(name.data()) == nullptr)
    throw InputError(parent.empty()
                         ? "cannot make a temporary folder; set TMPDIR to one that can be written"
                         : fmt::format("cannot make a temporary folder in '{}'", parent.string()));
  path = name;
  older_ = newest_.exchange(this);
  swap_ending_handlers(SIG_DFL, remove_all_and_end);
}

TemporaryFolder::~TemporaryFolder() {
  const EndingSignalsHeld held;
  remove_tree(AT_FDCWD, path.c_str());
  std::atomic<TemporaryFolder*>* link = &newest_;
  while (*link != this) link = &link->load()->older_;
  *link = older_.load();
  if (newest_ == nullptr) swap_ending_handlers(remove_all_and_end, SIG_DFL);
}

void TemporaryFolder::remove_all_and_end(int signal) {
  for (const TemporaryFolder* folder = newest_; folder != nullptr; folder = folder->older_)
    remove_tree(AT_FDCWD, folder->path.c_str());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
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
