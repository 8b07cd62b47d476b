#include "reference/inputs/given.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reference/numbers/counts.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr auto nowhere = std::string_view::npos;

void add_call(const Function& function, const Format& format, std::string_view line,
              GivenInputs& inputs) {
  std::vector<std::string_view> words;
  for (line = trimmed(line); !line.empty(); line = trimmed(line.substr(words.back().size())))
    words.push_back(line.substr(0, line.find(' ')));
  if (words.empty()) return;
  const std::size_t arity = function.arguments.size();
  if (words.size() != arity) {
    throw InputError(fmt::format(
        "it has {}, but {} takes {}{}", counted(words.size(), "value"), function.name, arity,
        function.spelling.lanes != 0
            ? fmt::format(" at width {}; choose the width with --width", function.spelling.lanes)
            : ""));
  }
  ArgumentBits call{};
  for (std::size_t a = 0; a < arity; ++a) {
    const ParsedNumber number =
        parse_number(function.arguments[a], function.operand_format(format), words[a]);
    call[a] = number.bits;
    inputs.rounded += number.exact ? 0 : 1;
  }
  inputs.calls.push_back(call);
}

Range parse_range(Kind kind, const Format& format, const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon == nowhere)
    throw InputError(fmt::format("--range takes LO:HI, not '{}'", trimmed(text)));
  const Format& grid = is_integral(kind) ? binary64 : format;
  const auto end = [&](const std::string& number) {
    return grid.decode(parse_number(Kind::real, grid, number).bits);
  };
  Range range{end(text.substr(0, colon)), end(text.substr(colon + 1))};
  if (is_integral(kind)) {
    const IntegerType& type = integer_type(kind, format);
    range = {std::max(std::ceil(range.low), type.least()),
             std::min(std::floor(range.high), type.greatest())};
  }
  if (range.low <= range.high) return range;
  throw InputError(fmt::format("--range {} holds no {}", trimmed(text),
                               is_integral(kind) ? type_name(kind, format) : format.name));
}

}  // namespace

GivenInputs parse_inputs(const Function& function, const Format& format, std::string_view text) {
  GivenInputs inputs{CallList(function.arguments.size())};
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    try {
      add_call(function, format, text.substr(0, end), inputs);
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", number, error.what()));
    }
    text.remove_prefix(std::min(text.size(), end + 1));
  }
  if (inputs.calls.empty()) throw InputError("it holds no inputs");
  return inputs;
}

std::vector<Range> parse_ranges(const Function& function, const Format& format,
                                const std::vector<std::string>& texts) {
  const std::size_t group = function.spelling.group();
  const std::size_t arity = function.arguments.size() / group;
  if (texts.size() != 1 && texts.size() != arity) {
    throw InputError(fmt::format("{} takes {}, but --range was given {} times", function.name,
                                 counted(arity, "argument"), texts.size()));
  }
  std::vector<Range> ranges;
  for (std::size_t a = 0; a < function.arguments.size(); ++a) {
    ranges.push_back(parse_range(function.arguments[a], function.operand_format(format),
                                 texts[a / group % texts.size()]));
  }
  return ranges;
}

}  // namespace clprec
