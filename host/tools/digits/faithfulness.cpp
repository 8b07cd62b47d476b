#include "host/tools/digits/faithfulness.hpp"

namespace clprec {
namespace {

/// A compiler may fuse other products than the rewriting does, or use fast math. Then the user's
/// own code is built without those liberties, and the rewriting must give its bits.
class RewritingCheck {
 public:
  RewritingCheck(Measurement& measurement, DigitsFindings& findings)
      : measurement_(measurement), findings_(findings) {}

  Faithfulness run(const DeviceTraffic& traffic) {
    ProgramRun plain{.traffic = traffic};
    for (const OutputMoves& output : measurement_.outputs) plain.outputs.push_back(output.plain);
    if (!run_rewritten(true, "")) return Faithfulness::unchecked;
    const bool is_plain = agrees_with(plain);
    if (is_plain) measurement_.add(rewritten_, &OutputMoves::repeated);
    if (is_plain && !has_changing_order()) return Faithfulness::plain_bits;
    if (measurement_.repeatability() == Repeatability::order_of_atomics)
      return Faithfulness::not_comparable;
    if (!run_rewritten(false, "")) return Faithfulness::unchecked;
    if (agrees_with(plain)) {
      measurement_.add(rewritten_, &OutputMoves::repeated);
      return Faithfulness::plain_bits;
    }
    if (agrees_with_strict("") || agrees_with_strict(" -cl-opt-disable"))
      return Faithfulness::strict_bits;
    const std::string exact_division = " -cl-fp32-correctly-rounded-divide-sqrt";
    if (run_rewritten(false, exact_division) && agrees_with_strict(exact_division))
      return Faithfulness::strict_bits;
    // Two plain runs may have had the same order by chance.
    if (!measurement_.kernels.rounding.has_atomics) return Faithfulness::other_bits;
    measurement_.results_repeat = false;
    return Faithfulness::not_comparable;
  }

 private:
  /// Whether atomics are seen to change an output from one plain run to the next.
  bool has_changing_order() const {
    return measurement_.repeatability() == Repeatability::order_of_atomics &&
           std::ranges::any_of(measurement_.outputs, [](const OutputMoves& output) {
             for (std::size_t i = 0; i < output.size(); ++i) {
               if (output.repeated.largest(i) != 0 &&
                   output.role(i, Repeatability::order_of_atomics) == NumberRole::judged)
                 return true;
             }
             return false;
           });
  }

  ProgramRun run_with(const SwappedCode& code, bool fuses) {
    if (runs_++ != 0) ++measurement_.runner.planned_runs;
    return measurement_.run({"checking the rewritten kernels", code, {.fuses = fuses}, true});
  }

  /// False if the run is of no use. A driver may lack the options.
  bool run_rewritten(bool fuses, const std::string& options) {
    const SwappedCode code{SwappedCode::Form::rounds_at_random, options};
    const LaunchedKernels before = measurement_.kernels;
    ProgramRun run = run_with(code, fuses);
    const bool is_swapped = run.kernels.unswapped.size() < run.kernels.names.size();
    if (!options.empty() && (!run.failure.empty() || run.kernels.unswapped != before.unswapped)) {
      measurement_.kernels = before;
      return false;
    }
    if (!run.failure.empty()) {
      findings_.problem =
          "with rewritten kernels and no random rounding, the program " + run.failure;
    } else if (!is_swapped) {
      findings_.problem =
          !run.kernels.names.empty()
              ? "none of the program's kernels can be rewritten"
              : "no launch was seen. The program launches no kernel, reaches its driver without an "
                "ICD loader, or brings an old loader of its own, for which it needs --icd";
    }
    measurement_.code = code;
    measurement_.fuses = fuses;
    measurement_.unrounded = run.outputs;
    rewritten_ = std::move(run);
    return findings_.problem.empty();
  }

  /// It compares all that the runs read from their devices, if the plain runs repeat that.
  bool agrees_with(const ProgramRun& other) const {
    if (measurement_.results_repeat) return rewritten_.traffic.reads_same_as(other.traffic);
    for (std::size_t o = 0; o < measurement_.outputs.size(); ++o) {
      if (!measurement_.outputs[o].are_alike(rewritten_.outputs[o], other.outputs[o])) return false;
    }
    return true;
  }

  bool agrees_with_strict(const std::string& options) {
    const LaunchedKernels before = measurement_.kernels;
    const ProgramRun strict = run_with({SwappedCode::Form::strict, options}, false);
    measurement_.kernels = before;
    return strict.failure.empty() && agrees_with(strict);
  }

  Measurement& measurement_;
  DigitsFindings& findings_;
  ProgramRun rewritten_;
  std::size_t runs_ = 0;
};

}  // namespace

void check_rewriting(Measurement& measurement, const DeviceTraffic& plain,
                     DigitsFindings& findings) {
  findings.faithfulness = RewritingCheck(measurement, findings).run(plain);
  if (findings.faithfulness == Faithfulness::other_bits)
    findings.problem =
        "with random rounding off, the rewritten kernels do not give the bits of the program's "
        "own. "
        "A race, uninitialised memory or a fault of the driver or of clprec can cause that";
}

}  // namespace clprec
