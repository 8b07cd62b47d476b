#include "host/support/text_file.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace clprec {

std::string plain_text(std::string_view bytes) {
  if (bytes.starts_with("\xef\xbb\xbf")) return std::string(bytes.substr(3));
  const bool little = bytes.starts_with("\xff\xfe");
  if (!little && !bytes.starts_with("\xfe\xff")) return std::string(bytes);
  if (bytes.size() % 2 != 0) throw InputError("it is UTF-16, cut short");
  std::string text;
  for (std::size_t i = 2; i < bytes.size(); i += 2) {
    const char low = bytes[little ? i : i + 1];
    text += bytes[little ? i + 1 : i] == 0 && (low & 0x80) == 0 ? low : '?';
  }
  return text;
}

std::string read_text(const std::string& path, std::size_t limit) {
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

}  // namespace clprec
