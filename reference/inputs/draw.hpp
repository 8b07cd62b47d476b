// The random draws of kernels/screen/draw.cl as C++, so that host and device make the same inputs.
#pragma once

#include "reference/numbers/portable.hpp"

namespace clprec::portable {

#include "kernels/screen/draw.cl"

}  // namespace clprec::portable
