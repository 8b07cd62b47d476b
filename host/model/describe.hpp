// Turns the judge's tallies and samples into results.
#pragma once

#include <span>

#include "host/model/result.hpp"
#include "reference/check/tally.hpp"
#include "reference/inputs/input_set.hpp"

namespace clprec {

/// A case with status `skip` or `error`.
CaseResult unjudged_case(const Rules& rules, int width, Status status, std::string reason);

/// Compares the results of `calls` with literal arguments and with arguments loaded at run time.
Folding describe_folding(const Rules& rules, std::span<const ArgumentBits> calls,
                         std::span<const OutputBits> folded, std::span<const OutputBits> run_time);

/// Has MPFR judge one result. Sets no field that tells where the call was made.
Witness describe_call(const Rules& rules, const ArgumentBits& argument_bits, const OutputBits& got,
                      bool unwritten);

/// Makes a witness of a sweep's sample. Throws AuditError if MPFR disagrees with the sample's
/// finding, or with `rank`, its rounded error.
Witness describe_sample(const Rules& rules, const InputSet& inputs, int width, const Sample& sample,
                        std::optional<double> rank);

/// Has MPFR judge every lane of a few calls.
CaseResult describe_lanes(const Rules& rules, int width, std::span<const ArgumentBits> arguments,
                          std::span<const OutputBits> got, std::span<const std::uint8_t> unwritten);

/// Adds the worst case and the violations that were `found` at extra inputs, and those of their
/// witnesses that show something new.
void add_extra(CaseResult& result, ExtraInputs kind, CaseResult found);

/// Adds the worst case and the witnesses that a search `found`. The counts stay as they are.
void add_search(CaseResult& result, const CaseResult& found, std::uint64_t evaluations,
                double seconds);

/// Adds the failures that the baseline's calls still show.
void add_replayed(CaseResult& result, const CaseResult& found);

/// Whether a second launch gave the result of `witness`.
bool repeats(const Rules& rules, const Witness& witness, const OutputBits& got, bool unwritten);

/// The witnesses include the worst result of each broken rule in each region. MPFR confirms them
/// and the worst case. Throws AuditError.
CaseResult describe_sweep(const Rules& rules, const InputSet& inputs, int width,
                          const Tally& tally);

}  // namespace clprec
