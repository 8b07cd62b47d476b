#include "host/precision/operations.hpp"

#include <fmt/format.h>

#include "host/precision/built_ins.hpp"

namespace clprec {
namespace {

constexpr std::string_view operand_names = "xyzw";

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
        "  if (mode >= CLPREC_LIKE_HALF) r = {};\n",
        lanewise(
            lanes,
            fmt::format("clprec_round(r{{0}}, {}, mode, (ulong)clprec_table[0] << 32 | site, {:d})",
                        lost_part(operation), adds)));
  }
  return {before, after};
}

}  // namespace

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
      parameters, result, before, computation_by_mode(operation, result, has_half), after);
  const auto [entry, is_new] = names_.emplace(body, fmt::format("clprec_{}", names_.size()));
  if (is_new) definitions += fmt::format("CLPREC_SITE {} {}{}", result, entry->second, body);
  return entry->second;
}

}  // namespace clprec
