#include "reference/check/tally.hpp"

#include <numeric>
#include <tuple>

namespace clprec {
namespace {

double breach_rank(Finding finding, double error) {
  return is_graded_by_error(finding) && error != infinity ? rank_of(error) : 0;
}

}  // namespace

void Breaches::merge(const Breaches& other) {
  count += other.count;
  if (other.worst_rank > worst_rank ||
      (other.worst_rank == worst_rank && other.worst.index < worst.index)) {
    worst_rank = other.worst_rank;
    worst = other.worst;
  }
}

bool Tally::settles(const Verdict& verdict, double known_worst) const {
  if (!verdict.certain) return false;
  if (const double most = breach_rank(verdict.finding, verdict.most_error);
      most != breach_rank(verdict.finding, verdict.least_error)) {
    const auto known = breaches.find({verdict.finding, verdict.region});
    if (known == breaches.end() || most > known->second.worst_rank) return false;
  }
  if (!verdict.measured()) return true;
  if (bin_of(verdict.least_error) != bin_of(verdict.most_error)) return false;
  const double rank = rank_of(verdict.most_error);
  return rank <= std::max(known_worst, worst_rank) || rank == rank_of(verdict.least_error);
}

void Tally::add(const Verdict& verdict, Sample sample, double known_worst) {
  sample.finding = verdict.finding;
  const std::uint64_t earlier = findings[static_cast<std::size_t>(verdict.finding)]++;
  if (is_reported(verdict.finding) && earlier < witnesses_per_finding) witnesses.push_back(sample);
  if (breaks_rule(verdict.finding))
    breaches[{verdict.finding, verdict.region}].merge(
        {1, breach_rank(verdict.finding, verdict.most_error), sample});
  if (!verdict.measured()) return;
  ++histogram[bin_of(verdict.most_error)];
  const double rank = rank_of(verdict.most_error);
  if (rank > std::max(known_worst, worst_rank)) {
    worst_rank = rank;
    worst = sample;
  }
}

void Tally::add_settled(std::size_t bin, std::uint64_t count) {
  findings[static_cast<std::size_t>(Finding::none)] += count;
  histogram[bin] += count;
}

void Tally::merge(const Tally& other) {
  for (std::size_t i = 0; i < findings.size(); ++i) findings[i] += other.findings[i];
  for (std::size_t i = 0; i < histogram.size(); ++i) histogram[i] += other.histogram[i];
  for (const auto& [kind, more] : other.breaches) breaches[kind].merge(more);
  digest += other.digest;
  exact_judgements += other.exact_judgements;
  if (other.worst_rank > worst_rank ||
      (other.worst_rank == worst_rank && other.worst.index < worst.index)) {
    worst_rank = other.worst_rank;
    worst = other.worst;
  }
  if (other.witnesses.empty()) return;
  witnesses.append_range(other.witnesses);
  std::sort(witnesses.begin(), witnesses.end(), [](const Sample& a, const Sample& b) {
    return std::tie(b.finding, a.index) < std::tie(a.finding, b.index);
  });
  std::array<std::size_t, finding_count> kept{};
  std::erase_if(witnesses, [&](const Sample& sample) {
    return ++kept[static_cast<std::size_t>(sample.finding)] > witnesses_per_finding;
  });
}

std::uint32_t Tally::witnessed_before(std::uint64_t index) const {
  std::array<std::uint8_t, finding_count> earlier{};
  std::uint32_t witnessed = 0;
  for (const Sample& sample : witnesses) {
    const auto finding = static_cast<std::size_t>(sample.finding);
    if (sample.index < index && ++earlier[finding] == witnesses_per_finding)
      witnessed |= 1U << finding;
  }
  return witnessed;
}

std::uint64_t Tally::inputs() const {
  return std::accumulate(findings.begin(), findings.end(), std::uint64_t{0});
}

std::uint64_t Tally::violations() const {
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (is_violation(static_cast<Finding>(i))) total += findings[i];
  }
  return total;
}

}  // namespace clprec
