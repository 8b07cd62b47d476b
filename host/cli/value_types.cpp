#include "host/cli/value_types.hpp"

#include <fmt/format.h>

#include "host/support/arrays/array.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

ValueType<double> number_that(bool (*is_valid)(double), const std::string& wanted) {
  return {[=](const std::string& option, const std::string& text) {
    const auto value = whole_text_as<double>(text);
    if (value && is_valid(*value)) return *value;
    throw InputError(fmt::format("{} takes {}, not '{}'", option, wanted, text));
  }};
}

std::string verbatim(const std::string& /*option*/, const std::string& text) { return text; }

}  // namespace

ValueType<std::string> any_text(std::vector<std::string> choices) {
  return {verbatim, {std::move(choices)}};
}

ValueType<std::string> file_name(FileUse use) { return {verbatim, {.use = use}}; }

ValueType<std::string> array_name() {
  return {verbatim, {.use = FileUse::input, .path_in = array_path}};
}

ValueType<std::uint64_t> whole_number(std::uint64_t least, std::uint64_t most) {
  return {[=](const std::string& option, const std::string& text) {
    const auto value = whole_text_as<std::uint64_t>(text);
    if (value && *value >= least && *value <= most) return *value;
    throw InputError(fmt::format("{} takes a whole number from {} to {}, not '{}'", option, least,
                                 most == UINT64_MAX ? "2^64 - 1" : std::to_string(most), text));
  }};
}

ValueType<double> positive_number(const std::string& wanted) {
  return number_that([](double value) { return value > 0; }, wanted);
}

ValueType<double> non_negative_number(const std::string& wanted) {
  return number_that([](double value) { return value >= 0 && value < infinity; }, wanted);
}

std::size_t place_of_choice(const std::string& option, const std::string& text,
                            const std::vector<std::string>& names) {
  return choose(option.substr(option.find_first_not_of('-')), text, names);
}

}  // namespace clprec
