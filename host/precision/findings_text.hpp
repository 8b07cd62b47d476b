// The findings on precision, for the terminal.
#pragma once

#include "host/precision/findings.hpp"

namespace clprec {

/// The output's name, with its kernel if the outputs come from several.
std::string output_label(const PrecisionFindings& findings, const OutputFinding& output);
/// The output's largest error, or that it is unknown.
std::string error_text(const OutputFinding& output);
/// The findings as text for the terminal. Empty unless a question was asked.
std::string summary(const PrecisionFindings& findings);
/// A relative error as text, such as "3.1e-07" or "inf".
std::string relative_text(double error);

}  // namespace clprec
