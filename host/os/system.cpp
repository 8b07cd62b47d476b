#include "host/os/system.hpp"

#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <malloc.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>

#include "host/os/file.hpp"

namespace clprec::os {

namespace {

/// AddressSanitizer ends a process that asks for it.
int deep_binding() { return symbol_of_process("__asan_init") == nullptr ? RTLD_DEEPBIND : 0; }

}  // namespace

int process_id() { return getpid(); }

bool is_only_forked() {
  constexpr unsigned forked_without_exec = 0x40;  // The kernel's PF_FORKNOEXEC
  const std::string status = first_bytes("/proc/self/stat", 1024);
  unsigned flags = 0;
  // The flags are the seventh field after the program's name, as proc(5) says.
  std::sscanf(status.c_str() + (status.rfind(')') + 1), "%*s %*s %*s %*s %*s %*s %u", &flags);
  return (flags & forked_without_exec) != 0;
}

void call_at_exit(void (*action)(int)) {
  on_exit([](int status, void* own) { reinterpret_cast<void (*)(int)>(own)(status); },
          reinterpret_cast<void*>(action));
}

std::vector<std::string> environment() {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) settings.emplace_back(*entry);
  return settings;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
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

void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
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

bool is_mapped(const void* start, std::size_t bytes) {
  const std::size_t into_page = reinterpret_cast<std::size_t>(start) % sysconf(_SC_PAGESIZE);
  char* page = const_cast<char*>(static_cast<const char*>(start)) - into_page;
  return msync(page, into_page + bytes, MS_ASYNC) == 0 || errno != ENOMEM;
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

std::string c_library_version() {
  std::array<char, 64> text{};
  confstr(_CS_GNU_LIBC_VERSION, text.data(), text.size());
  return text.data();
}

void* symbol_of_process(const char* name) { return dlsym(RTLD_DEFAULT, name); }

std::vector<std::string> files_of_process() {
  std::vector<std::string> files{"/proc/self/exe"};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        // The program itself has no name here, and the kernel's own code no path.
        if (std::strchr(library->dlpi_name, '/') != nullptr)
          static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &files);
  return files;
}

std::string library_at(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

bool library_mentions(const std::string& path, std::string_view text) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  return !error && first_bytes(path, size).find(text) != std::string::npos;
}

SharedLibrary::SharedLibrary(const std::string& name, bool prefers_own)
    : handle_(dlopen(name.c_str(),
                     RTLD_LOCAL | (prefers_own ? RTLD_NOW | deep_binding() : RTLD_LAZY))) {
  const link_map* loaded = nullptr;
  if (handle_ == nullptr) {
    problem = dlerror();
  } else if (dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0) {
    path = loaded->l_name;
  }
}

void* SharedLibrary::symbol(const char* name) const {
  return handle_ != nullptr ? dlsym(handle_, name) : nullptr;
}

}  // namespace clprec::os
