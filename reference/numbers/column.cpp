#include "reference/numbers/column.hpp"

#include "reference/numbers/isa.hpp"
#include "reference/numbers/widen.hpp"

namespace clprec {

void decode_column(Kind kind, const Format& format, const std::byte* column, std::size_t count,
                   double* values) {
  with_element(kind, format, [=](auto element) {
    vectorised([=] {
      for (std::size_t i = 0; i < count; ++i) values[i] = widen(load<decltype(element)>(column, i));
    });
  });
}

}  // namespace clprec
