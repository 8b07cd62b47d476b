// The types of an array's elements, and their values.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "reference/numbers/format.hpp"

namespace clprec {

/// The type of a binary element.
struct Element {
  /// The type's name in OpenCL C, and its code in a NumPy header.
  std::string_view name;
  std::string_view code;
  int bytes;
  /// The floating-point format. Null for an integer.
  const Format* format = nullptr;

  bool is_signed() const { return code[0] != 'u'; }
};

inline constexpr auto elements = std::to_array<Element>({{"half", "f2", 2, &binary16},
                                                         {"float", "f4", 4, &binary32},
                                                         {"double", "f8", 8, &binary64},
                                                         {"char", "i1", 1},
                                                         {"uchar", "u1", 1},
                                                         {"short", "i2", 2},
                                                         {"ushort", "u2", 2},
                                                         {"int", "i4", 4},
                                                         {"uint", "u4", 4},
                                                         {"long", "i8", 8},
                                                         {"ulong", "u8", 8}});

/// Null if there is none of this name.
const Element* find_element(std::string_view name);

/// Holds every long and ulong.
__extension__ using WideInteger = __int128;

/// A sequence of doubles and 64-bit integers.
struct Numbers {
  /// The values. An integer that no double holds is rounded to the nearest one.
  std::vector<double> values{};
  /// For each value, the exact integer minus its nearest double. Missing entries at the end are
  /// zero.
  std::vector<std::int16_t> remainders{};

  std::size_t size() const { return values.size(); }
  int remainder(std::size_t i) const { return i < remainders.size() ? remainders[i] : 0; }
  /// The value must be a whole number within 2^64 of zero.
  WideInteger integer(std::size_t i) const {
    return static_cast<WideInteger>(values[i]) + remainder(i);
  }

  void clear() {
    values.clear();
    remainders.clear();
  }
  void add(double value, int lacking = 0) {
    if (lacking != 0) {
      remainders.resize(values.size());
      remainders.push_back(static_cast<std::int16_t>(lacking));
    }
    values.push_back(value);
  }
  void add_integer(WideInteger integer);
  /// Appends little-endian elements.
  void add_elements(const Element& element, std::string_view bytes);
};

}  // namespace clprec
