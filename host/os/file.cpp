#include "host/os/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>

#include "host/os/signals.hpp"

namespace clprec::os {
namespace {

template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

struct stat status_of(int descriptor) {
  struct stat status{};
  checked(fstat(descriptor, &status));
  return status;
}

/// The permissions that the file has, or that a new file would get.
mode_t mode_for(const std::string& path) {
  struct stat existing{};
  if (stat(path.c_str(), &existing) == 0) return existing.st_mode & 0777;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

std::string temporary_beside(const std::filesystem::path& path) {
  return path.parent_path() / ".clprec-XXXXXX";
}

}  // namespace

File::File(int descriptor) : descriptor_(descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

File::File(const std::string& path, Mode mode) {
  constexpr std::array flags{O_RDONLY, O_WRONLY, O_RDWR, O_WRONLY | O_CREAT, O_DIRECTORY};
  descriptor_ = checked(open(path.c_str(), flags.at(static_cast<int>(mode)) | O_CLOEXEC, 0666));
}

File& File::operator=(File&& other) noexcept {
  File taken(std::move(other));
  std::swap(descriptor_, taken.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::unique(std::string& path) {
  return File(checked(mkostemps(path.data(), path.size() - path.rfind("XXXXXX") - 6, O_CLOEXEC)));
}

File File::copy_of(int descriptor) { return File(checked(dup(descriptor))); }

File File::in_memory() { return File(checked(memfd_create("clprec", MFD_CLOEXEC))); }

std::pair<File, File> File::pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC));
  return {File(ends[0]), File(ends[1])};
}

std::pair<File, File> File::socket_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
  return {File(ends[0]), File(ends[1])};
}

std::string File::path_in_proc() const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor_);
}

File File::reopened() const {
  if (!S_ISREG(status_of(descriptor_).st_mode)) return {};
  File again(open(path_in_proc().c_str(), O_RDONLY | O_CLOEXEC));
  if (again.descriptor_ >= 0) lseek(again.descriptor_, lseek(descriptor_, 0, SEEK_CUR), SEEK_SET);
  return again;
}

std::uint64_t File::size() const { return status_of(descriptor_).st_size; }

std::pair<std::uint64_t, std::uint64_t> File::identity() const {
  const struct stat status = status_of(descriptor_);
  return {status.st_dev, status.st_ino};
}

bool File::has_input() const {
  pollfd watched{descriptor_, POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

std::size_t File::read_some(char* bytes, std::size_t count) const {
  return std::max<ssize_t>(TEMP_FAILURE_RETRY(read(descriptor_, bytes, count)), 0);
}

void File::read_lines(const std::function<void(std::string_view)>& take) const {
  std::array<char, 65536> piece;
  std::string text;
  while (const std::size_t count = read_some(piece.data(), piece.size())) {
    text.append(piece.data(), count);
    std::size_t start = 0;
    for (std::size_t end = text.size() - count; (end = text.find('\n', end)) != std::string::npos;
         start = ++end)
      take(std::string_view(text).substr(start, end + 1 - start));
    text.erase(0, start);
  }
  if (!text.empty()) take(text);
}

std::string File::read_at(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  bytes.resize(std::max<ssize_t>(pread(descriptor_, bytes.data(), count, offset), 0));
  return bytes;
}

void File::write_at(std::uint64_t offset, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();)
    done += checked(
        TEMP_FAILURE_RETRY(pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done)));
}

std::size_t File::write_some(std::string_view bytes) const {
  checked(fcntl(descriptor_, F_SETFL, O_NONBLOCK));
  return std::max<ssize_t>(write(descriptor_, bytes.data(), bytes.size()), 0);
}

bool File::send(std::string_view bytes) const {
  for (ssize_t sent = 0; !bytes.empty(); bytes.remove_prefix(sent)) {
    sent = TEMP_FAILURE_RETRY(::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
  }
  return true;
}

void File::resize(std::uint64_t size) const { checked(ftruncate(descriptor_, size)); }

void File::flush_to_disk() const { checked(fsync(descriptor_)); }

bool File::lock(bool waits) const {
  return flock(descriptor_, LOCK_EX | (waits ? 0 : LOCK_NB)) == 0 || errno != EWOULDBLOCK;
}

void File::lock_for_this_process() const {
  struct flock whole{};
  whole.l_type = F_WRLCK;
  TEMP_FAILURE_RETRY(fcntl(descriptor_, F_SETLKW, &whole));
}

void* File::map_shared(std::size_t bytes) const {
  void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  return mapping == MAP_FAILED ? nullptr : mapping;
}

void wait_for_input(const File& a, const File& b, int milliseconds) {
  std::array<pollfd, 2> watched{{{a.descriptor(), POLLIN, 0}, {b.descriptor(), POLLIN, 0}}};
  poll(watched.data(), watched.size(), milliseconds);
}

std::string first_bytes(const std::string& path, std::size_t count) {
  try {
    return std::filesystem::is_regular_file(path) ? File(path, File::Mode::read).read_at(0, count)
                                                  : "";
  } catch (const std::system_error&) {
    return "";
  }
}

std::string whole_file(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  return error ? "" : first_bytes(path, size);
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty())
    bytes.remove_prefix(checked(TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()))));
}

void check_open(int descriptor) { checked(fcntl(descriptor, F_GETFD)); }

void check_writable(const std::string& path) { checked(access(path.c_str(), W_OK)); }

bool is_executable(const std::string& path) { return access(path.c_str(), X_OK) == 0; }

void replace_file(const std::string& path, std::string_view content) {
  const EndingSignalsHeld held;  // Otherwise Ctrl-C would leave the temporary file.
  std::string temporary = temporary_beside(path);
  const File file = File::unique(temporary);
  try {
    fchmod(file.descriptor(), mode_for(path));  // Some file systems have no modes.
    file.write_at(0, content);
    file.flush_to_disk();
    checked(rename(temporary.c_str(), path.c_str()));
  } catch (const std::system_error&) {
    unlink(temporary.c_str());
    throw;
  }
}

void check_replaceable(const std::string& path) {
  const EndingSignalsHeld held;
  std::string trial = temporary_beside(path);
  File::unique(trial);
  unlink(trial.c_str());
}

std::string make_unique_folder(const std::string& prefix) {
  std::string name = prefix + "XXXXXX";
  if (mkdtemp(name.data()) != nullptr) return name;
  throw std::system_error(errno, std::generic_category(), "cannot create " + name);
}

void reserve_standard_descriptors() {
  for (const int descriptor : {standard_input, standard_output, standard_error}) {
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", descriptor == standard_input ? O_WRONLY : O_RDONLY);
  }
}

MappedBytes::MappedBytes(int descriptor, std::size_t start, std::size_t end)
    : start_(start), end_(end) {
  if (end == 0) return;
  void* mapping = mmap(nullptr, end, PROT_READ, MAP_SHARED, descriptor, 0);
  if (mapping == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  mapping_ = static_cast<char*>(mapping);
}

MappedBytes::~MappedBytes() {
  if (mapping_ != nullptr) munmap(mapping_, end_);
}

void MappedBytes::copy(std::size_t offset, void* bytes, std::size_t count) {
  std::memcpy(bytes, mapping_ + start_ + offset, count);
  if ((copied_ += count) < 1 << 20) return;
  madvise(mapping_, end_, MADV_DONTNEED);
  copied_ = 0;
}

}  // namespace clprec::os
