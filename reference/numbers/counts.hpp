// Counts of things, as words.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

namespace clprec {

/// 1234567 as 1,234,567.
inline std::string with_commas(std::uint64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

/// Such as "1 case", "2,000 cases" or "2 launches".
inline std::string counted(std::uint64_t count, std::string_view noun) {
  const char* ending = count == 1 ? "" : noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", with_commas(count), noun, ending);
}

/// The same with a verb, which is given in both its forms: "1 value is" or "2 values are".
inline std::string counted(std::uint64_t count, std::string_view noun, std::string_view of_one,
                           std::string_view of_many) {
  return fmt::format("{} {}", counted(count, noun), count == 1 ? of_one : of_many);
}

}  // namespace clprec
