#include "host/support/text_file.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>

namespace clprec {
namespace {

/// iconv reads the byte order mark, and keeps the byte order from one piece to the next.
ByteSource from_utf16(ByteSource source) {
  const std::shared_ptr<void> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  return ByteSource([source = std::move(source), converter, raw = std::string(),
                     text = std::string()](char* bytes, std::size_t count) mutable {
    for (std::array<char, 4096> in; text.size() < count;) {
      const std::size_t added = source.read(in.data(), in.size());
      if (raw.append(in.data(), added).empty()) break;
      std::array<char, 8192> out;
      char* from = raw.data();
      char* to = out.data();
      std::size_t left = raw.size();
      std::size_t room = out.size();
      // EINVAL means that the piece ends within a character.
      if (iconv(converter.get(), &from, &left, &to, &room) == SIZE_MAX &&
          (errno != EINVAL || added == 0))
        throw InputError(errno == EBADF ? "it is UTF-16, which this system's iconv lacks"
                                        : "it is UTF-16, but damaged or cut short");
      text.append(out.data(), to);
      raw.erase(0, raw.size() - left);
    }
    count = text.copy(bytes, count);
    text.erase(0, count);
    return count;
  });
}

}  // namespace

ByteSource decoded(ByteSource source) {
  const std::string_view start = source.ahead();
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    return from_utf16(std::move(source));
  std::array<char, 3> mark{};
  if (start.starts_with("\xef\xbb\xbf")) source.read(mark.data(), mark.size());
  return source;
}

ByteSource limited(ByteSource source, std::size_t limit) {
  const auto check = [limit](std::uint64_t size) {
    if (size > limit)
      throw InputError("it is larger than the limit of " +
                       (limit < 1 << 20 ? fmt::format("{} KiB", limit >> 10)
                                        : fmt::format("{} MiB", limit >> 20)));
  };
  if (const auto size = source.remaining()) {
    check(*size);
    return source;
  }
  return ByteSource([source = std::move(source), check, total = std::uint64_t{0}](
                        char* bytes, std::size_t count) mutable {
    count = source.read(bytes, count);
    check(total += count);
    return count;
  });
}

std::string read_all(ByteSource source) {
  std::string bytes;
  std::array<char, 65536> piece;
  while (const std::size_t count = source.read(piece.data(), piece.size()))
    bytes.append(piece.data(), count);
  return bytes;
}

std::string read_text(ByteSource source, std::size_t limit, std::string* bytes) {
  ByteSource file = limited(std::move(source), limit);
  std::string text = read_all(decoded(ByteSource([&](char* piece, std::size_t count) {
    count = file.read(piece, count);
    if (bytes != nullptr) bytes->append(piece, count);
    return count;
  })));
  if (text.contains('\0')) throw InputError("it is not text");
  return text;
}

void for_each_numbered_line(
    std::string_view text, std::size_t first,
    const std::function<void(std::string_view line, std::size_t number)>& visit) {
  for (std::size_t number = first; !text.empty(); ++number)
    about_file(fmt::format("line {}", number), [&] { visit(take_line(text), number); });
}

}  // namespace clprec
