#include "host/worker/screen/screen_source.hpp"

#include <fmt/format.h>

#include "host/worker/screen/records.hpp"
#include "kernels/sources.hpp"

namespace clprec {

std::string screen_source(const Rules& rules, std::size_t slots) {
  const PortableScreen portable_screen(rules);
  const portable::Ruleset& r = portable_screen.ruleset();
  std::string text(kernels::screen_prelude);
  const auto define = [&text](std::string_view name, const auto& value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  define("WIDE", portable_screen.is_wide() ? 1 : 0);
  define("SLOTS", slots);
  define("RULES",
         fmt::format("{{{{{}, {}, {}}}, {:a}, {:a}, {}, {}, {}, {}, {}, {}, (int){:#x}U, "
                     "{{{:#x}UL, {:#x}UL}}}}",
                     r.layout.bytes, r.layout.precision, r.layout.emax, r.tolerance,
                     r.least_kept_operand, r.other_value, r.missing_nan, r.has_bound,
                     r.flushes_results, r.allows_other_zero, r.needs_quiet_nan,
                     static_cast<std::uint32_t>(r.nan_integer), r.at_zero[0], r.at_zero[1]));
  define("SIGNATURE",
         fmt::format("{{{{{}}}, {{{}}}}}", fmt::join(portable_screen.signature().arguments, ", "),
                     fmt::join(portable_screen.signature().outputs, ", ")));
  const std::vector<Output>& outputs = rules.function.outputs;
  define("ESTIMATE0", fmt::format("estimate_{}", estimator(outputs[0].screen).name));
  define("ESTIMATE1", fmt::format("estimate_{}",
                                  outputs.size() > 1 ? estimator(outputs[1].screen).name : "nan"));
  define("POISON_OF_REALS", fmt::format("{:#x}UL", poison_bits(rules.format.bytes, 0)));
  define("POISON_OF_INTEGERS", fmt::format("{:#x}UL", poison_bits(4, 0)));
  define("SOURCE_RANDOM", static_cast<int>(records::Source::random));
  define("SOURCE_BOXES", static_cast<int>(records::Source::boxes));
  define("MOST_CANDIDATES", records::most_candidates);
  define("MOST_AUDITS", records::most_audits);
  define("MOST_ITEMS", records::most_items);
  return text.append(kernels::screen_constants).append(kernels::screen);
}

std::string operations_source() {
  return std::string(kernels::screen_prelude).append(kernels::screen_operations);
}

}  // namespace clprec
