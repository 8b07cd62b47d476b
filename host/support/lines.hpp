#pragma once

#include <vector>

#include "host/support/byte_source.hpp"

namespace clprec {

inline constexpr std::size_t longest_line = std::size_t{64} << 20;

/// The lines of a text, with any line ends, in little more memory than the longest one takes.
/// Throws InputError.
class Lines {
 public:
  /// `text` must be decoded already. What is read is also appended to `transcript`, if there is
  /// one. `advice` is added to the error for a file that is not text.
  Lines(ByteSource text, std::string advice, std::string* transcript = nullptr);

  /// The next line without its end, valid until the next call. Empty after the last line.
  std::optional<std::string_view> next();
  /// The number of the line that `next` gave last, counted from 1.
  std::size_t number() const { return number_; }

  /// The first lines, up to one for which `wants_more` is false. `next` will still give them. Call
  /// it before `next`, which makes the views invalid.
  std::vector<std::string_view> peek(const std::function<bool(std::string_view)>& wants_more);

 private:
  bool fill();

  ByteSource source_;
  std::string advice_;
  std::string* transcript_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
  bool is_peeking_ = false;
};

}  // namespace clprec
