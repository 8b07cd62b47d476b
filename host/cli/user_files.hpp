// --inputs, --range and --impl. Every function here throws InputError.
#pragma once

#include "host/cli/options.hpp"

namespace clprec {

/// Reads the file into `options`, and checks it against each of their jobs.
void use_inputs_file(const std::string& path, Options& options);
void use_ranges(const std::vector<std::string>& ranges, Options& options);
/// Reads FILE.cl:NAME.
UserCode read_user_code(const std::string& file_and_name);

}  // namespace clprec
