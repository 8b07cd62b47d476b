#include "reference/numbers/text.hpp"

#include <fmt/format.h>

#include <cctype>
#include <charconv>

#include "reference/numbers/big.hpp"

namespace clprec {
namespace {

/// A number's text without blanks around it, its sign or capitals.
struct Token {
  std::string_view original;
  std::string body;
  bool negative = false;
  bool hexadecimal = false;
};

Token tokenise(std::string_view text) {
  text = trimmed(text);
  if (text.size() > longest_number) {
    throw InputError(fmt::format("a number may have at most {} characters", longest_number));
  }
  Token token{text, {}};
  for (const std::string_view sign : {"+", "-", "\xe2\x88\x92" /* U+2212 MINUS SIGN */}) {
    if (!text.starts_with(sign)) continue;
    token.negative = sign != "+";
    text.remove_prefix(sign.size());
    break;
  }
  for (const unsigned char c : text) token.body += static_cast<char>(std::tolower(c));
  token.hexadecimal = token.body.starts_with("0x");
  return token;
}

ParsedNumber parse_integer(const Token& token, const IntegerType& type) {
  const Bits greatest = type.greatest_bits();
  const auto least = static_cast<std::int64_t>(type.is_signed ? ~greatest : 0);
  const char* end = token.body.data() + token.body.size();
  std::uint64_t magnitude = 0;
  const auto [stop, error] = std::from_chars(token.body.data() + (token.hexadecimal ? 2 : 0), end,
                                             magnitude, token.hexadecimal ? 16 : 10);
  if (error != std::errc{} || stop != end ||
      magnitude > (token.negative ? 0 - static_cast<Bits>(least) : greatest)) {
    throw InputError(
        fmt::format("'{}' is not an integer from {} to {}", token.original, least, greatest));
  }
  return {token.negative ? (0 - magnitude) & type.all_bits() : magnitude, true, token.hexadecimal};
}

ParsedNumber parse_real(const Format& format, const Token& token) {
  const Bits sign = token.negative ? format.sign_bit() : 0;
  if (token.body == "inf" || token.body == "infinity") return {sign | format.infinity_bits()};
  if (token.body == "nan") return {sign | format.encode(quiet_nan)};
  if (token.body == "snan") return {sign | format.encode(signalling_nan)};

  Big value;
  char* stop = nullptr;
  const char* begin = token.body.c_str();
  const int ternary =
      mpfr_strtofr(value.get(), begin, &stop, token.hexadecimal ? 16 : 10, MPFR_RNDZ);
  const std::string_view rest = std::string_view(token.body).substr(stop - begin);
  // MPFR also reads signs, blanks, '@' exponents and spellings of NaN, which are no numbers here.
  const bool plain = stop != begin &&
                     (std::isdigit(static_cast<unsigned char>(*begin)) != 0 || *begin == '.') &&
                     !token.body.contains('@');
  if (!plain || !(rest.empty() || rest == "f")) {
    throw InputError(fmt::format(
        "'{}' is not a number; write it like 1.5, -2e-3, 0x1.8p+1, inf or nan", token.original));
  }
  const Position position = locate(format, value, ternary);
  const double rounded = position.rounded(format, Rounding::nearest_even).value();
  return {sign | format.encode(rounded), position.low == 0 && std::isfinite(rounded),
          token.hexadecimal};
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

ParsedNumber parse_number(Kind kind, const Format& format, std::string_view text) {
  const Token token = tokenise(text);
  if (kind != Kind::real) return parse_integer(token, integer_type(kind, format));
  return parse_real(format, token);
}

std::string replaced(std::string text, std::string_view word, std::string_view by) {
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos; at += by.size())
    text.replace(at, word.size(), by);
  return text;
}

std::string to_hex(double value) {
  if (value == 0) return std::signbit(value) ? "-0x0p+0" : "0x0p+0";
  return fmt::format("{:a}", value);
}

std::string to_hex(Kind kind, const Format& format, Bits bits) {
  if (kind != Kind::real) {
    const IntegerType& type = integer_type(kind, format);
    return type.is_signed ? std::to_string(static_cast<std::int64_t>(type.extend(bits)))
                          : std::to_string(bits);
  }
  const double value = format.decode(bits);
  if (is_signalling(value)) return std::signbit(value) ? "-snan" : "snan";
  return to_hex(value);
}

std::string to_decimal(Kind kind, const Format& format, Bits bits) {
  const double value = format.decode(bits);
  if (kind != Kind::real || !std::isfinite(value)) return to_hex(kind, format, bits);
  if (is_integer(value) && std::abs(value) < 1e9) return fmt::format("{:.0f}", value);
  for (int digits = 1;; ++digits) {
    std::string text = fmt::format("{:.{}g}", value, digits);
    if (parse_number(kind, format, text).bits == bits) return text;
  }
}

}  // namespace clprec
