#pragma once

namespace clprec {

enum class ExitStatus : int { good = 0, violation = 1, bad_usage = 2, incomplete = 3 };

}  // namespace clprec
