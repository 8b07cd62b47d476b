#include "host/measure/buffer_values.hpp"

#include "reference/numbers/column.hpp"

namespace clprec {

std::string packed(const Format& format, std::span<const double> values) {
  std::string bytes(values.size() * format.bytes, '\0');
  auto* column = reinterpret_cast<std::byte*>(bytes.data());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = nearest_in(format, values[i]);
    format.type == Type::f32 ? store(column, i, static_cast<float>(value))
                             : store_bits(column, format.bytes, i, format.encode(value));
  }
  return bytes;
}

std::vector<double> unpacked(const Format& format, std::string_view bytes) {
  std::vector<double> values(bytes.size() / format.bytes);
  decode_column(Kind::real, format, reinterpret_cast<const std::byte*>(bytes.data()), values.size(),
                values.data());
  return values;
}

}  // namespace clprec
