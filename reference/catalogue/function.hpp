// What the catalogue knows about one built-in.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/catalogue/call.hpp"
#include "reference/judge/finding.hpp"
#include "reference/screen/screen.hpp"

namespace clprec {

class Big;
class Harvest;
struct ExactCall;

/// What the specification asks of a result.
struct Bound {
  enum class Form : std::uint8_t {
    absent,  ///< The function does not exist in this type, or at these arguments.
    none,
    ulp,
    absolute,
    varying,  ///< `at` gives the bound of each call.
    correctly_rounded,
    exact,
    fused_or_twice_rounded,
  };
  Form form = Form::absent;
  double ulps = 0;
  double absolute = 0;
  Bound (*at)(const Call&) = nullptr;
  std::string_view text{};

  /// Whether one value alone is right, but for the output's `excuse`.
  bool allows_one_value() const { return form >= Form::correctly_rounded; }
  std::string describe() const;
};

struct Bounds {
  Bound f32{};
  Bound f64{};
  Bound f16{};
};

struct Output {
  Kind kind = Kind::real;
  /// Sets `result` to the exact value rounded toward zero. Returns MPFR's ternary value.
  int (*exact)(Big& result, const ExactCall& call) = nullptr;
  Screen screen{};
  /// Other values that the specification allows. Asked about a result that would be reported;
  /// returns what to record in its place. `wanted` is given for integer outputs only.
  std::optional<Finding> (*excuse)(const Call& call, double got, double wanted) = nullptr;
};

using Predicate = bool (*)(const Call&);
/// Adds one family of hard inputs.
using Family = void (*)(Harvest&);

struct Function {
  std::string_view name{};
  /// OpenCL C over x, y and z, for an operator. Empty for a call by name.
  std::string_view expression{};
  std::vector<Kind> arguments{Kind::real};
  /// The return value, then what is stored through the pointer argument.
  std::vector<Output> outputs{};
  Bounds bounds{};
  /// Where the embedded profile differs.
  Bounds embedded{};
  /// For float under -cl-fast-relaxed-math.
  Bound relaxed{};
  /// The arguments whose result OpenCL C 7.5.1 or C99 F.9 prescribes, NaN results apart.
  /// Null if the specification prescribes nothing, not even NaN for NaN.
  Predicate prescribed = nullptr;
  /// Null if the function is defined everywhere.
  Predicate domain = nullptr;
  std::vector<Family> hard{};
  /// Rounds toward zero on a device that does.
  bool follows_rounding_mode = false;
  /// In float, -cl-fp32-correctly-rounded-divide-sqrt applies.
  bool rounded_on_request = false;
  /// May flush subnormals on any device.
  bool may_always_flush = false;
  bool returns_quiet_nan = false;
  bool reads_ilogb_macros = false;

  bool is_operator() const { return !expression.empty(); }
  Bound bound(Type type, bool embedded_profile) const;
  bool exists_in(const Format& format) const {
    return bound(format.type, false).form != Bound::Form::absent;
  }
};

/// Every function, operators first.
const std::vector<Function>& catalogue();

/// Null if no function has this name.
const Function* find_function(std::string_view name);

}  // namespace clprec
