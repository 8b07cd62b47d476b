#include "host/precision/lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/support/stopwatch.hpp"

namespace clprec {
namespace {

/// After this time, a group of lines is split only if it errs over twice as much as the worst line.
constexpr double seconds_for_lines = 3;
constexpr std::size_t most_explained = 4;

using SiteTest = std::function<bool(const Site&)>;

/// A line that cancels rounds its operands, so it errs about as much as the lines that supply them.
/// Since it is the line to change, those lines are cut to half of its share, and it gets the rest.
/// If no line cancels, the first whose error comes from a built-in is treated in that way.
void blame_the_magnifier(std::vector<LineFinding>& lines) {
  const auto first_with = [&lines](LineCause how) {
    return std::find_if(lines.begin(), lines.end(),
                        [how](const LineFinding& line) { return line.how == how; });
  };
  auto magnifier = first_with(LineCause::cancellation);
  if (magnifier == lines.end()) magnifier = first_with(LineCause::built_in);
  if (magnifier == lines.end()) return;
  const double own = magnifier->share;
  for (auto line = lines.begin(); line != magnifier; ++line) {
    if ((line->how != LineCause::rounding && line->how != LineCause::built_in) ||
        line->share > 6 * own || line->output != magnifier->output)
      continue;
    magnifier->share += std::exchange(line->share, own / 2) - own / 2;
  }
  std::stable_sort(lines.begin(), lines.end(),
                   [](const LineFinding& a, const LineFinding& b) { return a.share > b.share; });
}

/// Whether the site stores a value that already has the right type, and so rounds nothing.
bool is_copy(const Dataflow& flow, const Site& site) {
  const SyntaxNode& value = *flow.expressions[site.expression].root;
  return site.kind == SiteKind::store && flow.role_of(value) == ValueRole::leaf &&
         value.type->element->format == site.format;
}

class LineRanker {
 public:
  LineRanker(const Study& study, const StudyProgress& progress)
      : study_(study), model_(study.model), progress_(progress) {
    const OutputErrors all = errors_with([](const Site& /*site*/) { return true; });
    // An output that is itself a rounding error, such as a residual, would drown the others.
    for (const OutputError& error : all)
      counts_.push_back(error.norms.size() != 0 || error.norms.difference() == 0);
    if (std::count(counts_.begin(), counts_.end(), true) == 0) counts_.flip();
    total_ = size_of(all);
  }

  std::vector<LineFinding> rank(std::vector<std::string>& unchecked) {
    std::set<SourceLine> all;
    for_each_site([&](std::size_t program, std::size_t /*place*/, const Site& site) {
      if (!is_copy(model_.programs[program].flow, site)) all.insert(site.line);
    });
    std::vector<SourceLine> lines(all.begin(), all.end());
    struct Group {
      std::span<const SourceLine> lines;
      OutputErrors errors;
    };
    std::multimap<double, Group, std::greater<>> open;
    std::multimap<double, Group, std::greater<>> single;
    const auto measure = [&](std::span<const SourceLine> some) {
      progress_("ranking lines");
      const SiteTest is_among = [some](const Site& site) {
        return !(site.line < some.front()) && !(some.back() < site.line);
      };
      const OutputErrors errors = errors_with(is_among);
      double error = size_of(errors);
      // A compensated sum loses more with one line rounded than with all. Such a line is measured
      // by how much the error falls when only the other lines round.
      if (some.size() == 1 && error > 32 * total_)
        error = std::max(0.0, total_ - size_of(errors_with(std::not_fn(is_among))));
      if (error > 0) (some.size() == 1 ? single : open).emplace(error, Group{some, errors});
    };
    const std::size_t step = lines.size() / 24 + 1;
    for (std::size_t first = 0; total_ > 0 && first < lines.size(); first += step)
      measure(std::span(lines).subspan(first, std::min(step, lines.size() - first)));
    for (const Stopwatch clock; !open.empty();) {
      const double top = single.empty() ? 0 : single.begin()->first;
      const double next = open.begin()->first;
      if (next < top / 200 || (clock.seconds() > seconds_for_lines && next <= 2 * top)) break;
      const std::span<const SourceLine> some = open.extract(open.begin()).mapped().lines;
      measure(some.first(some.size() / 2));
      measure(some.subspan(some.size() / 2));
    }
    double sum = 0;
    for (const auto& [error, group] : single) sum += error;
    const double ranked = sum;
    for (const auto& [error, group] : open) sum += error;
    if (ranked < 0.95 * sum)
      unchecked.push_back(fmt::format(
          "lines with {:.0f}% of the error were measured only in groups, and are not listed",
          100 * (1 - ranked / sum)));
    std::vector<LineFinding> found;
    for (const auto& [error, group] : single) {
      LineFinding& line = found.emplace_back(LineFinding{group.lines[0], "", error / sum});
      const auto worst = std::max_element(
          group.errors.begin(), group.errors.end(),
          [](const OutputError& a, const OutputError& b) { return a.typical() < b.typical(); });
      line.output = study_.outputs.at(worst - group.errors.begin());
      if (found.size() == 1 || (found.size() <= most_explained && line.share >= 0.05))
        explain(line, error, *worst);
    }
    blame_the_magnifier(found);

    return found;
  }

 private:
  /// Each program's table of sites after a run, with the counts that the observed sites made.
  using Observations = std::vector<std::vector<std::uint32_t>>;

  void for_each_site(
      const std::function<void(std::size_t, std::size_t, const Site&)>& visit) const {
    for (std::size_t p = 0; p < model_.programs.size(); ++p) {
      const std::vector<Site>& sites = model_.programs[p].rewritten.sites;
      for (std::size_t s = 0; s < sites.size(); ++s) visit(p, 1 + words_of_site * s, sites[s]);
    }
  }

  /// The mode in which a site rounds as the user's code does. A site in double rounds at random
  /// instead, since there is no wider type to compare it with.
  unsigned rounded(const Site& site) const {
    return model_.widest == &binary64 && site.format == &binary64
               ? random_mode(binary64)
               : mode_for(*site.format, *site.format);
  }

  OutputErrors errors_with(const SiteTest& is_rounded) const {
    return study_.errors_of(model_.rewritten([&](std::size_t /*program*/, const Site& site) {
      return is_rounded(site) ? rounded(site) : 0;
    }));
  }

  double size_of(const OutputErrors& errors) const {
    double squares = 0;
    for (std::size_t o = 0; o < errors.size(); ++o)
      squares += counts_[o] ? std::pow(errors[o].typical(), 2) : 0;
    return std::sqrt(squares);
  }

  Observations observe(const SiteTest& is_rounded, const SiteTest& is_observed) const {
    Observations tables;
    study_.errors_of(model_.rewritten([&](std::size_t /*program*/, const Site& site) {
      return (is_rounded(site) ? rounded(site) : 0) | (is_observed(site) ? observe_bit : 0);
    }),
                     nullptr, [&](Replay& replay) {
                       for (std::size_t p = 0; p < model_.programs.size(); ++p)
                         tables.push_back(replay.table(p));
                     });
    return tables;
  }

  /// The line of a comparison or other choice whose outcome changes when these sites round, if any.
  std::optional<SourceLine> flipped_by(const SiteTest& is_rounded) {
    const SiteTest is_choice = [](const Site& site) { return site.kind == SiteKind::choice; };
    bool has_choice = false;
    for_each_site([&](std::size_t /*program*/, std::size_t /*place*/, const Site& site) {
      has_choice = has_choice || is_choice(site);
    });
    if (!has_choice) return std::nullopt;
    if (choices_.empty()) choices_ = observe([](const Site& /*site*/) { return false; }, is_choice);
    const Observations seen = observe(is_rounded, is_choice);
    std::optional<SourceLine> line;
    for_each_site([&](std::size_t p, std::size_t at, const Site& site) {
      if (is_choice(site) && seen[p][at + 1] != choices_[p][at + 1] && (!line || is_rounded(site)))
        line = site.line;
    });
    return line;
  }

  struct SumFacts {
    bool cancels = false;
    bool accumulates = false;
  };

  SumFacts facts_of_sums(const SiteTest& is_own) const {
    const SiteTest is_sum = [&](const Site& site) {
      return is_own(site) && site.kind == SiteKind::sum;
    };
    const Observations seen = observe([](const Site& /*site*/) { return false; }, is_sum);
    SumFacts facts;
    for_each_site([&](std::size_t p, std::size_t at, const Site& site) {
      if (!is_sum(site)) return;
      const Expression& expression = model_.programs[p].flow.expressions[site.expression];
      const auto [sums, cancelling, lopsided] =
          std::tie(seen[p][at + 1], seen[p][at + 2], seen[p][at + 3]);
      const bool is_running = (expression.reads.contains(expression.destination) &&
                               lopsided > sums / 4 && cancelling < sums / 10);
      facts.accumulates = facts.accumulates || is_running;
      facts.cancels = facts.cancels || (!is_running && cancelling != 0);
    });
    return facts;
  }

  void explain(LineFinding& line, double error, const OutputError& worst) {
    progress_(fmt::format("examining line {}", line.line.number));
    const SiteTest is_own = [&line](const Site& site) { return site.line == line.line; };
    std::map<SiteKind, double> parts;
    std::set<std::string> built_ins;
    double unit = 0;
    for_each_site([&](std::size_t /*program*/, std::size_t /*place*/, const Site& site) {
      if (!is_own(site)) return;
      unit = std::max(unit, pow2(-site.format->precision));
      if (site.kind == SiteKind::built_in && !has_effect(site.name, Effect::well_conditioned))
        built_ins.insert(site.name);
      parts[site.kind] = 0;
    });
    const auto say = [&line](LineCause how, std::string detail) {
      line.how = how;
      line.detail = std::move(detail);
    };
    if (worst.is_within(8 * unit))
      return say(LineCause::rounding, "ordinary rounding, of a few ulps");
    // A flipped branch moves a few elements far, whereas rounding moves them all a little.
    const bool jumps = worst.changed != 0 ||
                       (worst.worst > 1024 * unit && worst.worst > 4 * worst.typical()) ||
                       worst.worst > 0.01;
    if (const auto flip = jumps ? flipped_by(is_own) : std::nullopt)
      return say(LineCause::branch,
                 *flip == line.line
                     ? "a branch that flips: rounding changes a comparison or an integer here"
                     : fmt::format("a branch that flips: rounding here changes a comparison or an "
                                   "integer in line {}",
                                   flip->number));
    for (auto& [kind, part] : parts) {
      if (kind == SiteKind::constant || kind == SiteKind::sum || kind == SiteKind::built_in)
        part = size_of(errors_with([&, wanted = kind](const Site& site) {
                 return is_own(site) && site.kind == wanted;
               })) /
               error;
    }
    if (parts[SiteKind::constant] >= 0.7 && parts[SiteKind::constant] <= 2)
      return say(LineCause::constant, "a rounded constant: the type cannot hold its value");
    const SumFacts sums = parts[SiteKind::sum] >= 0.25 ? facts_of_sums(is_own) : SumFacts();
    if (sums.accumulates && !(sums.cancels && parts[SiteKind::built_in] > 0.5))
      return say(LineCause::long_sum, "a long sum: each term is rounded to the size of the total");
    if (sums.cancels)
      return say(LineCause::cancellation, "cancellation: nearly equal numbers are subtracted");
    if (worst.norms.has_unmatched())
      return say(LineCause::range,
                 "a value overflows or underflows, and a result becomes infinite or NaN");
    if (parts[SiteKind::built_in] >= 0.5 && !built_ins.empty())
      return say(LineCause::built_in,
                 fmt::format("a built-in: {} errs, or magnifies the rounding of its argument",
                             fmt::join(built_ins, " or ")));
    say(LineCause::rounding, "rounding here, which adds up or which later code magnifies");
  }

  const Study& study_;
  const PrecisionModel& model_;
  const StudyProgress& progress_;
  /// For each output, whether its error counts in the ranking.
  std::vector<bool> counts_;
  double total_ = 0;
  Observations choices_;
};

}  // namespace

std::vector<LineFinding> rank_lines(const Study& study, const StudyProgress& progress,
                                    std::vector<std::string>& unchecked) {
  return LineRanker(study, progress).rank(unchecked);
}

}  // namespace clprec
