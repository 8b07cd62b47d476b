#include "host/tools/digits/moves.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "host/os/system.hpp"
#include "host/support/arrays/cells.hpp"
#include "host/tools/digits/time_words.hpp"
#include "reference/numbers/counts.hpp"

namespace clprec {
namespace {

/// No two runs take the same time to four digits. So a smaller change comes from rounding, such as
/// that of a threaded sum on the host.
constexpr double least_change_of_time = 1e-4;
/// A smaller change than this may as well come from the order of atomics.
constexpr double usual_change_of_time = 1e-2;
/// Likewise, only a time with at most so many digits can stay in the plain runs.
constexpr int most_digits_of_steady_time = 3;

/// printf's %g prints so, and then drops trailing zeros.
constexpr PrintedDigits six_digits{.digits = 6, .has_exponents = true};

void widen_to(PrintedDigits& printed, const PrintedDigits& other) {
  printed.digits = std::max(printed.digits, other.digits);
  printed.decimals = std::max(printed.decimals, other.decimals);
  printed.has_exponents = printed.has_exponents || other.has_exponents;
}

/// Zero for two NaNs, and infinite for one.
double signed_move(double from, double to) {
  if (from == to || same_value(from, to)) return 0;
  return std::isnan(to - from) ? infinity : to - from;
}

/// What the last set bit of a finite, nonzero number is worth.
double last_bit_of(double x) {
  int exponent = 0;
  const auto digits =
      static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(x), &exponent), 53));
  return std::ldexp(1.0, exponent - 53 + std::countr_zero(digits));
}

}  // namespace

double move_of(std::size_t i, const OutputReading& plain, const OutputReading& run,
               const PairedNumbers& paired) {
  const std::size_t partner = paired.partner_of(i);
  return partner == PairedNumbers::unpaired ? 0 : signed_move(plain.values[i], run.values[partner]);
}

void Envelope::add(const OutputReading& plain, const OutputReading& moved) {
  const PairedNumbers paired = paired_with(plain, moved);
  printed.resize(plain.numbers.size());
  for (std::size_t i = 0; i < plain.values.size(); ++i) {
    const std::size_t partner = paired.partner_of(i);
    if (partner == PairedNumbers::unpaired) {
      is_lacking_.resize(plain.values.size());
      is_lacking_[i] = true;
    }
    const double move = move_of(i, plain, moved, paired);
    if (move == 0 && least_.empty()) continue;
    if (least_.empty()) {
      least_ = most_ = norms_ = std::vector<double>(plain.values.size());
      if (is_detailed_) details_.resize(plain.values.size());
    }
    least_[i] = runs == 0 ? move : std::min(least_[i], move);
    most_[i] = runs == 0 ? move : std::max(most_[i], move);
    if (is_detailed_) {
      auto& [sum, smallest, times_moved] = details_[i];
      sum += move;
      smallest = runs == 0 ? std::abs(move) : std::min(smallest, std::abs(move));
      times_moved += move != 0 ? 1 : 0;
    }
    if (move != 0) norms_[i] = std::hypot(norms_[i], move);
    if (partner != PairedNumbers::unpaired && !printed.empty())
      widen_to(printed[i], moved.numbers[partner].printed);
  }
  lost_lines.insert(paired.lost_lines.begin(), paired.lost_lines.end());
  const std::ptrdiff_t extra = std::ssize(paired.new_lines) - std::ssize(paired.lost_lines);
  if (extra > extra_lines) new_line = moved.lines[paired.new_lines.back()].text;
  extra_lines = std::max(extra_lines, extra);
  changes_shape =
      changes_shape || (plain.array && (!moved.array || plain.array->shape != moved.array->shape));
  ++runs;
}

Envelope Envelope::for_partners(const PairedNumbers& paired, std::size_t count,
                                double unknown) const {
  if (paired.partners.empty()) return *this;
  Envelope other;
  other.runs = runs;
  other.least_.resize(count);
  other.most_.assign(count, unknown);
  other.is_lacking_.assign(count, true);
  for (std::size_t i = 0; i < paired.partners.size(); ++i) {
    if (paired.partners[i] == PairedNumbers::unpaired) continue;
    other.most_[paired.partners[i]] = largest(i);
    other.is_lacking_[paired.partners[i]] = lacks(i);
  }
  other.norms_ = other.most_;
  return other;
}

OutputMoves::OutputMoves(OutputReading first_run, const DigitsConfig& config)
    : plain(std::move(first_run)), config_(&config), sizes_(size()) {
  if (!plain.array) {
    for (const PrintedLine& line : plain.lines) is_skipped_.push_back(is_skipped(line.text));
    scale_columns(config.measure);
    return;
  }
  const Element& real = *find_element("double");
  const Packing complex{2 * sizeof(double), 1, {{0, &real, {}}, {sizeof(double), &real, {}}}, true};
  std::vector<std::size_t> all(size());
  std::ranges::iota(all, 0);
  scale_together(all, plain.array->is_complex ? complex : Packing::of(real), config.measure);
  if (size() >= least_column) return;
  columns_ = size();
  column_of_ = std::move(all);
}

OutputMoves OutputMoves::from_other_run(OutputReading run) const {
  OutputMoves other(std::move(run), *config_);
  const PairedNumbers paired = paired_with(plain, other.plain);
  other.repeated = repeated.for_partners(paired, other.size(), 0);
  other.shaken = shaken.for_partners(paired, other.size(), infinity);
  other.is_shaken_in_other_code = true;
  // A better result may look like a count, as 1000 does after 999.873.
  for (std::size_t i = 0; i < printed_.size(); ++i) {
    const std::size_t partner = paired.partner_of(i);
    if (partner != PairedNumbers::unpaired && is_count(other.printed_[partner]))
      widen_to(other.printed_[partner], finest_print(i));
  }
  other.repeated.lost_lines.clear();
  if (plain.lines.size() == other.plain.lines.size())
    other.repeated.lost_lines = repeated.lost_lines;
  return other;
}

void OutputMoves::scale_together(const std::vector<std::size_t>& series, const Packing& packing,
                                 Measure measure) {
  std::vector<double> values;
  values.reserve(series.size());
  for (const std::size_t i : series) values.push_back(plain.values[i]);
  const ErrorScale scale(
      packing, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)},
      measure);
  const bool is_elementwise = scale.relative_to == RelativeTo::element;
  if (!is_elementwise) relative_to = scale.relative_to;
  for (std::size_t n = 0; n < series.size(); ++n) {
    // A zero of the plain run may have lost all its digits, unlike one of a reference.
    const bool is_zero = values[n] == 0 && (!packing.is_complex || values[n ^ 1] == 0);
    sizes_[series[n]] =
        is_zero && is_elementwise && !scale.has_near_zeros ? 0 : scale.size_of(values, n);
  }
}

void OutputMoves::scale_columns(Measure measure) {
  std::map<std::pair<std::string_view, std::size_t>, std::vector<std::size_t>> columns;
  for (std::size_t i = 0; i < size(); ++i) {
    const PrintedLine& line = plain.lines[plain.numbers[i].line];
    columns[{line.words, i - line.first}].push_back(i);
    sizes_[i] = std::abs(plain.values[i]);
    printed_.push_back(plain.numbers[i].printed);
  }
  column_of_.resize(size());
  columns_ = 0;
  for (const auto& [place, column] : columns) {
    for (const std::size_t i : column) column_of_[i] = columns_;
    ++columns_;
    if (column.size() < least_column) continue;
    scale_together(column, Packing::of(*find_element("double")), measure);
    // A number with fewer digits than its column has lost trailing zeros.
    PrintedDigits finest;
    for (const std::size_t i : column) widen_to(finest, printed_[i]);
    for (const std::size_t i : column) printed_[i] = finest;
  }
}

double OutputMoves::relative(std::size_t i, double distance) const {
  if (distance <= 0 || distance == infinity) return std::max(distance, 0.0);
  return sizes_[i] > 0 ? distance / sizes_[i] : 1;
}

PrintedDigits OutputMoves::finest_print(std::size_t i) const {
  PrintedDigits finest = printed_[i];
  if (random.runs != 0) widen_to(finest, random.printed[i]);
  // A result such as 1000.0003 may look like a count until it is shaken.
  if (!shaken.printed.empty() && shaken.printed[i].decimals > 0)
    widen_to(finest, shaken.printed[i]);
  return is_count(finest) && shaken.lacks(i) && largest_move(i) == 0 ? six_digits : finest;
}

double OutputMoves::unit(std::size_t i) const {
  if (plain.array)
    return plain.array->element != nullptr ? 0
                                           : printed_unit(plain.values[i], plain.array->printed);
  const PrintedDigits finest = finest_print(i);
  return is_count(finest) ? 0 : printed_unit(plain.values[i], finest);
}

bool OutputMoves::may_be_exact(std::size_t i) const {
  const auto [down, up] = random.extremes(i);
  return down < 0 && up > 0 && up - down != infinity && plain.values[i] != 0 && is_short(i);
}

bool OutputMoves::may_be_hit_exactly(std::size_t i) const {
  const double value = plain.values[i];
  // Two roundings move a result by two ulps at most, and an ulp is at most 2^(1-p) of it.
  const auto is_near_in = [&](const Format& format) {
    return std::abs(format.round(value) - value) <= unit(i) &&
           random.largest(i) <= 2 * pow2(1 - format.precision) * std::abs(value) + unit(i);
  };
  return value == 0 || is_near_in(binary16) || is_near_in(binary32);
}

bool OutputMoves::is_whole_in(const Envelope& runs, std::size_t i) const {
  const auto [down, up] = runs.extremes(i);
  return std::ranges::all_of(std::array{plain.values[i], down, up},
                             [](double x) { return std::isfinite(x) && x == std::floor(x); });
}

bool OutputMoves::is_short(std::size_t i) const {
  if (plain.values[i] == 0) return true;
  const auto [down, up] = random.extremes(i);
  const double finest =
      std::min(last_bit_of(down != 0 ? down : up), last_bit_of(up != 0 ? up : down));
  // One rounded value in 256 ends in eight zero bits by chance.
  return last_bit_of(plain.values[i]) >= 256 * std::max(unit(i), finest);
}

bool OutputMoves::is_skipped(const std::string& line) const {
  return std::ranges::any_of(config_->skipped_lines, [&line](const std::string& part) {
    return os::holds_text_or_glob(line, part);
  });
}

bool OutputMoves::looks_like_time(std::size_t i) const {
  return time_likeness(plain, i) != TimeLikeness::none;
}

bool OutputMoves::may_be_steady_time(std::size_t i) const {
  return !plain.array && plain.numbers[i].printed.digits <= most_digits_of_steady_time &&
         looks_like_time(i);
}

NumberRole OutputMoves::role(std::size_t i, Repeatability repeatability) const {
  if (!plain.array) {
    const std::size_t line = plain.numbers[i].line;
    if (is_skipped_[line] ||
        (repeated.lost_lines.contains(line) && is_unstable(line, repeatability)))
      return NumberRole::set_aside;
  }
  if (repeated.largest(i) == 0) {
    if (is_unmoved(i) || !may_be_steady_time(i)) return NumberRole::judged;
    return time_likeness(plain, i) == TimeLikeness::clear ? NumberRole::set_aside
                                                          : NumberRole::maybe_time;
  }
  const bool has_fraction = plain.values[i] != std::floor(plain.values[i]);
  const bool is_slight = relative(i, repeated.largest(i)) < least_change_of_time && has_fraction;
  const bool may_be_result = repeatability != Repeatability::same_results;
  if (looks_like_time(i) && !(is_slight && may_be_result)) {
    const bool is_unclear = may_be_result && time_likeness(plain, i) == TimeLikeness::possible &&
                            relative(i, repeated.largest(i)) < usual_change_of_time && has_fraction;
    return is_unclear ? NumberRole::maybe_time : NumberRole::set_aside;
  }
  switch (repeatability) {
    case Repeatability::same_results:
      return is_slight ? NumberRole::judged : NumberRole::set_aside;
    case Repeatability::order_of_atomics:
      return NumberRole::judged;
    default:
      return NumberRole::unsteady;
  }
}

std::vector<std::size_t> OutputMoves::seen_to_change_by_themselves(
    Repeatability repeatability) const {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < size(); ++i) {
    if (role(i, repeatability) != NumberRole::judged && !may_be_steady_time(i))
      numbers.push_back(i);
  }
  return numbers;
}

/// Whether a line may change its words for other reasons than rounding.
bool OutputMoves::is_unstable(std::size_t line, Repeatability repeatability) const {
  const bool is_lost = repeated.lost_lines.contains(line);
  const PrintedLine& own = plain.lines[line];
  if (is_skipped_[line] ||
      (is_lost && (repeatability == Repeatability::same_results || own.first == own.end)))
    return true;
  // A time may change its unit.
  for (std::size_t i = own.first; i < own.end; ++i) {
    if ((is_lost || repeated.largest(i) != 0) && looks_like_time(i)) return true;
  }
  return false;
}

std::string OutputMoves::change_of_form(const Envelope& runs, Repeatability repeatability) const {
  if (runs.changes_shape) return "its shape changes";
  for (const std::size_t line : runs.lost_lines) {
    if (!is_unstable(line, repeatability))
      return fmt::format("the text changes: a run lacks line {}, {}", line + 1,
                         in_quotes(plain.lines[line].text));
  }
  const bool is_usual = repeatability == Repeatability::same_results && repeated.extra_lines > 0;
  return runs.extra_lines == 0 || is_skipped(runs.new_line) || is_usual
             ? ""
             : fmt::format("the text changes: a run has {}, such as {}",
                           counted(runs.extra_lines, "further line"), in_quotes(runs.new_line));
}

bool OutputMoves::are_alike(const OutputReading& a, const OutputReading& b) const {
  const PairedNumbers in_a = paired_with(plain, a);
  const PairedNumbers in_b = paired_with(plain, b);
  for (std::size_t i = 0; i < size(); ++i) {
    const std::size_t ours = in_a.partner_of(i);
    const std::size_t theirs = in_b.partner_of(i);
    const bool is_same = ours == PairedNumbers::unpaired || theirs == PairedNumbers::unpaired
                             ? ours == theirs
                             : signed_move(a.values[ours], b.values[theirs]) == 0;
    if (!is_same && repeated.largest(i) == 0 && !looks_like_time(i) &&
        role(i, Repeatability::same_results) != NumberRole::set_aside)
      return false;
  }
  return true;
}

double OutputMoves::squares_between(const OutputReading& a, const OutputReading& b,
                                    Repeatability repeatability) const {
  const PairedNumbers in_a = paired_with(plain, a);
  const PairedNumbers in_b = paired_with(plain, b);
  double squares = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    const std::size_t ours = in_a.partner_of(i);
    const std::size_t theirs = in_b.partner_of(i);
    if (ours == PairedNumbers::unpaired || theirs == PairedNumbers::unpaired) continue;
    const double move = std::abs(signed_move(a.values[ours], b.values[theirs]));
    if (move != 0 && largest_move(i) != 0 && role(i, repeatability) == NumberRole::judged)
      squares += std::pow(counted_error(relative(i, move)), 2);
  }
  return squares;
}

}  // namespace clprec
