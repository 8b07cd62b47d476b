#include "host/support/lines.hpp"

#include <algorithm>
#include <utility>

#include "host/support/text_file.hpp"

namespace clprec {

Lines::Lines(ByteSource text, std::string advice, std::string* transcript)
    : source_(std::move(text)), advice_(std::move(advice)), transcript_(transcript) {}

bool Lines::fill() {
  constexpr std::size_t piece = 1 << 16;
  if (!is_peeking_) buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t old = buffer_.size();
  buffer_.resize(old + piece);
  buffer_.resize(old + source_.read(&buffer_[old], piece));
  unsigned char least = UINT8_MAX;
  for (const unsigned char c : std::string_view(buffer_).substr(old)) least = std::min(least, c);
  if (least < '\a') throw InputError("it is not text" + advice_);
  if (transcript_ != nullptr) transcript_->append(buffer_, old);
  return buffer_.size() > old;
}

std::optional<std::string_view> Lines::next() {
  // Python's csv module on Windows ends a line with two CRs and an LF.
  constexpr std::string_view longest_end = "\r\r\n";
  std::size_t length = 0;
  do {
    const auto end = std::find_if(buffer_.begin() + start_ + length, buffer_.end(),
                                  [](char c) { return c == '\n' || c == '\r'; });
    length = end - buffer_.begin() - start_;
    if (length > longest_line)
      throw InputError(fmt::format("line {} is longer than the limit of 64 MiB", number_ + 1));
  } while (start_ + length + longest_end.size() > buffer_.size() && fill());
  if (start_ >= buffer_.size()) return std::nullopt;
  const std::string_view rest = std::string_view(buffer_).substr(start_);
  const std::string_view end = rest.substr(length);
  start_ += length + (end.starts_with(longest_end) ? 3
                      : end.starts_with("\r\n")    ? 2
                      : end.empty()                ? 0
                                                   : 1);
  ++number_;
  return rest.substr(0, length);
}

std::vector<std::string_view> Lines::peek(const std::function<bool(std::string_view)>& wants_more) {
  is_peeking_ = true;
  std::vector<std::pair<std::size_t, std::size_t>> places;
  while (const auto line = next()) {
    places.emplace_back(line->data() - buffer_.data(), line->size());
    if (!wants_more(*line)) break;
  }
  is_peeking_ = false;
  start_ = number_ = 0;
  std::vector<std::string_view> lines;
  lines.reserve(places.size());
  for (const auto& [start, length] : places) lines.emplace_back(buffer_.data() + start, length);
  return lines;
}

}  // namespace clprec
