// The readers behind open_array. Their errors do not name the file.
#pragma once

#include "host/support/arrays/array.hpp"
#include "host/support/byte_source.hpp"

namespace clprec {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr std::string_view npz_magic = "PK\3\4";
inline constexpr std::string_view matrix_market_magic = "%%matrixmarket";

/// The reader for any format but a table in text. For a table it returns null, and leaves the
/// decoded text in `source`.
std::unique_ptr<ArrayReader> reader_unless_table(ByteSource& source, const ArrayName& name);

/// Reads the elements that `info` describes, and then expects the end. If `info` is flat, it reads
/// all that there are.
std::unique_ptr<ArrayReader> binary_reader(ByteSource source, ArrayInfo info, bool is_big_endian);

std::unique_ptr<ArrayReader> npy_reader(ByteSource source);
/// The bytes of one .npy file in an .npz archive. Removes the array's name from `name`.
ByteSource npz_member(ArrayName& name);
/// Raw binary, or Fortran's unformatted records.
std::unique_ptr<ArrayReader> raw_or_fortran_reader(ByteSource source, const ArrayName& name);
std::unique_ptr<ArrayReader> matrix_market_reader(ByteSource source);
std::unique_ptr<ArrayReader> table_reader(ByteSource source, const ArrayName& name,
                                          const TableUse& use);

/// The index of the column or record that `part` numbers from 1. `what` is the noun for an error.
std::size_t index_numbered(const std::string& part, std::size_t count, const char* what);

}  // namespace clprec
