// The readers behind open_array.
#pragma once

#include <cstdio>

#include "host/support/arrays/array.hpp"

namespace clprec {

/// A file or pipe, with its first bytes read ahead.
class Source {
 public:
  /// Takes over `file`.
  explicit Source(std::FILE* file);

  /// The first bytes that have not been read.
  std::string_view ahead() const { return std::string_view(ahead_).substr(used_); }
  /// Returns fewer than `count` only at the end.
  std::size_t read(char* bytes, std::size_t count);
  int descriptor() const { return fileno(file_.get()); }
  /// Zero unless it is a regular file.
  std::uint64_t size() const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string ahead_;
  std::size_t used_ = 0;
};

inline constexpr std::string_view npy_magic = "\x93NUMPY";

std::unique_ptr<ArrayReader> npy_reader(Source source);
std::unique_ptr<ArrayReader> raw_reader(Source source, const Element& element);

struct TextOptions {
  /// What a comma is, if the user said so.
  enum class Comma : std::uint8_t { unstated, separates, marks_decimals };

  Comma comma = Comma::unstated;
  std::vector<std::string> columns{};
  /// A file without a header, in which `columns` cannot be found, is an error.
  bool needs_header = false;
};

std::unique_ptr<ArrayReader> text_reader(Source source, TextOptions options);

}  // namespace clprec
