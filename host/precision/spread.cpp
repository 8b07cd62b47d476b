#include "host/precision/spread.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/precision/line_trials.hpp"
#include "host/precision/other_device.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

constexpr std::uint32_t runs_for_spread = 12;
constexpr std::uint32_t runs_for_bias = 6;
/// Random rounding does not explain a result that is more than this many spreads from double. The
/// gap above `explained_distance` leaves room for another order of operations.
constexpr double unexplained_distance = 32;

/// The element that lies furthest from the reference, in units of its spread.
struct Furthest {
  double distance = 0;
  std::size_t index = 0;

  void add(std::size_t i, double spreads) {
    if (spreads > distance) *this = {spreads, i};
  }
};

/// How far some results lean one way from the reference, in units of each element's spread.
struct Lean {
  double count = 0;
  double squares = 0;
  /// The sum of the distances with upward as positive, and that with away from zero as positive.
  std::array<double, 2> sums{};

  double bias() const {
    return count == 0 ? 0 : std::max(std::abs(sums[0]), std::abs(sums[1])) / count;
  }
  double standard_error() const { return count == 0 ? 0 : std::sqrt(squares) / count; }
};

/// What the imagined devices of other_device.hpp gave.
struct LegalResults {
  /// How far each element went below the reference, and above it. Empty until they have run.
  std::vector<std::array<double, 2>> moves{};
  double bias = 0;
  std::set<const Site*> strayed{};

  double move_toward(std::size_t i, double difference) const {
    return moves.empty() ? 0 : moves[i][difference > 0 ? 1 : 0];
  }
  /// The worst device could move a result this many times as far. With random signs, n errors add
  /// up to the root of their squares, which is at least 1/sqrt(n) of their sum.
  double worst_factor() const { return std::sqrt(std::max<double>(strayed.size(), 1)); }
};

class SpreadMeter {
 public:
  /// In a bias, no element counts as more than `far` spreads away.
  SpreadMeter(const Study& study, std::size_t output, const StudyProgress& progress, double far)
      : study_(study),
        read_(study.last_read(output)),
        progress_(progress),
        far_(far),
        exact_(read_.held.values_in(read_.reference)),
        spread_(exact_.size()),
        is_wild_(exact_.size()) {}

  const std::vector<double>& exact() const { return exact_; }
  double spread_at(std::size_t i) const { return spread_[i]; }
  /// Whether rounding decides if the element is finite. Its spread then has only the finite moves.
  bool is_wild(std::size_t i) const { return is_wild_[i]; }
  const Format* format_at(std::size_t i) const {
    return read_.native->numbers[i % read_.native->numbers.size()].element->format;
  }

  Spread measure() {
    Spread most{.format = format_at(0)};
    for (std::uint32_t seed = 0; seed <= runs_for_spread; ++seed) {
      run(at_random(seed), [&](std::size_t i, double got) {
        if (same_value(got, exact_[i])) return;
        const double move = std::isfinite(got - exact_[i]) ? std::abs(got - exact_[i]) : infinity;
        if (move == infinity) is_wild_[i] = true;
        if (move != infinity) spread_[i] = std::max(spread_[i], move);
        most.absolute = std::max(most.absolute, move);
        most.ulps =
            std::max(most.ulps, format_at(i) != nullptr ? move / format_at(i)->spacing_at(exact_[i])
                                                        : infinity);
      });
    }
    return most;
  }

  /// Widens each spread to at least half a unit in the last place that the file prints or stores.
  void allow_for(const ArrayInfo& info) {
    const PrintedDigits& printed = info.printed;
    for (std::size_t i = 0; i < exact_.size(); ++i) {
      if (format_at(i) == nullptr || !std::isfinite(exact_[i])) continue;
      double step = format_at(i)->spacing_at(exact_[i]);
      if (info.element != nullptr && info.element->format != nullptr)
        step = std::max(step, info.element->format->spacing_at(exact_[i]));
      if (info.element == nullptr && !printed.are_all_whole()) {
        step = std::max(
            {step, std::pow(10.0, std::floor(std::log10(std::abs(exact_[i]))) + 1 - printed.digits),
             printed.has_exponents ? 0 : std::pow(10.0, -printed.decimals)});
      }
      spread_[i] = std::max(spread_[i], step / 2);
    }
  }

  /// How many spreads `got` lies above the reference.
  double distance_at(std::size_t i, double got) const {
    if (same_value(got, exact_[i]) || got == exact_[i]) return 0;
    const double distance = (got - exact_[i]) / spread_[i];
    return std::isnan(distance) ? infinity : distance;
  }

  void add(std::size_t i, double got, Lean& lean) const {
    const double whole = distance_at(i, got);
    if (format_at(i) == nullptr || !std::isfinite(whole) || exact_[i] == 0 || is_wild_[i]) return;
    const double distance = std::clamp(whole, -far_, far_);
    lean.count += 1;
    lean.squares += distance * distance;
    lean.sums[0] += distance;
    lean.sums[1] += exact_[i] < 0 ? -distance : distance;
  }

  /// The largest bias that rounding alone causes. A rounded constant, for one, errs alike
  /// everywhere.
  double bias_of_rounding() const {
    double most = 0;
    for (std::uint32_t i = 0; i <= runs_for_bias; ++i) {
      Lean lean;
      run(at_random(i == 0 ? 0 : runs_for_spread + i),
          [&](std::size_t at, double got) { add(at, got, lean); });
      most = std::max(most, lean.bias());
    }
    return most;
  }

  LegalResults try_other_devices(UnboundedBuiltIns unbounded) const {
    LegalResults legal{std::vector<std::array<double, 2>>(exact_.size())};
    for (std::uint32_t number = 1; number <= other_devices; ++number) {
      progress_("computing as another device may");
      Lean lean;
      const auto take = [&](std::size_t i, double got) {
        add(i, got, lean);
        if (same_value(got, exact_[i])) return;
        auto& [below, above] = legal.moves[i];
        if (!std::isfinite(got - exact_[i])) below = above = infinity;
        below = std::max(below, exact_[i] - got);
        above = std::max(above, got - exact_[i]);
      };
      run(on_other_device(study_.model, number, unbounded), take, [&](Replay& replay) {
        for (const auto& [site, record] : records_of(study_.model, replay))
          legal.strayed.insert(site);
      });
      legal.bias = std::max(legal.bias, lean.bias());
    }
    return legal;
  }

 private:
  /// The variant with random rounding. Seed 0 gives the user's own code.
  WorkloadVariant at_random(std::uint32_t seed) const {
    progress_("rounding at random");
    return seed == 0 ? as_recorded(study_.model.workload) : rounded_at_random(study_.model, seed);
  }

  /// Replays a variant, passes each value to `take`, and then the replay to `after`.
  void run(WorkloadVariant variant, const std::function<void(std::size_t, double)>& take,
           const std::function<void(Replay&)>& after = {}) const {
    const Workload& workload = study_.model.workload;
    Replay replay(workload, study_.data, std::move(variant), study_.target);
    replay.run_to(read_.step);
    std::size_t i = 0;
    for_each_part(workload.at<step::Read>(read_.step).range, read_.native->bytes,
                  [&](const BufferRange& part) {
                    for (const double got : replay.values(part, *read_.native)) take(i++, got);
                  });
    if (after) after(replay);
  }

  const Study& study_;
  const Study::Read& read_;
  const StudyProgress& progress_;
  double far_;
  std::vector<double> exact_;
  std::vector<double> spread_;
  std::vector<bool> is_wild_;
};

/// The distance, in spreads, that another order of summation may explain. If work-items add their
/// numbers up together, a host that adds them one by one may err by up to an ulp for every few
/// terms.
double reordering_allowance(const PrecisionModel& model, std::size_t results) {
  bool shares = false;
  for (const PrecisionModel::Program& program : model.programs) {
    visit_built_in_calls(program.flow, [&shares](const BuiltInCall& call) {
      shares = shares || call.has(Effect::joins_work_items);
    });
  }
  double terms = 0;
  for (const auto* write : model.workload.all<step::Write>())
    terms = std::max(terms, static_cast<double>(write->range.bytes) / 4);
  for (const auto* launch : model.workload.all<step::Launch>())
    terms = std::max(terms, static_cast<double>(launch->global.at(0)));
  return shares ? terms / static_cast<double>(results) / 4 : 0;
}

bool has_inexact_built_in(const PrecisionModel& model) {
  return std::any_of(
      model.programs.begin(), model.programs.end(), [](const PrecisionModel::Program& program) {
        const std::vector<Site>& sites = program.rewritten.sites;
        return std::any_of(sites.begin(), sites.end(),
                           [](const Site& site) { return site.kind == SiteKind::built_in; });
      });
}

class ReferenceJudge {
 public:
  ReferenceJudge(const PrecisionModel& model, const SpreadMeter& meter, const Array& array,
                 double reordering)
      : meter_(meter), array_(array), reordering_(reordering) {
    for (std::size_t i = 0; i < array.size(); ++i) meter.add(i, array.values[i], lean_);
    // The bias that is allowed has three parts: that of rounding; five standard errors of the mean;
    // and a constant, which is larger if the code calls built-ins, since each library's have a
    // bias.
    allowed_bias_ = 2.5 * meter.bias_of_rounding() + 5 * lean_.standard_error() +
                    (has_inexact_built_in(model) ? 0.5 : 0.25);
  }

  /// The verdict and its evidence, if a device may give `legal` besides what random rounding gives.
  std::pair<ReferenceVerdict, std::string> judge(const LegalResults& legal) const {
    const Furthest illegal = furthest_beyond(legal, legal.worst_factor(), explained_distance, true);
    if (illegal.distance > std::max(unexplained_distance, reordering_))
      return {ReferenceVerdict::not_rounding, element_text(illegal)};
    const double allowed = std::max(allowed_bias_, legal.bias + 5 * lean_.standard_error());
    const std::string bias = fmt::format(
        "The values lean one way by {:.2g} times the spread of random rounding, where rounding "
        "explains {:.2g}.",
        lean_.bias(), allowed);
    if (lean_.bias() > std::max({1.5 * allowed, legal.worst_factor() * legal.bias, reordering_}))
      return {ReferenceVerdict::not_rounding, bias};
    const Furthest found = furthest_beyond(legal, 1, 1, false);
    if (found.distance <= explained_distance && lean_.bias() <= allowed)
      return {ReferenceVerdict::rounding,
              fmt::format("No element is over {:.2g} times as far from double as random rounding "
                          "moves it, and there is no bias beyond that of rounding.",
                          found.distance)};
    const bool may_be_order =
        reordering_ > std::min(found.distance, lean_.bias()) && reordering_ > explained_distance;
    return {ReferenceVerdict::unknown,
            (lean_.bias() > allowed ? bias : element_text(found)) +
                (may_be_order ? " Another order of the kernel's parallel sum may explain that."
                              : " That is too little to rule rounding out.")};
  }

 private:
  /// Of the elements that are further from double than `factor` times their legal move and
  /// `spreads` more, the furthest. Where rounding can give a NaN or an infinity, any such value is
  /// explained. A finite one is not, but it is no proof of a fault, so `wants_proof` leaves it out.
  Furthest furthest_beyond(const LegalResults& legal, double factor, double spreads,
                           bool wants_proof) const {
    Furthest found;
    for (std::size_t i = 0; i < array_.size(); ++i) {
      const double difference = array_.values[i] - meter_.exact()[i];
      const double move = legal.move_toward(i, difference);
      const bool is_wild = move == infinity || meter_.is_wild(i);
      if (is_wild && (wants_proof || !std::isfinite(array_.values[i]))) continue;
      const bool is_legal = move > 0 && move != infinity &&
                            std::abs(difference) <= factor * move + spreads * meter_.spread_at(i);
      if (!is_legal) found.add(i, std::abs(meter_.distance_at(i, array_.values[i])));
    }
    return found;
  }

  std::string element_text(const Furthest& found) const {
    return fmt::format(
        "Element {} is {}, and {} in double{}", found.index, array_.values[found.index],
        meter_.exact()[found.index],
        found.distance == infinity
            ? ", where random rounding never leads."
            : fmt::format(": {:.3g} times as far as random rounding moves it.", found.distance));
  }

  const SpreadMeter& meter_;
  const Array& array_;
  double reordering_;
  Lean lean_;
  double allowed_bias_ = 0;
};

/// Judges again, with what OpenCL allows another device, an array that random rounding does not
/// explain.
void allow_other_devices(const PrecisionModel& model, const ReferenceJudge& judge,
                         const SpreadMeter& meter, ReferenceFinding& finding) {
  std::tie(finding.verdict, finding.evidence) =
      judge.judge(meter.try_other_devices(UnboundedBuiltIns::exact));
  if (finding.verdict == ReferenceVerdict::rounding)
    finding.evidence =
        "Another device may give these values: they lie within what contraction, and divisions and "
        "built-ins that err as far as OpenCL allows, make of these inputs.";
  if (finding.verdict != ReferenceVerdict::not_rounding) return;
  finding.evidence += " Neither contraction nor the bounds that OpenCL sets explain that.";
  std::set<std::string> unbounded;
  for (const PrecisionModel::Program& program : model.programs) {
    for (const Site& site : program.rewritten.sites) {
      if (is_unbounded(site)) unbounded.insert(site.name);
    }
  }
  if (unbounded.empty()) return;
  finding.evidence += fmt::format(" It sets none for {}", fmt::join(unbounded, " or "));
  if (judge.judge(meter.try_other_devices(UnboundedBuiltIns::assumed)).first ==
      ReferenceVerdict::not_rounding) {
    finding.evidence += ", but an error in half of the digits would not be enough.";
  } else {
    finding.verdict = ReferenceVerdict::unknown;
    finding.evidence += ", whose error on another device may explain it.";
  }
}

}  // namespace

void judge_reference(const Study& study, std::size_t place, const Array& array,
                     const StudyProgress& progress, ReferenceFinding& finding,
                     OutputFinding& output) {
  const double reordering = reordering_allowance(study.model, array.size());
  // One element that took another branch must not outweigh all others in a bias. Twice the limit
  // for an element leaves room for a bias that exceeds `reordering`.
  SpreadMeter meter(study, place, progress, 2 * std::max(unexplained_distance, reordering));
  if (array.size() != meter.exact().size())
    throw InputError(fmt::format("{} has {} values, but {} has {}", finding.file,
                                 with_commas(array.size()), finding.name,
                                 with_commas(meter.exact().size())));
  output.spread = meter.measure();
  for (std::size_t i = 0; i < array.size(); ++i) {
    if (meter.format_at(i) != nullptr || !(std::abs(array.values[i]) >= 0x1p53)) continue;
    finding.evidence =
        fmt::format("Element {} is an integer of 2^53 or more; use clprec compare.", i);
    return;
  }
  meter.allow_for(array.info);
  const ReferenceJudge judge(study.model, meter, array, reordering);
  std::tie(finding.verdict, finding.evidence) = judge.judge({});
  if (finding.verdict != ReferenceVerdict::rounding)
    allow_other_devices(study.model, judge, meter, finding);
}

}  // namespace clprec
