#include "host/tools/advise/formula_trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/measure/value_text.hpp"
#include "host/tools/advise/formula_runner.hpp"
#include "host/tools/advise/singularity.hpp"
#include "host/tools/advise/tails.hpp"

namespace clprec {
namespace {

constexpr int search_rounds = 10;
constexpr std::size_t search_centres = 8;
constexpr std::size_t curve_points = 64;
constexpr std::size_t most_stretches = 4;

/// A sample whose exact value is known, and the device's result for it.
struct JudgedSample {
  const Samples* samples;
  std::size_t place;
  double got;
  /// The error divided by the tolerance: the relative or the absolute one, whichever is more
  /// lenient.
  double excess;
  bool misses;

  std::span<const double> inputs() const { return samples->row(place); }
  const FormulaTruth& truth() const { return samples->truths[place]; }
  double relative() const { return truth().result.relative_error(got); }
  double absolute() const { return truth().result.absolute_error(got); }
};

double median_of(std::vector<double> values) {
  if (values.empty()) return 0;
  std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
  return values[values.size() / 2];
}

std::unique_ptr<FormulaRunner> runner_for(const Target& target, const Formula& formula,
                                          const Format& type) {
  const Standard standard = target.info.standard;
  for (const Node& node : formula.nodes) {
    if (node.kind == Node::Kind::call && form_in(*node.symbol.function, type, standard) == nullptr)
      throw LacksFunction(text_of(standard).title, node.symbol.function->name);
  }
  return (target.info.api == Api::host ? formula_calls : formula_kernel)(target, formula, type);
}

class FormulaTrial {
 public:
  FormulaTrial(const FormulaQuestion& question, const Formula& formula, const Target& target,
               const Format& type)
      : question_(question),
        setting_{formula, type, target.info.traits(type), question.tolerance, target.info.standard},
        runner_(runner_for(target, formula, type)),
        advice_{choice_of(type)} {}

  TypeAdvice run(const std::vector<double>& hard_inputs) {
    judge(question_.samples);
    std::vector<double> errors;
    std::vector<double> sizes;
    for (const JudgedSample& one : judged_) {
      sizes.push_back(std::abs(one.truth().result.value()));
      errors.push_back(one.relative());
    }
    if (!errors.empty()) advice_.typical_rel_error = median_of(std::move(errors));
    advice_.kernel_ns = runner_->nanoseconds(question_.samples);
    const std::size_t spread = judged_.size();
    count();
    if (question_.sampler && !hard_inputs.empty())
      judge(searched_.emplace_back(samples_at(setting_.formula, hard_inputs)));
    if (question_.sampler) {
      search(*question_.sampler);
      try_what_sampling_misses(*question_.sampler);
    }
    find_maxima();
    for (std::size_t v = 0; v < setting_.formula.variables.size(); ++v) locate(v, spread);
    advice_.meets ? estimate(spread) : explain(median_of(std::move(sizes)));
    return advice_;
  }

 private:
  /// Whether a sample next to zero leaves the type's range. Such a sample is skipped, since every
  /// type underflows near enough to zero.
  bool is_tiny_and_out_of_range(const Samples& samples, std::size_t i) const {
    const FormulaTruth& truth = samples.truths[i];
    return question_.sampler && question_.sampler->is_tiny(samples.row(i)) &&
           (truth.smallest < setting_.type.emin || truth.largest > setting_.type.emax);
  }

  bool has_miss() const {
    return std::any_of(judged_.begin(), judged_.end(),
                       [](const JudgedSample& one) { return one.misses; });
  }

  /// Tries inputs beside jumps, and then next to zero. A type that already misses the tolerance is
  /// better explained by the more usual inputs at which it does.
  void try_what_sampling_misses(Sampler sampler) {
    const std::size_t count = std::max<std::size_t>(question_.samples.size() / 64, 64);
    for (const std::vector<double>& inputs :
         {question_.jumps.inputs, sampler.tiny(count, setting_.type.min_normal())}) {
      if (!inputs.empty() && !has_miss())
        judge(searched_.emplace_back(samples_at(setting_.formula, inputs)));
    }
  }

  void judge(const Samples& samples) {
    const Tolerance& tolerance = question_.tolerance;
    const std::vector<double> results = runner_->results(samples);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const ExactValue& exact = samples.truths[i].result;
      if (!exact.is_known() || is_tiny_and_out_of_range(samples, i)) continue;
      JudgedSample one{&samples, i, results[i], infinity, !tolerance.admits(exact, results[i])};
      const auto over = [](double error, double limit) {
        return error == 0 ? 0 : error / std::max(limit, 1e-300);
      };
      if (tolerance.relative) one.excess = over(one.relative(), *tolerance.relative);
      if (tolerance.absolute)
        one.excess = std::min(one.excess, over(one.absolute(), *tolerance.absolute));
      judged_.push_back(one);
    }
  }

  /// Counts misses, overflows and underflows. It runs before the search, which would bias the
  /// counts.
  void count() {
    advice_.inputs = judged_.size();
    for (const JudgedSample& one : judged_) {
      advice_.misses += one.misses ? 1 : 0;
      advice_.overflows += one.truth().largest > setting_.type.emax || std::isinf(one.got) ? 1 : 0;
      advice_.underflows += one.truth().smallest < setting_.type.emin ? 1 : 0;
    }
  }

  /// The indices in `judged_` of the `count` samples with the largest finite `excess`.
  std::vector<std::size_t> worst_finite(std::size_t count) const {
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < judged_.size(); ++i) {
      if (std::isfinite(judged_[i].excess)) places.push_back(i);
    }
    count = std::min(count, places.size());
    std::partial_sort(places.begin(), places.begin() + count, places.end(),
                      [this](std::size_t a, std::size_t b) {
                        return std::tie(judged_[b].excess, a) < std::tie(judged_[a].excess, b);
                      });
    places.resize(count);
    return places;
  }

  void search(Sampler sampler) {
    for (int round = 0; round < search_rounds; ++round) {
      std::vector<double> inputs;
      for (const std::size_t place : worst_finite(search_centres))
        sampler.near(judged_[place].inputs(), round,
                     std::max<std::size_t>(question_.samples.size() / 512, 4), inputs);
      if (inputs.empty()) return;
      judge(searched_.emplace_back(samples_at(setting_.formula, std::move(inputs))));
    }
  }

  void find_maxima() {
    advice_.meets = !has_miss();
    for (const JudgedSample& one : judged_) {
      advice_.max_abs_error = std::max(advice_.max_abs_error, one.absolute());
      advice_.max_rel_error = std::max(advice_.max_rel_error.value_or(0), one.relative());
    }
    const JudgedSample& one = worst();
    advice_.worst = {
        {one.inputs().begin(), one.inputs().end()}, one.got, one.truth().result.value()};
  }

  const JudgedSample& worst() const {
    return *std::max_element(
        judged_.begin(), judged_.end(),
        [](const JudgedSample& a, const JudgedSample& b) { return a.excess < b.excess; });
  }

  /// Finds the error curve of variable `v`, and the intervals in which it misses. Its values are
  /// cut into parts with equally many of the first `spread` samples, and neighbouring parts with
  /// misses are joined.
  void locate(std::size_t v, std::size_t spread) {
    std::vector<std::pair<double, std::size_t>> order;
    order.reserve(judged_.size());
    for (std::size_t i = 0; i < judged_.size(); ++i) order.emplace_back(judged_[i].inputs()[v], i);
    std::sort(order.begin(), order.end());
    const std::string& name = setting_.formula.variables[v];
    std::vector<InputInterval> missed;
    std::size_t seen = 0;
    std::size_t part = SIZE_MAX;
    std::size_t last_missed = 0;
    for (const auto& [value, i] : order) {
      if (const std::size_t now = std::min(seen, spread - 1) * curve_points / spread;
          std::exchange(part, now) != now)
        advice_.curve.push_back({name, value, value});
      seen += i < spread ? 1 : 0;
      advice_.curve.back().high = value;
      advice_.curve.back().max_rel_error =
          std::max(advice_.curve.back().max_rel_error, judged_[i].relative());
      if (!judged_[i].misses) continue;
      if (missed.empty() ||
          (advice_.curve.size() > last_missed + 1 && missed.size() < most_stretches))
        missed.push_back({name, value});
      missed.back().high = value;
      last_missed = advice_.curve.size();
    }
    for (InputInterval& stretch : missed) {
      double inside = 0;
      for (const auto& [value, i] : order) {
        if (value < stretch.low || value > stretch.high) continue;
        stretch.max_rel_error = std::max(stretch.max_rel_error, judged_[i].relative());
        inside += i < spread ? 1 : 0;
        stretch.share += i < spread && judged_[i].misses ? 1 : 0;
      }
      stretch.share /= std::max(inside, 1.0);
      advice_.missed.push_back(stretch);
    }
  }

  /// Finds the causes of the misses. It also examines the worst finite error, since the very worst
  /// input may be an overflow that hides another cause.
  void explain(double typical_size) {
    std::vector<const JudgedSample*> examples{&worst()};
    for (const std::size_t place : worst_finite(1)) {
      if (judged_[place].misses && &judged_[place] != examples[0])
        examples.push_back(&judged_[place]);
    }
    const auto keep = [this](const JudgedSample& one) {
      advice_.hard_inputs.append_range(one.inputs());
    };
    keep(worst());
    for (const std::size_t place : worst_finite(256)) keep(judged_[place]);
    for (const JudgedSample* one : examples) {
      for (MissCause& cause :
           find_causes(setting_, one->inputs(), one->got, runner_->parts_at(one->inputs()))) {
        const auto is_same = [&](const MissCause& c) {
          return c.kind == cause.kind && (one != examples[0] || c.node == cause.node);
        };
        if (std::any_of(advice_.causes.begin(), advice_.causes.end(), is_same)) continue;
        if (one != examples[0] && cause.kind != MissKind::singularity)
          cause.text =
              fmt::format("elsewhere, as at {}, {}",
                          inputs_text(setting_.formula, one->inputs(), binary64), cause.text);
        advice_.causes.push_back(cause);
      }
    }
    double missed_by = 0;
    bool negative = false;
    bool positive = false;
    for (const JudgedSample& one : judged_) {
      if (one.misses) missed_by = std::max(missed_by, one.absolute());
      negative = negative || one.truth().result.hi <= 0;
      positive = positive || one.truth().result.hi >= 0;
    }
    // A formula may also just fall with some variable, where its misses have nothing to do with
    // that.
    advice_.misses_in_tail = std::abs(worst().truth().result.value()) < 0.01 * largest_size() &&
                             is_in_tail(setting_.formula, worst().inputs());
    const bool has_root = advice_.misses_in_tail || (negative && positive) ||
                          std::abs(worst().truth().result.value()) < 1e-6 * typical_size;
    if (has_root && !question_.tolerance.absolute && missed_by > 0 &&
        missed_by <= *question_.tolerance.relative * std::max(typical_size, 1e-3 * largest_size()))
      advice_.root_abs_tolerance = rounded_up(2 * missed_by);
  }

  double largest_size() const {
    double size = 0;
    for (const JudgedSample& one : judged_)
      size = std::max(size, std::abs(one.truth().result.value()));
    return std::isfinite(size) ? size : 0;
  }

  /// Estimates the error on any conformant device. Derivatives are slow, so it uses only the worst
  /// inputs and an even share of the rest.
  void estimate(std::size_t spread) {
    std::vector<std::size_t> places = worst_finite(32);
    for (std::size_t i = 0; i < spread;
         i +=
         i < 16 ? 1 : std::max<std::size_t>(spread * setting_.formula.nodes.size() >> 13, 1) | 1)
      places.push_back(i);
    std::set<std::string> unbounded;
    const std::vector<Node>& nodes = setting_.formula.nodes;
    const auto is_calculated = [&nodes](std::size_t p) {
      while (nodes[p].kind == Node::Kind::negate) p = nodes[p].operands[0];
      return !nodes[p].operands.empty();
    };
    for (const Node& node : nodes) {
      if ((node.kind == Node::Kind::compare || node.symbol.jumps) &&
          std::any_of(node.operands.begin(), node.operands.end(), is_calculated))
        advice_.jump = setting_.formula.text_of(node);
    }
    advice_.estimated_to_meet = advice_.jump.empty();
    ExactFormula exact(setting_.formula);
    for (const std::size_t place : places) {
      const ExactValue& result = judged_[place].truth().result;
      const double error =
          allowed_error(setting_, exact.parts_at(judged_[place].inputs()), unbounded);
      const double absolute = result.hi == 0 ? error : error * std::abs(result.value());
      const double relative = result.hi != 0 || error == 0 ? error : infinity;
      advice_.estimated_rel_error = std::max(advice_.estimated_rel_error.value_or(0), relative);
      advice_.estimated_to_meet =
          advice_.estimated_to_meet &&
          (question_.tolerance.relative >= relative || question_.tolerance.absolute >= absolute);
    }
    advice_.unbounded.assign(unbounded.begin(), unbounded.end());
  }

  const FormulaQuestion& question_;
  FormulaContext setting_;
  std::unique_ptr<FormulaRunner> runner_;
  TypeAdvice advice_;
  std::deque<Samples> searched_;
  std::vector<JudgedSample> judged_;
};

}  // namespace

TypeAdvice try_in_type(const FormulaQuestion& question, const Formula& formula,
                       const Target& target, const Format& type,
                       const std::vector<double>& hard_inputs) {
  return FormulaTrial(question, formula, target, type).run(hard_inputs);
}

}  // namespace clprec
