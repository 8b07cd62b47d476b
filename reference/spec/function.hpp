// One function: its mathematics from the catalogue, and what one standard promises of it.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/numbers/portable.hpp"
#include "reference/spec/call.hpp"
#include "reference/spec/dispute.hpp"
#include "reference/spec/facility.hpp"
#include "reference/spec/finding.hpp"
#include "reference/spec/screen.hpp"

namespace clprec {

class Big;
class HardInputs;
struct ExactCall;

struct ValueRange {
  double low = 0;
  double high = 0;

  bool is_any_result() const { return low == -infinity; }
  bool holds(double value) const { return is_any_result() || (value >= low && value <= high); }
};

/// Holds NaN too. A formula gives it where a step has no bound or leaves the range.
inline constexpr ValueRange any_result{-infinity, infinity};

/// What the specification asks of a result.
struct Bound {
  enum class Form : std::uint8_t {
    absent,  ///< The function does not exist in this type, or at these arguments.
    none,
    ulp,
    absolute,
    varying,  ///< `at` or `pieces` gives the bound of each call.
    correctly_rounded,
    exact,
    fused_or_twice_rounded,
  };
  Form form = Form::absent;
  double ulps = 0;
  double absolute = 0;
  Bound (*at)(const Call&) = nullptr;
  /// The host and the device both judge by this data.
  const portable::Pieces* pieces = nullptr;
  std::string_view text{};
  /// What a formula that may stand for the function can yield. Such a result breaks no bound.
  ValueRange (*derivation)(const Call&) = nullptr;

  /// The standard has only observed this error, and does not guarantee it. A larger one is
  /// disputed.
  bool is_observed = false;

  /// The bound of one call, which does not vary.
  Bound of_call(const Call& call) const {
    if (form != Form::varying) return *this;
    if (at != nullptr) return at(call);
    const portable::Allowance here = portable::allowance_at(*pieces, call.x, call.y);
    return {here.form == portable::BOUND_ULPS       ? Form::ulp
            : here.form == portable::BOUND_ABSOLUTE ? Form::absolute
            : here.form == portable::BOUND_NONE     ? Form::none
                                                    : Form::absent,
            here.ulps, here.absolute};
  }
  /// Whether one value alone is right, apart from Output::alternative.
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
  std::optional<Finding> (*alternative)(const Call& call, double got, double wanted) = nullptr;
  /// The output's value is prescribed at all arguments, so the bound does not apply to it.
  bool is_constant = false;
  /// Where the value is unspecified, the function need not store one. What the output held before
  /// is then judged as its value.
  bool may_stay_unwritten = false;
  /// Takes the place of the function's varying bound. Where it is absent, the output is not judged.
  Bound (*own_bound)(const Call&) = nullptr;
};

using Predicate = bool (*)(const Call&);
/// Adds one family of hard inputs.
using Family = void (*)(HardInputs&);

inline constexpr std::array<int, 6> all_widths{1, 2, 3, 4, 8, 16};

/// How a SPIR-V kernel makes the call.
struct SpirvSpelling {
  /// An instruction, of OpenCL.std unless it starts with "Op". Empty for that of the function's
  /// name. Beside `assembly`, it is only what a fault cites.
  std::string instruction{};
  /// Of the result.
  std::vector<std::string> decorations{};
  /// Empty if the instruction takes just the arguments. Otherwise lines for a spirv::Module, which
  /// make %result of %x, %y and %z. %second points to the second output, and %from and %to to
  /// halves in memory. The aliases are SCALAR, VECTOR, RESULT, and TRUTH for a vector of bool.
  /// Above width 1, ##N is the width and ##n the letter n. WIDE is SCALAR, or float for half, and
  /// ##RESIZE converts between the two.
  std::string assembly{};
  /// OpenCL C cannot make the call, so it exists in mode `spirv` alone.
  bool is_only_spelling = false;
};

/// How a kernel makes the call.
struct Spelling {
  /// OpenCL C over x, y and z; empty for a call by name. SCALAR is the type, ##N the width as a
  /// suffix, and VECTOR the two joined.
  std::string expression{};
  /// Statements to go before it.
  std::string preamble{};
  std::vector<int> widths{all_widths.begin(), all_widths.end()};
  /// Nonzero for a geometric function: each vector is that many arguments, or outputs.
  std::size_t lanes = 0;
  /// Bit a is set if argument a is a scalar beside vectors.
  unsigned scalars = 0;
  /// The expression loads or stores the half itself, as vector AT of FROM or TO, and needs no
  /// cl_khr_fp16.
  bool half_in_memory = false;
  /// Several such calls go into one kernel: each compiles to so little that a separate kernel would
  /// cost far more to build than the call does.
  bool shares_kernel = false;
  /// Statements to go after the call.
  std::string epilogue{};
  Facility facility = Facility::none;
  /// Of an image.
  ChannelType channel = ChannelType::unorm8;
  /// The bits of TypeInfo::float_atomics that the call needs.
  unsigned atomic_capabilities = 0;
  SpirvSpelling spirv{};
  /// In C and CUDA, the function's name in each Type. Where it is empty, `expression` serves.
  std::array<std::string, 3> names{};
  /// The function returns nothing, and stores its first output through a pointer too.
  bool stores_all_outputs = false;
  /// The C type of an integer argument.
  std::string_view integer_type = "int";
  /// The first version of CUDA that has the function in each Type, such as 12080 for 12.8.
  std::array<int, 3> since{};

  void set_names(const std::string& in_float, const std::string& in_double) {
    names = {};
    names.at(static_cast<std::size_t>(Type::f32)) = in_float;
    names.at(static_cast<std::size_t>(Type::f64)) = in_double;
  }
  const std::string& name_in(const Format& type) const {
    return names.at(static_cast<std::size_t>(type.type));
  }
  bool has_width(int width) const { return std::ranges::contains(widths, width); }
  bool is_scalar(std::size_t argument) const { return (scalars >> argument & 1) != 0; }
  /// How many arguments make one of OpenCL's.
  std::size_t group() const { return std::max<std::size_t>(lanes, 1); }
  /// How many inputs one call takes at this width.
  int inputs_per_call(int width) const { return lanes == 0 ? width : 1; }
};

/// The state of FP_CONTRACT, for an expression that it bears on.
enum class Contraction : std::uint8_t { none, on, off };

/// An EXPECT of kernels/screen, whose comment there says what the parameters mean.
struct NamedExpectation {
  std::string_view name{};
  std::array<int, 3> parameters{};
};

/// How much work goes into testing a function.
struct Testing {
  /// Whether PortableScreen may judge the function. Every output needs a Screen::estimator as well.
  bool allows_portable_screen = true;
  /// An exhaustive run that cannot enumerate the inputs draws 2 to this power at random.
  int exhaustive_random_bits = 32;
  /// MPFR audits the screen on every nth input of a block's audit range.
  std::size_t audit_stride = 1;
  /// The same as `exhaustive_random_bits`, for a standard run.
  int standard_random_bits = 18;
  /// For families::short_significands. Zero if the function gets no such inputs.
  int short_significand_bits = 8;
  /// The types in which a run of every function adds modes `literal` and `folded` for this one.
  std::optional<Type> literal_in{};
  std::optional<Type> folded_in{};
};

/// What a function means in a user's formula, whose arguments are real numbers of any precision.
struct InFormulas {
  /// A formula cannot call a function with several outputs, whatever this says.
  bool allowed = true;
  /// A formula over x, y and z to evaluate in place of Output::exact. Needed where `exact` reads
  /// ExactCall::plain or a third argument.
  std::string_view definition{};
  /// The function adds or subtracts, so it can cancel.
  bool adds = false;
  /// The function is discontinuous.
  bool jumps = false;
  /// Multiplying all arguments by a positive number multiplies the result by it. So the function
  /// of fractions follows exactly from that of whole numbers.
  bool scales = false;
  /// What a message about cancellation calls the operation, if not by the function's name.
  std::string_view noun{};
};

/// What the Khronos CTS checks of a function, at commit b8f8906.
struct CtsCoverage {
  /// That of math_brute_force. `values` compares results in ulps, and so accepts a zero of either
  /// sign.
  enum class Sweep : std::uint8_t { none, values, accepts_any };
  Sweep sweep = Sweep::none;
  /// A separate test compares the bits of some scalar results that 7.5.1 prescribes.
  bool tests_edge_cases = false;
  /// For a function of one argument, the arguments of that test.
  std::vector<double> edge_arguments{};
  /// Whether the CTS's source shows that it never makes this call, or accepts a result that breaks
  /// this rule there.
  bool (*overlooks)(const Call& call, Finding rule) = nullptr;
};

/// How a function and its faults appear in reports.
struct Reporting {
  /// Functions that drivers build from the same code have the same family, so that like failures in
  /// them count as one fault. Empty for a family of this name alone.
  std::string_view family{};
  /// The section of the standard that defines the function.
  std::string_view section = "6.15.2";
  /// The extension that defines it, if one does.
  std::string_view document{};
  /// Section 7.5.1 lists its edge cases. Otherwise C99's annex F.9 does, if anything does.
  bool has_listed_edge_cases = false;
  /// The summary of a run opens with its largest error.
  bool is_headline = false;
  CtsCoverage cts{};
};

/// A laxer bound that another reading of the specification gives.
struct OtherReading {
  /// Dispute::none if there is no other reading for this call.
  Dispute dispute = Dispute::none;
  Bound bound{};
};

struct Function;
struct Substitution {
  bool MathOptions::* option = nullptr;
  const Function* function = nullptr;
};

/// One overload. The overloads of a name differ in their types or widths.
struct Function {
  std::string name{};
  Standard standard = Standard::opencl;
  Reporting reporting{};
  Spelling spelling{};
  std::vector<Kind> arguments{Kind::real};
  /// The return value, then what is stored through the pointer argument.
  std::vector<Output> outputs{};
  Bounds bounds{};
  /// The bounds of the embedded profile, where they differ.
  Bounds embedded{};
  /// The bounds of the SPIR-V environment's full profile, where they differ.
  Bounds in_spirv{};
  /// For float under -cl-unsafe-math-optimizations. Absent if the relaxed table of OpenCL C 7.4
  /// lacks the function, which then keeps its usual bound.
  Bound relaxed{};
  /// The same in the embedded profile, where it differs.
  Bound relaxed_embedded{};
  /// What CUDA computes in this function's place, in float, under one build option.
  Substitution stand_in{};
  /// The arguments whose result OpenCL C 7.5.1 or C99 F.9 prescribes, NaN results apart.
  /// Null if the specification prescribes nothing, not even NaN for NaN.
  Predicate prescribed = nullptr;
  /// Null if the function is defined everywhere.
  Predicate domain = nullptr;
  /// Asked about outputs that would be reported: whether, taken together, they are an answer that
  /// the specification lets stand unjudged.
  bool (*waives)(const Call& call, const Results& got) = nullptr;
  /// Asked about a violation: why it is only disputed, or else Dispute::none.
  Dispute (*dispute)(const Call& call, const Results& got) = nullptr;
  /// A violation that this bound would allow is only disputed.
  OtherReading (*other_reading)(const Call& call) = nullptr;
  /// How a device judges the function, unless every output has a Screen::estimator.
  NamedExpectation expectation{};
  std::vector<Family> hard{};
  Testing testing{};
  InFormulas in_formulas{};
  /// If the function trades accuracy for speed, the name of the function that does not: exp for
  /// native_exp, length for fast_length, fma for mad.
  std::string_view accurate_form{};
  /// The size of the terms that may cancel. Where no bound applies, an error is gross only if it
  /// is so beside this too.
  double (*scale)(const Call&) = nullptr;
  /// The formats of real arguments and outputs, where they are not the case's type.
  const Format* operand = nullptr;
  const Format* result = nullptr;
  /// The rounding that a conversion's suffix asks for.
  std::optional<Rounding> rounding{};
  Contraction contraction = Contraction::none;
  /// On a flushing device, operands below this may act as zero, though they are normal.
  double flushes_below = 0;
  /// An arithmetic operator, or one of the math functions of OpenCL C.
  bool is_math = false;
  bool is_operator = false;
  /// A conversion: it rounds a value that a screen may know exactly, though the result's format
  /// cannot hold it.
  bool converts = false;
  /// Rounds toward zero on a device that does.
  bool follows_rounding_mode = false;
  /// In float, -cl-fp32-correctly-rounded-divide-sqrt applies.
  bool rounded_on_request = false;
  /// May flush subnormals on any device.
  bool may_always_flush = false;
  /// The sign of a zero depends on the order of operations, so neither deserves a warning.
  bool has_unsigned_zero = false;
  /// The call has the liberty of -cl-no-signed-zeros.
  bool ignores_zero_sign = false;
  bool returns_quiet_nan = false;
  /// For a NaN x, the result is a NaN with the sign of y. No screen checks that.
  bool signs_nan = false;
  /// The function does no arithmetic, so nothing flushes or signals, and a NaN's payload counts.
  bool moves_bits = false;
  bool reads_ilogb_macros = false;
  /// How many low bits of remquo's quotient must be right.
  int quotient_bits = 7;
  /// The last `rules_version` that made a result fail which had passed before.
  int tightened_in = 1;
  /// The last `rules_version` that gave the call other outputs. Older digests do not compare.
  int outputs_changed_in = 1;
  /// The first `rules_version` that had this overload.
  int added_in = 1;

  std::string_view family() const {
    return reporting.family.empty() ? std::string_view(name) : reporting.family;
  }

  std::string_view spirv_instruction() const {
    return spelling.spirv.instruction.empty() ? name : spelling.spirv.instruction;
  }
  bool has_mode(Mode mode) const { return mode == Mode::spirv || !spelling.spirv.is_only_spelling; }

  Bound bound(Type type, bool embedded_profile) const;
  Bound spirv_bound(Type type, bool embedded_profile) const;
  bool exists_in(const Format& format) const {
    return bound(format.type, false).form != Bound::Form::absent;
  }
  const Format& operand_format(const Format& type) const {
    return operand != nullptr ? *operand : type;
  }
  const Format& result_format(const Format& type) const {
    return result != nullptr ? *result : type;
  }
};

}  // namespace clprec
