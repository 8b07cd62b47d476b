// An output of a program, for the tests of clprec digits.
#pragma once

#include "host/tools/digits/readings.hpp"

namespace clprec {

/// An array of doubles. With no values, it stands for a run that has no output.
inline OutputReading array_reading(std::vector<double> values) {
  const std::size_t count = values.size();
  return {"result", std::move(values), ArrayInfo{find_element("double"), {count}}};
}

}  // namespace clprec
