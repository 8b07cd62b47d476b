// Reading a text file that the user named. Everything here throws InputError.
#pragma once

#include <fmt/format.h>

#include "host/support/byte_source.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {

/// The text of `source` as UTF-8, without a byte order mark. It is UTF-16 if that mark says so.
ByteSource decoded(ByteSource source);

/// `source`, but reading more than `limit` bytes throws. The limit is a multiple of 1 KiB.
ByteSource limited(ByteSource source, std::size_t limit);

/// All the bytes that are left in `source`.
std::string read_all(ByteSource source);

/// The whole of a file, decoded. With `bytes`, also gives the file as it was saved.
std::string read_text(ByteSource source, std::size_t limit, std::string* bytes = nullptr);
inline std::string read_text(const std::string& path, std::size_t limit,
                             std::string* bytes = nullptr) {
  return read_text(ByteSource::of_file(path), limit, bytes);
}

/// Removes the first line from `text`, with its CR, LF or CRLF, and returns it without that end.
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

/// Calls `visit` with each line and its number, which starts at `first`. Puts that number before
/// the message of any InputError.
void for_each_numbered_line(
    std::string_view text, std::size_t first,
    const std::function<void(std::string_view line, std::size_t number)>& visit);

}  // namespace clprec
