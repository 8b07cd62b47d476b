// A stream of binary elements.
#include <fmt/format.h>

#include <algorithm>

#include "host/support/arrays/formats.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

class BinaryReader : public ArrayReader {
 public:
  BinaryReader(ByteSource source, ArrayInfo layout, bool is_big_endian)
      : source_(std::move(source)), is_big_endian_(is_big_endian) {
    info = std::move(layout);
    for (const std::size_t length : info.shape) total_ *= length;
    if (info.is_flat) set_flat_shape(source_.remaining().value_or(0) / info.element->bytes);
  }

  void read(Numbers& numbers, std::size_t count) override {
    const std::size_t size = info.element->bytes;
    bytes_.resize(count * size);
    const std::size_t got = source_.read(bytes_.data(), bytes_.size());
    const bool has_ended = got < bytes_.size();
    done_ += got / size;
    if (!info.is_flat && (done_ > total_ || (done_ == total_ && got % size != 0)))
      throw InputError("it holds more than one array");
    if (got % (info.is_complex ? 2 * size : size) != 0 ||
        (has_ended && !info.is_flat && done_ < total_))
      throw InputError(fmt::format("it is cut short after {} values of {} bytes", done_, size));
    for (std::size_t i = 0; is_big_endian_ && i < got; i += size)
      std::reverse(&bytes_[i], &bytes_[i] + size);
    numbers.add_elements(*info.element, std::string_view(bytes_).substr(0, got));
    if (info.is_flat && has_ended) set_flat_shape(done_);
  }

 private:
  void set_flat_shape(std::size_t count) {
    info.shape = info.is_complex ? std::vector<std::size_t>{count / 2, 2} : std::vector{count};
  }

  ByteSource source_;
  bool is_big_endian_;
  std::uint64_t total_ = 1;
  std::uint64_t done_ = 0;
  std::string bytes_;
};

}  // namespace

std::unique_ptr<ArrayReader> binary_reader(ByteSource source, ArrayInfo info, bool is_big_endian) {
  return std::make_unique<BinaryReader>(std::move(source), std::move(info), is_big_endian);
}

}  // namespace clprec
