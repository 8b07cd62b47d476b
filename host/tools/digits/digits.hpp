// `clprec digits`: reruns a program with its kernels rounding at random, and sees what moves.
#pragma once

#include "host/tools/digits/config.hpp"
#include "host/tools/digits/findings.hpp"

namespace clprec {

/// Throws InputError, or std::runtime_error after Ctrl-C.
DigitsFindings find_digits(const DigitsConfig& config);

}  // namespace clprec
