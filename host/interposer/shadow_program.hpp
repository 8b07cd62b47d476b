// A shadow is a program or a kernel that runs in place of the program's own. The program never
// sees it, so the binaries that it caches and all that it asks of the driver are its own.
#pragma once

#include <memory>

#include "host/interposer/programs.hpp"

namespace clprec::interposer {

struct ShadowProgram {
  /// Null if there is none, and then `problem` says why.
  std::shared_ptr<_cl_program> program{};
  std::string problem{};
  /// That of its request to clprec.
  std::uint64_t key = 0;
  /// What it stands in for. A program that is built again may have other code.
  std::shared_ptr<Built> built{};
};

/// Asks clprec for the code, and builds it. `kernel` is the one that the program is making.
ShadowProgram make_shadow(cl_program original, const std::string& kernel);

}  // namespace clprec::interposer
