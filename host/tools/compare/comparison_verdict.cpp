#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/support/terminal.hpp"
#include "host/tools/compare/comparison.hpp"

namespace clprec {
namespace {

std::string allowed_text(const CompareTolerance& allowance) {
  return fmt::format("{:g} ulp{}", allowance.ulp,
                     allowance.rtol == 0 && allowance.atol == 0
                         ? ""
                         : fmt::format(" or {:g} + {:g} * |B|", allowance.atol, allowance.rtol));
}

std::string failure_text(const ArrayComparison& c) {
  const std::string allowed = allowed_text(c.allowance);
  if (!c.logs || c.logs->differing_lines == 0)
    return fmt::format("{} not within {}", counted(c.differences.mismatches, "number", "is", "are"),
                       allowed);
  return fmt::format(
      "the text of {} differs{}", counted(c.logs->differing_lines, "line"),
      c.differences.mismatches == 0
          ? ""
          : fmt::format(", and {} not within {}",
                        counted(c.differences.mismatches, "number", "is", "are"), allowed));
}

/// Why files without a mismatch still do not pass. Empty if they do.
std::string doubt_text(const ArrayComparison& c) {
  const Differences& d = c.differences;
  if (d.elements == 0) return "neither log holds a number, so nothing was compared";
  if (d.elements == d.both_nan) return "every value is NaN, so no number was compared";
  if (!c.logs || c.logs->ambiguous_lines == 0) return "";
  return fmt::format(
      "the verdict on {}, first on line {}, depends on whether a comma is part of a number; add "
      ":decimal-comma or :csv to the logs' names",
      counted(c.logs->ambiguous_lines, "line"), c.logs->first_ambiguous_line);
}

std::string success_text(const ArrayComparison& c) {
  const Differences& d = c.differences;
  std::string text = "all are within " + allowed_text(c.allowance);
  std::vector<std::string> limits(c.limits.begin(), c.limits.end());
  if (c.format != nullptr && d.max_rounded_away != 0) {
    text += fmt::format(" once rounded to {}", c.format->name);
    limits.push_back(fmt::format("unrounded, they differ by up to {:.2e}",
                                 std::max(d.max_rounded_away, d.max_absolute)));
  }
  if (c.too_few_digits) text += ", as far as they are printed";
  if (d.both_nan != 0) limits.push_back(with_commas(d.both_nan) + " are NaN in both");
  return limits.empty() ? text : fmt::format("{}, but {}", text, fmt::join(limits, "; "));
}

}  // namespace

ExitStatus exit_status(const ArrayComparison& c) {
  return c.mismatches() != 0     ? ExitStatus::violation
         : doubt_text(c).empty() ? ExitStatus::good
                                 : ExitStatus::incomplete;
}

std::string verdict_text(const ArrayComparison& c) {
  const ExitStatus status = exit_status(c);
  return status == ExitStatus::good        ? "PASS: " + success_text(c)
         : status == ExitStatus::violation ? "FAIL: " + failure_text(c)
                                           : "UNKNOWN: " + doubt_text(c);
}

}  // namespace clprec
