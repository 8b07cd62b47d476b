// What `clprec profile` found.
#pragma once

#include "host/results/result.hpp"

namespace clprec {

/// One trait of the arithmetic in one type.
struct Aspect {
  /// As in JSON, and as a heading.
  std::string_view key;
  std::string_view heading;
  /// What the device says, or else what the specification requires. Empty if neither speaks.
  std::optional<std::string> claimed{};
  /// Empty if there is no such operation.
  std::optional<std::string> measured{};
  bool contradicts = false;
};

struct TypeProfile {
  std::string type;
  std::vector<Aspect> aspects;
  /// Why some aspect could not be measured.
  std::string problem{};
};

struct Profile {
  std::string name;
  /// Empty for the host.
  std::optional<DeviceInfo> device;
  std::vector<TypeProfile> types{};
};

struct Profiles {
  std::vector<Profile> rows;
  std::vector<Absence> absences;
};

ExitStatus exit_status(const Profiles& profiles);

}  // namespace clprec
