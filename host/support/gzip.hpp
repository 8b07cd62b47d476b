// Text that may be compressed with gzip. Everything here throws InputError.
#pragma once

#include <string>

namespace clprec {

/// As read_text, but a gzipped file is unpacked, whatever its name. `limit` is on the unpacked
/// size.
std::string read_unpacked_text(const std::string& path, std::size_t limit);

std::string gzipped(std::string text);

}  // namespace clprec
