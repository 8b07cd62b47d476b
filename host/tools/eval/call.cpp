#include "host/tools/eval/call.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/model/lanes.hpp"
#include "host/runner/select_cases.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/counts.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

std::string rounding_note(const std::string& text, const Format& format, Bits used) {
  return fmt::format("{} is not a {}; using the nearest, {}", text, format.name,
                     to_hex(Kind::real, format, used));
}

Bits read_result(Kind kind, const Format& format, const std::string& text, ParsedCall& call) {
  const ParsedNumber number = parse_number(kind, format, text);
  if (number.exact) return number.bits;
  // A decimal is rounded when printed, but hex is exact: rounding it would judge another result.
  if (number.hexadecimal) {
    throw InputError(fmt::format("the result {} is not a {}; the nearest is {}. Is --type right?",
                                 text, format.name, to_hex(kind, format, number.bits)));
  }
  call.notes.push_back(rounding_note(text, format, number.bits));
  return number.bits;
}

}  // namespace

int width_of_call(const std::vector<std::string>& arguments) {
  int lanes = 1;
  for (const std::string& argument : arguments) {
    lanes = std::max(lanes, static_cast<int>(split_lists("an argument", {argument}).size()));
  }
  if (!std::ranges::contains(all_widths, lanes)) {
    throw InputError(fmt::format("a vector has 2, 3, 4, 8 or 16 lanes, not {}", lanes));
  }
  return lanes;
}

ParsedCall parse_call(const std::string& function, const Format& format,
                      const std::vector<std::string>& arguments,
                      const std::optional<std::string>& result,
                      const std::vector<Standard>& standards) {
  choose("function", function, function_names());
  const int lanes = width_of_call(arguments);
  ParsedCall call;
  call.job = {nullptr, &format, {lanes}};
  for (const Standard standard : standards) {
    if (call.job.function == nullptr)
      call.job.function = find_function(function, format, lanes, standard);
  }
  if (call.job.function == nullptr)
    reject_overload(function, {static_cast<std::size_t>(format.type)}, standards);
  call.job.work = work::Eval{parse_lanes(
      call.job, arguments, [&](const std::string& text, const Format& operand, Bits used) {
        call.notes.push_back(rounding_note(text, operand, used));
      })};
  if (!result) return call;

  const Function& called = *call.job.function;
  const std::size_t width = call.lanes().size();

  const std::vector<std::string> values = split_lists("--result", {*result});
  if (values.size() != width * called.outputs.size()) {
    throw InputError(
        fmt::format("--result needs {} joined by commas, not {}: {} has {} and this call {}",
                    counted(width * called.outputs.size(), "value"), values.size(), function,
                    counted(called.outputs.size(), "output"), counted(width, "lane")));
  }
  call.given.emplace(width);
  for (std::size_t i = 0; i < values.size(); ++i) {
    (*call.given)[i % width][i / width] =
        read_result(called.outputs[i / width].kind, call.job.result_format(), values[i], call);
  }
  return call;
}

}  // namespace clprec
