// Reading a file that the user named.
#pragma once

#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "reference/inputs/given.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {

/// As UTF-8 without a byte order mark. Throws InputError.
inline std::string read_text(const std::string& path, std::size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  const std::string too_large = fmt::format("it is larger than the limit of {} MiB", limit >> 20);
  if (!error && size > limit) throw InputError(too_large);
  std::string bytes;
  std::array<char, 65536> piece;
  while (file.read(piece.data(), piece.size()).gcount() > 0) {
    bytes.append(piece.data(), file.gcount());
    if (bytes.size() > limit) throw InputError(too_large);
  }
  if (!file.eof()) throw InputError(fmt::format("cannot read it: {}", std::strerror(errno)));
  std::string text = plain_text(bytes);
  if (text.find('\0') != std::string::npos) throw InputError("it is not text");
  return text;
}

/// Removes the first line from `text`, with its end of any kind.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

/// Puts the path before the message of any InputError.
template <class Work>
auto about_file(const std::string& path, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace clprec
