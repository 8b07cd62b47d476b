// Which steps of a trace can change which of its outputs.
#pragma once

#include "host/tools/analyze/host_chain.hpp"

namespace clprec {

/// The buffers that a copy or a launch may read, and 0 for each argument that is no buffer.
std::vector<std::uint64_t> buffers_read_by(const Step& step);

/// For each launch, the arguments that it may write and that matter to the user. Those of a skipped
/// kernel do not. If only some outputs are chosen, only those do from which values can reach a
/// chosen output.
std::vector<std::vector<std::size_t>> arguments_that_matter(const Recording& recording,
                                                            const OutputChoice& choice);

/// Removes the cuts that reach no chosen output, and returns the outputs that no cut reaches.
std::set<std::string> keep_cuts_that_matter(const Recording& recording,
                                            std::vector<ChainCut>& cuts);

}  // namespace clprec
