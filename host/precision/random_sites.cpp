#include "host/precision/random_sites.hpp"

#include <fmt/format.h>

#include <bit>
#include <boost/algorithm/string/replace.hpp>

#include "host/precision/latitude.hpp"
#include "host/precision/operations.hpp"
#include "kernels/sources.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

std::string spelled_type(const SourceType& type) { return vector_name(*type.element, type.lanes); }

SourceType number_type(const Element& element, int lanes) {
  return {SourceType::Form::number, &element, lanes};
}

std::string converted_to(const SourceType& type, std::string_view value) {
  return fmt::format("{}{})", conversion_to(*type.element, type.lanes), value);
}

/// A literal that a device without double can read, unless the element is double.
std::string literal_in(const Element& element, double value) {
  const Format& format = *element.format;
  return fmt::format("({}){:a}{}", element.name, format.round(std::min(value, format.max())),
                     format.narrow() ? "f" : "");
}

std::string rounding_code_for(const Element& element, int lanes) {
  const Format& format = *element.format;
  const auto named = [lanes](const char* name) { return vector_name(*find_element(name), lanes); };
  const auto number = [&format](double value) {
    return fmt::format("{:a}{}", value, format.narrow() ? "f" : "");
  };
  std::string code(kernels::random_rounding);
  for (const auto& [word, text] : std::map<std::string, std::string>{
           {"REAL", vector_name(element, lanes)},
           {"SCALAR", std::string(element.name)},
           {"BITS", vector_name(*find_element(integer_like(element)), lanes)},
           {"UNSIGNED", "u" + vector_name(*find_element(integer_like(element)), lanes)},
           {"EXPONENT_MASK", std::to_string(-(std::int64_t{1} << (format.precision - 1)))},
           {"WORDS", named("uint")},
           {"SINGLE", named("float")},
           {"HALF_WIDTH", std::to_string(4 * element.bytes)},
           {"LEAST_NORMAL", number(format.min_normal())},
           {"LARGEST", number(format.max())},
           {"EPSILON", number(pow2(1 - format.precision))}})
    boost::replace_all(code, word, text);
  return code;
}

/// The call of a built-in, with each floating-point operand passed through `change`.
std::string call_text(const std::vector<std::string>& pieces,
                      const std::vector<SourceType>& operands,
                      const std::function<std::string(const SourceType&, std::string)>& change) {
  std::string text = pieces.at(0);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::string name(1, operand_names.at(i));
    text += (operands[i].is_real() && change ? change(operands[i], name) : name) + pieces.at(i + 1);
  }
  return text;
}

/// The pieces of the call of the accurate function that the built-in stands for, as sin is for
/// native_sin. The others exist only in float.
std::vector<std::string> accurate_pieces(const BuiltInCall& call) {
  return call.spelling(element_of(binary64));
}

}  // namespace

SwapControl RoundingControl::words() const {
  const auto phase = static_cast<std::uint32_t>((std::uint64_t{run} << 32) / runs);
  using enum RoundingWay;
  const unsigned flags = (fuses ? 1 : 0) | (moves_arguments ? 2 : 0) |
                         (way == shaken || way == shaken_back ? 4 : 0) | (way == afresh ? 8 : 0) |
                         (way == unbiased ? 16 : 0) | (way == shaken_back ? 32 : 0);
  const float tiny = way == usual ? 1 / static_cast<float>(std::clamp(runs, 2U, most_strata))
                     : way == exaggerated ? 1
                                          : 0;
  return {seed,
          phase,
          std::bit_cast<std::uint32_t>(tiny),
          first_line,
          lines,
          flags,
          amplitude != 0 ? std::bit_cast<std::uint32_t>(amplitude) : device};
}

std::string RandomSites::helper(std::string_view name, const SourceType& type) {
  types_.emplace(type.element, type.lanes);
  return fmt::format("clprec_{}_{}", name, spelled_type(type));
}

std::string RandomSites::define(const SourceType& result, const std::vector<SourceType>& operands,
                                const std::string& body) {
  std::string parameters;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const SourceType& type = operands[i];
    const SourceType bare = type.inner ? SourceType{.form = type.form, .inner = type.inner}
                                       : number_type(*type.element, type.lanes);
    parameters += ", " + declaration_text(bare, std::string(1, operand_names.at(i)));
  }
  const std::string rest =
      fmt::format("(CLPREC_STATE, uint line{}) {{\n  {}\n}}\n", parameters, body);
  const auto [entry, is_new] =
      names_.emplace(spelled_type(result) + rest, fmt::format("clprec_{}", names_.size()));
  if (is_new)
    functions_ += fmt::format("CLPREC_SITE {} {}{}", spelled_type(result), entry->second, rest);
  return entry->second;
}

std::string RandomSites::define(const SourceType& result, const std::vector<SourceType>& operands,
                                const std::string& plain, const std::string& random,
                                const std::string& imagined) {
  if (style_.form == SiteForm::amplifies)
    return define(result, operands,
                  fmt::format("return {}(clprec, {});", helper("amplified", result), plain));
  if (rounds_at_random()) {
    // Without a branch, a CPU's driver can still run several work-items in one vector.
    return define(result, operands,
                  fmt::format("const {0} plain = {1};\n  const {0} random = {2};\n"
                              "  return CLPREC_ROUNDS(line) ? random : plain;",
                              spelled_type(result), plain, random));
  }
  // OpenCL lets a device flush float and half, but not double.
  const auto flushed = [this](const SourceType& type, const std::string& value) {
    return type.is_real() && type.element->format->narrow()
               ? fmt::format("{}(clprec, {})", helper("flushed", type), value)
               : value;
  };
  std::string body;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::string name(1, operand_names.at(i));
    body += fmt::format("{} = {};\n  ", name, flushed(operands[i], name));
  }
  return define(result, operands, fmt::format("{}return {};", body, flushed(result, imagined)));
}

std::string RandomSites::strayed(const SourceType& type, const Function& function,
                                 const std::string& value,
                                 const std::vector<SourceType>& operands) {
  const Element& element = *type.element;
  const Latitude latitude = latitude_of(function, *element.format, operands.at(0).lanes);
  const bool is_rounded =
      style_.rounds_divide_sqrt && function.rounded_on_request && element.format == &binary32;
  if (!imagines_devices() || latitude.is_none() || is_rounded) return value;
  std::string absolute = literal_in(element, latitude.least_absolute);
  if (latitude.factor != 0) {
    absolute =
        fmt::format("fmax({}, {} * pown({}, {}))", absolute, literal_in(element, latitude.factor),
                    largest_lane(operands, literal_in(element, 0)), latitude.degree);
  }
  const std::string name = spelled_type(type);
  // OpenCL prescribes results such as exp(0) = 1.
  const bool keeps_one = function.prescribed != nullptr && !function.rounded_on_request;
  std::string ulps = fmt::format("({})({})", name, literal_in(element, latitude.ulps));
  if (keeps_one) ulps = fmt::format("({}) == ({})(1) ? ({})(0) : {}", value, name, name, ulps);
  return fmt::format("{}(clprec, line + {}, {}, {}, ({})({}))", helper("stray", type),
                     names_.size() << 16, value, ulps, name, absolute);
}

std::string RandomSites::arithmetic(const SourceType& type, char sign) {
  const std::string plain = fmt::format("x {} y", sign);
  const char* name = sign == '*' ? "product" : sign == '/' ? "quotient" : "sum";
  return define(type, {type, type}, plain,
                fmt::format("{}(clprec, x, {}y)", helper(name, type), sign == '-' ? "-" : ""),
                sign == '/' ? strayed(type, *find_function("div"), plain, {type, type}) : plain);
}

std::string RandomSites::sum_with_product(const SourceType& type, char sign,
                                          bool product_is_first) {
  const char* negation = sign == '-' ? "-" : "";
  const std::string terms =
      fmt::format(fmt::runtime(product_is_first ? "x, y, {}z" : "{}y, z, x"), negation);
  const std::string either =
      fmt::format("? fma({}) : x {} y {} z", terms, product_is_first ? '*' : sign,
                  product_is_first ? sign : '*');
  return define(type, {type, type, type}, "CLPREC_FUSES " + either,
                fmt::format("{}(clprec, {})", helper("fused", type), terms),
                "clprec_device_fuses(clprec, line) " + either);
}

std::string RandomSites::narrowed(const SourceType& from, const SourceType& to,
                                  std::string_view loss_helper) {
  const std::string r = converted_to(to, "wide");
  std::string lost = converted_to(to, fmt::format("wide - {}", converted_to(from, r)));
  if (!loss_helper.empty())
    lost = fmt::format("{}(clprec, {}, x, {})", helper(loss_helper, to), r, lost);
  const SourceType mask = number_type(*find_element(integer_like(*to.element)), to.lanes);
  return fmt::format(
      "{0}(clprec, {1}(clprec, {2}, {3}, 0), {2}, {4}, {5}, convert_u{6}({7}(wide)))",
      helper("ranged", to), helper("round", to), r, lost,
      converted_to(mask, helper("is_finite", from) + "(wide)"),
      converted_to(mask, fmt::format("wide != ({})(0)", spelled_type(from))),
      vector_name(*mask.element, mask.lanes), helper("word", from));
}

/// Statements that compute a built-in from its sums and products, each rounded at random. Empty if
/// it has no such formula. A wider type would hide what a far smaller term loses, and a driver's
/// own smoothstep in double may have only the digits of a float.
std::string RandomSites::in_steps(const BuiltInCall& call,
                                  const std::vector<SourceType>& operands) {
  const SourceType& type = *call.node.type;
  const auto step = [this, &type](const char* name, std::string_view x, std::string_view y) {
    return fmt::format("{}(clprec, {}, {})", helper(name, type), x, y);
  };
  if (call.has(Effect::blends)) {
    const std::string part = fmt::format("({})(z)", spelled_type(type));
    return fmt::format("return {};",
                       step("sum", "x", step("product", step("sum", "y", "-x"), part)));
  }
  if (call.has(Effect::steps_smoothly)) {
    const std::string part =
        step("quotient", step("sum", "z", "-from"), step("sum", "to", "-from"));
    return fmt::format(
        "const {0} from = x, to = y, zero = 0, one = 1, three = 3, t = clamp({1}, zero, one);\n"
        "  return {2};",
        spelled_type(type), part,
        step("product", step("product", "t", "t"), step("sum", "three", "-(t + t)")));
  }
  if (call.has(Effect::multiplies_crosswise)) {
    const auto product = [&step, w = type.lanes == 4 ? "w" : ""](const char* of_x,
                                                                 const char* of_y) {
      return step("product", fmt::format("x.{}{}", of_x, w), fmt::format("y.{}{}", of_y, w));
    };
    return fmt::format("{} r = {};\n  {}return r;", spelled_type(type),
                       step("sum", product("yzx", "zxy"), "-" + product("zxy", "yzx")),
                       type.lanes == 4 ? "r.w = 0;\n  " : "");
  }
  if (!call.has(Effect::sums_products)) return "";
  std::string sum =
      operands[0].lanes == 1 ? step("product", "x", "y") : step("product", "x.s0", "y.s0");
  for (int lane = 1; lane < operands[0].lanes; ++lane)
    sum = step("sum", sum, step("product", fmt::format("x.s{}", lane), fmt::format("y.s{}", lane)));
  return fmt::format("return {};", sum);
}

/// Statements that return the result of a built-in on a line that rounds.
std::string RandomSites::random_call(const BuiltInCall& call,
                                     const std::vector<SourceType>& operands) {
  if (std::string steps = in_steps(call, operands); !steps.empty()) return steps;
  const SourceType& type = *call.node.type;
  const bool stores = operands.back().inner != nullptr;
  const bool has_like_operand = operands[0].is_real() && operands[0].lanes == type.lanes;
  const bool saturates = call.has(Effect::saturates);
  const auto in_range = [&](const std::string& rounded, const std::string& plain) {
    if (!call.has(Effect::leaves_range)) return rounded;
    return fmt::format("{}(clprec, {}, {}, x, {})", helper("ranged_call", type), rounded, plain,
                       operands.size() > 1 && operands[1].is_real() ? "y" : "x");
  };
  const Element* wider = type.element->format == &binary16 ? &element_of(binary32)
                         : type.element->format == &binary32 && style_.has_double
                             ? &element_of(binary64)
                             : nullptr;
  if (wider != nullptr && !stores) {
    const SourceType wide = number_type(*wider, type.lanes);
    const auto widened = [wider](const SourceType& operand, const std::string& name) {
      return converted_to(number_type(*wider, operand.lanes), name);
    };
    const char* loss_helper = saturates ? "saturated_loss" : has_like_operand ? "unseen_loss" : "";
    return fmt::format("const {} wide = {};\n  return {};", spelled_type(wide),
                       call_text(accurate_pieces(call), operands, widened),
                       in_range(narrowed(wide, type, loss_helper), converted_to(type, "wide")));
  }
  // A short result of short operands is taken to be exact, as log2(8) is.
  std::string is_exact = helper("is_short", type) + "(r)";
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].is_real()) continue;
    const std::string test =
        fmt::format("{}({})", helper("is_short", operands[i]), operand_names.at(i));
    if (operands[i].lanes == type.lanes) is_exact += " & " + test;
    if (operands[i].lanes > type.lanes) is_exact += fmt::format(" & all({})", test);
  }
  if (saturates) is_exact = helper("is_zero_or_infinite", type) + "(x)";
  if (has_like_operand)
    is_exact = fmt::format("({}) | {}(clprec, r, x)", is_exact, helper("keeps_limit", type));
  std::string code = fmt::format("const {} r = {};\n  ", spelled_type(type),
                                 call_text(accurate_pieces(call), operands, {}));
  if (stores && operands.back().base().is_real())
    code += fmt::format("*{0} = {1} ? *{0} : {2}(clprec, *{0}, *{0});\n  ",
                        operand_names.at(operands.size() - 1), is_exact, helper("unsure", type));
  const std::string rounded = fmt::format("{} ? r : {}(clprec, r, {})", is_exact,
                                          helper("unsure", type), has_like_operand ? "x" : "r");
  return code + fmt::format("return {};", in_range(rounded, "r"));
}

std::string RandomSites::built_in(const BuiltInCall& call) {
  const SourceType& type = *call.node.type;
  const Function* function = call.function;
  if (function == nullptr || !type.is_real() || function->in_formulas.jumps ||
      function->bound(Type::f32, false).form == Bound::Form::exact)
    return "";
  std::vector<SourceType> operands;
  for (const SyntaxNode& argument : call.arguments) operands.push_back(*argument.type);
  const std::string plain = call_text(call.spelling(*type.element), operands, {});
  if (call.has(Effect::multiplies_and_adds)) {
    return define(type, operands, plain, helper("fused", type) + "(clprec, x, y, z)",
                  may_round_twice(*function)
                      ? "clprec_device_fuses(clprec, line) ? fma(x, y, z) : x * y + z"
                      : plain);
  }
  if (style_.form == SiteForm::amplifies) return define(type, operands, plain, "", "");
  if (imagines_devices()) {
    const std::string accurate = call_text(accurate_pieces(call), operands, {});
    std::string second;
    if (operands.back().inner && operands.back().base().is_real()) {
      const std::string stored = fmt::format("*{}", operand_names.at(operands.size() - 1));
      second = fmt::format("{} = {}; ", stored, strayed(type, *function, stored, operands));
    }
    return define(type, operands, "", "",
                  fmt::format("({{ const {} r = {}; {}{}; }})", spelled_type(type), accurate,
                              second, strayed(type, *function, "r", operands)));
  }
  return define(type, operands,
                fmt::format("if (!CLPREC_ROUNDS(line)) return {};\n  {}", plain,
                            random_call(call, operands)));
}

std::string RandomSites::conversion(const SourceType& from, const Element& to) {
  const SourceType result = number_type(to, from.lanes);
  const int precision = to.format->precision;
  if (from.element == nullptr || imagines_devices() ||
      (from.is_real() ? from.element->bytes <= to.bytes : 8 * from.element->bytes <= precision))
    return "";
  const std::string plain = converted_to(result, "x");
  if (from.is_real()) {
    return define(
        result, {from}, plain,
        fmt::format("({{ const {} wide = x; {}; }})", spelled_type(from), narrowed(from, result)),
        "");
  }
  // The two parts are each exact, if the integer has up to twice the bits of the significand.
  const std::string low = fmt::format(
      "(x & ({})({}))", spelled_type(from),
      (std::uint64_t{1} << std::min(8 * from.element->bytes - precision, precision)) - 1);
  const std::string lost = fmt::format("({} - plain) + {}", converted_to(result, "x - " + low),
                                       converted_to(result, low));
  return define(result, {from}, plain,
                fmt::format("{}(clprec, plain, {}, 0)", helper("round", result), lost), "");
}

std::string RandomSites::rounding_to_half(const SourceType& type) {
  if (style_.form == SiteForm::amplifies)
    return define(type, {type},
                  fmt::format("return {}(clprec, x);", helper("amplified_as_half", type)));
  if (!rounds_at_random()) return "";
  // Beyond the range of half, the neighbours are its largest number and infinity. The store's
  // rounding mode gives either, so each comes up in half of the runs.
  return define(
      type, {type}, "x",
      fmt::format("({{ const {0} size = fmax(fabs(x), {1}), "
                  "step = ldexp(({0})(1), ilogb(size) - 10), steps = x / step, "
                  "noise = {3}(clprec, x), "
                  "beyond = copysign(noise < ({0})(0) ? ({0})({2}) : ({0})(INFINITY), x); "
                  "size < ({0})(65536) ? (steps != rint(steps) ? rint(steps + noise) * step : x) "
                  ": CLPREC_IS_UNBIASED ? x : isfinite(x) ? beyond : x; }})",
                  spelled_type(type), literal_in(*type.element, binary16.min_normal()),
                  literal_in(*type.element, binary16.max()), helper("noise_of_half", type)),
      "");
}

std::string RandomSites::literal(const SourceType& type) {
  if (!rounds_at_random()) return "";
  return define(type, {type, type}, "x",
                fmt::format("{}(clprec, x, y, CLPREC_IS_UNBIASED)", helper("round", type)), "");
}

std::string RandomSites::given(const SourceType& type, bool is_argument) {
  if (!rounds_at_random()) return "";
  return define(type, {type}, "x",
                fmt::format("{} ? {}(clprec, x) : x", is_argument ? "CLPREC_MOVES_ARGUMENTS" : "1",
                            helper("given", type)),
                "");
}

std::string RandomSites::definitions(std::size_t calls) const {
  // Beyond this, a driver's time to build the inlined sites outweighs what they gain.
  constexpr std::size_t most_inlined_calls = 1500;
  std::string code =
      fmt::format("{}#define CLPREC_SITE __attribute__(({}))\n", kernels::random_state,
                  calls <= most_inlined_calls ? "always_inline" : "noinline");
  for (const auto& [element, lanes] : types_) code += rounding_code_for(*element, lanes);
  return code + functions_;
}

}  // namespace clprec
