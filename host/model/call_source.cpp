#include "host/model/call_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr std::string_view argument_names = "xyz";
constexpr std::string_view loaded_halves = "CLPREC_IN(half, 0)";
constexpr std::string_view stored_halves = "CLPREC_OUT(half, 0)";

/// A buffer's element type. A half that is only loaded or stored is a ushort, needing no extension.
std::string_view column_type(const Job& job, Kind kind, const Format& format) {
  const bool as_bits = job.function->spelling.half_in_memory && format.type == Type::f16;
  return as_bits ? "ushort" : type_name(kind, format);
}

std::string_view argument_type(const Job& job, std::size_t a) {
  return column_type(job, job.function->arguments[a], job.operand_format());
}

std::string_view output_type(const Job& job, std::size_t o) {
  return column_type(job, job.function->outputs[o].kind, job.result_format());
}

std::string expanded(const Job& job, std::string code) {
  code = replaced(std::move(code), "VECTOR", "SCALAR##N");
  code = replaced(std::move(code), "SCALAR", job.format->name);
  code = replaced(std::move(code), "FROM", loaded_halves);
  return replaced(std::move(code), "TO", stored_halves);
}

std::string expression(const Job& job) {
  const Function& function = *job.function;
  if (!function.spelling.expression.empty() && !job.user_code)
    return expanded(job, function.spelling.expression);
  if (job.user_code && job.follows_spelling())
    return job.user_code->name + function.spelling.expression.substr(job.overloaded_name().size());
  const std::size_t count = function.arguments.size() / function.spelling.group();
  const bool has_pointer = function.spelling.lanes == 0 && function.outputs.size() > 1;
  return fmt::format("{}({}{})", job.user_code ? job.user_code->name : function.name,
                     fmt::join(argument_names.substr(0, count), ", "),
                     has_pointer ? ", &second" : "");
}

}  // namespace

PlainCall plain_call(const Job& job, std::string_view from, std::string_view to) {
  const std::string suffix = job.widths.front() == 1 ? "" : std::to_string(job.widths.front());
  const auto plain = [&](std::string code) {
    for (const auto& [word, by] :
         std::initializer_list<std::pair<std::string_view, std::string_view>>{{"##N", suffix},
                                                                              {"##", ""},
                                                                              {loaded_halves, from},
                                                                              {stored_halves, to},
                                                                              {"AT,", "i,"}})
      code = replaced(std::move(code), word, by);
    return code;
  };
  return {job.follows_spelling() ? plain(expanded(job, job.function->spelling.preamble)) : "",
          plain(expression(job)),
          job.follows_spelling() ? plain(expanded(job, job.function->spelling.epilogue)) : ""};
}

std::string literal_source(const Job& job, std::size_t a, Bits bits) {
  const Format& format = job.operand_format();
  const double value = format.decode(bits);
  if (job.function->arguments[a] == Kind::real && std::isfinite(value)) {
    constexpr std::array suffixes{"h", "f", ""};
    return fmt::format("{}{}", to_hex(value), suffixes.at(static_cast<std::size_t>(format.type)));
  }

  return fmt::format("as_{}(({}){:#x}u)", argument_type(job, a),
                     unsigned_name(size_of(job.function->arguments[a], format)), bits);
}

std::string constant_declaration(const Job& job, std::size_t a, Bits bits) {
  const int width = job.widths.front();
  return fmt::format("const {0}{1} {2} = ({0}{1})({3});", argument_type(job, a),
                     width == 1 ? "" : std::to_string(width), argument_names.at(a),
                     literal_source(job, a, bits));
}

bool stores_its_result(const Job& job) {
  const Function& function = *job.function;
  return job.facility() == Facility::image_to_write ||
         (function.spelling.half_in_memory && function.result != nullptr && !job.user_code);
}

std::string signature_of(const Job& job, int width) {
  const Function& function = *job.function;
  const Spelling& spelling = function.spelling;
  const std::string suffix = width == 1 ? "" : std::to_string(width);
  std::vector<std::string> parameters;
  for (std::size_t a = 0; a < function.arguments.size(); a += spelling.group())
    parameters.push_back(
        fmt::format("{}{}", argument_type(job, a), spelling.is_scalar(a) ? "" : suffix));
  if (spelling.lanes == 0 && function.outputs.size() > 1) {
    parameters.push_back(fmt::format("{}{}{}*",
                                     spelling.facility == Facility::global_scratch  ? "global "
                                     : spelling.facility == Facility::local_scratch ? "local "
                                                                                    : "",
                                     output_type(job, 1), suffix));
  }
  const bool gives_scalar = spelling.lanes != 0 && function.outputs.size() == 1;
  return fmt::format("{}{}({})", output_type(job, 0), gives_scalar ? "" : suffix,
                     fmt::join(parameters, ", "));
}

std::string load_source(const Job& job) {
  const Spelling& spelling = job.function->spelling;
  std::string code;
  for (std::size_t a = 0; a < job.function->arguments.size(); a += spelling.group()) {
    const std::string_view type = argument_type(job, a);
    const char name = argument_names.at(a / spelling.group());
    if (spelling.is_scalar(a)) {
      code += fmt::format("const {0} {1} = CLPREC_IN({0}, {2})[i * COUNT]; ", type, name, a);
    } else if (spelling.lanes == 0) {
      code += fmt::format("const {0}##N {1} = CLPREC_GET##N({0}##N, i, CLPREC_IN({0}, {2})); ",
                          type, name, a);
    } else {
      std::vector<std::string> lanes;
      for (std::size_t lane = 0; lane < spelling.lanes; ++lane)
        lanes.push_back(fmt::format("CLPREC_IN({}, {})[i]", type, a + lane));
      code += fmt::format("const {0}##N {1} = ({0}##N)({2}); ", type, name, fmt::join(lanes, ", "));
    }
  }
  return code;
}

std::string call_source(const Job& job) {
  const Function& function = *job.function;
  const std::string_view type = output_type(job, 0);
  const std::string call = expression(job);
  const std::string preamble =
      job.follows_spelling() ? expanded(job, function.spelling.preamble) : "";
  const std::string epilogue =
      job.follows_spelling() ? expanded(job, function.spelling.epilogue) : "";
  if (stores_its_result(job)) return fmt::format("{}{};{}", preamble, call, epilogue);
  if (function.spelling.lanes != 0) {
    if (function.outputs.size() == 1)
      return fmt::format("{}CLPREC_OUT({}, 0)[AT] = {};", preamble, type, call);
    std::string code = fmt::format("{}const {}##N result = {};", preamble, type, call);
    for (std::size_t o = 0; o < function.outputs.size(); ++o)
      code += fmt::format(" CLPREC_OUT({0}, {1})[AT] = result.s{1};", type, o);
    return code;
  }
  std::string first = fmt::format("{0}CLPREC_PUT##N({2}##N, {1}, AT, CLPREC_OUT({2}, 0));{3}",
                                  preamble, call, type, epilogue);
  if (function.outputs.size() == 1) return first;
  // `second` starts as the marker value in its output buffer, so a missing store shows.
  return fmt::format(
      "{0}##N second = CLPREC_GET##N({0}##N, AT, CLPREC_OUT({0}, 1)); {1} "
      "CLPREC_PUT##N({0}##N, second, AT, CLPREC_OUT({0}, 1));",
      output_type(job, 1), first);
}

std::string literal_calls_source(const Job& job) {
  const Spelling& spelling = job.function->spelling;
  const int width = job.widths.front();
  const std::size_t step = spelling.inputs_per_call(width);
  const std::span<const ArgumentBits> literals = job.literals();
  const std::string suffix = width == 1 ? "" : std::to_string(width);
  std::string code = "    volatile int always = 1;\n";
  for (std::size_t first = 0; first < literals.size(); first += step) {
    code += "    if (always) { ";
    for (std::size_t a = 0; a < job.function->arguments.size(); a += spelling.group()) {
      std::vector<std::string> lanes;
      lanes.reserve(width);
      for (int lane = 0; lane < (spelling.is_scalar(a) ? 1 : width); ++lane) {
        lanes.push_back(literal_source(
            job, a, spelling.lanes == 0 ? literals[first + lane][a] : literals[first][a + lane]));
      }
      code += fmt::format("const {0}{1} {2} = ({0}{1})({3}); ", argument_type(job, a),
                          spelling.is_scalar(a) ? "" : suffix,
                          argument_names.at(a / spelling.group()), fmt::join(lanes, ", "));
    }
    code += fmt::format("CALL({}, i * {} + {}) }}\n", suffix, literals.size() / step, first / step);
  }
  return code;
}

}  // namespace clprec
