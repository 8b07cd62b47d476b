// Words that must be one of a list.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clprec {

std::string lower_case(std::string_view text);

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && stop == text.data() + text.size() ? std::optional(value)
                                                                   : std::nullopt;
}

/// The items of comma-separated `lists`. Throws InputError on an empty item.
std::vector<std::string> split_lists(std::string_view what, const std::vector<std::string>& lists);

/// Whether `word` could be `choice`, mistyped.
bool is_close(std::string_view word, const std::string& choice);

/// The choice with the least edit distance from `word`. There must be a choice.
std::string nearest(std::string_view word, const std::vector<std::string>& choices);

/// Throws an InputError that names the nearest choice, and all of them if they are few.
[[noreturn]] void reject(std::string_view what, std::string_view word,
                         const std::vector<std::string>& choices);

/// The place of `word` among `choices`. Rejects any other word.
std::size_t choose(std::string_view what, std::string_view word,
                   const std::vector<std::string>& choices);

}  // namespace clprec
