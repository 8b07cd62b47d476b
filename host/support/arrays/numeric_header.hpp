// Headers that are all numbers: years, a count, or the 0, 1, 2 that pandas gives columns.
#pragma once

#include <span>

#include "host/support/arrays/cells.hpp"

namespace clprec {

bool is_unsigned_whole(std::string_view cell);

/// Without names, pandas numbers the columns from 0.
bool counts_from_zero(std::span<const std::string_view> cells);

/// Such as ",0,1", where the first column is the index. No row of data looks like that.
bool is_header_of_pandas(const Cells& cells);

/// Whether the first of `rows` could as well be a header.
bool may_start_with_header(std::span<const Cells> rows);

}  // namespace clprec
