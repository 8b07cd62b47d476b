// A standalone C program that makes a witness's call and checks the result.
#pragma once

#include "host/report/saved_call.hpp"

namespace clprec {

/// `call` is that of `witness`, with any user's code in its job. Throws InputError.
std::string c_program(const DeviceInfo& device, const CaseResult& result, const Witness& witness,
                      const SavedCall& call);

/// The source of a user's file with the files that it includes written into it, so that it builds
/// anywhere. Throws InputError.
std::string with_includes_inlined(const UserCode& code, const std::string& options);

}  // namespace clprec
