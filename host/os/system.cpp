#include "host/os/system.hpp"

#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>

namespace clprec::os {

int process_id() { return getpid(); }

std::vector<std::string> environment() {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) settings.emplace_back(*entry);
  return settings;
}

std::vector<std::string> path_folders() {
  const char* path = std::getenv("PATH");
  std::vector<std::string> folders(1);
  for (const char c : std::string_view(path != nullptr ? path : "/usr/bin:/bin"))
    c == ':' ? folders.emplace_back() : folders.back() += c;
  return folders;
}

unsigned available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1L, sysconf(_SC_NPROCESSORS_ONLN));
}

std::uint64_t file_size_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

bool make_writable(void* start, std::size_t bytes) {
  const std::size_t into_page = reinterpret_cast<std::size_t>(start) % sysconf(_SC_PAGESIZE);
  char* page = static_cast<char*>(start) - into_page;
  return mprotect(page, into_page + bytes, PROT_READ | PROT_WRITE) == 0;
}

bool standard_error_is_terminal() { return isatty(STDERR_FILENO) != 0; }

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool matches_glob(const std::string& glob, const std::string& text) {
  return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

bool holds_text_or_glob(const std::string& text, const std::string& part) {
  return strcasestr(text.c_str(), part.c_str()) != nullptr ||
         fnmatch(("*" + part + "*").c_str(), text.c_str(), FNM_CASEFOLD) == 0;
}

SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  const link_map* loaded = nullptr;
  if (handle_ == nullptr) {
    problem = dlerror();
  } else if (dlinfo(handle_, RTLD_DI_LINKMAP, &loaded) == 0) {
    path = loaded->l_name;
  }
}

void* SharedLibrary::symbol(const char* name) const {
  return handle_ != nullptr ? dlsym(handle_, name) : nullptr;
}

}  // namespace clprec::os
