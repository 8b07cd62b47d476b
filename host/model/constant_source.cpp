#include "host/model/constant_source.hpp"

#include <fmt/format.h>

#include "host/model/call_source.hpp"
#include "reference/inputs/constants.hpp"

namespace clprec {
namespace {

/// The constants to compile: the standard list for a sweep, and otherwise those in the job's calls.
std::vector<Constant> constants_of(const Job& job) {
  std::vector<Constant> all;
  const auto add_those_in = [&](std::span<const ArgumentBits> lanes) {
    for (const Constant& constant : constants_in(job, lanes)) {
      if (std::none_of(all.begin(), all.end(), [&](const Constant& c) {
            return c.argument == constant.argument && c.bits == constant.bits;
          }))
        all.push_back(constant);
    }
  };
  if (const auto* eval = job.as<work::Eval>()) {
    add_those_in(eval->calls);
  } else if (const auto* replay = job.as<work::Replay>()) {
    for (const RepeatedLaunch& launch : replay->launches) add_those_in(launch.lanes);
  } else {
    for (std::size_t a = 0; a < job.function->arguments.size(); ++a) {
      for (const Bits bits : constants_for(job.function->arguments[a], job.operand_format()))
        all.push_back({a, bits});
    }
  }
  return all;
}

}  // namespace

std::vector<Constant> constants_in(const Job& job, std::span<const ArgumentBits> lanes) {
  const std::size_t arity = job.function->arguments.size();
  std::vector<Constant> found;
  for (std::size_t a = 0; a < arity; ++a) {
    const std::vector<Bits> usual = constants_for(job.function->arguments[a], job.operand_format());
    const Bits bits = lanes[0][a];
    if (std::ranges::contains(usual, bits) &&
        std::all_of(lanes.begin(), lanes.end(),
                    [&](const ArgumentBits& lane) { return lane[a] == bits; }))
      found.push_back({a, bits});
  }
  if (found.empty()) found.push_back({arity - 1, lanes[0][arity - 1]});
  return found;
}

std::string constant_calls_source(const Job& job) {
  const std::size_t arity = job.function->arguments.size();
  const int width = job.widths.front();
  const std::string suffix = width == 1 ? "" : std::to_string(width);
  const std::vector<Constant> constants = constants_of(job);
  std::string code = fmt::format("    LOAD({}, {})\n    int held[{}];\n", suffix, width, arity);
  for (std::size_t a = 0; a < arity; ++a) {
    const std::string_view word =
        unsigned_name(size_of(job.function->arguments[a], job.operand_format()));
    code += fmt::format(
        "    {{\n      global const {0}* lanes = CLPREC_IN({0}, {1}) + i * {2};\n      bool same = "
        "true;\n"
        "      for (int lane = 1; lane < {2}; ++lane) same = same && lanes[lane] == lanes[0];\n    "
        "  held[{1}] = !same ? -1",
        word, a, width);
    for (std::size_t k = 0; k < constants.size(); ++k) {
      if (constants[k].argument == a)
        code += fmt::format(" : lanes[0] == {:#x}u ? {}", constants[k].bits, k);
    }
    code += " : -1;\n    }\n";
  }
  // Since `chosen` is volatile, the compiler cannot merge the calls into one on a variable.
  code += fmt::format(
      "    volatile int chosen = -1;\n"
      "    for (int turn = 0; turn < {0} && chosen < 0; ++turn) chosen = held[(i + turn) % {0}];\n",
      arity);
  for (std::size_t k = 0; k < constants.size(); ++k) {
    code +=
        fmt::format("    if (chosen == {}) {{ {} CALL({}, i) }}\n", k,
                    constant_declaration(job, constants[k].argument, constants[k].bits), suffix);
  }
  return code + fmt::format("    if (chosen < 0) {{ CALL({}, i) }}\n", suffix);
}

}  // namespace clprec
