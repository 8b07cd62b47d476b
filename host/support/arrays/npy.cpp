// NumPy's .npy format, versions 1 to 3.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "host/support/arrays/formats.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr std::size_t longest_header = 1 << 16;
constexpr std::size_t most_dimensions = 64;
constexpr std::uint64_t most_values = std::uint64_t{1} << 56;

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

std::string read_exactly(ByteSource& source, std::size_t count) {
  std::string bytes(count, '\0');
  if (source.read(bytes.data(), count) != count)
    throw InputError("it is cut short in its NumPy header");
  return bytes;
}

std::string read_npy_header(ByteSource& source) {
  const std::string start = read_exactly(source, npy_magic.size() + 2);
  if (!start.starts_with(npy_magic)) throw InputError("it has no NumPy header");
  const int version = static_cast<unsigned char>(start[npy_magic.size()]);
  if (version < 1 || version > 3)
    throw InputError(
        fmt::format("it has version {} of NumPy's format; 1 to 3 can be read", version));
  const std::string length_bytes = read_exactly(source, version == 1 ? 2 : 4);
  std::size_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > longest_header)
    throw InputError("its NumPy header is longer than the limit of 64 KiB");
  return read_exactly(source, length);
}

/// Such as f4, or c8 for a complex number of two floats.
std::string type_code(const Element& element, bool is_complex) {
  return is_complex ? fmt::format("c{}", 2 * element.bytes) : std::string(element.code);
}

/// `type` starts with a quoted string such as '<f4'.
ArrayInfo info_of_type(std::string_view type) {
  for (const Element& element : elements) {
    for (const bool is_complex : {false, true}) {
      if (type.size() > 2 && (!is_complex || element.format != nullptr) &&
          type.substr(2).starts_with(type_code(element, is_complex) + type[0]))
        return {.element = &element, .is_complex = is_complex};
    }
  }
  throw InputError(
      fmt::format("its elements have type {}; only half, float, double, complex numbers and "
                  "integers can be read",
                  type.substr(0, std::min<std::size_t>(type.find(','), 30))));
}

/// The items of `size` bytes in C order, from an array in which the first index runs fastest.
ByteSource transposed(const std::shared_ptr<MappedBytes>& array,
                      const std::vector<std::size_t>& shape, std::size_t size) {
  std::vector<std::size_t> strides{size};
  for (const std::size_t length : shape) strides.push_back(strides.back() * length);
  // Every count is a multiple of `size`, since readers ask for whole items.
  return ByteSource([=, index = std::vector<std::size_t>(shape.size()), offset = std::size_t{0},
                     left = array->size()](char* bytes, std::size_t count) mutable {
    count = std::min(count, left) / size * size;
    for (std::size_t i = 0; i < count; i += size) {
      array->copy(offset, bytes + i, size);
      for (std::size_t d = shape.size(); d-- > 0;) {
        offset += strides[d];
        if (++index[d] < shape[d]) break;
        index[d] = 0;
        offset -= strides[d + 1];
      }
    }
    left -= count;
    return count;
  });
}

}  // namespace

std::unique_ptr<ArrayReader> npy_reader(ByteSource source) {
  const std::string header = read_npy_header(source);
  const std::string_view type = value_of(header, "descr");
  ArrayInfo info = info_of_type(type);
  info.shape = shape_of(value_of(header, "shape"));
  std::uint64_t count = 1;
  for (const std::size_t size : info.shape) {
    if (__builtin_mul_overflow(count, size, &count) || count > most_values)
      throw InputError("its shape is too large");
  }
  const std::size_t item_size = info.element->bytes * (info.is_complex ? 2 : 1);
  const auto check_size = [&](std::uint64_t size) {
    if (size == count * item_size) return;
    throw InputError(
        fmt::format("it {}: its shape, {}, needs {} bytes of data, and it has {}",
                    size < count * item_size ? "is cut short" : "holds more than one array",
                    shape_text(info.shape), count * item_size, size));
  };
  if (const auto size = source.remaining()) check_size(*size);
  const std::string_view order = value_of(header, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False"))
    throw InputError("its NumPy header has a bad 'fortran_order'");
  if (order.starts_with("True") && info.shape.size() > 1) {
    const auto array = source.map();
    check_size(array->size());
    source = transposed(array, info.shape, item_size);
  }
  if (info.is_complex) info.shape.push_back(2);
  return binary_reader(std::move(source), info, type[1] == '>');
}

std::string npy_document(const ArrayInfo& info, std::string_view bytes) {
  // NumPy has no complex type of halves or integers.
  const bool is_complex =
      info.is_complex && info.element->format != nullptr && info.element->bytes > 2;
  std::string shape;
  for (const std::size_t length :
       std::span(info.shape).first(info.shape.size() - (is_complex ? 1 : 0)))
    shape += fmt::format("{},", length);
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}), }}",
                                   type_code(*info.element, is_complex), shape);
  // The data starts at a multiple of 64 bytes, after the magic, the version, the length and a
  // newline.
  constexpr std::size_t framing = npy_magic.size() + 5;
  header.resize((header.size() + framing + 63) / 64 * 64 - framing, ' ');
  header += '\n';
  return fmt::format("{}\1{}{}{}{}{}", npy_magic, '\0', static_cast<char>(header.size()),
                     static_cast<char>(header.size() >> 8), header, bytes);
}

}  // namespace clprec
