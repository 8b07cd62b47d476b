#include "reference/inputs/given.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr auto nowhere = std::string_view::npos;

/// A semicolon, else a tab, else a comma, else blanks. A separator between quotes does not count.
char separator_of(std::string_view line) {
  for (const char separator : {';', '\t', ','}) {
    bool quoted = false;
    for (const char c : line) {
      if (c == separator && !quoted) return separator;
      quoted = quoted != (c == '"');
    }
  }
  return ' ';
}

std::vector<std::string> fields_of(std::string_view line) {
  const char separator = separator_of(line);
  std::vector<std::string> fields(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c != separator || quoted) {
      fields.back() += c;
    } else if (!fields.back().empty() || (separator != ' ' && separator != '\t')) {
      fields.emplace_back();
    }
  }
  if (quoted) throw InputError("a quote is not closed");
  for (std::string& field : fields) field = std::string(trimmed(field));
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

/// A comma inside a field is a decimal mark, unless it could as well group thousands.
std::string with_decimal_point(std::string field) {
  const std::size_t comma = field.find(',');
  if (comma == nowhere || field.find_first_of(".,", comma + 1) != nowhere) return field;
  const std::size_t sign = field[0] == '+' || field[0] == '-' ? 1 : 0;
  const std::string_view whole = std::string_view(field).substr(sign, comma - sign);
  if (!whole.empty() && whole.size() <= 3 && whole[0] != '0' && field.size() - comma == 4 &&
      field.find_first_not_of("0123456789", comma + 1) == nowhere) {
    throw InputError(fmt::format(
        "in '{}' the comma could mark decimals or thousands; use a point, or none", field));
  }
  field[comma] = '.';
  return field;
}

/// A word that is no number, nor a slip of the pen away from one.
bool is_label(const std::string& field) {
  if (field.empty() || std::string_view("0123456789+-.\xe2").find(field[0]) != nowhere)
    return false;
  try {
    parse_number(Kind::real, binary64, field);
    return false;
  } catch (const InputError&) {
    return true;
  }
}

/// A spreadsheet's error cell starts like a comment, but stands where a value should.
std::string_view without_comment(std::string_view line) {
  const std::size_t hash = std::min(line.find('#'), line.size());
  for (const char* cell : {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"}) {
    if (line.substr(hash).starts_with(cell))
      throw InputError(fmt::format("'{}' is a spreadsheet's error, not a number", cell));
  }
  return trimmed(line.substr(0, hash));
}

class LineReader {
 public:
  LineReader(const Function& function, const Format& format)
      : inputs{CallList(function.arguments.size())},
        function_(function),
        format_(function.operand_format(format)) {}

  GivenInputs inputs;

  void read(std::string_view line) {
    line = without_comment(line);
    if (inputs.calls.empty() && line.starts_with("sep=")) return;  // Excel's hint.
    std::vector<std::string> fields = fields_of(line);
    // CORE-MATH's files may add the expected errno, which OpenCL does not have.
    if (fields.size() > 1 && (fields.back() == "ERANGE" || fields.back() == "EDOM"))
      fields.pop_back();
    if (fields.empty()) return;
    if (!past_header_ && std::all_of(fields.begin(), fields.end(), is_label)) {
      past_header_ = true;
      inputs.header = line;
      return;
    }
    past_header_ = true;
    const std::size_t arity = function_.arguments.size();
    if (fields.size() != arity) {
      const bool commas = fields.size() > arity && separator_of(line) == ',';
      throw InputError(fmt::format(
          "it has {} value(s), but {} takes {}{}", fields.size(), function_.name, arity,
          function_.spelling.lanes != 0
              ? fmt::format(" at width {}; choose the width with --width", function_.spelling.lanes)
          : commas ? "; decimal commas need quotes, or semicolons between values"
                   : ""));
    }
    ArgumentBits call{};
    for (std::size_t a = 0; a < arity; ++a) {
      const ParsedNumber number =
          parse_number(function_.arguments[a], format_, with_decimal_point(fields[a]));
      call[a] = number.bits;
      inputs.rounded += number.exact ? 0 : 1;
    }
    inputs.calls.push_back(call);
  }

 private:
  const Function& function_;
  const Format& format_;
  bool past_header_ = false;
};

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
  LineReader reader(function, format);
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    try {
      reader.read(text.substr(0, end));
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", number, error.what()));
    }
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  if (reader.inputs.calls.empty()) throw InputError("it holds no inputs");
  return std::move(reader.inputs);
}

std::vector<Range> parse_ranges(const Function& function, const Format& format,
                                const std::vector<std::string>& texts) {
  const std::size_t group = function.spelling.group();
  const std::size_t arity = function.arguments.size() / group;
  if (texts.size() != 1 && texts.size() != arity) {
    throw InputError(fmt::format("{} takes {} argument(s), but --range was given {} times",
                                 function.name, arity, texts.size()));
  }
  std::vector<Range> ranges;
  for (std::size_t a = 0; a < function.arguments.size(); ++a) {
    ranges.push_back(parse_range(function.arguments[a], function.operand_format(format),
                                 texts[a / group % texts.size()]));
  }
  return ranges;
}

}  // namespace clprec
