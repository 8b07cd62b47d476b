#include "host/tools/compare/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/support/arrays/array.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr std::size_t piece = 1 << 13;

struct Stream {
  std::string name;
  std::unique_ptr<ArrayReader> reader;
  std::vector<double> values = std::vector<double>(piece);
  std::size_t count = 0;

  const ArrayInfo& info() const { return reader->info; }
};

/// A row, a column and a vector are alike.
std::vector<std::size_t> squeezed(std::vector<std::size_t> shape) {
  std::erase(shape, 1);
  return shape;
}

void check_shapes(const Stream& a, const Stream& b, bool counts_agree) {
  if (counts_agree && (a.info().is_flat || b.info().is_flat ||
                       squeezed(a.info().shape) == squeezed(b.info().shape)))
    return;
  throw InputError(fmt::format("the shapes differ: {} is {}, and {} is {}", a.name,
                               shape_text(a.info().shape), b.name, shape_text(b.info().shape)));
}

/// The narrower of two binary types. Text has none, and counts as double.
const Format* format_for(const ArrayInfo& a, const ArrayInfo& b) {
  const Format* format = nullptr;
  for (const Element* element : {a.element, b.element}) {
    if (element != nullptr && element->format != nullptr &&
        (format == nullptr || element->bytes < format->bytes))
      format = element->format;
  }
  return format != nullptr || a.element != nullptr || b.element != nullptr ? format : &binary64;
}

class ReferenceDistanceCounter {
 public:
  void add(const std::vector<Stream>& streams) {
    for (std::size_t i = 0; i < streams[2].count; ++i) {
      const double truth = streams[2].values[i];
      std::array<long double, 2> errors{};
      for (std::size_t side = 0; side < 2; ++side) {
        const double value = streams[side].values[i];
        const bool is_finite = std::isfinite(value) && std::isfinite(truth);
        errors.at(side) = is_finite ? std::abs(static_cast<long double>(value) - truth)
                          : same_value(value, truth) ? 0
                                                     : infinity;
        squares_.at(side) += errors.at(side) * errors.at(side);
      }
      squares_[2] += std::isfinite(truth) ? static_cast<long double>(truth) * truth : 0;
      if (errors[0] != errors[1]) ++closer_.at(errors[0] < errors[1] ? 0 : 1);
    }
  }

  ReferenceDistance result(std::string name) const {
    const auto norm = [this](std::size_t side) {
      return static_cast<double>(
          std::sqrt(squares_.at(side) / (squares_[2] != 0 ? squares_[2] : 1)));
    };
    return {std::move(name), {norm(0), norm(1)}, closer_};
  }

 private:
  std::array<long double, 3> squares_{};
  std::array<std::uint64_t, 2> closer_{};
};

/// Notes text that cannot tell neighbouring values apart, and widens `resolution` to match.
void check_digits(const Stream& stream, ArrayComparison& comparison, Resolution& resolution) {
  const ArrayInfo& info = stream.info();
  if (info.element != nullptr || comparison.format == nullptr ||
      (info.decimals == 0 && !info.has_exponents))
    return;
  const int needed = 2 + static_cast<int>(comparison.format->precision * std::log10(2));
  if (info.digits >= needed || info.digits == 0) return;
  comparison.too_few_digits = true;
  resolution.relative = std::max(resolution.relative, std::pow(10, 1 - info.digits));
  if (!info.has_exponents)
    resolution.absolute = std::max(resolution.absolute, std::pow(10, -info.decimals));
  comparison.notes.push_back(
      fmt::format("{} has at most {} significant digits, too few to decide: a {} needs {}. Unless "
                  "its values are that short, printing may have "
                  "hidden differences or made them. Print with %.{}g or %a{}.",
                  stream.name, info.digits, comparison.format->name, needed, needed,
                  comparison.format == &binary64 && info.digits <= 9
                      ? ", and add --type float if they are floats"
                      : ""));
}

}  // namespace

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
  DifferenceCounter counter(comparison.format, allowance);
  ReferenceDistanceCounter nearness;
  std::vector<std::uint64_t> totals(streams.size());
  for (bool more = true; more;) {
    more = false;
    for (std::size_t s = 0; s < streams.size(); ++s) {
      totals[s] += streams[s].count = streams[s].reader->read(streams[s].values);
      more = more || streams[s].count == piece;
    }
    if (std::count(totals.begin(), totals.end(), totals[0]) != std::ssize(totals))
      continue;  // On, to learn the shapes.
    counter.add(std::span(streams[0].values).first(streams[0].count),
                std::span(streams[1].values).first(streams[0].count));
    if (reference) nearness.add(streams);
  }
  Resolution resolution;
  for (std::size_t s = 0; s < streams.size(); ++s) {
    if (totals[s] == 0) throw InputError(streams[s].name + ": it holds no numbers");
    check_shapes(streams[0], streams[s], totals[s] == totals[0]);
    for (const std::string& note : streams[s].info().notes)
      comparison.notes.push_back(fmt::format("{}: {}.", streams[s].name, note));
    if (s < 2) check_digits(streams[s], comparison, resolution);
  }
  comparison.shape = streams[streams[0].info().is_flat ? 1 : 0].info().shape;
  comparison.differences = counter.result(resolution);
  if (reference) comparison.reference = nearness.result(*reference);
  return comparison;
}

}  // namespace clprec
