// The files of --reference, and the outputs with which they are compared.
#pragma once

#include "host/tools/digits/program_runs.hpp"

namespace clprec {

struct NamedReference {
  /// The name of standard output, or the path of a --file.
  std::string output;
  std::string file;

  /// The part of the reference that goes with one of the program's outputs. Empty if none does.
  /// Throws InputError.
  std::optional<OutputReading> read_for(const OutputSource& source) const;
};

/// Checks all that can be known before the program runs. Throws InputError.
std::vector<NamedReference> references_of(const DigitsConfig& config);

}  // namespace clprec
