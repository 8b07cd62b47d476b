#include "host/report/known/failures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/report/known/limits.hpp"
#include "host/report/known/versions.hpp"
#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

/// Groups the regions into three kinds. A line of the file covers only one kind, so that frequent
/// failures at the edges of a function's range do not raise its limits at ordinary arguments.
Harm kind_of_region(Region region) {
  return region == Region::ordinary       ? Harm::wrong_value
         : region < Region::zero_argument ? Harm::edge_of_range
                                          : Harm::special_value;
}

/// What a case shows of one broken rule in one region.
struct Breach {
  std::uint64_t count = 0;
  std::optional<double> error;
  /// The one with the largest error.
  const Witness* witness = nullptr;
  bool is_by_chance = true;
};

/// By rule and region. A rule has one entry, without a region, if some of its results have none.
using BreachesByKind = std::map<std::pair<std::string, std::optional<Region>>, Breach>;

BreachesByKind breaches_of(const CaseResult& result) {
  BreachesByKind all;
  const auto entry = [&](Finding rule, std::optional<Region> region) -> Breach& {
    return all[{std::string(text_of(rule).name),
                result.has_every_region(rule) ? region : std::nullopt}];
  };
  for (const RegionCount& one : result.regions) entry(one.rule, one.region).count += one.count;
  for (const auto& [name, count] : result.findings) {
    const Finding rule = finding_named(name);
    if (breaks_rule(rule) && !result.has_every_region(rule))
      entry(rule, std::nullopt).count = count;
  }
  const auto add = [&](const Witness& witness) {
    Breach& breach = entry(witness.finding(), witness.region);
    const bool is_graded = is_graded_by_error(witness.finding()) && witness.ulp > 0.0;
    if (breach.witness == nullptr || (is_graded && witness.ulp > breach.error))
      breach.witness = &witness;
    if (is_graded) breach.error = std::max(breach.error, witness.ulp);
    if (witness.found_by < FoundBy::search) breach.is_by_chance = false;
  };
  for (const Witness& witness : result.witnesses) {
    if (!witness.is_disputed()) add(witness);
  }
  std::for_each(result.disputed.begin(), result.disputed.end(), add);
  for (auto& [kind, breach] : all) {
    // Without regions, a rule's worst result may be no witness. The case's worst stands in for it.
    if (!kind.second && breach.error && result.worst && result.worst->status == Status::fail)
      breach.error = std::max(breach.error, result.max_ulp);
  }
  if (result.status == Status::fail && all.empty())
    all[{std::string(text_of(Finding::bound).name), std::nullopt}];
  if (result.status == Status::error) all[{std::string(error_rule), std::nullopt}];
  return all;
}

/// The comment for a new line: the title of the case's fault that best fits this rule and region,
/// without its list of functions and types.
std::string symptom_for(const std::vector<const Fault*>& faults, const std::string& rule,
                        std::optional<Region> region) {
  const auto unlikeness = [&](const Fault* fault) {
    const Witness& shown = fault->shown.witness;
    return std::pair(
        text_of(shown.finding()).name != rule,
        region && shown.region && kind_of_region(*region) != kind_of_region(*shown.region));
  };
  const auto fault = std::min_element(faults.begin(), faults.end(), [&](auto* a, auto* b) {
    return unlikeness(a) < unlikeness(b);
  });
  if (fault == faults.end()) return "";
  const std::string symptom = (*fault)->title.substr((*fault)->title.find(": ") + 2);
  // A title names the largest error, which changes with the seed.
  const std::size_t regions = symptom.find(" ulp for ");
  return regions == std::string::npos ? symptom
                                      : "errors over the bound" + symptom.substr(regions + 4);
}

/// The failures of one function, type, mode and rule, in one kind of region. They get the same
/// terms at every width.
using LikeFailures = std::vector<Failure*>;

void share_limits(const LikeFailures& failures) {
  const CaseKey& key = failures.front()->key;
  const Function* function = function_of(key, Standard::opencl);
  if (function == nullptr) function = find_in_any_standard(key.function);
  std::set<std::string> places;
  std::uint64_t count = 0;
  std::optional<double> error;
  for (const Failure* failure : failures) {
    if (!failure->place.empty()) places.insert(failure->place);
    count = std::max(count, failure->count);
    error = std::max(error, failure->error);
  }
  for (Failure* failure : failures) {
    KnownTerms& terms = failure->terms;
    terms.places = places;
    if (count != 0 && failure->effort) terms.most_results = most_results_for(count);
    if (error && function != nullptr)
      terms.ceiling = ceiling_for(*error, function->result_format(*find_format(key.type)));
  }
}

std::vector<std::string> names_matching(const std::string& glob, std::size_t field) {
  if (!has_glob({glob})) return {glob};
  std::vector<std::string> names = case_field_names().at(field);
  std::erase_if(names, [&](const std::string& name) { return !glob_matches(glob, name); });
  return names;
}

std::vector<CaseKey> cases_named_by(const KnownEntry& entry) {
  static const auto all = [] {
    std::map<std::string, std::set<std::pair<std::string, int>>> cases;
    for (const Standard standard : all_standards) {
      for (const Function& function : functions_of(standard)) {
        for (const Format* type : all_formats) {
          for (const int width : function.spelling.widths) {
            if (function.exists_in(*type)) cases[function.name].emplace(type->name, width);
          }
        }
      }
    }
    return cases;
  }();
  const std::vector<std::string> modes = names_matching(entry[3], 3);
  std::vector<CaseKey> keys;
  for (const std::string& function : names_matching(entry[0], 0)) {
    if (!all.contains(function)) continue;
    for (const auto& [type, width] : all.at(function)) {
      if (!glob_matches(entry[1], type) || !glob_matches(entry[2], std::to_string(width))) continue;
      for (const std::string& mode : modes) {
        if (find_in_any_standard(function)->has_mode(mode_named(mode).value()))
          keys.push_back({function, type, width, mode});
      }
    }
  }
  return keys;
}

std::optional<Effort> effort_named(std::string_view name) {
  const auto* found = std::find(effort_names.begin(), effort_names.end(), name);
  if (found == effort_names.end()) return std::nullopt;
  return static_cast<Effort>(found - effort_names.begin());
}

}  // namespace

bool Failure::is_too_frequent(const KnownTerms& line) const {
  return line.most_results && effort && effort <= effort_named(line.effort) &&
         count > *line.most_results;
}

bool Failure::is_error() const {
  const std::string& rule = names.at(0)[rule_field];
  return rule == error_rule ||
         std::count(program_failure_names.begin() + 1, program_failure_names.end(), rule) != 0;
}

DeviceFailures::DeviceFailures(const Run& run, const DeviceResult& results)
    : device(results), run_(run), cases_(by_key(results.results)) {
  run.is_of_fuzz() ? add_findings() : add_cases();
  for (std::size_t f = 0; f < failures.size(); ++f)
    by_function_.emplace(failures[f].key.function, f);
}

void DeviceFailures::add_cases() {
  std::map<CaseKey, std::vector<const Fault*>> faults;
  for (const Fault& fault : device.faults) {
    for (const CaseKey& key : fault.cases) faults[key].push_back(&fault);
  }
  std::map<std::tuple<CaseKey, std::string, std::optional<Harm>>, std::vector<std::size_t>> alike;
  // Whoever selects nothing but newer cases has asked for them.
  const bool has_older_cases = selects_older_cases(run_);
  for (const CaseResult& result : device.results) {
    for (const auto& [kind, breach] : breaches_of(result)) {
      const auto& [rule, region] = kind;
      Failure& failure = failures.emplace_back();
      failure.key = result.key();
      failure.names = {
          {result.function, result.type, std::to_string(result.width), result.mode, rule}};
      if (region) failure.place = text_of(*region).name;
      failure.count = breach.count;
      if (run_.has_generated_inputs()) failure.effort = effort_named(run_.effort);
      failure.error = breach.error;
      failure.digest = result.digest;
      if (has_older_cases)
        failure.first_version =
            first_rules_with(function_of(result), mode_named(result.mode), run_.adds_constants);
      failure.fails_case = rule != disputed_rule || run_.strict;
      const bool is_unstable = result.nondeterministic == true;
      failure.terms = {.effort = run_.effort,
                       .seed = run_.seed,
                       .is_flaky = is_unstable || !failure.effort ||
                                   (breach.witness != nullptr && breach.is_by_chance),
                       // The reason for an error holds times and inputs, which vary.
                       .comment = rule == error_rule
                                      ? "no verdict"
                                      : printable(symptom_for(faults[failure.key], rule, region))};
      failure.detail = breach.witness != nullptr ? failure_text(result, *breach.witness)
                       : rule == error_rule      ? std::string(first_line(result.reason))
                                                 : rule;
      if (breach.witness != nullptr && !breach.witness->replay.empty())
        failure.replay = breach.witness->replay + device.selector;
      // Results that change from run to run get no limits.
      if (!is_unstable)
        alike[{{result.function, result.type, 0, result.mode},
               rule,
               region ? std::optional(kind_of_region(*region)) : std::nullopt}]
            .push_back(failures.size() - 1);
    }
  }
  for (const auto& [kind, places] : alike) {
    LikeFailures group;
    for (const std::size_t place : places) group.push_back(&failures[place]);
    share_limits(group);
  }
}

void DeviceFailures::add_findings() {
  const std::string name(fuzz_case_name);
  for (const ProgramFinding& finding : device.findings) {
    if (finding.causes.empty())
      throw InputError("a finding of clprec fuzz does not name its cause");
    const std::string rule(finding.harm == Harm::zero_sign
                               ? text_of(Finding::zero_sign).name
                               : name_in(program_failure_names, finding.kind));
    const std::vector<WrongBehaviour> unnamed{{"", finding.title, finding.program, finding.replay}};
    for (const WrongBehaviour& behaviour :
         finding.behaviours.empty() ? unnamed : finding.behaviours) {
      Failure& failure = failures.emplace_back();
      for (const std::string& cause : finding.causes)
        failure.names.push_back({name, cause, "", "", rule});
      failure.key = {name, finding.outputs.at(finding.output).type, 1, finding.mode};
      // The behaviours of one finding may be in several types.
      for (const Format* format : all_formats) {
        if (behaviour.name.starts_with(format->name)) failure.key.type = format->name;
      }
      if (cause_prefix(finding.mode, run_.options).empty())
        failure.first_version = behaviour.generator;
      failure.place = behaviour.name;
      failure.terms = {.program = behaviour.program,
                       .generator = generator_of(behaviour.program, run_),
                       .seed = run_.seed,
                       .comment = printable(behaviour.title)};
      if (!behaviour.name.empty()) failure.terms.places = {behaviour.name};
      failure.detail = fmt::format("{} (cause {}{}{})", behaviour.title, finding.causes.front(),
                                   behaviour.name.empty() ? "" : ", as=", behaviour.name);
      failure.replay = behaviour.replay + device.selector;
    }
  }
}

void DeviceFailures::look_at_cases(const KnownEntry& entry, const KnownTerms& terms,
                                   EntryEvidence& evidence) const {
  evidence.has_same_inputs =
      run_.has_generated_inputs() && run_.effort == terms.effort && run_.seed == terms.seed;
  if (!evidence.has_same_inputs)
    evidence.doubt = fmt::format("it was seen at effort={} seed={}, and this run has other inputs",
                                 terms.effort, terms.seed);
  for (const CaseKey& key : cases_named_by(entry)) {
    const auto found = cases_.find(key);
    const CaseResult* result = found == cases_.end() ? nullptr : found->second;
    if (result != nullptr && is_judged(result->status)) {
      evidence.cases.push_back(key);
    } else if (result == nullptr || result->status == Status::error ||
               result->cause == UnjudgedCause::skip_list) {
      evidence.doubt = "it also names cases that have no verdict in this run";
    } else if (!has_glob(entry)) {
      evidence.cases.push_back(key);
      evidence.doubt = "the case is skipped, since " + result->reason;
      // Some cases cannot take the user's own inputs.
      if (run_.has_generated_inputs()) evidence.state = EntryState::skipped;
    }
  }
}

void DeviceFailures::look_at_programs(const KnownTerms& terms, EntryEvidence& evidence) const {
  const FuzzCounts counts = device.fuzz.value_or(FuzzCounts());
  evidence.has_same_inputs = run_.seed == terms.seed && terms.program >= counts.first &&
                             terms.program < counts.end && !run_.unfinished &&
                             terms.generator == generator_of(terms.program.value_or(0), run_);
  if (!evidence.has_same_inputs) evidence.doubt = "this run did not try the line's program";
  if (counts.ungrouped != 0 || !device.incidents.empty())
    evidence.doubt = "the cause of some failing programs is unknown";
  for (const CaseResult& result : device.results) {
    if (result.status != Status::skip) evidence.cases = {result.key()};
  }
}

EntryEvidence DeviceFailures::evidence_for(const KnownEntry& entry, const KnownTerms& terms) const {
  EntryEvidence evidence;
  if ((entry[0] == fuzz_case_name) != run_.is_of_fuzz()) return evidence;
  if (run_.is_of_fuzz() && !device.results.empty() &&
      entry[1].substr(0, entry[1].find(':') + 1) !=
          cause_prefix(device.results[0].mode, run_.options) &&
      !has_glob({entry[1]}))
    return evidence;
  run_.is_of_fuzz() ? look_at_programs(terms, evidence) : look_at_cases(entry, terms, evidence);
  auto [one, last] = has_glob({entry[0]}) ? std::pair(by_function_.begin(), by_function_.end())
                                          : by_function_.equal_range(entry[0]);
  for (; one != last; ++one) {
    const Failure& failure = failures[one->second];
    if (failure.may_lie_within(terms) &&
        std::any_of(failure.names.begin(), failure.names.end(),
                    [&](const KnownEntry& name) { return entry_names(entry, name); }))
      evidence.failures.push_back(&failure);
  }
  if (evidence.state == EntryState::skipped) return evidence;
  if (terms.is_flaky) evidence.doubt = "it is flaky";
  evidence.state = !evidence.failures.empty() ? EntryState::failing
                   : evidence.cases.empty()   ? EntryState::not_run
                   : evidence.doubt.empty()   ? EntryState::fixed
                                              : EntryState::unconfirmed;
  return evidence;
}

bool DeviceFailures::is_only_disputed(const CaseKey& key, const std::string& rule) const {
  const std::vector<Witness>& disputed = cases_.at(key)->disputed;
  return std::any_of(disputed.begin(), disputed.end(), [&rule](const Witness& witness) {
    return text_of(witness.rule).name == rule;
  });
}

EntryEvidence joint_evidence(const std::vector<DeviceFailures>& devices,
                             const KnownSection& section, const KnownEntry& entry,
                             const KnownTerms& terms) {
  EntryEvidence all{.has_same_inputs = true};
  for (const DeviceFailures& device : devices) {
    if (!section.covers(device.device.device)) continue;
    const EntryEvidence one = device.evidence_for(entry, terms);
    if (one.state == EntryState::not_run) continue;
    all.state = std::max(all.state, one.state);
    if (!one.doubt.empty()) all.doubt = one.doubt;
    all.failures.append_range(one.failures);
    all.has_same_inputs = all.has_same_inputs && one.has_same_inputs;
  }
  return all;
}

std::vector<DeviceFailures> failures_in(std::span<const Run> runs) {
  std::vector<DeviceFailures> all;
  for (const Run& run : runs) {
    for (const DeviceResult& device : run.devices) all.emplace_back(run, device);
  }
  return all;
}

}  // namespace clprec
