// Reading a text file that the user named. Everything here throws InputError.
#pragma once

#include <fmt/format.h>

#include "host/support/byte_source.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {

/// The text of `source` as UTF-8, without a byte order mark. That mark tells UTF-16 from UTF-8.
ByteSource decoded(ByteSource source);

/// `source`, but reading it throws after `limit` bytes, which is a multiple of 1 MiB.
ByteSource limited(ByteSource source, std::size_t limit);

/// The whole of a file, decoded.
std::string read_text(const std::string& path, std::size_t limit);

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
