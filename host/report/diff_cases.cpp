// What became of one case.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/report/diff.hpp"
#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "reference/check/tally.hpp"

namespace clprec {
namespace {

// A digest cannot tell an unwritten output from a NaN, so equal bits need equal counts of those
// too.

std::uint64_t unwritten_in(const CaseResult& result, ExtraInputs kind) {
  const std::string rule(text_of(Finding::unwritten).name);
  const auto& extra = result.extra(kind);
  return extra && extra->findings.contains(rule) ? extra->findings.at(rule) : 0;
}

std::uint64_t unwritten_in_sweep(const CaseResult& result) {
  std::uint64_t count = result.count_of(Finding::unwritten);
  for (const ExtraInputs kind : all_extra_inputs) count -= unwritten_in(result, kind);
  return count;
}

constexpr const char* now_nondeterministic = "now nondeterministic";

/// Whether one largest error is above another by more than the device screen can resolve.
bool exceeds(std::optional<double> error, std::optional<double> other) {
  return error && other && *error - *other > std::max(1e-4, 1e-9 * *other);
}

/// The largest error of the sweep alone. The search and the baseline's calls differ between runs.
std::optional<double> sweep_max(const CaseResult& c) {
  return c.search ? c.search->sweep_max_ulp : c.replayed ? c.replayed->sweep_max_ulp : c.max_ulp;
}

std::set<std::string> broken_rules(const CaseResult& c) {
  std::set<std::string> rules;
  for (const auto& [rule, count] : c.findings) {
    if (is_violation(finding_named(rule))) rules.insert(rule);
  }
  for (const Witness& witness : c.witnesses) rules.emplace(text_of(witness.finding()).name);
  return rules;
}

std::uint64_t errors_above(const CaseResult& c, double edge) {
  std::uint64_t count = 0;
  for (const HistogramBin& bin : c.histogram)
    count += !bin.up_to || *bin.up_to > edge ? bin.count : 0;
  return count;
}

/// Two judged results of one case.
class Comparison {
 public:
  Comparison(const CaseResult& before, const CaseResult& after, InputsAlike inputs,
             bool effort_is_chosen, CaseChange& change)
      : old_(before),
        new_(after),
        same_(inputs.same && before.inputs == after.inputs),
        same_domain_(inputs.same_domain),
        laxer_(inputs.laxer),
        effort_is_chosen_(effort_is_chosen),
        change_(change) {
    if (same_ && !old_.digest.empty() && !new_.digest.empty())
      change_.bits_changed =
          old_.digest != new_.digest || unwritten_in_sweep(old_) != unwritten_in_sweep(new_) ||
          std::any_of(all_extra_inputs.begin(), all_extra_inputs.end(), [this](ExtraInputs kind) {
            return extras_compare(kind) && (old_.extra(kind)->digest != new_.extra(kind)->digest ||
                                            unwritten_in(old_, kind) != unwritten_in(new_, kind));
          });
  }

  bool extras_compare(ExtraInputs kind) const {
    return same_ && old_.extra(kind) && new_.extra(kind) &&
           old_.extra(kind)->inputs == new_.extra(kind)->inputs;
  }

  /// Whether the largest errors can be compared: the inputs were the same, or both runs tried all.
  bool maxima_compare() const {
    return same_ || (old_.exhaustive && new_.exhaustive && same_domain_);
  }
  bool grew() const { return maxima_compare() && exceeds(sweep_max(new_), sweep_max(old_)); }

  /// Whether a function outside OpenCL has its first gross errors. With no bound, it could not
  /// regress otherwise. A search tries other inputs in each run.
  bool turned_gross() const {
    return new_.standard != Standard::opencl && same_ && !new_.search &&
           change_.bits_changed == true && old_.count_of(Finding::gross_error) == 0 &&
           new_.count_of(Finding::gross_error) != 0;
  }

  /// How errors grew, where that breaks no rule. Empty if they did not.
  std::string growth() const {
    if (grew()) return maxima();
    if (same_ && new_.count_of(Finding::gross_error) > old_.count_of(Finding::gross_error))
      return counts("gross errors", old_.count_of(Finding::gross_error),
                    new_.count_of(Finding::gross_error));
    // In a failing case the failure sets the maximum, so legal errors are compared by histogram.
    for (double edge = 0x1p12;
         same_ && old_.status == Status::fail && new_.status == Status::fail && edge >= 1;
         edge /= 2) {
      const auto legal_above = [edge](const CaseResult& c) {
        return errors_above(c, edge) - std::min(errors_above(c, edge), c.count_of(Finding::bound));
      };
      if (errors_above(new_, edge) > errors_above(old_, edge) &&
          legal_above(new_) > legal_above(old_))
        return counts(fmt::format("errors above {} ulp", edge), errors_above(old_, edge),
                      errors_above(new_, edge));
    }
    return "";
  }

  std::optional<ChangeKind> kind() {
    const bool rules_alone_changed =
        old_.violations > new_.violations && change_.bits_changed == false;
    const bool flushes_more =
        same_ ? new_.count_of(Finding::flushed) > old_.count_of(Finding::flushed)
              : new_.count_of(Finding::flushed) != 0 && old_.count_of(Finding::flushed) == 0;
    const bool is_new_failure = new_.status == Status::fail && old_.status != Status::fail;
    if (laxer_ && !is_new_failure &&
        (rules_alone_changed || flushes_more || old_.bound != new_.bound))
      return say(
          ChangeKind::lost,
          "the device claims less or the options allow more, so it is judged by laxer rules");
    if (rules_alone_changed && new_.status != Status::fail)
      return say(ChangeKind::unconfirmed, "the results are the same, but the rules are not");
    if (new_.status == Status::fail)
      return old_.status == Status::fail ? of_known_failure() : ChangeKind::new_failure;
    if (old_.status == Status::pass && new_.status == Status::measured &&
        (same_ || old_.bound != new_.bound))
      return say(ChangeKind::lost, fmt::format("the bound of {} no longer applies", old_.bound));
    if (old_.status == Status::fail) return of_former_failure();
    if (old_.exhaustive && !new_.exhaustive && same_domain_ && !effort_is_chosen_)
      return say(ChangeKind::lost, "no longer on every input");
    if (!growth().empty()) return say(ChangeKind::grown, growth());
    if (change_.bits_changed != true) return std::nullopt;
    if (exceeds(sweep_max(old_), sweep_max(new_))) return say(ChangeKind::bits, maxima());
    return say(ChangeKind::bits, new_.count_of(Finding::outside_domain) != 0
                                     ? "perhaps only outside the domain, where any result is legal"
                                     : "the largest error is the same");
  }

 private:
  ChangeKind say(ChangeKind kind, std::string detail, const Witness* witness = nullptr) {
    change_.detail = std::move(detail);
    if (witness != nullptr) change_.replay = witness->replay;
    return kind;
  }

  std::string maxima() const {
    return fmt::format("{} to {} ulp{}", ulp_text(sweep_max(old_), 4), ulp_text(sweep_max(new_), 4),
                       new_.bound_ulp ? ", of " + new_.bound : "");
  }

  static std::string counts(const std::string& what, std::uint64_t before, std::uint64_t after) {
    return fmt::format("{} to {} {}", with_commas(before), with_commas(after), what);
  }

  ChangeKind of_former_failure() {
    const bool replayed = new_.replayed && new_.replayed->calls != 0;
    const auto is_met = [this](const Witness& w) {
      return w.index < old_.inputs ||
             std::any_of(
                 all_extra_inputs.begin(), all_extra_inputs.end(),
                 [&](ExtraInputs kind) {
                   return w.found_by == found_by_of(kind) && extras_compare(kind);
                 });
    };
    const bool met_again = same_ && old_.violations != 0 &&
                           std::all_of(old_.witnesses.begin(), old_.witnesses.end(), is_met);
    if (old_.nondeterministic == true)
      return say(ChangeKind::unconfirmed, "it came and went in the baseline too");
    if (!met_again && !replayed && !(new_.exhaustive && same_domain_))
      return say(ChangeKind::unconfirmed,
                 "a run with --baseline would make its failing calls again");
    if (new_.status == Status::measured && old_.bound != new_.bound)
      return say(ChangeKind::lost, fmt::format("the bound of {} no longer applies", old_.bound));
    return say(ChangeKind::fixed, met_again ? counts("violations", old_.violations, 0)
                                            : "the baseline's witnesses now pass");
  }

  ChangeKind of_known_failure() {
    const std::set<std::string> known = broken_rules(old_);
    for (const Witness& witness : new_.witnesses) {
      if (!known.contains(std::string(text_of(witness.finding()).name)))
        return say(ChangeKind::worse, "now also " + failure_text(new_, witness), &witness);
    }
    if (new_.nondeterministic == true && old_.nondeterministic == false)
      return say(ChangeKind::worse, now_nondeterministic);
    if (new_.nondeterministic == true && old_.nondeterministic == true)
      return say(ChangeKind::known_failure, "its figures vary, and are not compared");
    if (const auto kind = by_counts()) return *kind;
    if (const auto kind = by_regions()) return *kind;
    const bool over_bound =
        new_.worst ? new_.worst->status == Status::fail : new_.max_ulp > new_.bound_ulp;
    if (grew() && over_bound)
      return say(ChangeKind::worse, maxima(), new_.worst ? &*new_.worst : nullptr);
    if (const auto kind = by_witnesses()) return *kind;
    if (!growth().empty())
      return say(ChangeKind::grown, growth() + "; it still has its known failure");
    if (same_ && new_.violations < old_.violations)
      return say(ChangeKind::improved, counts("violations", old_.violations, new_.violations));
    if (maxima_compare() && exceeds(sweep_max(old_), sweep_max(new_)) && old_.worst &&
        old_.worst->status == Status::fail)
      return say(ChangeKind::improved, maxima());
    return say(ChangeKind::known_failure, !same_ ? "with other inputs, its figures are not compared"
                                          : change_.bits_changed == true ? "but some bits changed"
                                                                         : "");
  }

  std::optional<ChangeKind> by_counts() {
    // With another seed alone, a count varies by a few times its square root.
    const bool is_far_more =
        same_domain_ && old_.inputs == new_.inputs && new_.violations / 2 > old_.violations + 30;
    if (!same_ && !is_far_more) return std::nullopt;
    if (new_.violations > old_.violations)
      return say(ChangeKind::worse, counts("violations", old_.violations, new_.violations));
    for (const ExtraInputs kind : all_extra_inputs) {
      if (extras_compare(kind) && new_.extra(kind)->violations > old_.extra(kind)->violations)
        return say(ChangeKind::worse,
                   counts(fmt::format("violations {}", name_in(found_by_texts, found_by_of(kind))),
                          old_.extra(kind)->violations, new_.extra(kind)->violations));
    }
    for (const std::string& rule : broken_rules(new_)) {
      const Finding finding = finding_named(rule);
      if (new_.count_of(finding) > old_.count_of(finding))
        return say(ChangeKind::worse, counts(fmt::format("of rule '{}'", rule),
                                             old_.count_of(finding), new_.count_of(finding)));
    }
    // Errors over the bound can grow while the largest stays the same, so compare the histograms.
    for (const HistogramBin& bin : new_.histogram) {
      const double edge = bin.up_to.value_or(0x1p31) / 2;
      if (new_.count_of(Finding::bound) != 0 && new_.bound_ulp && edge >= *new_.bound_ulp &&
          errors_above(new_, edge) > errors_above(old_, edge)) {
        return say(ChangeKind::worse, counts(fmt::format("errors above {} ulp", edge),
                                             errors_above(old_, edge), errors_above(new_, edge)));
      }
    }
    return std::nullopt;
  }

  /// Compares each region by itself, since fewer failures in one could hide new ones in another.
  std::optional<ChangeKind> by_regions() {
    for (const RegionCount& now : new_.regions) {
      if (!same_ || !is_violation(now.rule) || !old_.has_every_region(now.rule)) continue;
      const auto old = std::find_if(old_.regions.begin(), old_.regions.end(), [&](const auto& r) {
        return r.rule == now.rule && r.region == now.region;
      });
      const std::uint64_t before = old != old_.regions.end() ? old->count : 0;
      const std::string what =
          fmt::format("of rule '{}' for {}", text_of(now.rule).name, text_of(now.region).inputs);
      if (now.count > before) return say(ChangeKind::worse, counts(what, before, now.count));
      if (before != 0 && exceeds(now.max_ulp, old->max_ulp))
        return say(ChangeKind::worse, fmt::format("{} to {} ulp {}", ulp_text(old->max_ulp, 2),
                                                  ulp_text(now.max_ulp, 2), what));
    }
    return std::nullopt;
  }

  /// Compares the witnesses, since a new failure can replace an old one without changing any count.
  std::optional<ChangeKind> by_witnesses() {
    for (const Witness& witness : new_.witnesses) {
      std::set<std::uint64_t> listed;
      for (const Witness& old : old_.witnesses) {
        if (old.vector == witness.vector && old.lane == witness.lane &&
            exceeds(witness.ulp, old.ulp)) {
          return say(ChangeKind::worse,
                     fmt::format("{} to {} ulp: {}", ulp_text(old.ulp, 2), ulp_text(witness.ulp, 2),
                                 call_text(new_, witness)),
                     &witness);
        }
        if (old.finding() == witness.finding() && old.index < old_.inputs) listed.insert(old.index);
      }
      // Only a sweep's witnesses have an index. They include its first few of each rule.
      if (!same_ || witness.index >= new_.inputs || new_.count_of(witness.finding()) == 0 ||
          listed.empty() || listed.contains(witness.index))
        continue;
      const auto last_of_first =
          std::next(listed.begin(), std::min(listed.size(), Tally::witnesses_per_finding) - 1);
      if (old_.count_of(witness.finding()) <= listed.size() || witness.index < *last_of_first)
        return say(ChangeKind::worse, "at an input that passed, " + failure_text(new_, witness),
                   &witness);
    }
    return std::nullopt;
  }

  const CaseResult& old_;
  const CaseResult& new_;
  bool same_;
  bool same_domain_;
  bool laxer_;
  bool effort_is_chosen_;
  CaseChange& change_;
};

/// The change of a case that is missing, skipped or in error in at least one of the runs.
std::optional<ChangeKind> without_verdict(const CaseResult* before, const CaseResult* after,
                                          std::string& detail) {
  const Status old_status = before != nullptr ? before->status : Status::skip;
  const Status new_status = after != nullptr ? after->status : Status::skip;
  detail = after == nullptr ? "the case is missing" : std::string(first_line(after->reason));
  if (new_status == Status::fail) return ChangeKind::new_failure;
  if (is_judged(new_status))
    return old_status == Status::error ? ChangeKind::fixed : ChangeKind::added;
  if (old_status != Status::skip && after != nullptr && after->cause == UnjudgedCause::skip_list)
    return ChangeKind::skipped;
  if (is_judged(old_status) || (old_status == Status::error && after == nullptr))
    return ChangeKind::lost;
  if (new_status == Status::skip) return std::nullopt;
  return old_status == Status::error ? ChangeKind::known_error : ChangeKind::new_error;
}

}  // namespace

CaseChange change_of(ChangeKind kind, const CaseResult* before, const CaseResult* after) {
  CaseChange change{.key = (after != nullptr ? after : before)->key(), .kind = kind};
  if (before != nullptr) change.before = {before->status, before->max_ulp, before->violations};
  if (after != nullptr) change.after = {after->status, after->max_ulp, after->violations};
  return change;
}

std::optional<CaseChange> compare_cases(const CaseResult* before, const CaseResult* after,
                                        InputsAlike inputs, const DiffOptions& options) {
  const CaseResult* either = after != nullptr ? after : before;
  if (either == nullptr) return std::nullopt;
  CaseChange change = change_of({}, before, after);
  std::optional<ChangeKind> kind;
  bool grew = false;
  bool turned_gross = false;
  if (before != nullptr && after != nullptr && is_judged(before->status) &&
      is_judged(after->status)) {
    Comparison comparison(*before, *after, inputs, options.effort_is_chosen, change);
    kind = comparison.kind();
    grew = !comparison.growth().empty();
    turned_gross = comparison.turned_gross();
  } else {
    kind = without_verdict(before, after, change.detail);
  }
  if (!kind) return std::nullopt;
  change.kind = *kind;
  if (kind == ChangeKind::new_failure && !either->witnesses.empty()) {
    change.detail = failure_text(*either, either->witnesses.front());
    change.replay = either->witnesses.front().replay;
  }
  if (after != nullptr && after->nondeterministic == true && change.detail != now_nondeterministic)
    change.detail += change.detail.empty() ? "nondeterministic" : " (nondeterministic)";
  change.fails = kind <= ChangeKind::lost || turned_gross || (options.fail_on_growth && grew) ||
                 (options.fail_on_fixed && kind == ChangeKind::fixed) ||
                 (options.fail_on_bits && change.bits_changed == true);
  return change;
}

}  // namespace clprec
