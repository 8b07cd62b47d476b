// What `clprec profile` found.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

struct Profile {
  std::string name;
  /// Empty for the host.
  std::optional<DeviceInfo> device;
  std::vector<TypeProfile> types{};
};

struct Profiles {
  std::vector<Profile> rows;
  std::vector<UnavailableDriver> unavailable;
};

ExitStatus exit_status(const Profiles& profiles);

}  // namespace clprec
