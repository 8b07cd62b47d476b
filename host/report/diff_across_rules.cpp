// What became of a case between two runs that different versions of the rules judged.
#include <algorithm>
#include <utility>

#include "host/model/strictness.hpp"
#include "host/report/diff.hpp"
#include "host/report/summary/summary.hpp"
#include "reference/spec/function.hpp"

namespace clprec {
namespace {

/// Takes one kind of extra inputs out of a case. Kinds must be removed from the last to the first.
void remove_extra(ExtraInputs kind, CaseResult& result) {
  const std::optional<ExtraResults> extra = std::exchange(result.extra(kind), std::nullopt);
  if (!extra) return;
  const auto is_of_kind = [kind](const Witness& w) { return w.found_by == found_by_of(kind); };
  if (std::erase_if(result.witnesses, is_of_kind) != 0 && result.witnesses.empty())
    result.status = status_without_failure(result);
  result.violations -= std::min(result.violations, extra->violations);
  for (const auto& [rule, count] : extra->findings) {
    if ((result.findings[rule] -= count) == 0) result.findings.erase(rule);
  }
  result.max_ulp = extra->sweep_max_ulp;
  if (result.search) result.search->sweep_max_ulp = result.max_ulp;
  if (result.replayed) result.replayed->sweep_max_ulp = result.max_ulp;
  if (result.worst && result.worst->found_by >= found_by_of(kind)) result.worst.reset();
}

/// The case with only the checks that `other`, the same case in the other run, had too.
CaseResult with_shared_checks(CaseResult result, const CaseResult* other, InputsAlike inputs) {
  if (!inputs.both_know_disputes) set_strictness(result, false);
  std::for_each(all_extra_inputs.rbegin(), all_extra_inputs.rend(), [&](ExtraInputs kind) {
    if (other != nullptr && is_judged(other->status) && !other->extra(kind))
      remove_extra(kind, result);
  });
  result.regions.clear();
  if (result.since_saved.has_other_outputs) result.digest.clear();
  return result;
}

/// A witness of `after` that fails a check which `before` did not have. Null if there is none.
const Witness* unseen_witness(const CaseResult* before, const CaseResult& after,
                              bool is_tightened) {
  const bool failed_before = before != nullptr && before->status == Status::fail;
  for (const Witness& witness : after.witnesses) {
    const auto is_new_kind = [&](ExtraInputs kind) {
      return witness.found_by == found_by_of(kind) && !before->extra(kind);
    };
    // An old witness of the same rule and region makes this a known failure, whatever its error.
    const auto is_known = [&](const Witness& old) {
      return old.rule == witness.rule && (!old.region || old.region == witness.region);
    };
    if (!failed_before ||
        (std::any_of(all_extra_inputs.begin(), all_extra_inputs.end(), is_new_kind) &&
         std::none_of(before->witnesses.begin(), before->witnesses.end(), is_known)) ||
        (is_tightened && after.violations > before->violations))
      return &witness;
  }
  return nullptr;
}

}  // namespace

std::optional<CaseChange> compare_across_rules(const CaseResult* before, const CaseResult& after,
                                               InputsAlike inputs, const DiffOptions& options) {
  const bool is_tightened =
      before != nullptr && (before->since_saved.is_tightened || after.since_saved.is_tightened ||
                            (before->bound == Bound{}.describe() && after.bound != before->bound));
  const std::optional<CaseResult> old =
      before != nullptr ? std::optional(with_shared_checks(*before, &after, inputs)) : std::nullopt;
  const CaseResult now = with_shared_checks(after, before, inputs);
  std::optional<CaseChange> change = compare_cases(old ? &*old : nullptr, &now, inputs, options);

  const bool is_new_case =
      first_rules_with(function_of(after), mode_named(after.mode),
                       inputs.adds_constants && before == nullptr) > inputs.old_rules;
  const bool are_judged = old && is_judged(old->status) && is_judged(now.status);
  const bool same_bits = are_judged && inputs.same && old->inputs == now.inputs &&
                         !old->digest.empty() && old->digest == now.digest &&
                         !(change && change->bits_changed == true);
  // Without equal digests, a tighter rule explains a new failure only if the driver is the same.
  const bool may_be_the_rules =
      are_judged && is_tightened && inputs.same_driver && !(change && change->bits_changed == true);
  // A digest does not cover the results of the search, or of the baseline's replayed calls.
  const bool has_other_finds =
      std::any_of(now.witnesses.begin(), now.witnesses.end(),
                  [](const Witness& w) { return w.found_by >= FoundBy::search; });
  const bool has_code_of_vectors =
      are_judged && inputs.same && inputs.same_driver && old->digest != now.digest &&
      std::ranges::contains(old->since_saved.vector_digests, now.digest);
  const bool is_explained =
      ((same_bits || has_code_of_vectors) && !inputs.laxer && !has_other_finds) ||
      may_be_the_rules || is_new_case;
  if (change && change->fails && !is_explained) return change;

  const Witness* unseen = unseen_witness(before, after, is_tightened);
  if (unseen != nullptr || (is_new_case && after.status == Status::error)) {
    const auto bits_changed = change ? change->bits_changed : std::nullopt;
    change = change_of(ChangeKind::newly_checked, before, &after);
    change->bits_changed = same_bits ? false : bits_changed;
    change->detail = unseen != nullptr ? failure_text(after, *unseen) : "it ends in an error";
    if (unseen != nullptr) change->replay = unseen->replay;
    return change;
  }
  if (!change || !are_judged) return change;
  const bool was_false_alarm = before->status == Status::fail && after.status != Status::fail &&
                               before->since_saved.is_false_alarm;
  const bool is_the_rules =
      is_explained && (same_bits || change->fails || change->kind == ChangeKind::grown);
  if (!was_false_alarm && !is_the_rules) return change;

  if (before->status != Status::fail) return std::nullopt;
  const bool still_fails = after.status == Status::fail;
  change = change_of(still_fails ? ChangeKind::known_failure : ChangeKind::no_longer_failing,
                     before, &after);
  if (same_bits) change->bits_changed = false;
  if (!still_fails) change->detail = after.disputed.empty() ? "legal" : "disputed";
  return change;
}

}  // namespace clprec
