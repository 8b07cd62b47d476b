// Floating-point numbers as a device's buffer holds them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "reference/numbers/format.hpp"

namespace clprec {

/// The values, each rounded to `format`.
std::string packed(const Format& format, std::span<const double> values);
std::vector<double> unpacked(const Format& format, std::string_view bytes);

}  // namespace clprec
