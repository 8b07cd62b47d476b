#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clprec {

enum class Status : std::uint8_t { pass, fail, measured, skip, error };
inline constexpr std::array<std::string_view, 5> status_names{"pass", "fail", "measured", "skip",
                                                              "error"};
constexpr std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}
constexpr bool is_judged(Status status) {
  return status != Status::skip && status != Status::error;
}

}  // namespace clprec
