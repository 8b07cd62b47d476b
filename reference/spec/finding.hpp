// What a verdict can say about one result.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clprec {

/// In rising order of gravity: legal, then warnings, a disputed result, and certain violations.
enum class Finding : std::uint8_t {
  none,
  rounded_twice,
  flushed,
  outside_domain,

  free_zero_sign,
  gross_error,

  /// Stands for a violation that only some readings of the specification support.
  disputed,

  zero_sign,
  signalling_nan_returned,
  prescribed,
  integer,
  contracted,
  rounding,
  exact,
  bound,
  wrong_infinity,
  wrong_nan,
  unwritten,
};

struct FindingText {
  std::string_view name;  ///< As in JSON.
  std::string_view meaning;
};

inline constexpr auto finding_texts = std::to_array<FindingText>({
    {"none", "allowed"},
    {"rounded-twice", "not fused, which is legal here"},
    {"flushed", "legal flush to zero"},
    {"outside-domain", "outside the domain"},
    {"free-zero-sign", "zero of the other sign, which is legal here"},
    {"gross-error", "gross error, though no bound applies"},
    {"disputed", "breaks a disputed rule"},
    {"zero-sign", "wrong sign of zero"},
    {"signalling-nan", "a signalling NaN for a quiet one"},
    {"prescribed", "not the prescribed value"},
    {"integer", "wrong integer output"},
    {"contracted", "fused, though FP_CONTRACT is OFF"},
    {"rounding", "not correctly rounded"},
    {"exact", "not the exact value"},
    {"bound", "error over the bound"},
    {"infinity", "wrong or missing infinity"},
    {"nan", "wrong or missing NaN"},
    {"unwritten", "output not written"},
});

inline constexpr std::size_t finding_count = finding_texts.size();
static_assert(finding_count == static_cast<std::size_t>(Finding::unwritten) + 1);

constexpr const FindingText& text_of(Finding finding) {
  return finding_texts.at(static_cast<std::size_t>(finding));
}
/// `none` if no finding has this name.
constexpr Finding finding_named(std::string_view name) {
  for (std::size_t i = 0; i < finding_count; ++i) {
    if (finding_texts.at(i).name == name) return static_cast<Finding>(i);
  }
  return Finding::none;
}
constexpr bool is_violation(Finding finding) { return finding >= Finding::zero_sign; }
/// A violation or a disputed result.
constexpr bool breaks_rule(Finding finding) { return finding >= Finding::disputed; }
/// Whether the error in ulps tells how badly the rule is broken. The error beside a wrong integer
/// or sign is not that rule's, and may be legal.
constexpr bool is_graded_by_error(Finding finding) {
  return finding == Finding::prescribed || finding == Finding::disputed ||
         (finding >= Finding::contracted && finding <= Finding::bound);
}
/// A violation, a disputed result or a warning.
constexpr bool is_reported(Finding finding) { return finding >= Finding::free_zero_sign; }

}  // namespace clprec
