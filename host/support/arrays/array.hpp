// Arrays of numbers in files, of every format in docs/arrays.md. Everything here throws InputError.
#pragma once

#include <memory>
#include <string>

#include "host/support/arrays/array_name.hpp"

namespace clprec {

/// How finely a text gives its numbers.
struct PrintedDigits {
  /// The most significant digits in any number, and the most decimal places in any number without
  /// an exponent.
  int digits = 0;
  int decimals = 0;
  bool has_exponents = false;
  /// Whether a float holds each number exactly, and whether some number uses most of a float's
  /// bits.
  bool are_all_floats = true;
  bool has_long_float = false;

  bool are_all_whole() const {
    return digits != 0 && digits < 99 && decimals == 0 && !has_exponents;
  }
};

struct ArrayInfo {
  /// The type of the stored elements. Null for text.
  const Element* element = nullptr;
  /// For text and raw files, the shape is known only once the whole file is read.
  std::vector<std::size_t> shape{};
  /// The file is raw binary, and so says nothing of its shape.
  bool is_flat = false;
  /// The last dimension is 2: a real and an imaginary part.
  bool is_complex = false;
  /// The columns' names, if the file is text with a header of up to 2^18 names.
  std::vector<std::string> names{};
  /// A first column without a name was left out.
  bool has_row_names = false;
  /// The lines above the header that hold a number and were left out.
  std::vector<std::string> titles_with_numbers{};
  /// A first row that was read as data but may be a header, such as "line 1, '2024'". Else empty.
  std::string possible_header{};
  PrintedDigits printed{};
  /// Remarks for the user on how the file was read, such as which line was taken for a header.
  std::vector<std::string> notes{};
};

/// Gives the values row by row.
class ArrayReader {
 public:
  ArrayReader() = default;
  ArrayReader(const ArrayReader&) = delete;
  ArrayReader& operator=(const ArrayReader&) = delete;
  virtual ~ArrayReader() = default;

  /// Appends `count` values, or fewer at the end. `count` must be even.
  virtual void read(Numbers& numbers, std::size_t count) = 0;

  ArrayInfo info;
};

/// What a command needs of a table in a text file.
struct TableUse {
  /// If the table has a header, only the columns of these names are read.
  std::vector<std::string> columns{};
  /// A value's meaning depends on its row's position, so that an empty row cannot be left out.
  bool counts_rows = true;
  /// How many columns there should be, if that is known. It settles whether a comma separates cells
  /// or marks decimals.
  std::size_t width = 0;
  /// A row may end in ERANGE or EDOM, as in CORE-MATH's files.
  bool has_errno = false;
  /// If not null, the file's decoded text is appended to it.
  std::string* transcript = nullptr;
};

/// `name` is a path, which suffixes may follow. Errors of the reader name the file too.
std::unique_ptr<ArrayReader> open_array(const std::string& name, const TableUse& use = {});

/// The names of the arrays in an .npz archive. Empty for any other file.
std::vector<std::string> arrays_in_archive(const std::string& path);

inline constexpr std::size_t most_loaded_values = std::size_t{1} << 28;

struct Array : Numbers {
  ArrayInfo info{};
};

/// Read a whole array into memory. Both throw if it is empty.
Array load_array(const std::string& name, const TableUse& use = {});
Array load_array(ArrayReader& reader);

/// Each note of an array as a sentence, after the array's name.
std::vector<std::string> notes_on(const std::string& name, const ArrayInfo& info);

/// An element's index, and for a matrix its place too, as in "6 (1, 2)".
std::string element_text(std::uint64_t index, const std::vector<std::size_t>& shape);
/// Such as "3 x 4".
std::string shape_text(const std::vector<std::size_t>& shape);

/// The whole of a .npy file that holds `bytes`, which are in C order and little-endian. It uses the
/// `element`, `shape` and `is_complex` of `info`.
std::string npy_document(const ArrayInfo& info, std::string_view bytes);

}  // namespace clprec
