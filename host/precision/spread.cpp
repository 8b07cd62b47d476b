#include "host/precision/spread.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/support/terminal.hpp"

namespace clprec {
namespace {

constexpr std::uint32_t runs_for_spread = 12;
constexpr std::uint32_t runs_for_bias = 6;
/// Rounding does not explain a result that is more than this many spreads from double. The gap
/// above `explained_distance` leaves room for built-ins that err by as much as OpenCL allows.
constexpr double unexplained_distance = 32;

/// How far some results lie from the reference, in units of each element's spread.
struct Deviation {
  double largest = 0;
  std::size_t index = 0;
  double count = 0;
  double squares = 0;
  /// The sum of the distances with upward as positive, and that with away from zero as positive.
  std::array<double, 2> sums{};

  double bias() const {
    return count == 0 ? 0 : std::max(std::abs(sums[0]), std::abs(sums[1])) / count;
  }
};

class SpreadMeter {
 public:
  SpreadMeter(const Study& study, std::size_t output, const StudyProgress& progress)
      : study_(study),
        read_(study.last_read(output)),
        progress_(progress),
        exact_(read_.held.values_in(read_.reference)),
        spread_(exact_.size()) {}

  const std::vector<double>& exact() const { return exact_; }
  const Format* format_at(std::size_t i) const {
    return read_.native->numbers[i % read_.native->numbers.size()].element->format;
  }

  Spread measure() {
    Spread most{.format = format_at(0)};
    for (std::uint32_t seed = 0; seed <= runs_for_spread; ++seed) {
      run(seed, [&](std::size_t i, double got) {
        if (same_value(got, exact_[i])) return;
        const double move = std::isfinite(got - exact_[i]) ? std::abs(got - exact_[i]) : infinity;
        spread_[i] = std::max(spread_[i], move);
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

  void add(std::size_t i, double got, Deviation& deviation) const {
    double distance = same_value(got, exact_[i]) || got == exact_[i] || spread_[i] == infinity
                          ? 0
                          : (got - exact_[i]) / spread_[i];
    if (std::isnan(distance)) distance = infinity;
    if (std::abs(distance) > deviation.largest)
      std::tie(deviation.largest, deviation.index) = std::pair(std::abs(distance), i);
    if (format_at(i) == nullptr || !std::isfinite(distance) || exact_[i] == 0) return;
    deviation.count += 1;
    deviation.squares += distance * distance;
    deviation.sums[0] += distance;
    deviation.sums[1] += exact_[i] < 0 ? -distance : distance;
  }

  /// The largest bias that rounding alone causes. A rounded constant, for one, errs alike
  /// everywhere.
  double bias_of_rounding() const {
    double most = 0;
    for (std::uint32_t i = 0; i <= runs_for_bias; ++i) {
      Deviation deviation;
      run(i == 0 ? 0 : runs_for_spread + i,
          [&](std::size_t at, double got) { add(at, got, deviation); });
      most = std::max(most, deviation.bias());
    }
    return most;
  }

 private:
  /// Replays with random rounding, and passes each value to `take`. Seed 0 runs the user's own
  /// code.
  void run(std::uint32_t seed, const std::function<void(std::size_t, double)>& take) const {
    progress_("rounding at random");
    const Workload& workload = study_.model.workload;
    Replay replay(workload, study_.data,
                  seed == 0 ? as_recorded(workload) : rounded_at_random(study_.model, seed),
                  study_.target);
    replay.run_to(read_.step);
    std::size_t i = 0;
    for_each_part(workload.at<step::Read>(read_.step).range, read_.native->bytes,
                  [&](const BufferRange& part) {
                    for (const double got : replay.values(part, *read_.native)) take(i++, got);
                  });
  }

  const Study& study_;
  const Study::Read& read_;
  const StudyProgress& progress_;
  std::vector<double> exact_;
  std::vector<double> spread_;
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

}  // namespace

void judge_reference(const Study& study, std::size_t place, const Array& array,
                     const StudyProgress& progress, ReferenceFinding& finding,
                     OutputFinding& output) {
  SpreadMeter meter(study, place, progress);
  if (array.size() != meter.exact().size())
    throw InputError(fmt::format("{} has {} values, but {} has {}", finding.file,
                                 with_commas(array.size()), finding.name,
                                 with_commas(meter.exact().size())));
  output.spread = meter.measure();
  meter.allow_for(array.info);
  Deviation found;
  for (std::size_t i = 0; i < array.size(); ++i) meter.add(i, array.values[i], found);
  const double reordering = reordering_allowance(study.model, array.size());
  const std::string element = fmt::format("Element {} is {}, and {} in double", found.index,
                                          array.values[found.index], meter.exact()[found.index]);
  const std::string_view reordered =
      " Another order of the kernel's parallel sum may explain that.";
  if (found.largest > std::max(unexplained_distance, reordering)) {
    finding.verdict = ReferenceVerdict::not_rounding;
    finding.evidence = found.largest == infinity
                           ? element + ", where random rounding never leads."
                           : fmt::format("{}: {:.3g} times as far as random rounding moves it.",
                                         element, found.largest);
    return;
  }
  // The allowed bias has three parts: that of rounding; five standard errors of the mean; and a
  // constant, which is larger if the code calls built-ins, since each library's have a bias.
  const double allowed = 2.5 * meter.bias_of_rounding() +
                         (found.count == 0 ? 0 : 5 * std::sqrt(found.squares) / found.count) +
                         (has_inexact_built_in(study.model) ? 0.5 : 0.25);
  const std::string bias = fmt::format(
      "The values lean one way by {:.2g} times the spread of random rounding, where rounding "
      "explains {:.2g}.",
      found.bias(), allowed);
  if (found.bias() > std::max(1.5 * allowed, reordering)) {
    finding.verdict = ReferenceVerdict::not_rounding;
    finding.evidence = bias;
  } else if (found.largest > explained_distance || found.bias() > allowed) {
    finding.evidence = found.bias() > allowed
                           ? bias
                           : fmt::format("{}: {:.3g} times as far as random rounding moves it.",
                                         element, found.largest);
    finding.evidence +=
        reordering > std::min(found.largest, found.bias()) && reordering > explained_distance
            ? reordered
            : " That is too little to rule rounding out.";
  } else {
    finding.verdict = ReferenceVerdict::rounding;
    finding.evidence = fmt::format(
        "No element is over {:.2g} times as far from double as random rounding moves it, and there "
        "is no bias beyond that of rounding.",
        found.largest);
  }
}

}  // namespace clprec
