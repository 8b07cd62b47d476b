// Reading and changing a user's OpenCL C word by word. Comments and strings are left alone.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace clprec {

inline constexpr std::string_view end_of_directive = "\n";

/// The source's tokens, without blanks and comments. `end_of_directive` follows a preprocessor's
/// line.
std::vector<std::string> tokens_in(const std::string& source);

/// `source` with each name and number put through `change`.
std::string with_words(const std::string& source,
                       const std::function<std::string(const std::string& word)>& change);

/// `source` with % for each /. That compiles only if every division is of integers.
std::string with_remainders(std::string source);

/// Such as float or float4 for "float".
bool is_type_of(std::string_view word, std::string_view scalar);

/// What `name` stands for after any plain typedefs.
std::string behind_typedefs(const std::string& source, std::string name);

}  // namespace clprec
