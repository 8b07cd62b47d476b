#pragma once

#include <fmt/format.h>

#include <cstring>
#include <fstream>

namespace clprec {

/// A 64-bit hash in hex, which is not cryptographic. It is saved in files, so it must not change.
inline std::string fingerprint(std::string_view text) {
  std::uint64_t hash = text.size();
  for (; !text.empty(); text.remove_prefix(std::min<std::size_t>(text.size(), 8))) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), std::min<std::size_t>(text.size(), 8));
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return fmt::format("{:016x}", hash);
}

/// Empty if the file cannot be read.
inline std::string fingerprint_of_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string piece(1 << 20, '\0');
  std::string hash;
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0)
    hash = fingerprint(
        hash.append(fingerprint({piece.data(), static_cast<std::size_t>(file.gcount())})));
  return hash;
}

}  // namespace clprec
