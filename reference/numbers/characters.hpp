#pragma once

#include <cctype>

namespace clprec {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
/// Whether `c` may occur in a C identifier.
inline bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

}  // namespace clprec
