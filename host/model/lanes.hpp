// The arguments of one call, from text.
#pragma once

#include <functional>

#include "host/model/job.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {

/// Called for each number that had to be rounded to fit its format.
using RoundingSink = std::function<void(const std::string& text, const Format& format, Bits used)>;

/// The inputs of one call at the job's first width. Commas join the lanes of each argument, and a
/// single value fills them all. Throws InputError.
std::vector<ArgumentBits> parse_lanes(const Job& job, const std::vector<std::string>& arguments,
                                      const RoundingSink& rounded = {});

}  // namespace clprec
