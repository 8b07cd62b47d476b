#include "host/support/arrays/element.hpp"

#include <algorithm>

#include "reference/numbers/column.hpp"

namespace clprec {

static_assert(std::endian::native == std::endian::little);

const Element* find_element(std::string_view name) {
  const auto* found = std::find_if(elements.begin(), elements.end(),
                                   [name](const Element& e) { return e.name == name; });
  return found != elements.end() ? found : nullptr;
}

void Numbers::add_integer(WideInteger integer) {
  if (const auto small = static_cast<std::int32_t>(integer); small == integer) return add(small);
  const auto nearest = static_cast<double>(integer);
  add(nearest, static_cast<int>(integer - static_cast<WideInteger>(nearest)));
}

void Numbers::add_elements(const Element& element, std::string_view bytes) {
  const auto* column = reinterpret_cast<const std::byte*>(bytes.data());
  const std::size_t count = bytes.size() / element.bytes;
  if (element.format != nullptr) {
    values.resize(size() + count);
    return decode_column(Kind::real, *element.format, column, count,
                         values.data() + size() - count);
  }
  const int spare = 64 - 8 * element.bytes;
  for (std::size_t i = 0; i < count; ++i) {
    const Bits bits = load_bits(column, element.bytes, i);
    add_integer(element.is_signed() ? WideInteger{static_cast<std::int64_t>(bits << spare) >> spare}
                                    : WideInteger{bits});
  }
}

}  // namespace clprec
