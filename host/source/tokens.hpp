// Reading and changing a user's OpenCL C word by word. Comments and strings are left alone.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace clprec {

/// The source's tokens, without blanks and comments.
std::vector<std::string> tokens_in(const std::string& source);

/// `source` with each name and number put through `change`.
std::string with_words(const std::string& source,
                       const std::function<std::string(const std::string& word)>& change);

std::set<std::string> words_in(const std::string& source);

/// What `name` stands for after any plain typedefs.
std::string behind_typedefs(const std::string& source, std::string name);

}  // namespace clprec
