#include "host/precision/line_cause.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace clprec {
namespace {

bool no_site(const Site& /*site*/) { return false; }

bool is_sensitive_built_in(const Site& site) {
  return site.kind == SiteKind::built_in && !has_effect(site.name, Effect::well_conditioned);
}

class LineExaminer {
 public:
  LineExaminer(const LineTrials& trials, const SiteTest& is_own, const OutputErrors& alone)
      : trials_(trials),
        model_(trials.study.model),
        is_own_(is_own),
        squares_(trials.squares_of(alone)) {
    for (const Site* site : model_.all_sites()) {
      if (is_own(*site)) sites_.push_back(site);
    }
  }

  /// `worst` is the error in the output that the line harms most.
  std::pair<LineCause, std::string> cause(const OutputError& worst) const {
    const double roundoff = pow2(-coarsest_format(model_, is_own_).precision);
    if (has([](const Site& site) { return site.recovers_error; }))
      return {
          LineCause::compensation,
          "compensated arithmetic, of which all lines count as this one: change all of it or none"};
    if (worst.is_within(ordinary_roundings * roundoff))
      return {LineCause::rounding, fmt::format("ordinary rounding to {}, of a few ulps",
                                               coarsest_format(model_, is_own_).name)};
    if (worst.norms.has_unmatched() && leaves_range())
      return {LineCause::range,
              "a value overflows or underflows here, and a result becomes infinite or NaN"};
    // A flipped branch moves a few elements far, whereas rounding moves them all a little.
    const bool jumps = worst.changed != 0 || worst.worst > 0.01 ||
                       (worst.worst > 1024 * roundoff && worst.worst > 4 * worst.typical());
    const double of_built_ins = part_of(SiteKind::built_in);
    const double of_constants = part_of(SiteKind::constant);
    if (const Site* flip = jumps ? flipped_choice() : nullptr)
      return {LineCause::branch,
              is_own_(*flip)
                  ? "a branch that flips: rounding changes a comparison or an integer here"
                  : "a branch that flips: rounding here changes a comparison or an integer at " +
                        short_place(flip->line)};
    if (of_constants >= 0.7 && of_constants <= 2)
      return {LineCause::constant, "a rounded constant: the type cannot hold its value"};
    const SumFacts sums = part_of(SiteKind::sum) >= 0.25 ? facts_of_sums() : SumFacts();
    if (sums.accumulates && !(sums.cancels && of_built_ins > 0.5))
      return {LineCause::long_sum, "a running sum: each term is rounded to the size of the total"};
    if (sums.cancels)
      return {LineCause::cancellation, "cancellation: nearly equal numbers are subtracted"};
    if (worst.worst > 0.01 && leaves_range())
      return {LineCause::range, "a value underflows or overflows here, and so loses its digits"};
    std::set<std::string> built_ins;
    for (const Site* site : sites_) {
      if (is_sensitive_built_in(*site)) built_ins.insert(site->name);
    }
    if (of_built_ins >= 0.5 && !built_ins.empty())
      return {LineCause::built_in,
              fmt::format("a built-in: {} errs, or magnifies the rounding of its argument",
                          fmt::join(built_ins, " or "))};
    return {LineCause::rounding, "rounding here, which adds up or which later code magnifies"};
  }

 private:
  struct SumFacts {
    bool cancels = false;
    bool accumulates = false;
  };

  bool has(const SiteTest& test) const {
    return std::any_of(sites_.begin(), sites_.end(),
                       [&test](const Site* site) { return test(*site); });
  }

  SiteTest own_of_kind(SiteKind kind) const {
    return [this, kind](const Site& site) { return is_own_(site) && site.kind == kind; };
  }

  /// The error when only the line's sites of this kind round, over that when all of them do.
  double part_of(SiteKind kind) const {
    return has(own_of_kind(kind))
               ? std::sqrt(trials_.squares_of(trials_.errors_with(own_of_kind(kind))) / squares_)
               : 0;
  }

  /// Whether a site of the line overflows or underflows when the line rounds, and not in double.
  bool leaves_range() const {
    const SiteRecords rounded = trials_.records_with(is_own_, is_own_, watch_bit);
    SiteRecords wide = trials_.records_with(no_site, is_own_, watch_bit);
    return std::any_of(rounded.begin(), rounded.end(), [&wide](const auto& entry) {
      const auto& [site, record] = entry;
      const auto is_new = [&, &site = site, &record = record](RangeEvent event) {
        const auto word = static_cast<std::size_t>(event);
        return record.at(word) != 0 && wide[site].at(word) == 0;
      };
      return is_new(RangeEvent::overflow) || is_new(RangeEvent::underflow);
    });
  }

  /// A comparison or other choice whose outcome changes when the line rounds. Null if none does.
  const Site* flipped_choice() const {
    const SiteTest is_choice = [](const Site& site) { return site.kind == SiteKind::choice; };
    std::vector<const Site*> choices = model_.all_sites();
    std::erase_if(choices, [&](const Site* site) { return !is_choice(*site); });
    if (choices.empty()) return nullptr;
    SiteRecords wide = trials_.records_with(no_site, is_choice, observe_bit);
    SiteRecords rounded = trials_.records_with(is_own_, is_choice, observe_bit);
    const Site* flipped = nullptr;
    for (const Site* site : choices) {
      if (wide[site] != rounded[site] && (flipped == nullptr || is_own_(*site))) flipped = site;
    }
    return flipped;
  }

  SumFacts facts_of_sums() const {
    const SiteRecords records =
        trials_.records_with(no_site, own_of_kind(SiteKind::sum), observe_bit);
    SumFacts facts;
    for (const PrecisionModel::Program& program : model_.programs) {
      for (const Site& site : program.rewritten.sites) {
        if (!records.contains(&site)) continue;
        const Expression& expression = program.flow.expressions[site.expression];
        const auto [sums, cancelling, lopsided] = records.at(&site);
        const bool is_running = expression.reads.contains(expression.destination) &&
                                lopsided > sums / 4 && cancelling < sums / 10;
        facts.accumulates = facts.accumulates || is_running;
        facts.cancels = facts.cancels || (!is_running && cancelling != 0);
      }
    }
    return facts;
  }

  const LineTrials& trials_;
  const PrecisionModel& model_;
  const SiteTest& is_own_;
  double squares_;
  std::vector<const Site*> sites_;
};

}  // namespace

bool can_magnify(const LineTrials& trials, const SiteTest& is_own) {
  const SiteTest is_sum = [&is_own](const Site& site) {
    return is_own(site) && site.kind == SiteKind::sum;
  };
  const std::vector<const Site*> sites = trials.study.model.all_sites();
  if (std::ranges::any_of(sites, [&is_own](const Site* site) {
        return is_own(*site) && (site->kind == SiteKind::choice || is_sensitive_built_in(*site));
      }))
    return true;
  return std::ranges::any_of(sites, [&is_sum](const Site* site) { return is_sum(*site); }) &&
         std::ranges::any_of(trials.records_with(no_site, is_sum, observe_bit),
                             [](const auto& entry) {
                               const auto [sums, cancelling, lopsided] = entry.second;
                               return cancelling != 0;
                             });
}

void explain_line(const LineTrials& trials, const SiteTest& is_own, const OutputErrors& alone,
                  LineFinding& finding) {
  std::tie(finding.how, finding.detail) =
      LineExaminer(trials, is_own, alone).cause(alone[most_harmed(alone)]);
}

}  // namespace clprec
