// The steps of traces of version 1, in which every kind had the same untagged fields.
#pragma once

#include "host/trace/step.hpp"

namespace clprec {

/// As take_step.
std::optional<Step> take_step_of_version_1(std::string_view& bytes);

}  // namespace clprec
