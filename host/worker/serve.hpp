// The worker process: the only place where a driver is loaded.
#pragma once

#include <string>

namespace clprec {

/// Loads `library` and answers requests until the parent goes away.
[[noreturn]] void serve(const std::string& library);

}  // namespace clprec
