#pragma once

#include <istream>
#include <string>
#include <vector>

namespace clprec {

/// The places of a longest common subsequence. If over `most` items of either list lie between
/// their common start and end, none of those count as common.
std::vector<std::pair<std::size_t, std::size_t>> common_items(
    const std::vector<std::string_view>& a, const std::vector<std::string_view>& b,
    std::size_t most);

/// For `git apply` and `patch -p1`. Empty if the texts are the same.
std::string unified_diff(const std::string& path, std::string_view before, std::string_view after);

/// Whether the text is a unified diff and nothing else. An empty text is one.
bool is_unified_diff(std::istream& text);

}  // namespace clprec
