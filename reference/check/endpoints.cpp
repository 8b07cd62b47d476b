#include "reference/check/endpoints.hpp"

#include "reference/check/digest.hpp"
#include "reference/inputs/counting.hpp"

namespace clprec {
namespace {

using Ends = std::array<double, 2>;

/// The error of another value is monotonic over a plateau too, so its ends speak for all of it.
std::optional<portable::Outcome> plateau_outcome(const PortableScreen& portable_screen,
                                                 const Ends& ends, Bits got, const Tally& tally,
                                                 std::uint64_t first) {
  std::array<portable::Outcome, 2> at{};
  for (std::size_t e = 0; e < ends.size(); ++e) {
    at[e] = portable_screen.settle(ends[e], 0, 0, got, 0, portable_screen.estimate(ends[e], 0, 0));
    if (at[e].finding == UNSETTLED ||
        (at[e].finding >= portable::FINDING_FREE_ZERO_SIGN &&
         (tally.witnessed_before(first) >> at[e].finding & 1) == 0) ||
        !cannot_be_worst(at[e], tally.rank_to_beat(first)))
      return std::nullopt;
  }
  const bool alike =
      at[0].finding == at[1].finding &&
      (at[0].error == at[1].error || (std::max(at[0].error, at[1].error) != infinity &&
                                      bin_of(at[0].error) == bin_of(at[1].error)));
  return alike ? std::optional(at[0]) : std::nullopt;
}

/// Where every exact value rounds to `value`.
bool settle_plateau(const std::optional<PortableScreen>& portable_screen, const Ends& ends,
                    double value, const InputBlock& inputs, std::span<const OutputBlock> outputs,
                    bool needs_regions, std::span<Tally> tallies) {
  std::array<portable::Outcome, all_widths.size()> outcomes{};
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::byte* got = outputs[i].columns[0];
    if (outputs[i].unwritten != nullptr || !is_constant(got, binary32.bytes, inputs.count))
      return false;
    const Bits bits = load<std::uint32_t>(got, 0);
    if (tallies[i].rank_to_beat(inputs.first) >= 0.5 && same_value(binary32.decode(bits), value))
      continue;
    const auto outcome =
        portable_screen ? plateau_outcome(*portable_screen, ends, bits, tallies[i], inputs.first)
                        : std::nullopt;
    if (!outcome || (needs_regions && breaks_rule(static_cast<Finding>(outcome->finding))))
      return false;
    outcomes.at(i) = *outcome;
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    tallies[i].add_plain(static_cast<Finding>(outcomes[i].finding), outcomes[i].error,
                         inputs.count);
    tallies[i].digest +=
        digest_constant(load<float>(outputs[i].columns[0], 0), inputs.count, inputs.first);
  }
  return true;
}

/// Where every exact value rounds to its argument, and the arguments count up from `first`.
bool settle_identity(std::uint32_t first, const InputBlock& inputs,
                     std::span<const OutputBlock> outputs, std::span<Tally> tallies) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].unwritten != nullptr || tallies[i].rank_to_beat(inputs.first) < 0.5 ||
        !counts_up(outputs[i].columns[0], first, inputs.count))
      return false;
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    tallies[i].add_settled(0, inputs.count);
    tallies[i].digest += digest_counting(first, inputs.count, inputs.first);
  }
  return true;
}

}  // namespace

bool settle_by_endpoints(const Rules& rules, const std::optional<PortableScreen>& portable_screen,
                         const InputBlock& inputs, std::span<const OutputBlock> outputs,
                         bool needs_regions, std::span<Tally> tallies) {
  const auto shortcut = rules.function.outputs[0].screen.shortcut;
  if (!inputs.counts_from || inputs.audit_end != 0 || &rules.format != &binary32 ||
      shortcut == nullptr || rules.function.outputs.size() != 1 || rules.has_domain() ||
      rules.finite_only) {
    return false;
  }
  const Ends ends{binary32.decode(*inputs.counts_from),
                  binary32.decode(*inputs.counts_from + inputs.count - 1)};
  Ends values{};
  if (!shortcut({{ends.data()}, 2, binary32, rules.traits}, values.data())) return false;
  if (values == ends) return settle_identity(*inputs.counts_from, inputs, outputs, tallies);
  // A shortcut is monotonic, so if both ends round to one value, all between them do.
  const double value = binary32.round(values[0]);
  return same_value(value, binary32.round(values[1])) &&
         settle_plateau(portable_screen, ends, value, inputs, outputs, needs_regions, tallies);
}

}  // namespace clprec
