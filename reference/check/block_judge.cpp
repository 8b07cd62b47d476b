#include "reference/check/block_judge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "reference/check/digest.hpp"
#include "reference/check/endpoints.hpp"
#include "reference/inputs/counting.hpp"
#include "reference/numbers/isa.hpp"
#include "reference/screen/estimate.hpp"
#include "reference/screen/sieve.hpp"
#include "reference/spec/exact.hpp"

namespace clprec {
namespace {

/// Marks of inputs outside the domain, and of wrong results that are in the tally already.
constexpr std::uint8_t outside = unsettled - 1;
constexpr std::uint8_t counted = unsettled - 2;

bool has_batch(const Rules& rules, const Output& output) {
  return rules.may_use(output.screen) &&
         (rules.format.narrow() || output.screen.accuracy != Screen::Accuracy::approximate);
}

/// Whether the enclosures come from the batches, and not from the estimators.
bool encloses_batches(const Rules& rules) {
  const std::vector<Output>& outputs = rules.function.outputs;
  return rules.format.narrow() &&
         std::all_of(outputs.begin(), outputs.end(),
                     [&](const Output& output) { return has_batch(rules, output); });
}

std::size_t count_in(const std::uint8_t* bins, std::size_t count, std::uint8_t bin) {
  return vectorised([=] {
    std::uint16_t found = 0;
    for (std::size_t i = 0; i < count; ++i) found += bins[i] == bin ? 1 : 0;
    return found;
  });
}

}  // namespace

AuditError::AuditError(const Rules& rules, const Arguments& arguments)
    : AuditError(fmt::format(
          "the screen disagrees with MPFR on {}({:a})", rules.function.name,
          fmt::join(std::span(arguments).first(rules.function.arguments.size()), ", "))) {}

BlockJudge::BlockJudge(const Rules& rules, bool use_screen, std::uint64_t placed_inputs)
    : rules_(rules),
      use_screen_(use_screen),
      encloses_batches_(encloses_batches(rules)),
      placed_inputs_(placed_inputs) {
  if (use_screen && PortableScreen::applies_to(rules)) {
    portable_screen_.emplace(rules);
    portable_estimates_.resize(block_size);
  }
  arguments_.resize(std::max<std::size_t>(rules.function.arguments.size(), 3));
  estimates_.resize(rules.function.outputs.size());
}

void BlockJudge::judge(const InputBlock& given, std::span<const OutputBlock> outputs,
                       std::span<Tally> tallies) {
  if (use_screen_ && settle_by_endpoints(rules_, portable_screen_, given, outputs,
                                         given.first < placed_inputs_, tallies))
    return;
  const InputBlock inputs = given.counts_from && !evenly_spaced(given) ? enumerate(given) : given;
  prepare(inputs);
  if (use_screen_) audit(inputs);
  std::uint64_t done = 0;
  for (std::size_t leader = 0; leader < outputs.size(); ++leader) {
    if ((done >> leader & 1) != 0) continue;
    // Widths that returned the same bits share one judgement.
    std::uint64_t alike = 0;
    double known_worst = infinity;
    std::uint32_t witnessed = ~0U;
    for (std::size_t i = leader; i < outputs.size(); ++i) {
      if (i != leader &&
          ((done >> i & 1) != 0 || !same_bits(outputs[leader], outputs[i], inputs.count)))
        continue;
      alike |= std::uint64_t{1} << i;
      known_worst = std::min(known_worst, tallies[i].rank_to_beat(inputs.first));
      witnessed &= tallies[i].witnessed_before(inputs.first);
    }
    const Tally tally = judge_once(inputs, outputs[leader], known_worst, witnessed);
    for (std::size_t i = leader; i < outputs.size(); ++i) {
      if ((alike >> i & 1) != 0) tallies[i].merge(tally);
    }
    done |= alike;
  }
}

InputBlock BlockJudge::enumerate(InputBlock inputs) {
  for (std::size_t a = 0; a < rules_.function.arguments.size(); ++a) {
    count_up(enumerated_.at(a).data(), rules_.argument_bytes(a), a, *inputs.counts_from,
             inputs.count);
    inputs.columns[a] = enumerated_[a].data();
  }
  return inputs;
}

bool BlockJudge::evenly_spaced(const InputBlock& inputs) const {
  return inputs.counts_from && &rules_.operand == &binary32 &&
         rules_.function.arguments[0] == Kind::real &&
         is_evenly_spaced(*inputs.counts_from, inputs.count);
}

void BlockJudge::prepare(const InputBlock& inputs) {
  const Function& function = rules_.function;
  if (evenly_spaced(inputs)) {  // It has no NaN, so nothing needs its bits.
    vectorised([x = arguments_[0].data(), first = *inputs.counts_from] {
      for (std::uint32_t i = 0; i < block_size; ++i) x[i] = std::bit_cast<float>(first + i);
    });
  } else {
    for (std::size_t a = 0; a < function.arguments.size(); ++a) {
      decode_column(function.arguments[a], rules_.operand, inputs.columns[a], inputs.count,
                    arguments_[a].data());
    }
  }
  const bool has_residual =
      function.converts && is_integral(function.arguments[0]) && rules_.argument_bytes(0) == 8;
  for (std::size_t i = 0; has_residual && i < inputs.count; ++i) {
    arguments_[1][i] =
        decode_residual(function.arguments[0], rules_.operand, load<Bits>(inputs.columns[0], i));
  }
  for (std::size_t i = 0; function.moves_bits && i < inputs.count; ++i) {
    const Arguments exact = arguments_at(inputs, i);
    for (std::size_t a = 0; a < function.arguments.size(); ++a) arguments_[a][i] = exact[a];
  }
  if (!use_screen_) return;
  Batch batch{{}, inputs.count, rules_.format, rules_.traits, function.arguments.size()};
  batch.evenly_spaced = evenly_spaced(inputs);
  for (std::size_t a = 0; a < arguments_.size(); ++a) batch.arguments[a] = arguments_[a].data();
  for (std::size_t o = 0; o < function.outputs.size(); ++o) {
    const Output& output = function.outputs[o];
    if (has_batch(rules_, output)) output.screen.estimate(batch, estimates_[o].data());
  }
  if (portable_screen_) estimated_.fill(false);
  if (!encloses_batches_ && !portable_screen_) wide_enclosures_.assign(inputs.count, std::nullopt);
  if (rules_.has_domain() || rules_.finite_only) mark_domain(inputs);
}

void BlockJudge::mark_domain(const InputBlock& inputs) {
  for (std::size_t i = 0; i < inputs.count; ++i) {
    const Arguments arguments = arguments_at(inputs, i);
    const bool may_overflow =
        rules_.finite_only && !(std::abs(estimates_[0][i]) < rules_.format.max());
    const bool absent = rules_.bound_at(rules_.call(arguments)).form == Bound::Form::absent;
    domain_[i] = absent ? outside : may_overflow ? unsettled : 0;
  }
}

/// Whether the portable screen, which is far more precise, lies wholly within the batch's
/// enclosure.
bool BlockJudge::estimates_agree(const Arguments& arguments, std::size_t i) {
  if (!encloses_batches_) return true;  // There is no other screen.
  const Truth used = enclosure_at(arguments, i);
  Truth precise = estimate_truth(rules_, arguments);
  for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o) {
    if (used[o].kind == Position::Class::unknown) return false;
    for (int end = 0; end < 2; ++end, std::swap(precise[o].low, precise[o].high)) {
      if (!encloses(rules_.grid(rules_.function.outputs[o]), used[o], precise[o])) return false;
    }
  }
  return true;
}

void BlockJudge::audit(const InputBlock& inputs) {
  // The portable screen calls no library, so it gives the same bits on every host, and the tests
  // audit it on all hard inputs. So it may stand in for MPFR on most of them.
  constexpr std::size_t thinned_stride = 7;
  const std::vector<Output>& outputs = rules_.function.outputs;
  const bool is_thinned = inputs.may_thin_audit && portable_screen_ &&
                          std::all_of(outputs.begin(), outputs.end(), [](const Output& output) {
                            return output.screen.accuracy == Screen::Accuracy::approximate;
                          });
  for (std::size_t i = inputs.audit_begin; i < inputs.audit_end;
       i += rules_.function.testing.audit_stride) {
    const Arguments arguments = arguments_at(inputs, i);
    if (is_thinned && (i - inputs.audit_begin) % thinned_stride != 0 &&
        estimates_agree(arguments, i))
      continue;
    ++audited_;
    const Truth exact = exact_truth(rules_, arguments);
    if (portable_screen_ &&
        !encloses(rules_, portable_screen_->estimate(arguments[0], arguments[1], arguments[2]),
                  exact))
      throw AuditError(rules_, arguments);
    const Truth used = enclosure_at(arguments, i);
    // Half and float use the wide screen for flushed operands.
    const Truth wide = encloses_batches_ ? estimate_truth(rules_, arguments) : used;
    for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o) {
      const Output& output = rules_.function.outputs[o];
      const Format& grid = rules_.grid(output);
      bool right = encloses(grid, used[o], exact[o]) && encloses(grid, wide[o], exact[o]);
      // The sieve reads the bare estimate, also where no enclosure is made of it: in double, and
      // next to a power of two.
      if (has_batch(rules_, output) &&
          (!encloses_batches_ || used[o].kind == Position::Class::unknown)) {
        right = right && same_value(grid.round(estimates_[o][i]),
                                    exact[o].rounded(grid, Rounding::nearest_even).value());
      }
      if (!right) throw AuditError(rules_, arguments);
    }
  }
}

bool BlockJudge::same_bits(const OutputBlock& a, const OutputBlock& b, std::size_t count) const {
  if (a.unwritten != nullptr || b.unwritten != nullptr) return false;
  for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o) {
    const std::size_t bytes = count * rules_.output_bytes(o);
    if (std::memcmp(a.columns[o], b.columns[o], bytes) != 0) return false;
  }
  return true;
}

void BlockJudge::sieve_block(const InputBlock& inputs, const OutputBlock& got, double known_worst) {
  const Function& function = rules_.function;
  const auto sievable = [&](const Output& output) {
    return has_batch(rules_, output) && can_sieve(rules_, output, known_worst);
  };
  if (use_screen_ && std::all_of(function.outputs.begin(), function.outputs.end(), sievable)) {
    sieve(rules_, function.outputs[0], estimates_[0].data(), got.columns[0], inputs.count,
          known_worst, bins_.data());
    for (std::size_t o = 1; o < function.outputs.size(); ++o) {
      std::array<std::uint8_t, block_size> more;
      sieve(rules_, function.outputs[o], estimates_[o].data(), got.columns[o], inputs.count,
            known_worst, more.data());
      for (std::size_t i = 0; i < inputs.count; ++i) bins_[i] = std::max(bins_[i], more[i]);
    }
    for (std::size_t a = 0; rules_.least_kept_operand != 0 && a < function.arguments.size(); ++a) {
      leave_small_operands(rules_.least_kept_operand, arguments_[a].data(), inputs.count,
                           bins_.data());
    }
  } else {
    bins_.fill(unsettled);
  }
  for (std::size_t i = 0; (rules_.has_domain() || rules_.finite_only) && i < inputs.count; ++i) {
    bins_[i] = domain_[i] != 0 ? domain_[i] : bins_[i];
  }
  for (std::size_t i = 0; function.signs_nan && i < inputs.count; ++i) {
    if (std::isnan(arguments_[0][i])) bins_[i] = unsettled;
  }
  for (std::size_t i = 0; got.unwritten != nullptr && i < inputs.count; ++i) {
    if (got.unwritten[i] != 0) bins_[i] = unsettled;
  }
}

/// A function that is wrong everywhere must not fall to the scalar path. Returns how many results
/// it counted, and marks them `counted`.
std::size_t BlockJudge::count_wrong(const InputBlock& inputs, const OutputBlock& got,
                                    double known_worst, std::uint32_t witnessed, Tally& tally) {
  const Function& function = rules_.function;
  if (!portable_screen_ || witnessed == 0 || got.unwritten != nullptr || !encloses_batches_ ||
      rules_.bound.is_observed || rules_.owes_overflow() || function.outputs.size() != 1 ||
      function.outputs[0].alternative != nullptr || function.dispute != nullptr ||
      inputs.first < placed_inputs_ ||
      count_in(bins_.data(), inputs.count, unsettled) < inputs.count / 50) {
    return 0;
  }
  sieve_wrong(rules_, estimates_[0].data(), got.columns[0], inputs.count, known_worst,
              bins_.data());
  for (std::size_t a = 0; a < function.arguments.size(); ++a)
    leave_special_operands(rules_.least_kept_operand, arguments_[a].data(), inputs.count,
                           bins_.data());
  const portable::Ruleset& ruleset = portable_screen_->ruleset();
  const int far_finding = ruleset.other_value != 0
                              ? ruleset.other_value
                              : portable::fault(ruleset, portable::FINDING_BOUND);
  std::size_t total = 0;
  for (std::size_t i = 0; i < inputs.count; ++i) {
    const std::uint8_t mark = bins_[i];
    if (mark < too_far || mark > missing_nan) continue;
    const int finding = mark == missing_nan ? ruleset.missing_nan : far_finding;
    const bool needs_witness = (witnessed >> finding & 1) == 0;
    const std::size_t count = vectorised([=, bins = bins_.data(), end = inputs.count] {
      std::uint16_t found = 0;
      for (std::size_t k = i; k < end; ++k) {
        found += bins[k] == mark ? 1 : 0;
        bins[k] = bins[k] != mark ? bins[k] : needs_witness ? unsettled : counted;
      }
      return found;
    });
    if (needs_witness) continue;
    tally.findings.at(finding) += count;
    if (mark != missing_nan) tally.histogram.at(mark - too_far) += count;
    total += count;
    if (total == inputs.count) break;
  }
  return total;
}

Tally BlockJudge::judge_once(const InputBlock& inputs, const OutputBlock& got, double known_worst,
                             std::uint32_t witnessed) {
  Tally tally;
  tally.digest = digest_block(rules_, got.columns, inputs.count, inputs.first);
  sieve_block(inputs, got, known_worst);
  std::size_t left = inputs.count - count_wrong(inputs, got, known_worst, witnessed, tally);
  for (std::size_t i = 0; i < inputs.count; ++i, --left) {
    if (bins_[i] != unsettled) {
      const void* next = std::memchr(&bins_[i], unsettled, inputs.count - i);
      if (next == nullptr) break;
      i = static_cast<const std::uint8_t*>(next) - bins_.data();
    }
    if (!portable_screen_ || !settle_one(got, i, known_worst, inputs.first < placed_inputs_, tally))
      judge_one(inputs, got, i, known_worst, tally);
  }
  if (rules_.has_domain() || rules_.finite_only) {
    const std::size_t count = count_in(bins_.data(), inputs.count, outside);
    tally.findings[static_cast<std::size_t>(Finding::outside_domain)] += count;
    left -= count;
  }
  for (std::uint8_t bin = 0; left > 0; ++bin) {
    const std::size_t count = count_in(bins_.data(), inputs.count, bin);
    tally.add_settled(bin, count);
    left -= count;
  }
  return tally;
}

bool BlockJudge::settle_one(const OutputBlock& got, std::size_t i, double known_worst,
                            bool needs_region, Tally& tally) {
  if (got.unwritten != nullptr && got.unwritten[i] != 0) return false;
  const double x = arguments_[0][i];
  const double y = arguments_[1][i];
  const double z = arguments_[2][i];
  if (!std::exchange(estimated_[i], true))
    portable_estimates_[i] = portable_screen_->estimate(x, y, z);
  const Bits second =
      got.columns[1] != nullptr ? load_bits(got.columns[1], rules_.output_bytes(1), i) : 0;
  const portable::Outcome outcome =
      portable_screen_->settle(x, y, z, load_bits(got.columns[0], rules_.output_bytes(0), i),
                               second, portable_estimates_[i]);
  if (outcome.finding == UNSETTLED ||
      !cannot_be_worst(outcome, std::max(known_worst, tally.worst_rank)))
    return false;
  const auto finding = static_cast<Finding>(outcome.finding);
  if (needs_region && breaks_rule(finding)) return false;
  if (is_reported(finding) && tally.count(finding) < Tally::witnesses_per_finding) return false;
  tally.add_plain(finding, outcome.error, 1);
  return true;
}

void BlockJudge::judge_one(const InputBlock& inputs, const OutputBlock& got, std::size_t i,
                           double known_worst, Tally& tally) {
  Sample sample{.index = inputs.first + i, .launch = inputs.launch};
  for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o) {
    sample.got[o] = load_bits(got.columns[o], rules_.output_bytes(o), i);
  }
  const Arguments arguments = arguments_at(inputs, i);
  if (got.unwritten != nullptr && got.unwritten[i] != 0)
    return tally.add(judge_unwritten(rules_, arguments), sample, known_worst);
  const Results results = rules_.decode_results(sample.got);
  if (use_screen_) {
    const Verdict verdict =
        clprec::judge(rules_, arguments, results, enclosure_at(arguments, i), estimate_truth);
    if (tally.settles(verdict, known_worst)) return tally.add(verdict, sample, known_worst);
  }
  ++tally.exact_judgements;
  tally.add(judge_exactly(rules_, arguments, results), sample, known_worst);
}

Arguments BlockJudge::arguments_at(const InputBlock& inputs, std::size_t i) const {
  Arguments arguments{};
  for (std::size_t a = 0; a < arguments_.size(); ++a) {
    arguments[a] = arguments_[a][i];
    if (std::isnan(arguments[a])) {  // The decoded column has lost whether it signals.
      arguments[a] = rules_.operand.decode(load_bits(inputs.columns[a], rules_.operand.bytes, i));
    }
  }
  return arguments;
}

Truth BlockJudge::enclosure_at(const Arguments& arguments, std::size_t i) {
  if (!encloses_batches_) {
    if (portable_screen_) return estimate_truth(rules_, arguments);
    auto& cached = wide_enclosures_[i];
    if (!cached) cached = estimate_truth(rules_, arguments);
    return *cached;
  }
  Truth truth;
  for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o) {
    truth[o] =
        enclose_batch(rules_, rules_.function.outputs[o], rules_.call(arguments), estimates_[o][i]);
  }
  return truth;
}

void confirm(const Rules& rules, const Arguments& arguments, const Sample& sample,
             std::optional<double> rank) {
  if (sample.finding == Finding::unwritten) return;
  const Verdict verdict = judge_exactly(rules, arguments, rules.decode_results(sample.got));
  const bool same_error =
      !rank || std::abs(verdict.most_error - *rank) <= std::max(error_quantum, *rank * 0x1p-29);
  if (verdict.finding != sample.finding || !same_error) throw AuditError(rules, arguments);
}

}  // namespace clprec
