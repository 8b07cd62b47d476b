#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/measure/value_text.hpp"
#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "host/tools/advise/advice.hpp"

namespace clprec {
namespace {

std::string error_text(std::optional<double> error) {
  return !error               ? "-"
         : *error == 0        ? "0"
         : std::isinf(*error) ? "inf"
                              : fmt::format("{:.1e}", *error);
}

std::string digits_text(std::optional<double> error) {
  return !error        ? "-"
         : *error == 0 ? "all"
                       : fmt::format("{:.1f}", std::max(0.0, -std::log10(*error)));
}

/// How many decimal digits tell the values of a type apart.
int digits_of(TypeChoice type) {
  return distinct_digits(type >= TypeChoice::double_accumulator ? binary64 : binary32);
}

std::string share_text(double share) {
  return share == 0      ? "0"
         : share == 1    ? "all"
         : share < 0.001 ? "<0.1%"
                         : fmt::format("{:.1f}%", std::min(100 * share, 99.9));
}

std::string table(std::vector<Row> rows) {
  for (Row& row : rows) row[0].insert(0, "  ");
  return fmt::format("{}", fmt::join(aligned(rows), ""));
}

std::string point(const std::string& text) { return wrapped(text, "    "); }

std::string formula_table(const Advice& advice, const DeviceAdvice& device) {
  std::vector<Row> rows{{"", "meets", "worst error", "typical", "correct digits", "worst absolute",
                         "misses", "overflow", "underflow", "ns a value"}};
  for (const TypeAdvice& type : device.types) {
    if (!type.problem.empty()) continue;
    const auto share = [&type](std::uint64_t count) {
      return share_text(static_cast<double>(count) / static_cast<double>(type.inputs));
    };
    rows.push_back(
        {std::string(name_of(type.type)), type.meets ? "yes" : "NO", error_text(type.max_rel_error),
         error_text(type.typical_rel_error),
         fmt::format("{}, typically {}", digits_text(type.max_rel_error),
                     digits_text(type.typical_rel_error)),
         error_text(type.max_abs_error),
         type.misses == 0 && !type.meets && advice.sampled ? "by search" : share(type.misses),
         share(type.overflows), share(type.underflows),
         type.kernel_ns == 0 ? "-" : fmt::format("{:.3g}", type.kernel_ns)});
  }
  return rows.size() > 1 ? table(rows) : "";
}

std::string sum_table(const Advice& advice, const DeviceAdvice& device) {
  std::vector<Row> rows{{"", "", "result", "error", "meets", "ms"}};
  for (const TypeAdvice& type : device.types) {
    const std::size_t first = rows.size();
    for (const std::vector<Method>* methods : {&device.methods, &advice.host}) {
      for (const Method& one : *methods) {
        if (one.type != type.type) continue;
        rows.push_back({std::string(rows.size() == first ? name_of(one.type) : ""), one.name,
                        fmt::format("{:.{}g}", one.value, digits_of(one.type)),
                        error_text(one.rel_error), one.meets ? "yes" : "NO",
                        fmt::format("{:.3f}", one.seconds * 1e3)});
      }
    }
  }
  return rows.size() > 1 ? table(rows) : "";
}

std::string miss_text(const Advice& advice, const TypeAdvice& type) {
  std::vector<std::string> stretches;
  for (const InputInterval& stretch : type.missed) {
    const int digits = stretch.high - stretch.low > 0.01 * std::abs(stretch.high) ? 3 : 9;
    const std::string low = fmt::format("{:.{}g}", stretch.low, digits);
    const std::string high = fmt::format("{:.{}g}", stretch.high, digits);
    stretches.push_back(
        low == high ? fmt::format("{} at {}", stretch.variable, low)
                    : fmt::format("{} from {} to {}{}", stretch.variable, low, high,
                                  stretch.share == 0
                                      ? ""
                                      : fmt::format(" ({} of those)", share_text(stretch.share))));
  }
  std::string text = fmt::format("  {} misses the tolerance:\n", name_of(type.type));
  if (!stretches.empty())
    text += point(fmt::format("Where: {}.", fmt::join(at_most(stretches, 8), "; ")));
  if (type.worst) {
    std::string inputs;
    for (std::size_t v = 0; v < advice.variables.size(); ++v)
      inputs += fmt::format("{} = {}, ", advice.variables[v], type.worst->inputs[v]);
    text += point(fmt::format("Worst: {}{}it gives {:.{}g} for {:.{}g}.",
                              inputs.empty() ? "" : "at ", inputs, type.worst->got,
                              digits_of(type.type), type.worst->exact, digits_of(type.type)));
  }
  for (const MissCause& cause : type.causes)
    text += point(fmt::format("Why: {}. {}", cause.text, cause.cure));
  if (type.root_abs_tolerance) {
    text += point(
        fmt::format("It misses only {}. Adding --abs-tolerance {:g} would admit that.",
                    type.misses_in_tail
                        ? "where the result is near zero, and worst in a tail, where it dies away"
                        : "where the result is near zero, so that a relative error says little",
                    *type.root_abs_tolerance));
  }
  return text;
}

std::string portability_text(const TypeAdvice& type) {
  if (!type.estimated_rel_error) return "";
  if (!type.jump.empty())
    return wrapped(fmt::format("{} is known to meet it on this device only: another may round the "
                               "argument of '{}' across a jump.",
                               name_of(type.type), type.jump),
                   "  ");
  if (!type.unbounded.empty()) {
    return wrapped(
        fmt::format(
            "{} is known to meet it on this device only: the specification sets no bound on {}.",
            name_of(type.type), fmt::join(type.unbounded, ", ")),
        "  ");
  }
  return wrapped(fmt::format("{} {}: with each built-in as wrong as the specification allows, the "
                             "estimated error is {}.",
                             name_of(type.type),
                             type.estimated_to_meet ? "should meet it on any conformant device"
                                                    : "may meet it on this device only",
                             error_text(type.estimated_rel_error)),
                 "  ");
}

std::string order_text(const TypeAdvice& type) {
  if (!type.order_abs_spread) return "";
  if (*type.order_abs_spread == 0)
    return fmt::format("  In {}, every order tried gives the same result.\n", name_of(type.type));
  const double spread = type.order_rel_spread.value_or(*type.order_abs_spread);
  return wrapped(
      fmt::format("In {}, the order alone moves the result by {}; between CPU and GPU, allow {} "
                  "{:g} for this data.",
                  name_of(type.type), error_text(spread),
                  type.order_rel_spread ? "a relative" : "an absolute", rounded_up(2 * spread)),
      "  ");
}

std::string heading(const Advice& advice) {
  if (advice.kind == Question::formula) {
    return indented(advice.subject, "") +
           fmt::format("Errors are relative, on {}{}.\n",
                       counted(advice.count, advice.sampled ? "sampled input" : "input"),
                       advice.sampled ? " and a search for the worst" : "");
  }
  return fmt::format("The {} of {}, {} terms, is {:.17g}. Its condition number is {}.\n",
                     advice.kind == Question::sum ? "sum" : "dot product",
                     printable(advice.subject), with_commas(advice.count), *advice.exact,
                     rough(*advice.condition));
}

}  // namespace

std::string summary(const Advice& advice) {
  std::string text = heading(advice);
  for (const std::string& note : advice.notes) text += wrapped(note);
  for (const DeviceAdvice& device : advice.devices) {
    text += "\n" + printable(device_name(device.device)) + "\n" +
            (advice.kind == Question::formula ? formula_table(advice, device)
                                              : sum_table(advice, device));
    bool any_met = false;
    for (const TypeAdvice& type : device.types) {
      if (!type.problem.empty()) {
        text +=
            fmt::format("  ERROR in {}:\n{}", name_of(type.type), indented(type.problem, "    "));
      } else if (!type.meets) {
        text += miss_text(advice, type);
      } else if (!any_met) {
        text += portability_text(type);
        any_met = type.estimated_to_meet;
      }
    }
    for (const TypeAdvice& type : device.types) text += order_text(type);
    if (advice.devices.size() > 1) text += wrapped(device.conclusion, "  ");
  }
  return text + "\n" + unavailable_text(advice.unavailable) + printable(advice.conclusion) + "\n";
}

}  // namespace clprec
