#include "host/model/lanes.hpp"

#include <fmt/format.h>

#include "reference/numbers/choices.hpp"

namespace clprec {

std::vector<ArgumentBits> parse_lanes(const Job& job, const std::vector<std::string>& arguments,
                                      const RoundingSink& rounded) {
  const Function& function = *job.function;
  const Spelling& spelling = function.spelling;
  const std::size_t arity = function.arguments.size() / spelling.group();
  if (arguments.size() != arity) {
    throw InputError(
        fmt::format("{} takes {} argument{}, not {}; commas join the lanes of one argument",
                    function.name, arity, arity == 1 ? "" : "s", arguments.size()));
  }
  const std::size_t width = job.widths.front();
  std::vector<ArgumentBits> lanes(spelling.inputs_per_call(job.widths.front()));
  for (std::size_t a = 0; a < arity; ++a) {
    const std::vector<std::string> texts = split_lists("an argument", {arguments[a]});
    if (texts.size() != 1 && spelling.is_scalar(a)) {
      throw InputError(fmt::format("argument {} of {} is a scalar, but has {} lanes", a + 1,
                                   function.name, texts.size()));
    }
    if (texts.size() != 1 && texts.size() != width) {
      throw InputError(
          fmt::format("argument {} has {} lanes, but the call has {}", a + 1, texts.size(), width));
    }
    ParsedNumber number;
    for (std::size_t lane = 0; lane < width; ++lane) {
      if (lane < texts.size()) {
        number = parse_number(function.arguments[a * spelling.group()], job.operand_format(),
                              texts[lane]);
        if (!number.exact && rounded) rounded(texts[lane], job.operand_format(), number.bits);
      }
      (spelling.lanes == 0 ? lanes[lane][a] : lanes[0][a * width + lane]) = number.bits;
    }
  }
  return lanes;
}

}  // namespace clprec
