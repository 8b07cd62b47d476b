#include "host/model/c_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/numbers/characters.hpp"
#include "reference/numbers/text.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {

LibraryName parse_library_name(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  const bool has_pattern = colon != std::string::npos && text.find('*', colon) != std::string::npos;
  LibraryName name =
      has_pattern ? LibraryName{text.substr(0, colon), text.substr(colon + 1)} : LibraryName{text};
  if (name.file.empty() || std::ranges::count(name.pattern, '*') != 1 ||
      !std::ranges::all_of(name.pattern, [](char c) { return is_word(c) || c == '*'; }))
    throw InputError(
        fmt::format("--library takes FILE.so, or FILE.so:PATTERN with one * for a function's name "
                    "in C, not '{}'",
                    text));
  return name;
}

bool has_c_signature(const Function& function) {
  return function.is_math && (function.is_operator || function.spelling.expression.empty()) &&
         function.arguments[0] == Kind::real;
}

std::string symbol_of(const Job& job, int width, const std::string& pattern) {
  const Function* in_c = find_function(job.function->name, Standard::c);
  const std::string name = in_c != nullptr && !in_c->is_operator
                               ? in_c->spelling.name_in(*job.format)
                               : job.function->name + (job.format == &binary32 ? "f" : "");
  std::string scalar = std::string(pattern).replace(pattern.find('*'), 1, name);
  if (width == 1) return scalar;
#ifdef __x86_64__
  const int bytes = width * job.format->bytes;
  const char instruction_set = bytes == 16 ? 'b' : bytes == 32 ? 'd' : 'e';
#else
  const char instruction_set = 'n';
#endif
  return fmt::format("_ZGV{}N{}{}_{}", instruction_set, width,
                     std::string(job.function->arguments.size(), 'v'), scalar);
}

bool stores_all_outputs_in_c(const Function& function) {
  const Function* in_c = find_function(
      function.accurate_form.empty() ? std::string_view(function.name) : function.accurate_form,
      Standard::c);
  return in_c != nullptr && in_c->spelling.stores_all_outputs;
}

bool returns_pair(const Job& job, const std::string& symbol) {
  return job.function->outputs.size() == 2 && symbol.starts_with("Sleef_");
}

std::string c_type(Kind kind, const Format& format, const Spelling& spelling) {
  if (kind != Kind::real) return std::string(spelling.integer_type);
  return &format == &binary16 ? "__half" : std::string(format.name);
}

std::string c_call(const Job& job, const std::string& callee) {
  const Function& function = *job.function;
  if (callee.empty()) {
    std::string expression = function.spelling.expression;
    constexpr std::string_view scalar = "SCALAR";
    if (const std::size_t at = expression.find(scalar); at != std::string::npos)
      expression.replace(at, scalar.size(), job.format->name);
    return fmt::format("first = {};", expression);
  }
  const std::string arguments = fmt::format(
      "{}", fmt::join(std::string_view("xyz").substr(0, function.arguments.size()), ", "));
  if (function.outputs.size() == 1) return fmt::format("first = {}({});", callee, arguments);
  return stores_all_outputs_in_c(function)
             ? fmt::format("{}({}, &first, &second);", callee, arguments)
             : fmt::format("first = {}({}, &second);", callee, arguments);
}

std::string cuda_kernel(const Job& job, const std::string& name) {
  const Function& function = *job.function;
  const auto type = [&](Kind kind) { return c_type(kind, *job.format, function.spelling); };
  std::string parameters;
  std::string loads;
  std::string stores;
  for (std::size_t a = 0; a < function.arguments.size(); ++a) {
    parameters += fmt::format("const {}* in{}, ", type(function.arguments[a]), a);
    loads += fmt::format("  const {} {} = in{}[i];\n", type(function.arguments[a]), "xyz"[a], a);
  }
  for (std::size_t o = 0; o < function.outputs.size(); ++o) {
    const char* variable = o == 0 ? "first" : "second";
    parameters += fmt::format("{}* out{}, ", type(function.outputs[o].kind), o);
    // An output starts as the marker value in its column, so a missing store shows.
    loads += fmt::format("  {} {} = out{}[i];\n", type(function.outputs[o].kind), variable, o);
    stores += fmt::format("  out{}[i] = {};\n", o, variable);
  }
  return fmt::format(
      "extern \"C\" __global__ void {}({}unsigned count) {{\n"
      "  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
      "  if (i >= count) return;\n{}  {}\n{}}}\n",
      name, parameters, loads, c_call(job, function.spelling.name_in(*job.format)), stores);
}

}  // namespace clprec
