#include "host/precision/operations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/precision/built_ins.hpp"
#include "host/precision/latitude.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

SourceType plain_type(const SourceType& type, const Element& real) {
  if (type.inner) return {.form = type.form, .inner = type.inner};
  const Element* element = type.is_real()            ? &real
                           : type.element != nullptr ? type.element
                                                     : find_element("long");
  return {SourceType::Form::number, element, type.lanes};
}

/// OpenCL C that sets `r` to the operation's result, computed in the type `element`.
std::string computation(const Operation& operation, const Element& element) {
  const std::vector<std::string> pieces = operation.spelling(element);
  const SourceType result = plain_type(operation.result, element_of(binary64));
  std::string before;
  std::string call = pieces.at(0);
  std::string after;
  for (std::size_t i = 0; i < operation.operands.size(); ++i) {
    const SourceType& type = operation.operands[i];
    const SourceType& base = type.base();
    const char name = operand_names.at(i);
    if (type.is_real()) {
      call += fmt::format("{}{})", conversion_to(element, type.lanes), name);
    } else if (base.is_real()) {
      before = vector_name(element, base.lanes) + " second; ";
      call += "&second";
      after = fmt::format(" *{} = {}second);", name, conversion_to(*base.element, base.lanes));
    } else {
      call += name;
    }
    call += pieces.at(i + 1);
  }
  return fmt::format("{{ {}r = {}{});{} }}", before, conversion_to(*result.element, result.lanes),
                     call, after);
}

std::string computation_by_mode(const Operation& operation, const std::string& result,
                                bool has_half) {
  const std::string in_float = computation(operation, element_of(binary32));
  const std::string in_double = computation(operation, element_of(binary64));
  // Without a branch, PoCL builds cheap operations in half the time, and runs them in a third.
  const bool is_cheap =
      !operation.sign.empty() || operation.spelling(element_of(binary64))[0].empty();
  if (is_cheap && !has_half)
    return fmt::format(
        "{}\n  const {} narrow = r;\n  {}\n  r = mode == CLPREC_IN_FLOAT ? narrow : r;", in_float,
        result, in_double);
  const std::string in_half = has_half ? "\n  else if (mode == CLPREC_IN_HALF) " +
                                             computation(operation, element_of(binary16))
                                       : "";
  return fmt::format("if (mode == CLPREC_IN_FLOAT) {}{}\n  else {}", in_float, in_half, in_double);
}

/// One copy of `form` for each lane, with {0} replaced by the lane's selector, such as ".s3".
std::vector<std::string> for_lanes(int lanes, const std::string& form) {
  std::vector<std::string> texts;
  texts.reserve(lanes);
  for (int lane = 0; lane < lanes; ++lane)
    texts.push_back(fmt::format(fmt::runtime(form), lanes == 1 ? "" : fmt::format(".s{:x}", lane)));
  return texts;
}

std::string lanewise(int lanes, const std::string& form) {
  return fmt::format("({})({})", vector_name(element_of(binary64), lanes),
                     fmt::join(for_lanes(lanes, form), ", "));
}

/// An OpenCL C expression with the sign of what the operation in double rounded away. It is NAN if
/// that is unknown.
std::string lost_part(const Operation& operation) {
  if (operation.sign == "+") return "(x{0} - (r{0} - (r{0} - x{0}))) + (y{0} - (r{0} - x{0}))";
  if (operation.sign == "-") return "(x{0} - (r{0} - (r{0} - x{0}))) - (y{0} + (r{0} - x{0}))";
  if (operation.sign == "*") return "fma(x{0}, y{0}, -r{0})";
  if (operation.sign == "/") return "fma(-r{0}, y{0}, x{0}) / y{0}";
  return operation.is_exact ? "0" : "NAN";
}

/// An OpenCL C expression for the absolute error that `latitude` allows.
std::string absolute_error(const Operation& operation, const Latitude& latitude) {
  if (latitude.factor == 0) return fmt::format("{:a}", latitude.least_absolute);
  return fmt::format("fmax({:a}, {:a} * pown({}, {}))", latitude.least_absolute, latitude.factor,
                     largest_lane(operation.operands, "0.0"), latitude.degree);
}

/// Statements that move the results of a division or a built-in to the edge of its bound.
std::string straying(const Operation& operation, const Function& function,
                     const Latitude& latitude) {
  // OpenCL prescribes results such as exp(0) = 1.
  const bool keeps_one = function.prescribed != nullptr && !function.rounded_on_request;
  const auto moved = [&](const std::string& value, int lanes) {
    return lanewise(
        lanes, fmt::format("clprec_stray(clprec_table, site, {0}{{0}}, {1}, absolute)", value,
                           keeps_one ? fmt::format("{}{{0}} == 1 ? 0.0 : ulps", value) : "ulps"));
  };
  std::string code =
      fmt::format("const double ulps = {:a}, absolute = {}; r = {};", latitude.ulps,
                  absolute_error(operation, latitude), moved("r", operation.result.lanes));
  if (const SourceType& last = operation.operands.back(); last.inner && last.base().is_real()) {
    const int lanes = last.base().lanes;
    code += fmt::format(
        " const {0} second = {1}*{2}); *{2} = {3}{4});", vector_name(element_of(binary64), lanes),
        conversion_to(element_of(binary64), lanes), operand_names.at(operation.operands.size() - 1),
        conversion_to(*last.base().element, lanes), moved("second", lanes));
  }
  return code;
}

/// Statements that turn `r`, the result in double, into one that another device may give.
std::string on_another_device(const Operation& operation) {
  const int lanes = operation.result.lanes;
  const Function* function = operation.sign == "/" ? find_function("div") : operation.function;
  std::string rounding = fmt::format("r = {};", lanewise(lanes, "clprec_nearest(r{0}, mode)"));
  if (operation.term != ProductTerm::none)
    return fmt::format(
        "if ((CLPREC_MODE(site) & CLPREC_CONTRACTION) == 0 || !clprec_fuses(clprec_table[0], site, "
        "{})) {}",
        static_cast<int>(operation.term), rounding);
  if (function == nullptr) return rounding;
  if (may_round_twice(*function))
    return fmt::format("if (!clprec_fuses(clprec_table[0], site, CLPREC_ONLY_TERM)) r = {} + z; {}",
                       lanewise(lanes, "clprec_nearest(x{0} * y{0}, mode)"), rounding);
  const Latitude latitude =
      latitude_of(*function, *operation.result.element->format, operation.operands[0].lanes);
  return latitude.is_none() ? rounding : straying(operation, *function, latitude);
}

/// A call of clprec_check_range for one lane of the result.
std::string range_check(const Operation& operation) {
  std::string are_finite = "1";
  std::string has_zero = "0";
  for (std::size_t i = 0; i < operation.operands.size(); ++i) {
    const SourceType& type = operation.operands[i];
    if (!type.is_real()) continue;
    const bool is_whole = type.lanes != operation.result.lanes;
    const std::string operand = operand_names.at(i) + std::string(is_whole ? "" : "{0}");
    const bool is_vector = is_whole && type.lanes > 1;
    are_finite += fmt::format(" && {}(isfinite({}))", is_vector ? "all" : "", operand);
    has_zero += fmt::format(" || {}({} == 0)", is_vector ? "any" : "", operand);
  }
  const bool only_rounds = operation.operands[0].is_real() && operation.operands.size() == 1 &&
                           operation.spelling(element_of(binary64))[0].empty();
  return fmt::format("clprec_check_range(&CLPREC_MODE(site), r{{0}}, {}, {}, {:d})", are_finite,
                     has_zero, only_rounds || operation.sign == "*" || operation.sign == "/");
}

/// The code that a site runs before and after its operation if CLPREC_FULL is 1.
std::pair<std::string, std::string> full_parts(const Operation& operation) {
  std::string before;
  for (std::size_t i = 0; i < operation.operands.size(); ++i) {
    if (!operation.operands[i].is_real()) continue;
    const char name = operand_names.at(i);
    before += fmt::format(
        "  if (mode == CLPREC_LIKE_HALF) {} = {};\n", name,
        lanewise(operation.operands[i].lanes, fmt::format("clprec_to_half({}{{0}})", name)));
  }
  const int lanes = operation.result.lanes;
  const bool adds = operation.sign == "+" || operation.sign == "-";
  const std::string seen = operation.is_choice ? "clprec_see_choice(&CLPREC_MODE(site), r{0});"
                           : adds ? "clprec_see_sum(&CLPREC_MODE(site), x{0}, y{0}, r{0});"
                           : operation.is_fused
                               ? "clprec_see_sum(&CLPREC_MODE(site), x{0} * y{0}, z{0}, r{0});"
                               : "";
  std::string after = seen.empty()
                          ? ""
                          : fmt::format("  if (CLPREC_MODE(site) & CLPREC_OBSERVE) {{ {} }}\n",
                                        fmt::join(for_lanes(lanes, seen), " "));
  if (operation.result.is_real()) {
    after += fmt::format(
        "#if CLPREC_FLAGS & CLPREC_OTHER_DEVICE\n"
        "  if (CLPREC_MODE(site) & CLPREC_OTHER_DEVICE) {{ {} }} else\n#endif\n"
        "  if (mode >= CLPREC_LIKE_HALF) r = {};\n",
        on_another_device(operation),
        lanewise(
            lanes,
            fmt::format("clprec_round(r{{0}}, {}, mode, (ulong)clprec_table[0] << 32 | site, {:d})",
                        lost_part(operation), adds)));
    after += fmt::format(
        "#if CLPREC_FLAGS & CLPREC_WATCH\n  if (CLPREC_MODE(site) >= CLPREC_WATCH) r = "
        "{};\n#endif\n",
        lanewise(lanes, range_check(operation)));
  }
  return {before, after};
}

}  // namespace

std::string largest_lane(const std::vector<SourceType>& operands, std::string largest) {
  for (std::size_t i = 0; i < operands.size(); ++i) {
    for (const std::string& lane :
         for_lanes(operands[i].lanes, fmt::format("{}{{0}}", operand_names.at(i))))
      largest = fmt::format("fmax({}, fabs({}))", largest, lane);
  }
  return largest;
}

void note_product_terms(const SyntaxNode& node, std::map<const SyntaxNode*, ProductTerm>& terms) {
  const bool adds = node.op == "+" || node.op == "-" || node.op == "+=" || node.op == "-=";
  if (!adds || node.children.size() != 2 || !node.type->is_real()) return;
  const auto is_product = [&node](const SyntaxNode& term) {
    return term.is("BinaryOperator") && term.op == "*" && term.type->element == node.type->element;
  };
  const SyntaxNode& first = node.children[0].bare();
  const SyntaxNode& second = node.children[1].bare();
  if (is_product(first))
    terms[&first] = is_product(second) ? ProductTerm::first : ProductTerm::only;
  if (is_product(second))
    terms[&second] = is_product(first) ? ProductTerm::second : ProductTerm::only;
}

std::string OperationTable::function_for(const Operation& operation) {
  const Element& wide = element_of(binary64);
  std::string parameters;
  bool has_half = operation.result.element == &element_of(binary16);
  for (std::size_t i = 0; i < operation.operands.size(); ++i) {
    const SourceType& type = operation.operands[i];
    parameters +=
        ", " + declaration_text(plain_type(type, wide), std::string(1, operand_names.at(i)));
    has_half = has_half || type.element == &element_of(binary16);
  }
  const std::string result = declaration_text(plain_type(operation.result, wide), "");
  const auto [before, after] = full_parts(operation);
  std::string computed = computation_by_mode(operation, result, has_half);
  if (operation.can_round_to_half)
    computed += fmt::format("\n  if (mode == CLPREC_IN_HALF) r = {};",
                            lanewise(operation.result.lanes, "clprec_to_half(x{0})"));
  const std::string body = fmt::format(
      R"((CLPREC_TABLE, uint site{}) {{
  const uint mode = CLPREC_MODE(site) % CLPREC_OBSERVE;
  {} r;
#if CLPREC_FULL
{}#endif
  {}
#if CLPREC_FULL
{}#endif
  return r;
}}
)",
      parameters, result, before, computed, after);
  const auto [entry, is_new] = names_.emplace(body, fmt::format("clprec_{}", names_.size()));
  if (is_new) definitions += fmt::format("CLPREC_SITE {} {}{}", result, entry->second, body);
  return entry->second;
}

}  // namespace clprec
