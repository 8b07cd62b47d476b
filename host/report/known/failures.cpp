#include "host/report/known/failures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "reference/catalogue/catalogue.hpp"

namespace clprec {
namespace {

using Witnesses = std::vector<const Witness*>;

std::map<std::string, Witnesses> witnesses_by_rule(const CaseResult& result) {
  std::map<std::string, Witnesses> rules;
  for (const auto& [rule, count] : result.findings) {
    if (is_violation(finding_named(rule))) rules[rule];
  }
  for (const Witness& witness : result.witnesses) {
    if (!witness.is_disputed()) rules[witness.rule].push_back(&witness);
  }
  for (const Witness& witness : result.disputed)
    rules[std::string(disputed_rule)].push_back(&witness);
  if (result.status == Status::fail && rules.empty())
    rules[std::string(text_of(Finding::bound).name)];
  if (result.status == Status::error) rules[std::string(error_rule)];
  return rules;
}

/// A case has one largest error for all its rules, and few witnesses of each. So if that error is
/// of a violation, it stands for every rule.
std::optional<double> error_of(const CaseResult& result, const Witnesses& witnesses) {
  std::optional<double> error;
  for (const Witness* witness : witnesses) {
    // The error beside a wrong integer or sign is not that rule's, and may be legal.
    const Finding rule = finding_named(witness->rule);
    if (witness->ulp > 0.0 && rule != Finding::zero_sign && rule != Finding::integer)
      error = std::max(error, witness->ulp);
  }
  const bool is_worst_wrong = result.worst && result.worst->status == Status::fail;
  return error && is_worst_wrong ? std::max(error, result.max_ulp) : error;
}

/// What the gravest fault that may hold the failure says after its functions and types.
std::string symptom_for(const std::vector<const Fault*>& faults, const std::string& rule) {
  const auto is_of_rule = [&](const Fault* fault) {
    return (fault->grade == Grade::disputed ? disputed_rule : fault->shown.witness.rule) == rule;
  };
  auto fault = std::find_if(faults.begin(), faults.end(), is_of_rule);
  if (fault == faults.end()) fault = faults.begin();
  if (fault == faults.end()) return "";
  const std::string symptom = (*fault)->title.substr((*fault)->title.find(": ") + 2);
  // A title names the largest error, which the ceiling gives already.
  const std::size_t region = symptom.find(" ulp for ");
  return region == std::string::npos ? symptom
                                     : "errors over the bound" + symptom.substr(region + 4);
}

std::vector<std::string> names_matching(const std::string& glob, std::size_t field) {
  if (!has_glob({glob})) return {glob};
  std::vector<std::string> names = case_field_names().at(field);
  std::erase_if(names, [&](const std::string& name) { return !glob_matches(glob, name); });
  return names;
}

std::vector<CaseKey> cases_named_by(const KnownEntry& entry) {
  static const auto all = [] {
    std::multimap<std::string, std::pair<std::string, int>> cases;
    for (const Function& function : catalogue()) {
      for (const Format* type : all_formats) {
        for (const int width : function.spelling.widths) {
          if (function.exists_in(*type)) cases.emplace(function.name, std::pair(type->name, width));
        }
      }
    }
    return cases;
  }();
  const std::vector<std::string> modes = names_matching(entry[3], 3);
  std::vector<CaseKey> keys;
  for (const std::string& function : names_matching(entry[0], 0)) {
    for (auto [one, last] = all.equal_range(function); one != last; ++one) {
      const auto& [type, width] = one->second;
      if (!glob_matches(entry[1], type) || !glob_matches(entry[2], std::to_string(width))) continue;
      for (const std::string& mode : modes) keys.push_back({function, type, width, mode});
    }
  }
  return keys;
}

}  // namespace

double ceiling_for(double error) {
  const double step = std::pow(10.0, std::floor(std::log10(error)) - 1);
  const double rounded =
      std::strtod(fmt::format("{:.1e}", std::ceil(error / step) * step).c_str(), nullptr);
  return rounded >= error && std::isfinite(rounded) ? rounded : error;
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
  for (const CaseResult& result : device.results) {
    for (const auto& [rule, witnesses] : witnesses_by_rule(result)) {
      Failure& failure = failures.emplace_back();
      failure.key = result.key();
      failure.names = {
          {result.function, result.type, std::to_string(result.width), result.mode, rule}};
      failure.error = error_of(result, witnesses);
      failure.fails_case = rule != disputed_rule || run_.strict;
      const bool is_by_chance =
          !witnesses.empty() &&
          std::all_of(witnesses.begin(), witnesses.end(),
                      [](const Witness* w) { return w->found_by >= FoundBy::search; });
      KnownTerms& terms = failure.terms;
      terms.is_flaky =
          is_by_chance || result.nondeterministic == true || run_.input_source != "generated";
      if (failure.error && result.nondeterministic != true)
        terms.ceiling = ceiling_for(*failure.error);
      terms.effort = run_.effort;
      terms.seed = run_.seed;
      // The reason for an error holds times and inputs, which vary.
      terms.comment =
          rule == error_rule ? "no verdict" : printable(symptom_for(faults[failure.key], rule));
      failure.detail = !witnesses.empty()   ? failure_text(result, *witnesses.front())
                       : rule == error_rule ? std::string(first_line(result.reason))
                                            : rule;
      if (!witnesses.empty() && !witnesses.front()->replay.empty())
        failure.replay = witnesses.front()->replay + device.selector;
    }
  }
}

void DeviceFailures::add_findings() {
  for (const ProgramFinding& finding : device.findings) {
    if (finding.causes.empty())
      throw InputError("a finding of clprec fuzz does not name its cause");
    const std::string name(fuzz_case_name);
    const std::string rule(finding.harm == Harm::zero_sign
                               ? text_of(Finding::zero_sign).name
                               : name_in(program_failure_names, finding.kind));
    Failure& failure = failures.emplace_back();
    for (const std::string& cause : finding.causes)
      failure.names.push_back({name, cause, "", "", rule});
    failure.key = {name, finding.outputs.at(finding.output).type, 1,
                   std::string(text_of(Mode::standard).name)};
    failure.terms = {
        .program = finding.program, .seed = run_.seed, .comment = printable(finding.title)};
    failure.detail = fmt::format("{} (cause {})", finding.title, finding.causes.front());
    failure.replay = finding.replay + device.selector;
  }
}

void DeviceFailures::look_at_cases(const KnownEntry& entry, const KnownTerms& terms,
                                   EntryEvidence& evidence) const {
  evidence.has_same_inputs =
      run_.input_source == "generated" && run_.effort == terms.effort && run_.seed == terms.seed;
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
    }
  }
}

void DeviceFailures::look_at_programs(const KnownTerms& terms, EntryEvidence& evidence) const {
  const FuzzCounts counts = device.fuzz.value_or(FuzzCounts());
  evidence.has_same_inputs = run_.seed == terms.seed && terms.program >= counts.first &&
                             terms.program < counts.end && !run_.unfinished;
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
  run_.is_of_fuzz() ? look_at_programs(terms, evidence) : look_at_cases(entry, terms, evidence);
  auto [one, last] = has_glob({entry[0]}) ? std::pair(by_function_.begin(), by_function_.end())
                                          : by_function_.equal_range(entry[0]);
  for (; one != last; ++one) {
    const Failure& failure = failures[one->second];
    if (std::any_of(failure.names.begin(), failure.names.end(),
                    [&](const KnownEntry& name) { return entry_names(entry, name); }))
      evidence.failures.push_back(&failure);
  }
  if (terms.is_flaky) evidence.doubt = "it is flaky";
  evidence.state = !evidence.failures.empty() ? EntryState::failing
                   : evidence.cases.empty()   ? EntryState::not_run
                   : evidence.doubt.empty()   ? EntryState::fixed
                                              : EntryState::unconfirmed;
  return evidence;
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
    all.failures.insert(all.failures.end(), one.failures.begin(), one.failures.end());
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
