// --write-known: makes a file of known failures fit what runs found.
#pragma once

#include "host/model/result.hpp"
#include "host/report/known/known_file.hpp"

namespace clprec {

/// Adds what fails and drops what is fixed. Lines for cases that did not run stay as they were.
/// Throws InputError.
void update_known(KnownFile& file, std::span<const Run> runs);

}  // namespace clprec
