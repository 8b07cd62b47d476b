#include "host/worker/screen/screen_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/worker/screen/records.hpp"
#include "kernels/sources.hpp"
#include "reference/screen/full_rules.hpp"

namespace clprec {
namespace {

// Each of these writes a struct of kernels/screen as an initializer.

std::string initializer(const portable::Layout& layout) {
  return fmt::format("{{{}, {}, {}}}", layout.bytes, layout.precision, layout.emax);
}

std::string initializer(const portable::Signature& signature) {
  return fmt::format("{{{{{}}}, {{{}}}}}", fmt::join(signature.arguments, ", "),
                     fmt::join(signature.outputs, ", "));
}

std::string initializer(const portable::Ruleset& r) {
  return fmt::format(
      "{{{}, {:a}, {:a}, {}, {}, {}, {}, {}, {}, (int){:#x}U, {}, {}, {}, {{{:#x}UL, {:#x}UL}}}}",
      initializer(r.layout), r.tolerance, r.least_kept_operand, r.other_value, r.missing_nan,
      r.has_bound, r.flushes_results, r.allows_other_zero, r.needs_quiet_nan,
      static_cast<std::uint32_t>(r.nan_integer), r.quotient_mask, r.is_observed, r.owes_overflow,
      r.at_zero[0], r.at_zero[1]);
}

std::string initializer(const portable::Allowance& a) {
  return fmt::format("{{{}, {:a}, {:a}}}", a.form, a.ulps, a.absolute);
}

std::string initializer(const portable::Pieces& p) {
  return fmt::format("{{{}, {}, {:a}, {:a}, {}, {}, {:a}}}", p.arguments, p.is_symmetric, p.least,
                     p.most, initializer(p.inner), initializer(p.outer), p.slope);
}

std::string initializer(const portable::FullRules& r) {
  const std::array flags{r.rounding,
                         r.relaxed,
                         r.finite_only,
                         r.embedded,
                         r.has_infinities,
                         r.keeps_subnormals,
                         r.keeps_subnormal_operands,
                         r.is_before_2_2,
                         r.is_spirv,
                         r.has_prescribed_values,
                         r.has_unsigned_zero,
                         r.has_excuses,
                         r.may_dispute};
  return fmt::format("{{{}, {}, {}, {}, {}, {:a}, {{{}}}, {}}}", initializer(r.common),
                     initializer(r.signature), initializer(r.operand), initializer(r.bound),
                     initializer(r.pieces), r.gross_error, fmt::join(r.parameters, ", "),
                     fmt::join(flags, ", "));
}

}  // namespace

std::string screen_source(const Rules& rules, std::size_t slots) {
  const Function& function = rules.function;
  std::string text(kernels::screen_prelude);
  const auto define = [&text](std::string_view name, const auto& value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  const bool is_full = !PortableScreen::applies_to(rules);
  if (is_full) {
    define("FULL_RULES", initializer(full_rules_of(rules)));
    define("EXPECTATION", fmt::format("expect_{}", expectation_of(rules).name));
  } else {
    define("RULES", initializer(ruleset_of(rules)));
  }
  define("LEVEL", needs_wide_estimates(rules) ? "WIDE_LEVEL" : "NARROW_LEVEL");
  define("SLOTS", slots);
  define("SIGNATURE", initializer(signature_of(rules)));
  define("OPERAND", initializer(layout_of(rules.operand)));
  define("RESULT", initializer(layout_of(rules.format)));
  define("ARGUMENTS", function.arguments.size());
  define("OUTPUTS", function.outputs.size());
  define("LANES", function.spelling.lanes);
  define("SCALARS", function.spelling.scalars);
  for (std::size_t o = 0; o < 2; ++o) {
    const bool has = o < function.outputs.size() && function.outputs[o].screen.has_estimator();
    define(fmt::format("ESTIMATE{}", o),
           fmt::format("estimate_{}", has ? estimator(function.outputs[o].screen).name : "nan"));
  }
  std::vector<Bits> poisons(function.outputs.size());
  for (std::size_t o = 0; o < poisons.size(); ++o)
    poisons[o] = poison_bits(rules.output_bytes(o), 0);
  define("POISONS", fmt::format("{{{:#x}UL}}", fmt::join(poisons, "UL, ")));
  define("SOURCE_RANDOM", static_cast<int>(records::Source::random));
  define("SOURCE_BOXES", static_cast<int>(records::Source::boxes));
  define("MOST_CANDIDATES", records::most_candidates);
  define("MOST_AUDITS", records::most_audits);
  define("MOST_ITEMS", records::most_items);
  text.append(kernels::math_constants).append(kernels::screen);
  text.append(is_full ? kernels::screen_full_verdict : "").append(kernels::screen_make_inputs);
  if (has_curves(rules)) {
    define("WAVE", static_cast<int>(function.outputs[0].screen.wave));
    text.append(kernels::screen_curves);
  }
  return text.append(kernels::screen_judge);
}

std::string operations_source() {
  return std::string(kernels::screen_prelude).append(kernels::screen_operations);
}

}  // namespace clprec
