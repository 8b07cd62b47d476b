// NumPy's .npy format, versions 1 to 3, and raw binary.
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "host/support/arrays/formats.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/column.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t longest_header = 1 << 16;
constexpr std::size_t most_dimensions = 64;
constexpr std::uint64_t most_values = std::uint64_t{1} << 56;

class BinaryReader : public ArrayReader {
 public:
  /// Without a count, it reads to the end.
  BinaryReader(Source source, const Element& element, bool big_endian,
               std::optional<std::uint64_t> count)
      : source_(std::move(source)), big_endian_(big_endian), count_(count) {
    info.element = &element;
  }

  std::size_t read(std::span<double> values) final {
    const std::size_t size = info.element->bytes;
    bytes_.resize(std::min<std::uint64_t>(values.size(), count_.value_or(UINT64_MAX) - done_) *
                  size);
    const std::size_t got = fetch(bytes_);
    if (got % size != 0 || (count_ && got < bytes_.size()))
      throw InputError(
          fmt::format("it is cut short after {} values of {} bytes", done_ + got / size, size));
    for (std::size_t i = 0; big_endian_ && i < got; i += size)
      std::reverse(&bytes_[i], &bytes_[i] + size);
    decode_elements(*info.element, bytes_.data(), values.first(got / size));
    done_ += got / size;
    if (!count_) info.shape = {done_};
    return got / size;
  }

 protected:
  virtual std::size_t fetch(std::string& bytes) { return source_.read(bytes.data(), bytes.size()); }

  Source source_;

 private:
  bool big_endian_;
  std::optional<std::uint64_t> count_;
  std::uint64_t done_ = 0;
  std::string bytes_;
};

/// For a file in which the first index runs fastest.
class TransposingReader : public BinaryReader {
 public:
  TransposingReader(Source source, const Element& element, bool big_endian, std::uint64_t count,
                    std::size_t start)
      : BinaryReader(std::move(source), element, big_endian, count),
        size_(source_.size()),
        mapping_(mmap(nullptr, size_, PROT_READ, MAP_SHARED, source_.descriptor(), 0)),
        offset_(start) {
    if (mapping_ == MAP_FAILED)
      throw InputError("an array in Fortran order must be in a regular file");
  }
  ~TransposingReader() override { munmap(mapping_, size_); }

 private:
  std::size_t fetch(std::string& bytes) override {
    const std::vector<std::size_t>& shape = info.shape;
    const std::size_t size = info.element->bytes;
    std::vector<std::size_t> strides{size};
    for (const std::size_t length : shape) strides.push_back(strides.back() * length);
    index_.resize(shape.size());
    for (std::size_t i = 0; i < bytes.size(); i += size) {
      std::memcpy(&bytes[i], static_cast<const char*>(mapping_) + offset_, size);
      for (std::size_t d = shape.size(); d-- > 0;) {
        offset_ += strides[d];
        if (++index_[d] < shape[d]) break;
        index_[d] = 0;
        offset_ -= strides[d + 1];
      }
    }
    // The pages stay in the system's cache, but stop counting as this process's.
    if (++fetches_ % 16 == 0) madvise(mapping_, size_, MADV_DONTNEED);
    return bytes.size();
  }

  std::size_t size_;
  void* mapping_;
  std::size_t offset_;
  std::vector<std::size_t> index_;
  std::size_t fetches_ = 0;
};

/// What follows a key of the header, which is a Python dictionary.
std::string_view value_of(std::string_view header, const std::string& key) {
  const std::size_t at = std::min(header.find("'" + key + "'"), header.find('"' + key + '"'));
  const std::size_t colon = header.find(':', at);
  if (colon == std::string_view::npos)
    throw InputError(fmt::format("its NumPy header has no '{}'", key));
  return trimmed(header.substr(colon + 1));
}

std::vector<std::size_t> shape_of(std::string_view text) {
  const auto refusal = [] { return InputError("its NumPy header has a bad shape"); };
  if (!text.starts_with('(') || text.find(')') == std::string_view::npos) throw refusal();
  std::vector<std::size_t> shape;
  for (text = trimmed(text.substr(1, text.find(')') - 1)); !text.empty();) {
    const std::size_t comma = std::min(text.find(','), text.size());
    std::string_view digits = trimmed(text.substr(0, comma));
    if (digits.ends_with('L')) digits.remove_suffix(1);  // Python 2 wrote these.
    const auto length = whole_text_as<std::size_t>(digits);
    if (!length) throw refusal();
    if (shape.size() == most_dimensions)
      throw InputError(fmt::format("it has more than the limit of {} dimensions", most_dimensions));
    shape.push_back(*length);
    text = trimmed(text.substr(std::min(comma + 1, text.size())));
  }
  return shape;
}

std::string read_exactly(Source& source, std::size_t count) {
  std::string bytes(count, '\0');
  if (source.read(bytes.data(), count) != count)
    throw InputError("it is cut short in its NumPy header");
  return bytes;
}

}  // namespace

void decode_elements(const Element& element, const char* bytes, std::span<double> values) {
  const auto* column = reinterpret_cast<const std::byte*>(bytes);
  if (element.format != nullptr)
    return decode_column(Kind::real, *element.format, column, values.size(), values.data());
  const int spare = 64 - 8 * element.bytes;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Bits bits = load_bits(column, element.bytes, i);
    const std::int64_t number = static_cast<std::int64_t>(bits << spare) >> spare;
    const bool negative = element.is_signed() && number < 0;
    const Bits size = negative ? 0 - static_cast<Bits>(number) : bits;
    if (size != 0 && (size >> std::countr_zero(size)) >> 53 != 0)
      throw InputError(fmt::format("its integer {}{} has more digits than a double holds",
                                   negative ? "-" : "", size));
    values[i] = negative ? -static_cast<double>(size) : static_cast<double>(size);
  }
}

std::unique_ptr<ArrayReader> npy_reader(Source source) {
  const int version =
      static_cast<unsigned char>(read_exactly(source, npy_magic.size() + 2)[npy_magic.size()]);
  if (version < 1 || version > 3)
    throw InputError(
        fmt::format("it has version {} of NumPy's format; 1 to 3 can be read", version));
  const std::string length_bytes = read_exactly(source, version == 1 ? 2 : 4);
  std::size_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > longest_header)
    throw InputError("its NumPy header is longer than the limit of 64 KiB");
  const std::string header = read_exactly(source, length);

  const std::string_view type = value_of(header, "descr");
  const auto* element = std::find_if(elements.begin(), elements.end(), [type](const Element& e) {
    return type.size() > 4 && type[0] == type[4] && type.substr(2, 2) == e.code;
  });
  if (element == elements.end()) {
    throw InputError(
        fmt::format("its elements have type {}; only half, float, double and integers can be read",
                    type.substr(0, std::min<std::size_t>(type.find(','), 30))));
  }
  const std::vector<std::size_t> shape = shape_of(value_of(header, "shape"));
  std::uint64_t count = 1;
  for (const std::size_t size : shape) {
    if (__builtin_mul_overflow(count, size, &count) || count > most_values)
      throw InputError("its shape is too large");
  }
  const std::size_t start = npy_magic.size() + 2 + length_bytes.size() + length;
  if (const std::uint64_t size = source.size();
      size != 0 && size != start + count * element->bytes) {
    throw InputError(fmt::format(
        "it {}: its shape, {}, needs {} bytes of data, and it has {}",
        size < start + count * element->bytes ? "is cut short" : "holds more than one array",
        shape_text(shape), count * element->bytes, size - start));
  }
  const std::string_view order = value_of(header, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False"))
    throw InputError("its NumPy header has a bad 'fortran_order'");
  std::unique_ptr<ArrayReader> reader =
      order.starts_with("True") && shape.size() > 1
          ? std::make_unique<TransposingReader>(std::move(source), *element, type[1] == '>', count,
                                                start)
          : std::make_unique<BinaryReader>(std::move(source), *element, type[1] == '>', count);
  reader->info.shape = shape;
  return reader;
}

std::unique_ptr<ArrayReader> raw_reader(Source source, const Element& element) {
  const std::uint64_t size = source.size();
  if (size % element.bytes != 0)
    throw InputError(
        fmt::format("its {} bytes are no whole number of {} values", size, element.name));
  auto reader = std::make_unique<BinaryReader>(std::move(source), element, false, std::nullopt);
  reader->info.is_flat = true;
  reader->info.shape = {size / element.bytes};
  return reader;
}

std::string npy_document(const Element& element, std::string_view bytes) {
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({},), }}",
                                   element.code, bytes.size() / element.bytes);
  header.resize(128 - 11, ' ');
  return fmt::format("{}\1{}{}{}{}\n{}", npy_magic, '\0', static_cast<char>(header.size() + 1),
                     '\0', header, bytes);
}

}  // namespace clprec
