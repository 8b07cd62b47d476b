#include "host/report/reproducer/legal_results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "reference/numbers/text.hpp"
#include "reference/spec/exact.hpp"
#include "reference/spec/verdict.hpp"

namespace clprec {
namespace {

/// A value's index among the sorted values of its format: 0 for +0, and -1 for -0.
using Ordinal = std::int64_t;

Ordinal ordinal_of(const Format& format, double value) {
  const auto magnitude = static_cast<Ordinal>(format.encode(std::abs(value)));
  return std::signbit(value) ? -magnitude - 1 : magnitude;
}

double value_at(const Format& format, Ordinal ordinal) {
  return ordinal < 0 ? -format.decode(-(ordinal + 1)) : format.decode(ordinal);
}

std::string any_of_terms(const std::vector<std::string>& terms) {
  if (terms.size() < 2) return terms.empty() ? "0" : terms.front();
  return fmt::format("({})", fmt::join(terms, " || "));
}

/// Flushing can allow a second range of values, with illegal ones between the two.
enum class Legality : std::uint8_t { illegal, legal, by_flushing };

class Prober {
 public:
  Prober(const SavedCall& call, bool strict)
      : rules_(call.rules()),
        arguments_(rules_.decode_arguments(call.arguments)),
        truth_(exact_truth(rules_, arguments_)),
        strict_(strict) {}

  Legality legality_of(const OutputBits& got) const {
    const Finding finding =
        judge(rules_, arguments_, rules_.decode_results(got), truth_, exact_truth).finding;
    if (is_violation(finding) || (strict_ && finding == Finding::disputed))
      return Legality::illegal;
    return finding == Finding::flushed ? Legality::by_flushing : Legality::legal;
  }

  /// Legal outputs from which to search for others. The candidates are the correctly rounded
  /// outputs, the same with subnormal arguments flushed, and the arguments, which some functions
  /// may return.
  std::vector<OutputBits> centres() const {
    const Function& function = rules_.function;
    std::vector<Arguments> variants{arguments_};
    for (std::size_t a = 0; a < function.arguments.size(); ++a) {
      if (function.arguments[a] != Kind::real ||
          std::abs(arguments_[a]) >= rules_.least_kept_operand)
        continue;
      for (std::size_t i = 0, known = variants.size(); i < 2 * known && known < 100; ++i)
        variants.emplace_back(variants[i / 2])[a] = i % 2 == 0 ? 0.0 : -0.0;
    }
    std::vector<OutputBits> found;
    found.reserve(variants.size() + 1);
    for (const Arguments& variant : variants)
      found.push_back(rounded_outputs(rules_, exact_truth(rules_, variant)));
    if (function.spelling.lanes == function.outputs.size()) {
      OutputBits& unchanged = found.emplace_back();
      for (std::size_t o = 0; o < function.outputs.size(); ++o)
        unchanged[o] = rules_.format.encode(arguments_[o]);
    }
    std::erase_if(found, [this](const OutputBits& outputs) {
      return legality_of(outputs) == Legality::illegal;
    });
    return found;
  }

  /// The legal values of output `o` while the others are those of `centre`.
  std::string condition(const OutputBits& centre, std::size_t o, const std::string& name,
                        const std::string& is_quiet) const {
    const auto legality = [&](Bits bits) {
      OutputBits got = centre;
      got[o] = bits;
      return legality_of(got);
    };
    const Kind kind = rules_.function.outputs[o].kind;
    return kind == Kind::real ? of_real(centre[o], legality, name, is_quiet)
                              : of_integer(kind, centre[o], legality, name);
  }

 private:
  using Test = std::function<Legality(Bits)>;

  /// Values that may be legal though they are far from the exact one.
  std::vector<double> landmarks(double centre) const {
    const Format& format = rules_.format;
    std::vector<double> values{centre, 0, format.min_normal(), format.max(), infinity};
    values.insert(values.end(), arguments_.begin(), arguments_.begin() + 3);
    // The results of a*b+c if the product is rounded before the sum.
    for (const Rounding mode : {Rounding::upward, Rounding::downward}) {
      const double product = rules_.operand.round(arguments_[0] * arguments_[1], mode);
      values.insert(values.end(), {product + arguments_[2], product - arguments_[2]});
    }
    return values;
  }

  /// The first and last value of each range of legal ones, in rising order.
  std::vector<std::pair<Ordinal, Ordinal>> legal_ranges(Bits centre, const Test& legality) const {
    const Format& format = rules_.format;
    const Ordinal last = ordinal_of(format, infinity);
    const auto legality_at = [&](Ordinal at) {
      return at <= last && at >= -last - 1 ? legality(format.encode(value_at(format, at)))
                                           : Legality::illegal;
    };
    // Doubles its step while the values are legal in the same way, and else halves it.
    const auto reach = [&](Ordinal at, Ordinal direction) {
      const Legality same = legality_at(at);
      for (Ordinal step = 1; step != 0;) {
        const Ordinal room =
            direction > 0 ? last - std::max<Ordinal>(at, 0) : last + 1 + std::min<Ordinal>(at, 0);
        const bool goes_on = step <= room && legality_at(at + direction * step) == same;
        at += goes_on ? direction * step : 0;
        step = goes_on ? std::min(step, last / 4) * 2 : step / 2;
      }
      return at;
    };
    std::map<Ordinal, Ordinal> ranges;
    const auto add_range_at = [&](Ordinal at) {
      const auto holds = [at](const auto& range) {
        return range.first <= at && at <= range.second;
      };
      if (std::none_of(ranges.begin(), ranges.end(), holds) && legality_at(at) != Legality::illegal)
        ranges.emplace(reach(at, -1), reach(at, 1));
    };
    for (const double landmark : landmarks(format.decode(centre))) {
      if (std::isnan(landmark)) continue;
      for (const Ordinal offset : {0, -1, 1}) {
        add_range_at(ordinal_of(format, format.round(landmark)) + offset);
        add_range_at(ordinal_of(format, format.round(-landmark)) + offset);
      }
    }
    std::vector<std::pair<Ordinal, Ordinal>> joined;
    for (const auto& [low, high] : ranges) {
      if (joined.empty() || joined.back().second + 1 < low) joined.emplace_back(low, high);
      joined.back().second = std::max(joined.back().second, high);
    }
    return joined;
  }

  std::string of_real(Bits centre, const Test& legality, const std::string& name,
                      const std::string& is_quiet) const {
    const Format& format = rules_.format;
    std::vector<std::string> terms;
    for (const auto& [low, high] : legal_ranges(centre, legality))
      terms.push_back(range_text(name, low, high));
    if (rules_.function.signs_nan && std::isnan(arguments_[0])) {
      terms.push_back(fmt::format("(isnan({0}) && {1}signbit({0}))", name,
                                  std::signbit(arguments_[1]) ? "" : "!"));
    } else if (legality(format.encode(quiet_nan)) != Legality::illegal) {
      terms.push_back(legality(format.infinity_bits() + 1) != Legality::illegal
                          ? fmt::format("isnan({})", name)
                          : fmt::format("(isnan({}) && {})", name, is_quiet));
    }
    return any_of_terms(terms);
  }

  std::string range_text(const std::string& name, Ordinal low, Ordinal high) const {
    const auto literal = [this](Ordinal at) {
      return c_literal(rules_.format, value_at(rules_.format, at));
    };
    const std::string values =
        low == high || (low == -1 && high == 0)
            ? fmt::format("{} == {}", name, literal(high))
            : fmt::format("{0} >= {1} && {0} <= {2}", name, literal(low), literal(high));
    // C's comparisons do not tell the zeros apart.
    return low == 0     ? fmt::format("({} && !signbit({}))", values, name)
           : high == -1 ? fmt::format("({} && signbit({}))", values, name)
                        : fmt::format("({})", values);
  }

  std::string of_integer(Kind kind, Bits centre, const Test& legality,
                         const std::string& name) const {
    const IntegerType& type = integer_type(kind, rules_.format);
    const auto allows_plus = [&](Bits step) {
      return legality((centre + step) & type.all_bits()) != Legality::illegal;
    };
    if (allows_plus(37) && allows_plus(-Bits{37})) return "1";
    const bool is_least = type.is_signed && centre == type.greatest_bits() + 1;
    // The least value has no literal, since its magnitude does not fit its type.
    const std::string value =
        is_least ? fmt::format("-{} - 1", type.greatest_bits())
                 : to_hex(kind, rules_.format, centre) + (type.is_signed ? "" : "u");
    // remquo promises only the sign and some low bits of its quotient.
    const Bits modulus = Bits{1} << rules_.function.quotient_bits;
    const bool upward = allows_plus(256);
    if (kind == Kind::integer && (upward || allows_plus(-Bits{256})))
      return fmt::format("({0} % {3} == {1} % {3} && {0} {2} 0)", name, value,
                         upward ? ">=" : "<=", modulus);
    // A normalised channel may be rounded either way near a tie.
    const bool may_be_less = centre != type.greatest_bits() + 1 && allows_plus(-Bits{1});
    if (may_be_less || allows_plus(1)) {
      return fmt::format("({0} >= {1}{2} && {0} <= {1}{3})", name, value, may_be_less ? " - 1" : "",
                         allows_plus(1) ? " + 1" : "");
    }
    return fmt::format("({} == {})", name, value);
  }

  Rules rules_;
  Arguments arguments_;
  Truth truth_;
  bool strict_;
};

}  // namespace

std::string c_literal(const Format& format, double value) {
  if (std::isfinite(value)) return to_hex(value) + (format.narrow() ? "f" : "");
  return std::string(std::signbit(value) ? "-" : "") + (std::isnan(value) ? "NAN" : "INFINITY");
}

std::string legal_condition(const SavedCall& call, bool strict,
                            const std::vector<std::string>& names, const std::string& is_quiet) {
  const Prober prober(call, strict);
  std::set<std::string> choices;
  for (const OutputBits& centre : prober.centres()) {
    std::vector<std::string> outputs;
    for (std::size_t o = 0; o < names.size(); ++o)
      outputs.push_back(prober.condition(centre, o, names[o], is_quiet));
    choices.insert(fmt::format("{}", fmt::join(outputs, " &&\n        ")));
  }
  if (choices.size() == 1) return *choices.begin();
  return fmt::format("({})", fmt::join(choices, ") ||\n        ("));
}

}  // namespace clprec
