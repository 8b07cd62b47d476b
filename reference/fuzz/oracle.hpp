// The results that the specification allows a program, from MPFR.
//
// Each operation maps the sets of its operands' legal values to the set of all results that the
// conformance rules allow for any of them. That ignores that two uses of a variable must agree, so
// a set may be too large, but is never too small.
#pragma once

#include <map>
#include <optional>

#include "reference/fuzz/program.hpp"
#include "reference/spec/rules.hpp"

namespace clprec::fuzz {

/// The legal values of one lane of one node.
struct Legal {
  /// With more values than this, no claim is made.
  static constexpr std::size_t most_values = 32;

  /// All NaNs count as one.
  std::vector<double> values;
  /// False if there are too many values, or the specification leaves the result open.
  bool is_known = true;
  /// Where contraction is allowed, the factors of each product that may reach this node unrounded.
  std::vector<std::array<double, 2>> products{};
  /// Whether a quotient may reach this node unrounded. Its possible values cannot be listed.
  bool may_be_unrounded_quotient = false;

  bool holds(double value) const;
  void add(double value);
};

/// The legal values for one row of inputs, indexed by node and then by lane.
using LegalRow = std::vector<std::vector<Legal>>;

/// A stored value that is not legal.
struct Mismatch {
  std::size_t row = 0;
  std::size_t output = 0;
  int lane = 0;
  double got = 0;
  std::vector<double> allowed;

  /// Whether only the sign of a zero is wrong.
  bool is_zero_sign() const { return got == 0 && std::ranges::contains(allowed, 0.0); }
};

struct Judgement {
  std::uint64_t results = 0;
  /// The results about which no claim is made.
  std::uint64_t unjudged = 0;
  /// The first illegal value. One that is wrong in more than a zero's sign is preferred.
  std::optional<Mismatch> mismatch;
};

/// For each output, the lanes of each work-item in turn.
using Stored = std::vector<std::vector<double>>;

class Oracle {
 public:
  /// The device's traits in half, float and double, with the mode and the options of the build.
  explicit Oracle(const std::array<Traits, all_formats.size()>& traits);

  LegalRow evaluate(const Program& program, std::size_t row);
  Judgement judge(const Program& program, const Stored& stored);

 private:
  using Operands = std::vector<const Legal*>;

  const Traits& traits_of(const Format& format) const {
    return traits_.at(static_cast<std::size_t>(format.type));
  }
  const Rules& rules_for(std::string_view function, const Format& type);
  /// The value, and the zeros if the device may flush it.
  std::vector<double> guises(const Format& format, double value) const;
  void add_results(const Rules& rules, const Arguments& arguments, Legal& legal) const;
  void add_exact_sum(const Format& operand, const Format& result, Rounding rounding,
                     std::span<const std::array<double, 2>> products, Legal& legal,
                     double scale = 1) const;
  void add_scaled(const Node& node, const Operands& operands, Legal& legal) const;
  void add_fused(const Node& node, const Operands& operands, Legal& legal);
  void add_converted(const Node& node, const Format& from, const Legal& operand, Legal& legal);
  void add_call(const Node& node, const Arguments& arguments, Legal& legal);
  void add_decided(const Node& node, const Format& compared, const Operands& operands,
                   Legal& legal) const;
  Legal multiplied_and_added(const Program& program, Node node, const Operands& operands);
  Legal apply(const Program& program, const Node& node, const Operands& operands);

  std::array<Traits, all_formats.size()> traits_;
  std::map<std::pair<std::string, Type>, Rules> rules_;
};

}  // namespace clprec::fuzz
