// Arrays of numbers in files: NumPy's, raw binary and text. docs/arrays.md has the rules.
// Everything here throws InputError.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "reference/numbers/format.hpp"

namespace clprec {

/// The type of a binary element.
struct Element {
  /// The type's name in OpenCL C, and its code in a NumPy header.
  std::string_view name;
  std::string_view code;
  int bytes;
  /// Null for an integer.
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

/// Reads little-endian elements. Throws on a 64-bit integer that no double holds.
void decode_elements(const Element& element, const char* bytes, std::span<double> values);

struct ArrayInfo {
  /// Null for text.
  const Element* element = nullptr;
  /// For text and raw files, the shape is known only once the whole file is read.
  std::vector<std::size_t> shape;
  /// The file says nothing of its shape: it is raw.
  bool is_flat = false;
  /// The columns' names, if the file is text with a header.
  std::vector<std::string> names;
  /// For decimal text: the most significant digits in any number, and the most decimal places in
  /// any number without an exponent.
  int digits = 0;
  int decimals = 0;
  bool has_exponents = false;
  /// What was taken for a title or header, and the like.
  std::vector<std::string> notes;
};

/// Gives the values row by row, in constant memory.
class ArrayReader {
 public:
  ArrayReader() = default;
  ArrayReader(const ArrayReader&) = delete;
  ArrayReader& operator=(const ArrayReader&) = delete;
  virtual ~ArrayReader() = default;

  /// Returns how many it read, which is fewer than there is room for only at the end.
  virtual std::size_t read(std::span<double> values) = 0;

  ArrayInfo info;
};

/// The file that an array's name refers to: `a.bin` for `a.bin:float`, unless a file has the whole
/// name.
std::string array_path(const std::string& name);

/// `name` is a path, which a colon and a type, dialect or column may follow. Of text with a header,
/// only `columns` are read, if any are named. Errors of the reader name the file too.
std::unique_ptr<ArrayReader> open_array(const std::string& name,
                                        const std::vector<std::string>& columns = {});

inline constexpr std::size_t most_loaded_values = std::size_t{1} << 28;

struct Array {
  ArrayInfo info;
  std::vector<double> values;
};

/// Throws if the array is empty.
Array load_array(const std::string& name, const std::vector<std::string>& columns = {});

/// Such as "3 x 4".
std::string shape_text(const std::vector<std::size_t>& shape);

/// The whole of a .npy file that holds these little-endian elements in a row.
std::string npy_document(const Element& element, std::string_view bytes);

}  // namespace clprec
