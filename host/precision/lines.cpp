// Errors from different roundings add as squares, so every weight and gain here is a sum of
// squares.
#include "host/precision/lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/precision/line_cause.hpp"

namespace clprec {
namespace {

/// The search starts with this many groups of lines. Its limits count runs, and never time, so a
/// slow machine gives the same ranking.
constexpr std::size_t first_groups = 12;
constexpr std::size_t most_splits = 40;
constexpr std::size_t most_mended = 12;
constexpr std::size_t most_explained = 4;
/// The share below which a line is not shown, and that which may stay in groups without a remark.
constexpr double least_share = 0.01;
constexpr double ignored_share = 0.05;

constexpr double ordinary_squares = ordinary_roundings * ordinary_roundings;

class LineRanker {
 public:
  LineRanker(const Study& study, const std::vector<bool>& misses, const StudyProgress& progress)
      : trials_(study, misses),
        graph_(study.model),
        progress_(progress),
        total_(trials_.squares_of(trials_.as_written)) {}

  std::vector<LineFinding> rank(std::map<std::string, std::string>& sources,
                                std::vector<std::string>& unchecked) {
    if (total_ == 0) return {};
    find_lines();
    const double roundoff =
        pow2(-coarsest_format(trials_.study.model, sites_of({0, graph_.size()})).precision);
    if (!measure_gains() && trials_.largest_in(trials_.as_written) > ordinary_roundings * roundoff)
      unchecked.emplace_back(
          "mending no single line gains anything, so each is ranked by the error that it makes "
          "alone");
    const double in_groups = squares_in(groups_);
    const double listed = squares_in(lines_);
    if (in_groups > ignored_share * (in_groups + listed))
      unchecked.push_back(fmt::format(
          "lines with {:.0f}% of the error were measured only in groups, and are not listed",
          100 * in_groups / (in_groups + listed)));
    double sum = 0;
    for (const Group& line : lines_) sum += line.weight;
    std::vector<LineFinding> found;
    for (const Group& line : lines_) {
      if (line.weight == 0) break;
      found.push_back(finding_for(line, line.weight / sum, found.size()));
      const std::string& file = graph_.first_site(line.first).line.file;
      if (!sources.contains(found.back().line.file))
        sources[found.back().line.file] = trials_.study.model.workload.text_of(file);
    }
    return found;
  }

 private:
  /// The lines of the graph from `first` to before `end`.
  struct Group {
    std::size_t first;
    std::size_t end;
    /// The errors when only these lines round, and their squares.
    OutputErrors alone{};
    double squares = 0;
    /// What mending gains. Until that is measured, `squares` stands for it.
    double weight = 0;
    std::optional<double> mended_error{};
    LineGraph::Lines needs{};
    bool needs_users = false;
  };

  static double squares_in(const std::vector<Group>& groups) {
    double sum = 0;
    for (const Group& group : groups) sum += group.squares;
    return sum;
  }

  static void sort_by_weight(std::vector<Group>& groups) {
    std::stable_sort(groups.begin(), groups.end(),
                     [](const Group& a, const Group& b) { return a.weight > b.weight; });
  }

  SiteTest sites_of(const Group& group) const {
    return [this, first = group.first, end = group.end](const Site& site) {
      return graph_.line_of(site) >= first && graph_.line_of(site) < end &&
             !graph_.only_gathers(site);
    };
  }

  void round_alone(Group group) {
    progress_("ranking lines");
    group.alone = trials_.errors_with(sites_of(group));
    group.weight = group.squares = trials_.squares_of(group.alone);
    std::vector<Group>& kept = group.end == group.first + 1 ? lines_ : groups_;
    if (group.squares > 0) kept.push_back(std::move(group));
    sort_by_weight(kept);
  }

  /// Finds the lines that err when they alone round, by halving groups of them.
  void find_lines() {
    const std::size_t step = (graph_.size() + first_groups - 1) / first_groups;
    for (std::size_t first = 0; first < graph_.size(); first += step)
      round_alone({first, std::min(first + step, graph_.size())});
    for (std::size_t splits = 0; !groups_.empty(); ++splits) {
      const double top = lines_.empty() ? 0 : lines_[0].squares;
      const double next = groups_[0].squares;
      const bool may_show =
          next >= least_share * top || squares_in(groups_) > ignored_share * squares_in(lines_);
      if (splits < most_splits ? !may_show : next <= top) break;
      const std::size_t first = groups_[0].first;
      const std::size_t end = groups_[0].end;
      groups_.erase(groups_.begin());
      round_alone({first, (first + end) / 2});
      round_alone({(first + end) / 2, end});
    }
  }

  OutputErrors errors_after(const LineGraph::Lines& mended) const {
    return trials_.errors_with(graph_.rounding_after(mended));
  }

  /// The fall in the squares when a line is mended. By chance, it can exceed the error that the
  /// line makes alone. That part does not count.
  double gain(const Group& line, double before, const OutputErrors& after) const {
    return std::clamp(std::min(before, total_) - trials_.squares_of(after), 0.0, line.squares);
  }

  double ordinary_for(const Group& line) const {
    return ordinary_squares *
           pow2(-2 * coarsest_format(trials_.study.model, sites_of(line)).precision);
  }

  /// A line that cancels gains little until its operands are in double too. That gain is its own.
  /// So is the error of those operands, as far as it is ordinary rounding: only this line makes it
  /// large.
  void add_operands(Group& line) const {
    const double ordinary = ordinary_for(line);
    LineGraph::Lines mended = graph_.suppliers_of(line.first);
    if (mended.empty() || line.squares - line.weight <= ordinary ||
        !can_magnify(trials_, sites_of(line)))
      return;
    const double before = trials_.squares_of(errors_after(mended));
    const LineGraph::Lines suppliers = mended;
    mended.insert(line.first);
    const double own = gain(line, before, errors_after(mended));
    const double from_rounded_operands = own - line.weight;
    if (from_rounded_operands <= ordinary) return;
    // Beside a far larger error of the operands, the first gain is uncertain: the product of the
    // two errors does not average out. This is twice the standard error that it adds.
    const auto numbers = static_cast<double>(line.alone.at(most_harmed(line.alone)).numbers);
    const double by_chance = 4 * std::sqrt(total_ * own / numbers);
    if (total_ - before > ordinary_squares * from_rounded_operands &&
        from_rounded_operands < by_chance) {
      line.weight = own;
      return;
    }
    line.weight = own + std::clamp(total_ - before, 0.0, ordinary_squares * from_rounded_operands);
    for (const Group& other : lines_) {
      if (suppliers.contains(other.first) &&
          ordinary_squares * other.squares >= from_rounded_operands)
        line.needs.insert(other.first);
    }
    mended = line.needs;
    mended.insert(line.first);
    line.mended_error = trials_.largest_in(errors_after(mended));
  }

  /// A line whose result is used many times, such as a weight, gains little until that result stays
  /// in double where it is used. What it gains beyond its users is its own.
  void add_users(Group& line) const {
    const LineGraph::Lines users = graph_.users_of(line.first);
    if (users.empty()) return;
    const double before = trials_.squares_of(errors_after(users));
    LineGraph::Lines mended = users;
    mended.insert(line.first);
    const OutputErrors after = errors_after(mended);
    const double own = gain(line, before, after);
    if (own <= 2 * line.weight) return;
    line.weight = own;
    line.mended_error = trials_.largest_in(after);
    line.needs = users;
    line.needs_users = true;
  }

  /// Whether most of the error that the line makes alone is not yet charged to it, or to a line
  /// that needs it as an operand, and is large enough to be shown.
  bool has_uncharged_error(const Group& line) const {
    const double squares = std::min(line.squares, total_);
    return line.mended_error && line.needs.empty() && squares > 2 * line.weight &&
           squares > ignored_share * total_ && squares > ordinary_for(line) &&
           std::ranges::none_of(lines_, [&](const Group& other) {
             return !other.needs_users && other.needs.contains(line.first) &&
                    squares <= 2 * other.weight;
           });
  }

  /// False if the lines mask each other, as when their errors cancel or each alone leaves no digit.
  /// Their weights are then the errors that they make alone.
  bool measure_gains() {
    double top = 0;
    for (std::size_t i = 0; i < std::min(lines_.size(), most_mended); ++i) {
      Group& line = lines_[i];
      if (line.squares < least_share * top) break;
      progress_(fmt::format("mending line {}", graph_.first_site(line.first).line.number));
      const OutputErrors after = errors_after({line.first});
      line.weight = gain(line, total_, after);
      line.mended_error = trials_.largest_in(after);
      add_operands(line);
      top = std::max(top, line.weight);
    }
    for (Group& line : lines_) {
      if (!has_uncharged_error(line)) continue;
      add_users(line);
      top = std::max(top, line.weight);
    }
    const bool gains = top >= least_share * total_;
    for (Group& line : lines_) line.weight = gains ? line.weight : line.squares;
    sort_by_weight(lines_);
    return gains;
  }

  LineFinding finding_for(const Group& line, double share, std::size_t rank) const {
    const PrecisionModel& model = trials_.study.model;
    LineFinding finding{statement_of(model, graph_.first_site(line.first)), share,
                        line.mended_error};
    finding.needs_users = line.needs_users;
    // A line in double was mended only by leaving out its random rounding.
    if (!coarsest_format(model, sites_of(line)).narrow()) finding.mended_error.reset();
    for (const std::size_t other : line.needs) {
      const SourceLine& place = graph_.first_site(other).line;
      finding.needs.push_back({model.workload.shown_name(place.file), place.number});
    }
    finding.output = trials_.study.outputs.at(most_harmed(line.alone));
    if (rank == 0 || (rank < most_explained && share >= ignored_share)) {
      progress_(fmt::format("examining line {}", finding.line.number));
      explain_line(trials_, sites_of(line), line.alone, finding);
    }
    return finding;
  }

  const LineTrials trials_;
  const LineGraph graph_;
  const StudyProgress& progress_;
  double total_;
  /// The single lines that err alone, and the groups that are not yet split. The largest is first.
  std::vector<Group> lines_;
  std::vector<Group> groups_;
};

}  // namespace

std::vector<LineFinding> rank_lines(const Study& study, const std::vector<bool>& misses,
                                    const StudyProgress& progress,
                                    std::map<std::string, std::string>& sources,
                                    std::vector<std::string>& unchecked) {
  return LineRanker(study, misses, progress).rank(sources, unchecked);
}

}  // namespace clprec
