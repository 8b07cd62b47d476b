#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clprec {

enum class Status : std::uint8_t { pass, fail, measured, skip, error };
inline constexpr std::array<std::string_view, 5> status_names{"pass", "fail", "measured", "skip",
                                                              "error"};
/// `names` are in the order of the enumerators.
constexpr std::string_view name_in(const auto& names, auto enumerator) {
  return names.at(static_cast<std::size_t>(enumerator));
}
constexpr std::string_view name_of(Status status) { return name_in(status_names, status); }
constexpr bool is_judged(Status status) {
  return status != Status::skip && status != Status::error;
}

}  // namespace clprec
