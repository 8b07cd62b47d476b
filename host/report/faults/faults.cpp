#include "host/report/faults/faults.hpp"

#include <algorithm>
#include <set>

#include "host/report/faults/evidence.hpp"
#include "host/report/faults/missing_results.hpp"
#include "host/report/faults/program_faults.hpp"

namespace clprec {
namespace {

/// The witnesses that are taken to have one cause, in the order of their cases.
struct Cause {
  std::vector<const Evidence*> evidence;
  std::set<std::string> functions{};
  std::set<std::optional<Region>> regions{};
  std::set<std::string> types{};
  std::set<int> widths{};

  const Evidence& first() const { return *evidence.front(); }

  void add(const Evidence& one) {
    evidence.push_back(&one);
    functions.insert(one.result->function);
    regions.insert(one.witness.region);
    types.insert(one.result->type);
    widths.insert(one.result->width);
  }
};

template <class T>
bool overlap(const std::set<T>& a, const std::set<T>& b) {
  return std::any_of(a.begin(), a.end(), [&b](const T& item) { return b.contains(item); });
}

/// Joins causes that have one symptom and are `related`, until no two are.
template <class Related>
void join(std::vector<Cause>& causes, Related related) {
  for (std::size_t a = 0; a < causes.size(); ++a) {
    for (std::size_t b = a + 1; b < causes.size(); ++b) {
      if (causes[a].first().symptom != causes[b].first().symptom || !related(causes[a], causes[b]))
        continue;
      for (const Evidence* one : causes[b].evidence) causes[a].add(*one);
      causes.erase(causes.begin() + static_cast<std::ptrdiff_t>(b));
      b = a;
    }
  }
}

/// One cause for each dispute, and for each function and other symptom.
std::vector<Cause> by_function(const std::vector<Evidence>& all) {
  std::vector<Cause> causes;
  std::map<std::tuple<Symptom, std::optional<Dispute>, std::string>, std::size_t> places;
  for (const Evidence& one : all) {
    const auto [place, is_new] = places.try_emplace(
        {one.symptom, one.witness.dispute, one.witness.dispute ? "" : one.result->function},
        causes.size());
    if (is_new) causes.emplace_back();
    causes[place->second].add(one);
  }
  return causes;
}

bool in_one_family(const Cause& a, const Cause& b) {
  const Symptom symptom = a.first().symptom;
  return symptom != Symptom::disputed && a.first().family() == b.first().family() &&
         (symptom != Symptom::special || overlap(a.regions, b.regions));
}

/// Unrelated functions that fail at just the same vector widths point to the code for vectors.
bool in_the_same_vectors(const Cause& a, const Cause& b) {
  const Symptom symptom = a.first().symptom;
  return a.widths == b.widths &&
         (symptom == Symptom::unwritten ||
          (symptom <= Symptom::ordinary && a.types == b.types && !a.widths.contains(1)));
}

/// Whether so many families of functions flush subnormals that the device's arithmetic is the
/// likely cause, and not each function.
bool flushes_throughout(const std::vector<Evidence>& all) {
  std::set<std::string_view> families;
  for (const Evidence& one : all) {
    if (one.symptom == Symptom::flushed) families.insert(one.family());
  }
  return families.size() >= 5;
}

/// The best witness to show comes first: the gravest, then the plainest to read and to repeat.
bool shows_better(const Evidence* a, const Evidence* b) {
  const auto rank = [](const Evidence* e) {
    const double error = e->witness.ulp.value_or(infinity);
    const bool is_alias = e->function != nullptr && !e->function->accurate_form.empty();
    return std::tuple(e->harm(), mode_named(e->result->mode), e->witness.region, is_alias,
                      e->result->width, e->rule() == Finding::bound ? -error : 0.0, e);
  };
  return rank(a) < rank(b);
}

CtsClaim cts_claim_of(const DeviceInfo& device, const Cause& cause) {
  // The CTS builds with the default options, so another mode counts only if that one is missing.
  const auto is_default = [](const Evidence* e) {
    return mode_named(e->result->mode) == Mode::standard;
  };
  const bool has_default = std::any_of(cause.evidence.begin(), cause.evidence.end(), is_default);
  CtsClaim claim = CtsClaim::misses;
  for (const Evidence* one : cause.evidence) {
    if (!has_default || is_default(one)) claim = std::max(claim, cts_claim(device, *one));
  }
  return claim;
}

Fault fault_of(const DeviceInfo& device, Cause& cause) {
  std::sort(cause.evidence.begin(), cause.evidence.end());
  std::vector<const CaseResult*> cases;
  for (const Evidence* one : cause.evidence) {
    if (cases.empty() || cases.back() != one->result) cases.push_back(one->result);
  }
  Fault fault = fault_in(cases);
  fault.cts = cts_claim_of(device, cause);

  std::sort(cause.evidence.begin(), cause.evidence.end(), shows_better);
  const Evidence& lead = cause.first();
  fault.grade = lead.witness.is_disputed() ? Grade::disputed : Grade::certain;
  fault.harm = lead.harm();
  fault.shown = {lead.result->key(), lead.result->bound, lead.witness};
  put_in_words(fault, cause.evidence);
  return fault;
}

std::vector<Fault> faults_of(const DeviceResult& device) {
  std::vector<Evidence> all = gather_evidence(device);
  if (!flushes_throughout(all)) {
    for (Evidence& one : all) {
      if (one.symptom == Symptom::flushed) one.symptom = Symptom::small;
    }
  }
  std::vector<Cause> causes = by_function(all);
  join(causes, in_one_family);
  join(causes, [](const Cause& a, const Cause& b) {
    return a.first().symptom == Symptom::flushed || in_the_same_vectors(a, b);
  });
  // A multimap compiles faster than std::sort on Fault would.
  std::multimap<std::tuple<Harm, Grade, std::ptrdiff_t>, Fault> sorted;
  for (Cause& cause : causes) {
    const Fault fault = fault_of(device.device, cause);
    sorted.emplace(std::tuple(fault.harm, fault.grade, -std::ssize(fault.cases)), fault);
  }
  std::vector<Fault> faults = hang_and_crash_faults(device);
  for (const auto& [order, fault] : sorted) faults.push_back(fault);
  return faults;
}

}  // namespace

void find_faults(Run& run) {
  for (DeviceResult& device : run.devices)
    device.faults = run.is_of_fuzz() ? program_faults(device) : faults_of(device);
}

}  // namespace clprec
