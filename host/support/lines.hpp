#pragma once

#include <vector>

#include "host/support/byte_source.hpp"

namespace clprec {

inline constexpr std::size_t longest_line = std::size_t{64} << 20;

/// The lines of a text, with any line ends, in little more memory than the longest one takes.
/// Throws InputError.
class Lines {
 public:
  /// `text` is decoded, and is appended to any `transcript`. `advice` ends the error for a file
  /// that is not text.
  Lines(ByteSource text, std::string advice, std::string* transcript = nullptr);

  /// Valid until the next call. Empty at the end.
  std::optional<std::string_view> next();
  /// Of the line that `next` gave last, from 1.
  std::size_t number() const { return number_; }

  /// The first lines, which `next` will still give, for as long as `wants_more` says so of each.
  /// It must be called first. The lines are valid until the first call of `next`.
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
