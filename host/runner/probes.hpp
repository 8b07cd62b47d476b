// Calls that show how an arithmetic behaves, and what their results say. The same calls serve for a
// device and for the host.
#pragma once

#include <map>

#include "host/model/profiles.hpp"

namespace clprec {

enum class Probe : std::uint8_t {
  add,
  mul,
  div,
  sqrt,
  fma,
  mad,
  mul_add,
  add_back,
  div_on_request,
  sqrt_on_request
};

/// In the order of Probe. `add_back` is (x + y) - x, and takes the arguments of `add`.
inline constexpr auto probe_functions = std::to_array<std::string_view>(
    {"add", "mul", "div", "sqrt", "fma", "mad", "mul_add", "add", "div", "sqrt"});

/// Every argument is a value of the format.
std::vector<Arguments> calls_of(Probe probe, const Format& format);

/// The result of each call. A probe that could not be made has no entry.
using ProbeResults = std::map<Probe, std::vector<double>>;

struct ClaimedTraits {
  /// The bits of precision between two operations, if stated.
  std::optional<int> working_precision{};
  bool subnormals = true;
  Rounding rounding = Rounding::nearest_even;
  bool rounded_divide_sqrt = false;
  bool rounded_on_request = false;
};

std::vector<ArithmeticTrait> interpret_probes(const Format& format, const ClaimedTraits& claims,
                                              const ProbeResults& answers);

}  // namespace clprec
