#include "host/support/byte_source.hpp"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>

#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

[[noreturn]] void fail_with_errno(const char* action = "read it") {
  throw InputError(fmt::format("cannot {}: {}", action, std::strerror(errno)));
}

}  // namespace

ByteSource::ByteSource(Fetch fetch, std::optional<std::uint64_t> size)
    : fetch_(std::move(fetch)), size_(size), ahead_(4096, '\0') {
  ahead_.resize(fetch_(ahead_.data(), ahead_.size()));
}

ByteSource ByteSource::of_file(const std::string& path) {
  std::FILE* opened = std::fopen(path.c_str(), "rbe");
  if (opened == nullptr) fail_with_errno();
  const std::shared_ptr<std::FILE> file(opened, std::fclose);
  ByteSource source([file](char* bytes, std::size_t count) {
    const std::size_t got = std::fread(bytes, 1, count, file.get());
    if (std::ferror(file.get()) != 0) fail_with_errno();
    return got;
  });
  // A size of zero counts as unknown, since the files of /proc claim to be regular and empty.
  std::error_code error;
  if (const std::uint64_t size = std::filesystem::file_size(path, error); !error && size != 0) {
    source.size_ = size;
    source.file_ = file;
  }
  return source;
}

std::size_t ByteSource::read(char* bytes, std::size_t count) {
  std::size_t got = ahead().copy(bytes, count);
  if (got < count) got += fetch_(bytes + got, count - got);
  position_ += got;
  return got;
}

std::optional<std::uint64_t> ByteSource::remaining() const {
  return size_ ? std::optional(*size_ - std::min(position_, *size_)) : std::nullopt;
}

std::shared_ptr<MappedBytes> ByteSource::map() try {
  if (file_ && size_) return std::make_shared<MappedBytes>(fileno(file_.get()), position_, *size_);
  constexpr const char* copying = "copy it to a temporary file";
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy(std::tmpfile(), std::fclose);
  if (!copy) fail_with_errno(copying);
  std::string piece(1 << 16, '\0');
  std::size_t total = 0;
  for (std::size_t count = piece.size(); count == piece.size(); total += count) {
    count = read(piece.data(), piece.size());
    if (std::fwrite(piece.data(), 1, count, copy.get()) != count) fail_with_errno(copying);
  }
  if (std::fflush(copy.get()) != 0) fail_with_errno(copying);
  return std::make_shared<MappedBytes>(fileno(copy.get()), 0, total);
} catch (const std::system_error& error) {
  throw InputError(fmt::format("cannot read it: {}", error.what()));
}

}  // namespace clprec
