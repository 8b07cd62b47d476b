// The tolerance that covers any conformant device, and whether another machine's output is in it.
#pragma once

#include "host/tools/digits/findings.hpp"
#include "host/tools/digits/moves.hpp"

namespace clprec {

/// Sets the `tolerance` and the `command` of an output from its moves under random rounding and on
/// the imagined devices, or else returns why there is none.
std::string add_device_tolerance(const OutputMoves& moves, Repeatability repeatability,
                                 OutputDigits& digits);

/// Sets the verdict and the evidence.
void judge_reference(const OutputMoves& moves, Repeatability repeatability,
                     const DeviceTolerance& tolerance, const OutputReading& reference,
                     ReferenceFinding& finding);

}  // namespace clprec
