#include "host/tools/compare/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "host/measure/value_text.hpp"
#include "host/support/arrays/cells.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr std::size_t values_at_once = 1 << 16;

struct Stream {
  std::string name;
  std::unique_ptr<ArrayReader> reader;
  /// The piece that is being compared, and the next, which another thread reads meanwhile.
  Numbers numbers{};
  Numbers next{};
  std::future<void> reading{};

  void start_reading() {
    next.clear();
    reading = std::async(std::launch::async, [this] { reader->read(next, values_at_once); });
  }

  /// Returns whether more may follow.
  bool advance() {
    numbers.clear();
    if (!reading.valid()) return false;
    reading.get();
    std::swap(numbers, next);
    if (numbers.size() == values_at_once) start_reading();
    return numbers.size() == values_at_once;
  }

  const ArrayInfo& info() const { return reader->info; }
};

/// The shape without dimensions of length 1, so that a row, a column and a vector compare equal.
std::vector<std::size_t> squeezed(std::vector<std::size_t> shape) {
  std::erase(shape, 1);
  return shape;
}

void check_shapes(const Stream& a, const Stream& b, bool counts_agree) {
  if (counts_agree && (a.info().is_flat || b.info().is_flat ||
                       squeezed(a.info().shape) == squeezed(b.info().shape)))
    return;
  const auto describe = [](const Stream& stream) {
    std::vector<std::size_t> shape = stream.info().shape;
    if (stream.info().is_complex && !shape.empty()) shape.pop_back();
    return fmt::format("{} is {}{}", stream.name, shape_text(shape),
                       stream.info().is_complex ? " complex" : "");
  };
  std::string message = fmt::format("the shapes differ: {}, and {}", describe(a), describe(b));
  for (const Stream* stream : {&a, &b}) {
    for (const std::string& note : notes_on(stream->name, stream->info())) message += "\n" + note;
  }
  throw InputError(message);
}

/// Columns are compared by their position, which is wrong if the headers give them another order.
void check_names(const Stream& a, const Stream& b, ArrayComparison& comparison) {
  std::vector<std::string> first = a.info().names;
  std::vector<std::string> second = b.info().names;
  if (first == second || first.size() != second.size() || first.size() < 2) return;
  const auto [x, y] = std::mismatch(first.begin(), first.end(), second.begin());
  const std::string where =
      fmt::format("column {} is {} in {}, and {} in {}", x - first.begin() + 1, in_quotes(*x),
                  a.name, in_quotes(*y), b.name);
  const auto in_lower_case = [](std::vector<std::string> names) {
    for (std::string& name : names) name = lower_case(name);
    return names;
  };
  // Names that differ only in case are the same, unless only their case tells two columns apart.
  if (std::multiset(first.begin(), first.end()) != std::multiset(second.begin(), second.end())) {
    first = in_lower_case(first);
    second = in_lower_case(second);
    if (first == second) return;
  }
  std::sort(first.begin(), first.end());
  std::sort(second.begin(), second.end());
  if (first == second)
    throw InputError(
        fmt::format("the columns are in another order: {}. FILE:NAME reads one column", where));
  comparison.notes.push_back(fmt::format("The headers differ: {}.", where));
  comparison.limits.insert("the headers differ, and columns are paired by position");
}

/// The format in which to count ulps: the narrower floating-point type of the two files. Null if
/// they have only integer types, and double if both are text.
const Format* format_for(const ArrayInfo& a, const ArrayInfo& b) {
  const Format* format = nullptr;
  for (const Element* element : {a.element, b.element}) {
    if (element != nullptr && element->format != nullptr &&
        (format == nullptr || element->bytes < format->bytes))
      format = element->format;
  }
  return format != nullptr || a.element != nullptr || b.element != nullptr ? format : &binary64;
}

/// Measures A and B, the first two streams, against the third.
class ReferenceDistanceCounter {
 public:
  void add(const std::vector<Stream>& streams) {
    const Numbers& truth = streams[2].numbers;
    for (std::size_t side = 0; side < 2; ++side) norms_.at(side).add(streams[side].numbers, truth);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      const long double of_a = distance_between(streams[0].numbers, truth, i);
      const long double of_b = distance_between(streams[1].numbers, truth, i);
      if (of_a != of_b) ++closer_.at(of_a < of_b ? 0 : 1);
    }
  }

  ReferenceDistance result(std::string name) const {
    const bool is_absolute = norms_[0].size() == 0;
    const auto error = [is_absolute](const Norms& norms) {
      return is_absolute ? static_cast<double>(norms.difference()) : norms.relative();
    };
    return {std::move(name), {error(norms_[0]), error(norms_[1])}, closer_, is_absolute};
  }

 private:
  std::array<Norms, 2> norms_{};
  std::array<std::uint64_t, 2> closer_{};
};

}  // namespace

void check_digits(const std::string& name, const PrintedDigits& printed,
                  ArrayComparison& comparison, Resolution& resolution) {
  if (comparison.format == nullptr ||
      (printed.decimals == 0 && !printed.has_exponents && printed.digits < 99))
    return;
  if (comparison.format == &binary64 && printed.are_all_floats && printed.has_long_float) {
    comparison.notes.push_back(
        fmt::format("Every number in {} is exactly a float, but ulps are counted in double. If "
                    "they are floats, add --type float.",
                    name));
  }
  const int needed = distinct_digits(*comparison.format);
  // NumPy's savetxt prints a double with 19 digits.
  if (printed.digits > 19 && printed.digits < 99 && comparison.format == &binary64)
    comparison.limits.insert("digits beyond those of a double are not compared");
  if (printed.digits >= needed || printed.digits == 0) return;
  comparison.too_few_digits = true;
  resolution.relative = std::max(resolution.relative, std::pow(10, 1 - printed.digits));
  if (!printed.has_exponents)
    resolution.absolute = std::max(resolution.absolute, std::pow(10, -printed.decimals));
  comparison.notes.push_back(
      fmt::format("{} has at most {} significant digits, too few to decide: a {} needs {}. Unless "
                  "its values are that short, printing may have "
                  "hidden differences or made them. Print with %.{}g or %a{}.",
                  name, printed.digits, comparison.format->name, needed, needed,
                  comparison.format == &binary64 && printed.digits <= 9
                      ? ", and add --type float if they are floats"
                      : ""));
}

ArrayComparison compare_files(const std::array<std::string, 2>& names,
                              const std::optional<std::string>& reference, const Format* type,
                              CompareTolerance allowance) {
  std::vector<Stream> streams;
  streams.reserve(3);
  for (const std::string& name : names) streams.push_back({name, open_array(name)});
  if (reference) streams.push_back({*reference, open_array(*reference)});
  for (const Stream& stream : streams) {
    if (stream.info().element != nullptr && streams[0].info().element != nullptr)
      check_shapes(streams[0], stream, true);
  }
  ArrayComparison comparison{
      names,
      allowance,
      {},
      type != nullptr ? type : format_for(streams[0].info(), streams[1].info())};
  check_names(streams[0], streams[1], comparison);
  DifferenceCounter counter(comparison.format, allowance, type == nullptr);
  ReferenceDistanceCounter nearness;
  std::vector<std::uint64_t> totals(streams.size());
  for (Stream& stream : streams) stream.start_reading();
  for (bool more = true; more;) {
    more = false;
    for (std::size_t s = 0; s < streams.size(); ++s) {
      more = streams[s].advance() || more;
      totals[s] += streams[s].numbers.size();
    }
    if (std::count(totals.begin(), totals.end(), totals[0]) != std::ssize(totals))
      continue;  // The sizes differ. Read to the end, so that the error can name the shapes.
    counter.add(streams[0].numbers, streams[1].numbers);
    if (reference) nearness.add(streams);
  }
  Resolution resolution{.is_whole = streams[0].info().printed.are_all_whole() &&
                                    streams[1].info().printed.are_all_whole(),
                        .may_come_from_float = true};
  for (std::size_t s = 0; s < streams.size(); ++s) {
    if (totals[s] == 0) throw InputError(streams[s].name + ": it holds no numbers");
    check_shapes(streams[0], streams[s], totals[s] == totals[0]);
    for (const std::string& note : notes_on(streams[s].name, streams[s].info()))
      comparison.notes.push_back(note);
    if (s < 2) check_digits(streams[s].name, streams[s].info().printed, comparison, resolution);
  }
  if (streams[0].info().has_row_names || streams[1].info().has_row_names)
    comparison.limits.insert("a first column without a name is not compared");
  if (streams[0].info().titles_with_numbers != streams[1].info().titles_with_numbers)
    comparison.limits.insert("the titles differ, and their numbers are not compared");
  if (streams[0].info().is_complex || streams[1].info().is_complex)
    comparison.notes.emplace_back(
        "A complex number counts as two elements, its real and its imaginary part, and each must "
        "be within the tolerance.");
  comparison.shape = streams[streams[0].info().is_flat ? 1 : 0].info().shape;
  comparison.differences = counter.result(resolution);
  if (reference) comparison.reference = nearness.result(*reference);
  return comparison;
}

}  // namespace clprec
