// Open files, pipes and sockets. A call that fails throws std::system_error.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

namespace clprec::os {

inline constexpr int standard_input = 0;
inline constexpr int standard_output = 1;
inline constexpr int standard_error = 2;

/// Owns a descriptor, which programs that this process starts do not inherit.
class File {
 public:
  /// Only `create` makes a missing file, and no mode empties one.
  enum class Mode : std::uint8_t { read, write, read_and_write, create, folder };

  File() = default;
  explicit File(int descriptor);
  File(const std::string& path, Mode mode);
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept;
  ~File();

  /// Creates a file under a new name, which it writes over the last XXXXXX in `path`.
  static File unique(std::string& path);
  /// Another descriptor for what this one has open.
  static File copy_of(int descriptor);
  /// A file that has no name and lies in memory.
  static File in_memory();
  /// The reading end, and the writing end.
  static std::pair<File, File> pipe();
  static std::pair<File, File> socket_pair();

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  /// A path by which other processes can open the file while this object lives.
  std::string path_in_proc() const;
  /// The same regular file, to be read from the same position without moving this one's. Empty for
  /// any other kind of file.
  File reopened() const;
  std::uint64_t size() const;
  /// The device and the inode, which tell one file from another.
  std::pair<std::uint64_t, std::uint64_t> identity() const;

  /// Whether `read_some` would return at once.
  bool has_input() const;
  /// Waits for at least one byte. Returns 0 at the end, or if the other end is gone.
  std::size_t read_some(char* bytes, std::size_t count) const;
  /// Calls `take` with each line and its newline, until the file ends.
  void read_lines(const std::function<void(std::string_view)>& take) const;
  /// Gives fewer bytes if the file ends before them, or cannot be read.
  std::string read_at(std::uint64_t offset, std::size_t count) const;

  void write_at(std::uint64_t offset, std::string_view bytes) const;
  /// Writes what a pipe has room for, without waiting, and returns how much that was.
  std::size_t write_some(std::string_view bytes) const;
  /// Writes to a socket. False if the other end is gone.
  bool send(std::string_view bytes) const;
  void resize(std::uint64_t size) const;
  void flush_to_disk() const;

  /// Locks the file until it is closed. False if another holds the lock and `waits` is false. On a
  /// file system without locks, it does nothing.
  bool lock(bool waits) const;
  /// Waits for a lock that, unlike that of `lock`, a forked child does not share.
  void lock_for_this_process() const;
  /// Maps the file's first bytes for writing, for the life of the process. Null if that fails.
  void* map_shared(std::size_t bytes) const;

 private:
  int descriptor_ = -1;
};

/// Returns once either file has input, or the time has passed.
void wait_for_input(const File& a, const File& b, int milliseconds);

/// Gives fewer bytes if the file is shorter, and none if it is no regular file or cannot be read.
std::string first_bytes(const std::string& path, std::size_t count);
/// Empty in the same cases.
std::string whole_file(const std::string& path);

void write_all(int descriptor, std::string_view bytes);
void check_open(int descriptor);
void check_writable(const std::string& path);
bool is_executable(const std::string& path);

/// Gives `path` this content in one step, so that a failure or a signal leaves the old content.
void replace_file(const std::string& path, std::string_view content);
/// Throws unless `replace_file` could create its temporary file beside `path`.
void check_replaceable(const std::string& path);
/// Creates a folder whose name is `prefix` and six random characters, and returns that name.
std::string make_unique_folder(const std::string& prefix);

/// Keeps the numbers of closed standard descriptors from going to the files that are opened next.
/// Reading or writing them still fails.
void reserve_standard_descriptors();

/// A file's bytes from `start` to `end`, to be read in any order.
class MappedBytes {
 public:
  MappedBytes(int descriptor, std::size_t start, std::size_t end);
  ~MappedBytes();
  MappedBytes(const MappedBytes&) = delete;
  MappedBytes& operator=(const MappedBytes&) = delete;

  std::size_t size() const { return end_ - start_; }
  /// The range must lie within `size`. Pages are given back after each MiB, so that reading a large
  /// file takes little memory.
  void copy(std::size_t offset, void* bytes, std::size_t count);

 private:
  char* mapping_ = nullptr;
  std::size_t start_;
  std::size_t end_;
  std::size_t copied_ = 0;
};

}  // namespace clprec::os
