#include "host/model/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace clprec {

Channel::~Channel() { close(descriptor_); }

bool Channel::send(std::string line) const { return send_bytes(line += '\n'); }

bool Channel::send_bytes(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(sent);
  }
  return true;
}

std::optional<std::string> Channel::receive_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  std::size_t done = buffer_.copy(bytes.data(), count);
  buffer_.erase(0, done);
  searched_ = 0;
  while (done < count) {
    const ssize_t got = read(descriptor_, &bytes[done], count - done);
    if (got == 0 || (got < 0 && errno != EINTR)) return std::nullopt;
    if (got > 0) done += got;
  }
  return bytes;
}

bool Channel::fill() {
  std::array<char, 65536> bytes;
  const ssize_t count = read(descriptor_, bytes.data(), bytes.size());
  if (count > 0) buffer_.append(bytes.data(), count);
  return count > 0 || (count < 0 && errno == EINTR);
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
