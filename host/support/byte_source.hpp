// Bytes from a file, a pipe or a function. Everything here throws InputError.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "host/os/file.hpp"

namespace clprec {

using os::MappedBytes;

class ByteSource {
 public:
  /// Fills `bytes`, and returns fewer than `count` only at the end.
  using Fetch = std::function<std::size_t(char* bytes, std::size_t count)>;

  explicit ByteSource(Fetch fetch, std::optional<std::uint64_t> size = std::nullopt);
  static ByteSource of_file(const std::string& path);

  /// What is still unread of the first 4 KiB.
  std::string_view ahead() const {
    return std::string_view(ahead_).substr(std::min<std::uint64_t>(position_, ahead_.size()));
  }
  /// Returns fewer than `count` only at the end.
  std::size_t read(char* bytes, std::size_t count);
  /// How many bytes are unread. Empty if that is unknown, as for a pipe.
  std::optional<std::uint64_t> remaining() const;

  bool is_regular_file() const { return file_ != nullptr; }
  /// The unread bytes, to be read in any order. Any source but a regular file is first read to its
  /// end, into a temporary file.
  std::shared_ptr<MappedBytes> map();

 private:
  Fetch fetch_;
  std::optional<std::uint64_t> size_;
  std::shared_ptr<std::FILE> file_;
  std::string ahead_;
  std::uint64_t position_ = 0;
};

}  // namespace clprec
