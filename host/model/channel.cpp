#include "host/model/channel.hpp"

#include <array>

namespace clprec {

std::optional<std::string> Channel::receive_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  std::size_t done = buffer_.copy(bytes.data(), count);
  buffer_.erase(0, done);
  searched_ = 0;
  while (done < count) {
    const std::size_t got = socket_.read_some(&bytes[done], count - done);
    if (got == 0) return std::nullopt;
    done += got;
  }
  return bytes;
}

bool Channel::fill() {
  std::array<char, 65536> bytes;
  const std::size_t count = socket_.read_some(bytes.data(), bytes.size());
  buffer_.append(bytes.data(), count);
  return count > 0;
}

std::optional<std::string> Channel::take_line() {
  const std::size_t end = buffer_.find('\n', searched_);
  searched_ = end == std::string::npos ? buffer_.size() : 0;
  if (end == std::string::npos) return std::nullopt;
  std::string line = buffer_.substr(0, end);
  buffer_.erase(0, end + 1);
  return line;
}

}  // namespace clprec
