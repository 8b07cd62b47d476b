#include "host/report/older_rules.hpp"

#include <algorithm>

#include "host/model/strictness.hpp"
#include "host/report/diff.hpp"
#include "host/report/saved_call.hpp"
#include "host/report/summary/summary.hpp"
#include "reference/catalogue/catalogue.hpp"

namespace clprec {
namespace {

bool is_tightened_since(int rules, const CaseResult& result) {
  const Function* function = find_function(result.function);
  return function != nullptr && function->tightened_in > rules;
}

/// How many of a case's witnesses today's rules call certain violations.
std::size_t still_certain(const DeviceInfo& device, const CaseResult& result) {
  return std::count_if(result.witnesses.begin(), result.witnesses.end(), [&](const Witness& w) {
    const std::optional<SavedCall> call = saved_call(device, result, w);
    return !call || call->judged().grade == Grade::certain;
  });
}

/// The case as rules_version 1 saw it: without the edges of the range, and without disputes.
CaseResult without_newer_checks(CaseResult result) {
  set_strictness(result, false);
  if (!result.range_edges) return result;
  const bool failed = std::erase_if(result.witnesses, [](const Witness& w) {
                        return w.found_by == FoundBy::range_edges;
                      }) != 0;
  if (failed && result.witnesses.empty())
    result.status = result.bound == Bound{}.describe() ? Status::measured : Status::pass;
  result.violations -= std::min(result.violations, result.range_edges->violations);
  for (const auto& [rule, count] : result.range_edges->findings) {
    if ((result.findings[rule] -= count) == 0) result.findings.erase(rule);
  }
  const std::optional<double> sweep_max = result.range_edges->sweep_max_ulp;
  result.max_ulp = sweep_max;
  if (result.search) result.search->sweep_max_ulp = sweep_max;
  if (result.replayed) result.replayed->sweep_max_ulp = sweep_max;
  if (result.worst && result.worst->found_by != FoundBy::sweep) result.worst.reset();
  result.range_edges.reset();
  return result;
}

/// A witness whose kind of failure the old case cannot have shown. Null if there is none.
const Witness* unseen_witness(const CaseResult* before, const CaseResult& after,
                              bool is_tightened) {
  const bool failed_before = before != nullptr && before->status == Status::fail;
  for (const Witness& witness : after.witnesses) {
    if (!failed_before || witness.found_by == FoundBy::range_edges ||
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
  const Function* function = find_function(result.function);
  const bool lacks_range_edges = function != nullptr && InputSet::has_range_edges(*function) &&
                                 run.input_source == "generated" && !result.exhaustive &&
                                 mode_named(result.mode) != Mode::folded && !result.range_edges;
  return !lacks_range_edges && !is_tightened_since(run.rules, result) &&
         result.count_of(Finding::flushed) == 0 &&
         still_certain(device, result) == result.witnesses.size();
}

std::optional<CaseChange> compare_across_rules(const DeviceInfo& old_device,
                                               const CaseResult* before, const CaseResult& after,
                                               InputsAlike inputs, const DiffOptions& options) {
  const bool is_tightened = is_tightened_since(std::min(inputs.old_rules, inputs.new_rules), after);
  const std::optional<CaseResult> old =
      before != nullptr ? std::optional(without_newer_checks(*before)) : std::nullopt;
  const CaseResult now = without_newer_checks(after);
  std::optional<CaseChange> change = compare_cases(old ? &*old : nullptr, &now, inputs, options);

  const std::optional<Mode> mode = mode_named(after.mode);
  const Format* type = find_format(after.type);
  const Function* function =
      type != nullptr ? find_function(after.function, *type, after.width) : nullptr;
  const bool is_new_case = (mode && text_of(*mode).added_in > inputs.old_rules) ||
                           (function != nullptr && function->added_in > inputs.old_rules);
  const bool are_judged = old && is_judged(old->status) && is_judged(now.status);
  const bool same_bits = are_judged && inputs.same && old->inputs == now.inputs &&
                         !old->digest.empty() && old->digest == now.digest;
  // Where no digest tells, a tighter rule explains a failure only if the driver is the same.
  const bool may_be_the_rules =
      are_judged && is_tightened && inputs.same_driver && !(change && change->bits_changed == true);
  // The search and the baseline's calls lie outside the digest.
  const bool has_other_finds =
      std::any_of(now.witnesses.begin(), now.witnesses.end(),
                  [](const Witness& w) { return w.found_by != FoundBy::sweep; });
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
