#include "host/runner/device_profile.hpp"

#include <fmt/format.h>

#include "host/model/c_source.hpp"
#include "host/runner/probes.hpp"
#include "host/runner/supervise.hpp"
#include "host/support/cores.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

/// Null if the device has no such call. Only OpenCL compiles code of its own for `add_back`.
const Function* function_for(Probe probe, const Format& format, const DeviceInfo& device) {
  const Function* function = find_function(probe_functions.at(static_cast<std::size_t>(probe)),
                                           format, 1, device.standard);
  if (device.api == Api::opencl || function == nullptr) return function;
  return probe == Probe::add_back || (device.api == Api::host && !has_c_signature(*function))
             ? nullptr
             : function;
}

Job job_of(Probe probe, const Format& format, const DeviceInfo& device) {
  work::Eval eval{.calls = {}, .repeats = 1, .is_judged = false};
  for (const Arguments& call : calls_of(probe, format))
    eval.calls.push_back({format.encode(call[0]), format.encode(call[1]), format.encode(call[2])});
  Job job{function_for(probe, format, device), &format, {1}, eval};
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
  const ClaimedTraits claims{
      std::nullopt, traits.subnormals, traits.rounding,
      format.type == Type::f64 ||
          (format.type == Type::f32 && target.info.standard != Standard::opencl),
      format.type == Type::f32 && target.info.type(format).correctly_rounded_divide_sqrt};
  std::vector<Probe> first{Probe::add, Probe::mul, Probe::div,    Probe::sqrt,
                           Probe::fma, Probe::mad, Probe::mul_add};
  if (claims.rounded_on_request)
    first.insert(first.end(), {Probe::div_on_request, Probe::sqrt_on_request});
  ProbeResults answers;
  std::string problem;
  // `add_back` would be the same case as `add`.
  for (std::vector<Probe> probes : {first, {Probe::add_back}}) {
    std::erase_if(probes,
                  [&](Probe probe) { return function_for(probe, format, target.info) == nullptr; });
    std::vector<Job> jobs;
    jobs.reserve(probes.size());
    for (const Probe probe : probes) jobs.push_back(job_of(probe, format, target.info));
    const DeviceResult device = supervise(target, {}, jobs);
    if (!device.incidents.empty()) problem = device.incidents.front();
    for (std::size_t i = 0; i < probes.size(); ++i) {
      if (device.results[i].returned.empty() && device.results[i].reason != missing_function_reason)
        problem = device.results[i].reason;
      for (const Bits bits : device.results[i].returned)
        answers[probes[i]].push_back(format.decode(bits));
    }
  }
  return {std::string(format.name), interpret_probes(format, claims, answers), problem};
}

}  // namespace

Profile device_profile(const Target& target) {
  Profile profile{target.info.name, target.info};
  for (const Format* format : all_formats) {
    if (target.info.unusable.empty() && target.info.type(*format).supported &&
        std::ranges::contains(target.info.type(*format).widths, 1))
      profile.types.push_back(type_profile(target, *format));
  }
  return profile;
}

std::future<Profile> start_profile(const Target& target, bool may_overlap) {
  std::future<Profile> early;
  if (may_overlap && available_cores() > 2) {
    early = std::async(std::launch::async, [&target] {
      Target beside = target;
      WorkerProcess worker = target.worker->sibling();
      beside.worker = &worker;
      return device_profile(beside);
    });
  }
  return std::async(std::launch::deferred, [&target, early = std::move(early)]() mutable {
    if (!early.valid()) return device_profile(target);
    const Profile profile = early.get();
    const bool is_whole = std::all_of(profile.types.begin(), profile.types.end(),
                                      [](const TypeProfile& type) { return type.problem.empty(); });
    return is_whole ? profile : device_profile(target);
  });
}

}  // namespace clprec
