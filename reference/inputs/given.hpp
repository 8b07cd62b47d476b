// Inputs that the user chose: lines of a file, or ranges. Every function here throws InputError.
#pragma once

#include "reference/inputs/call_list.hpp"
#include "reference/spec/function.hpp"

namespace clprec {

struct GivenInputs {
  CallList calls;
  /// How many numbers the format could not hold.
  std::size_t rounded = 0;
};

/// One call a line, with blanks between its arguments. Errors name the line.
GivenInputs parse_inputs(const Function& function, const Format& format, std::string_view text);

/// Both ends are values of the argument's type.
struct Range {
  double low = 0;
  double high = 0;
};

/// One range for each argument, from one LO:HI for each or one for all. The lanes of a vector share
/// one.
std::vector<Range> parse_ranges(const Function& function, const Format& format,
                                const std::vector<std::string>& texts);

}  // namespace clprec
