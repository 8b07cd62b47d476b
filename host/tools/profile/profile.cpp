#include "host/tools/profile/profile.hpp"

#include <cmath>

#include "host/runner/device_profile.hpp"
#include "host/runner/probes.hpp"
#include "host/runner/selected_devices.hpp"

namespace clprec {
namespace {

/// Computes in `Wide` and stores as `Real`, as a compiler does for FLT_EVAL_METHOD 2.
template <class Real, class Wide>
Real on_host(Probe probe, const Arguments& call) {
  const Wide x = static_cast<Real>(call[0]);
  const Wide y = static_cast<Real>(call[1]);
  const Wide z = static_cast<Real>(call[2]);
  switch (probe) {
    case Probe::add:
      return x + y;
    case Probe::mul:
      return x * y;
    case Probe::div:
      return x / y;
    case Probe::sqrt:
      return std::sqrt(x);
    case Probe::fma:
      return std::fma(x, y, z);
    case Probe::mul_add:
      return x * y + z;
    default:
      return (x + y) - x;
  }
}

template <class Real, class Wide>
TypeProfile host_type(const Format& format) {
  constexpr bool plain = std::is_same_v<Real, Wide>;
  ProbeResults answers;
  for (const Probe probe : {Probe::add, Probe::mul, Probe::div, Probe::sqrt, Probe::fma,
                            Probe::mul_add, Probe::add_back}) {
    if (probe == Probe::fma && !plain) continue;  // The x87 has no fma.
    for (const Arguments& call : calls_of(probe, format))
      answers[probe].push_back(on_host<Real, Wide>(probe, call));
  }
  const ClaimedTraits claims{.working_precision = std::numeric_limits<Wide>::digits,
                             .rounded_divide_sqrt = plain};
  return {std::string(format.name), interpret_probes(format, claims, answers)};
}

}  // namespace

std::vector<Profile> host_profiles() {
  std::vector<Profile> profiles{
      {"host, with -ffp-contract=off",
       std::nullopt,
       {host_type<float, float>(binary32), host_type<double, double>(binary64)}}};
  if (std::numeric_limits<long double>::digits == 64) {
    profiles.push_back(
        {"host x87, as with -mfpmath=387",
         std::nullopt,
         {host_type<float, long double>(binary32), host_type<double, long double>(binary64)}});
  }
  return profiles;
}

Profiles profile_devices(const DeviceSelection& selection) {
  const SelectedDevices devices(selection);
  Profiles profiles{{}, devices.all_unavailable()};
  for (const Target& target : devices.targets) profiles.rows.push_back(device_profile(target));
  for (Profile& host : host_profiles()) profiles.rows.push_back(std::move(host));
  return profiles;
}

}  // namespace clprec
