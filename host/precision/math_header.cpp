#include "host/precision/math_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "host/os/file.hpp"
#include "host/source/tokens.hpp"
#include "host/support/output_file.hpp"
#include "host/support/text_file.hpp"
#include "kernels/math/sources.hpp"
#include "kernels/sources.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

namespace math = kernels::math;

/// C has no namespaces, so each of the library's names gets a prefix.
using Prefixes = std::map<std::string, std::string, std::less<>>;

std::string with_words(std::string_view text,
                       const std::function<std::string(std::string_view)>& new_word) {
  std::string result;
  std::size_t done = 0;
  for (const std::string_view atom : atoms_of(text)) {
    result.append(text.substr(done, offset_in(text, atom) - done)).append(new_word(atom));
    done = offset_in(text, atom) + atom.size();
  }
  return result.append(text.substr(done));
}

/// The name that a line defines at file scope, if any.
std::string_view name_defined_by(std::string_view line) {
  const std::vector<std::string_view> atoms = atoms_of(line);
  if (atoms.size() < 3 || line.starts_with(' ')) return {};
  if (atoms[0] == "#") return atoms[1] == "define" ? atoms[2] : "";
  if (atoms[0] == "TABLE") return atoms[2];
  if (atoms[0] == "FUNCTION" || atoms[0] == "SHARED") return *(std::ranges::find(atoms, "(") - 1);
  const bool names_type = (atoms[0] == "typedef" || atoms[0] == "}") && atoms.back() == ";";
  return names_type ? atoms[atoms.size() - 2] : "";
}

/// `scope` is a letter or a digit that ends the prefix.
void add_names(std::string_view text, char scope, Prefixes& prefixes) {
  while (!text.empty()) {
    const std::string_view name = name_defined_by(take_line(text));
    if (name.empty() || name.starts_with("clprec_") || name.starts_with("CLPREC_")) continue;
    prefixes[std::string(name)] = fmt::format("clprec{}_", scope);
  }
}

std::string prefixed(std::string_view text, const Prefixes& prefixes) {
  return with_words(text, [&prefixes](std::string_view word) {
    // The macro that defines these pastes their names together.
    const auto found = prefixes.find(word.starts_with("estimate_") ? "ESTIMATE" : word);
    return (found != prefixes.end() ? found->second : "") + std::string(word);
  });
}

/// A copy of `text` for float, and one for double. kernels/math/header/unfused.cl has the rules.
std::string in_both_types(std::string_view text) {
  const auto copy = [text](const std::string& type, const char* ending) {
    return fmt::format("#define BY_TYPE(in_float, in_double) in_{}\n{}#undef BY_TYPE\n", type,
                       with_words(text, [&](std::string_view word) {
                         if (word.starts_with("REAL")) return type + std::string(word.substr(4));
                         if (!word.ends_with("_T")) return std::string(word);
                         return std::string(word.substr(0, word.size() - 2)) + ending;
                       }));
  };
  return copy("float", "f") + "#if HAS_DOUBLE\n" + copy("double", "") + "#endif\n";
}

std::string by_arithmetic(std::string_view with_double, std::string_view without) {
  return fmt::format("#if HAS_DOUBLE\n{}#else\n{}#endif\n", with_double, without);
}

/// C++ has hexadecimal floats only since 2017. Nine digits give the same float.
std::string in_decimal(std::string line) {
  for (std::size_t at = 0; (at = line.find("0x", at)) != std::string::npos; ++at) {
    char* end = nullptr;
    const double value = std::strtod(&line[at], &end);
    const auto size = static_cast<std::size_t>(end - &line[at]);
    if (line.find('p', at) < at + size) line.replace(at, size, fmt::format("{:.8e}", value));
  }
  return line;
}

/// The comments speak of the library's files and names, which the header does not have.
std::string code_alone(std::string_view text) {
  std::string code;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (trimmed(line).starts_with("//") || (line.empty() && code.ends_with("\n\n"))) continue;
    code += in_decimal(std::string(line)) + "\n";
  }
  return code;
}

/// Under CLPREC_OVERLOADS, a float function becomes an overload of the double one.
std::string overloading() {
  std::string lines = "#if defined(CLPREC_OVERLOADS) && HAS_VECTORS\n";
  for (const std::string_view name : header_functions())
    lines += fmt::format("#define clprec_{0}f clprec_{0}\n", name);
  return lines + "#endif\n";
}

std::string library() {
  const std::string start =
      fmt::format("{}{}{}{}{}{}", math::languages, overloading(), in_both_types(math::unfused),
                  by_arithmetic(kernels::math_constants, math::constants_in_integers),
                  by_arithmetic(math::doubles, math::floats), math::common);
  const std::string end = fmt::format(
      "{}{}{}{}#ifdef HAS_PUSHED_WARNINGS\n#pragma GCC diagnostic pop\n#endif\n", math::vectors,
      math::functions, in_both_types(math::formulas), in_both_types(math::sums));
  Prefixes shared;
  add_names(start + "#define LEVEL\n" + end, 'x', shared);
  const auto at_level = [&shared](char level, const std::string& text) {
    Prefixes own = shared;
    add_names(text, level, own);
    return prefixed(fmt::format("#undef LEVEL\n#define LEVEL {}\n", level), shared) +
           prefixed(text, own);
  };
  const std::string in_pairs = fmt::format("{}{}", math::pairs, math::estimates);
  // The deep level seldom runs, so it is compiled to be short.
  return prefixed(start + "#if HAS_DOUBLE\n", shared) + at_level('0', in_pairs) +
         at_level('1', in_pairs) +
         prefixed(
             "#endif\n#undef FUNCTION\n#define FUNCTION INLINED_AT_WILL\n"
             "#undef SERIES_LOOP\n#define SERIES_LOOP NOT_UNROLLED\n",
             shared) +
         at_level('3', fmt::format("{}{}{}", by_arithmetic(math::pairs, math::integers),
                                   math::estimates, math::rounding)) +
         prefixed("#undef FUNCTION\n#define FUNCTION INLINED\n" + end, shared);
}

}  // namespace

const std::set<std::string_view>& header_functions() {
  static const std::set<std::string_view> names{
      "acos",    "acosh",      "acospi", "asin",  "asinh",  "asinpi",    "atan",     "atan2",
      "atan2pi", "atanh",      "atanpi", "cbrt",  "cos",    "cosh",      "cospi",    "cross",
      "degrees", "distance",   "divide", "dot",   "erf",    "erfc",      "exp",      "exp10",
      "exp2",    "expm1",      "fma",    "hypot", "length", "lgamma",    "lgamma_r", "log",
      "log10",   "log1p",      "log2",   "mad",   "mix",    "normalize", "pow",      "pown",
      "powr",    "radians",    "recip",  "rootn", "rsqrt",  "sin",       "sincos",   "sinh",
      "sinpi",   "smoothstep", "sqrt",   "tan",   "tanh",   "tanpi",     "tgamma"};
  return names;
}

bool is_from_math_header(const SyntaxNode& declaration) {
  return declaration.name.starts_with("clprec");
}

bool has_math_header(const SyntaxTree& tree) {
  return std::ranges::contains(tree.declarations, "clprec_sum_valuef", &SyntaxNode::name);
}

const std::string& math_header() {
  static const std::string header =
      fmt::format("{}\n/*\n{}*/\n\n#ifndef CLPREC_MATH_H\n#define CLPREC_MATH_H\n{}\n#endif\n",
                  math::manual, math::licence, code_alone(library()));
  return header;
}

void write_math_header(const std::string& path) {
  const OutputFile file(path, "--header");
  const std::string present = file.is_descriptor() ? "" : os::first_bytes(path, 1 << 14);
  if (!present.empty() && !present.contains("#define CLPREC_MATH_H"))
    throw InputError(
        fmt::format("'{}' is not clprec's header, and --header replaces nothing else; name a new "
                    "file, such as {}",
                    path, math_header_name));
  file.write(math_header());
}

}  // namespace clprec
