#include "host/report/known/versions.hpp"

#include <algorithm>

#include "host/report/migration.hpp"
#include "host/support/fingerprint.hpp"
#include "reference/fuzz/generate.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

/// Whether the line is for the programs of `fuzz` in the default mode, without options.
bool is_of_plain_fuzz(const KnownLine& line) {
  return line.is_of_fuzz() && !line.entries().front()[1].contains(':');
}

/// Whether the device has each case that the standard run gained after `rules`, at some width.
bool has_newer_cases(const DeviceResult& device, int rules) {
  std::set<CaseKey> tried;
  for (const CaseResult& result : device.results)
    tried.insert({result.function, result.type, 0, result.mode});
  for (const Function& function : functions_of(Standard::opencl)) {
    for (const Format* format : all_formats) {
      const auto lacks = [&](Mode mode) {
        return function.exists_in(*format) && function.has_mode(mode) &&
               first_rules_with(&function, mode, true) > rules &&
               !tried.contains(
                   {function.name, std::string(format->name), 0, std::string(text_of(mode).name)});
      };
      if (lacks(Mode::standard) ||
          (function.testing.folded_in == format->type && lacks(Mode::folded)) ||
          (function.testing.literal_in == format->type && lacks(Mode::literal)))
        return false;
    }
  }
  return true;
}

/// Whether a plain campaign went from the first program past all that the device's lines name.
bool repeats_campaign(const KnownFile& file, const Run& run, const DeviceResult& device) {
  const FuzzCounts counts = device.fuzz.value_or(FuzzCounts());
  if (counts.first != 0 || counts.end <= fuzz::first_with_more_calls ||
      !cause_prefix(device.results.at(0).mode, run.options).empty())
    return false;
  return std::ranges::all_of(file, [&](const KnownSection& section) {
    return !section.covers(device.device) ||
           std::ranges::all_of(section.lines, [&](const KnownLine& line) {
             return !is_of_plain_fuzz(line) ||
                    (line.terms.seed == run.seed && line.terms.program < counts.end);
           });
  });
}

}  // namespace

KnownVersions versions_for(const KnownFile& file, const DeviceInfo& device) {
  KnownVersions all;
  for (const KnownSection& section : file) {
    if (!section.covers(device)) continue;
    all.rules = std::max(all.rules, section.versions.rules);
    all.programs = std::max(all.programs, section.versions.programs);
  }
  return all;
}

bool selects_older_cases(const Run& run) {
  for (int version = 1; version <= KnownVersions().rules; ++version) {
    const auto cases = run.setup.find(cases_key(version));
    if (cases != run.setup.end() && cases->second != fingerprint("")) return true;
  }
  return false;
}

void raise_versions(const KnownFile& file, const Run& run, const DeviceResult& device,
                    KnownVersions& home) {
  const KnownVersions covered = versions_for(file, device.device);
  if (run.unfinished) return;
  if (run.is_of_fuzz()) {
    if (run.generator > covered.programs && repeats_campaign(file, run, device))
      home.programs = run.generator;
  } else if (run.rules > covered.rules && has_newer_cases(device, covered.rules)) {
    home.rules = run.rules;
  }
}

KnownVersions versions_of(std::span<const Run> runs) {
  KnownVersions all{rules_version, fuzz::generator_version};
  for (const Run& run : runs) {
    if (run.is_of_fuzz()) {
      all.programs = std::min(all.programs, run.generator);
    } else {
      all.rules = std::clamp(run.rules, KnownVersions().rules, all.rules);
    }
  }
  return all;
}

std::uint64_t generator_of(std::uint64_t program, const Run& run) {
  return std::min(run.generator, fuzz::first_version_of(program));
}

}  // namespace clprec
