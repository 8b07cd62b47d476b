#include "host/report/older_rules.hpp"

#include <algorithm>

#include "host/model/strictness.hpp"
#include "host/report/diff.hpp"
#include "host/report/saved_call.hpp"
#include "host/report/summary/summary.hpp"
#include "reference/catalogue/catalogue.hpp"

namespace clprec {
namespace {

const Function* function_of(const CaseResult& result) {
  const Format* type = find_format(result.type);
  return type != nullptr ? find_function(result.function, *type, result.width) : nullptr;
}

bool is_tightened_since(int rules, const CaseResult& result) {
  const Function* function = function_of(result);
  return function != nullptr && function->tightened_in > rules;
}

/// How many of a case's witnesses today's rules call certain violations.
std::size_t still_certain(const DeviceInfo& device, const CaseResult& result) {
  return std::count_if(result.witnesses.begin(), result.witnesses.end(), [&](const Witness& w) {
    const std::optional<SavedCall> call = saved_call(device, result, w);
    return !call || call->judged().grade == Grade::certain;
  });
}

/// The case as if it had not got these inputs. Any later kind must be gone already.
void remove_extra(ExtraInputs kind, CaseResult& result) {
  const std::optional<ExtraResults> extra = std::exchange(result.extra(kind), std::nullopt);
  if (!extra) return;
  const auto is_of_kind = [kind](const Witness& w) { return w.found_by == found_by_of(kind); };
  if (std::erase_if(result.witnesses, is_of_kind) != 0 && result.witnesses.empty())
    result.status = result.bound == Bound{}.describe() ? Status::measured : Status::pass;
  result.violations -= std::min(result.violations, extra->violations);
  for (const auto& [rule, count] : extra->findings) {
    if ((result.findings[rule] -= count) == 0) result.findings.erase(rule);
  }
  result.max_ulp = extra->sweep_max_ulp;
  if (result.search) result.search->sweep_max_ulp = result.max_ulp;
  if (result.replayed) result.replayed->sweep_max_ulp = result.max_ulp;
  if (result.worst && result.worst->found_by >= found_by_of(kind)) result.worst.reset();
}

/// The case without what `other` did not check, or what `rules` checked in another way.
CaseResult with_shared_checks(CaseResult result, const CaseResult* other, int rules) {
  if (rules == 1) set_strictness(result, false);  // That version had no disputes.
  std::for_each(all_extra_inputs.rbegin(), all_extra_inputs.rend(), [&](ExtraInputs kind) {
    if (other != nullptr && is_judged(other->status) && !other->extra(kind))
      remove_extra(kind, result);
  });
  result.regions.clear();
  const Function* function = function_of(result);
  if (function != nullptr && function->outputs_changed_in > rules) result.digest.clear();
  return result;
}

/// A witness whose kind of failure the old case cannot have shown. Null if there is none.
const Witness* unseen_witness(const CaseResult* before, const CaseResult& after,
                              bool is_tightened) {
  const bool failed_before = before != nullptr && before->status == Status::fail;
  for (const Witness& witness : after.witnesses) {
    const auto is_new_kind = [&](ExtraInputs kind) {
      return witness.found_by == found_by_of(kind) && !before->extra(kind);
    };
    // A larger error of a known failure is no other failure.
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

CaseChange change_of(ChangeKind kind, const CaseResult* before, const CaseResult& after) {
  CaseChange change{.key = after.key(), .kind = kind};
  if (before != nullptr) change.before = {before->status, before->max_ulp, before->violations};
  change.after = {after.status, after.max_ulp, after.violations};
  return change;
}

}  // namespace

bool holds_under_todays_rules(const Run& run, const DeviceInfo& device, const CaseResult& result) {
  if (run.rules == rules_version || !is_judged(result.status)) return true;
  const std::optional<SavedCall> call =
      result.worst ? saved_call(device, result, *result.worst) : std::nullopt;
  const bool has_same_bound =
      call ? call->rules().bound.describe() == result.bound : result.bound != Bound{}.describe();
  return has_same_bound && !is_tightened_since(run.rules, result) &&
         (run.rules > 1 || result.count_of(Finding::flushed) == 0) &&
         still_certain(device, result) == result.witnesses.size();
}

std::optional<CaseChange> compare_across_rules(const DeviceInfo& old_device,
                                               const CaseResult* before, const CaseResult& after,
                                               InputsAlike inputs, const DiffOptions& options) {
  const int older_rules = std::min(inputs.old_rules, inputs.new_rules);
  const bool got_bound =
      before != nullptr && before->bound == Bound{}.describe() && after.bound != before->bound;
  const bool is_tightened = got_bound || is_tightened_since(older_rules, after);
  const std::optional<CaseResult> old =
      before != nullptr ? std::optional(with_shared_checks(*before, &after, older_rules))
                        : std::nullopt;
  const CaseResult now = with_shared_checks(after, before, older_rules);
  std::optional<CaseChange> change = compare_cases(old ? &*old : nullptr, &now, inputs, options);

  const std::optional<Mode> mode = mode_named(after.mode);
  const Function* function = function_of(after);
  const bool is_new_case = (mode && text_of(*mode).added_in > inputs.old_rules) ||
                           (function != nullptr && function->added_in > inputs.old_rules);
  const bool are_judged = old && is_judged(old->status) && is_judged(now.status);
  const bool same_bits = are_judged && inputs.same && old->inputs == now.inputs &&
                         !old->digest.empty() && old->digest == now.digest &&
                         !(change && change->bits_changed == true);
  // Where no digest tells, a tighter rule explains a failure only if the driver is the same.
  const bool may_be_the_rules =
      are_judged && is_tightened && inputs.same_driver && !(change && change->bits_changed == true);
  // The search and the baseline's calls lie outside the digest.
  const bool has_other_finds =
      std::any_of(now.witnesses.begin(), now.witnesses.end(),
                  [](const Witness& w) { return w.found_by >= FoundBy::search; });
  const bool is_explained =
      (same_bits && !inputs.laxer && !has_other_finds) || may_be_the_rules || is_new_case;
  if (change && change->fails && !is_explained) return change;

  const Witness* unseen = unseen_witness(before, after, is_tightened);
  if (unseen != nullptr || (is_new_case && after.status == Status::error)) {
    const auto bits_changed = change ? change->bits_changed : std::nullopt;
    change = change_of(ChangeKind::newly_checked, before, after);
    change->bits_changed = same_bits ? false : bits_changed;
    change->detail = unseen != nullptr ? failure_text(after, *unseen) : "it ends in an error";
    if (unseen != nullptr) change->replay = unseen->replay;
    return change;
  }
  if (!change || !are_judged) return change;
  const bool was_false_alarm = before->status == Status::fail && after.status != Status::fail &&
                               still_certain(old_device, *before) == 0;
  const bool is_the_rules =
      is_explained && (same_bits || change->fails || change->kind == ChangeKind::grown);
  if (!was_false_alarm && !is_the_rules) return change;

  if (before->status != Status::fail) return std::nullopt;
  const bool still_fails = after.status == Status::fail;
  change = change_of(still_fails ? ChangeKind::known_failure : ChangeKind::no_longer_failing,
                     before, after);
  if (same_bits) change->bits_changed = false;
  if (!still_fails) change->detail = after.disputed.empty() ? "legal" : "disputed";
  return change;
}

}  // namespace clprec
