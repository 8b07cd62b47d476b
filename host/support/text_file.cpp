#include "host/support/text_file.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>

namespace clprec {
namespace {

/// Runs iconv over a stream.
class FromUtf16 {
 public:
  explicit FromUtf16(ByteSource source)
      : source_(std::move(source)), converter_(iconv_open("UTF-8", "UTF-16")) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1)
      throw InputError("it is UTF-16, which this system's iconv lacks");
  }
  ~FromUtf16() { iconv_close(converter_); }
  FromUtf16(const FromUtf16&) = delete;
  FromUtf16& operator=(const FromUtf16&) = delete;

  std::size_t read(char* bytes, std::size_t count) {
    for (bool more = true; more && text_.size() < count;) more = convert_piece();
    count = text_.copy(bytes, count);
    text_.erase(0, count);
    return count;
  }

 private:
  bool convert_piece() {
    constexpr std::size_t piece = 4096;
    const std::size_t kept = raw_.size();
    raw_.resize(piece);
    raw_.resize(kept + source_.read(&raw_[kept], piece - kept));
    const bool is_last = raw_.size() < piece;
    std::array<char, 2 * piece> converted;
    char* from = raw_.data();
    char* to = converted.data();
    std::size_t left = raw_.size();
    std::size_t room = converted.size();
    if (iconv(converter_, &from, &left, &to, &room) == SIZE_MAX && (errno != EINVAL || is_last))
      throw InputError("it is UTF-16, but damaged or cut short");
    text_.append(converted.data(), to);
    raw_.erase(0, raw_.size() - left);
    return !is_last;
  }

  ByteSource source_;
  iconv_t converter_;
  std::string raw_;
  std::string text_;
};

}  // namespace

ByteSource decoded(ByteSource source) {
  const std::string_view start = source.ahead();
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    return ByteSource([text = std::make_shared<FromUtf16>(std::move(source))](
                          char* bytes, std::size_t count) { return text->read(bytes, count); });
  }
  std::array<char, 3> mark{};
  if (start.starts_with("\xef\xbb\xbf")) source.read(mark.data(), mark.size());
  return source;
}

ByteSource limited(ByteSource source, std::size_t limit) {
  const auto check = [limit](std::uint64_t size) {
    if (size > limit)
      throw InputError(fmt::format("it is larger than the limit of {} MiB", limit >> 20));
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

std::string read_text(const std::string& path, std::size_t limit) {
  ByteSource source = decoded(limited(ByteSource::of_file(path), limit));
  std::string text;
  std::array<char, 65536> piece;
  while (const std::size_t count = source.read(piece.data(), piece.size()))
    text.append(piece.data(), count);
  if (text.find('\0') != std::string::npos) throw InputError("it is not text");
  return text;
}

}  // namespace clprec
