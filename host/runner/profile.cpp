#include "host/runner/profile.hpp"

#include <fmt/format.h>

#include "host/runner/probes.hpp"
#include "host/runner/supervise.hpp"
#include "reference/catalogue/catalogue.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

Job job_of(Probe probe, const Format& format) {
  Job job{.function = find_function(probe_functions.at(static_cast<std::size_t>(probe))),
          .format = &format,
          .widths = {1},
          .launch_size = 1};
  for (const Arguments& call : calls_of(probe, format)) {
    job.lanes.push_back({format.encode(call[0]), format.encode(call[1]), format.encode(call[2])});
  }
  if (probe >= Probe::div_on_request) job.mode = Mode::rounded_divide_sqrt;
  if (probe == Probe::add_back) {
    job.user_code = {
        "profile", "add_back",
        fmt::format("{0} add_back({0} x, {0} y) {{ return (x + y) - x; }}", format.name)};
  }
  return job;
}

TypeProfile type_profile(const Target& target, const Format& format) {
  const Traits traits = target.info.traits(format);
  const Claims claims{
      std::nullopt, traits.subnormals, traits.rounding, format.type == Type::f64,
      format.type == Type::f32 && target.info.type(format).correctly_rounded_divide_sqrt};
  std::vector<Probe> first{Probe::add, Probe::mul, Probe::div,    Probe::sqrt,
                           Probe::fma, Probe::mad, Probe::mul_add};
  if (claims.rounded_on_request)
    first.insert(first.end(), {Probe::div_on_request, Probe::sqrt_on_request});
  Answers answers;
  std::string problem;
  // `add_back` would be the same case as `add`.
  for (const std::vector<Probe>& probes : {first, {Probe::add_back}}) {
    std::vector<Job> jobs;
    jobs.reserve(probes.size());
    for (const Probe probe : probes) jobs.push_back(job_of(probe, format));
    const DeviceResult device = supervise(target, {}, jobs);
    if (!device.incidents.empty()) problem = device.incidents.front();
    for (std::size_t i = 0; i < probes.size(); ++i) {
      if (device.results[i].witnesses.empty()) problem = device.results[i].reason;
      for (const Witness& call : device.results[i].witnesses) {
        answers[probes[i]].push_back(
            format.decode(parse_number(Kind::real, format, call.hex.got).bits));
      }
    }
  }
  return {std::string(format.name), read_answers(format, claims, answers), problem};
}

/// Works in `Wide` and stores as `Real`, as a compiler does for FLT_EVAL_METHOD 2.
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
  Answers answers;
  for (const Probe probe : {Probe::add, Probe::mul, Probe::div, Probe::sqrt, Probe::fma,
                            Probe::mul_add, Probe::add_back}) {
    if (probe == Probe::fma && !plain) continue;  // The x87 has none.
    for (const Arguments& call : calls_of(probe, format))
      answers[probe].push_back(on_host<Real, Wide>(probe, call));
  }
  const Claims claims{.working_precision = std::numeric_limits<Wide>::digits,
                      .rounded_divide_sqrt = plain};
  return {std::string(format.name), read_answers(format, claims, answers)};
}

}  // namespace

Profile device_profile(const Target& target) {
  Profile profile{target.info.name, target.info};
  for (const Format* format : all_formats) {
    if (target.info.unusable.empty() && target.info.type(*format).supported)
      profile.types.push_back(type_profile(target, *format));
  }
  return profile;
}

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

}  // namespace clprec
