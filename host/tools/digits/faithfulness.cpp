#include "host/tools/digits/faithfulness.hpp"

namespace clprec {
namespace {

/// Whether atomics are seen to change an output from one plain run to the next.
bool has_changing_order(const Measurement& measurement) {
  if (measurement.repeatability() != Repeatability::order_of_atomics) return false;
  for (const OutputMoves& output : measurement.outputs) {
    for (std::size_t i = 0; i < output.size(); ++i) {
      if (output.repeated.largest(i) != 0 &&
          output.role(i, Repeatability::order_of_atomics) == NumberRole::judged)
        return true;
    }
  }
  return false;
}

class RewritingCheck {
 public:
  RewritingCheck(Measurement& measurement, DigitsFindings& findings)
      : measurement_(measurement), findings_(findings) {}

  Faithfulness run(const DeviceTraffic& traffic) {
    ProgramRun plain{.traffic = traffic};
    for (const OutputMoves& output : measurement_.outputs) plain.outputs.push_back(output.plain);
    ProgramRun rewritten;
    for (const bool fuses : {true, false}) {
      rewritten = run_with({SiteForm::rounds_at_random}, fuses);
      measurement_.kernels.add(rewritten.kernels);
      findings_.problem = why_useless(rewritten);
      if (!findings_.problem.empty()) return Faithfulness::unchecked;
      measurement_.fuses = fuses;
      measurement_.unrounded = rewritten.outputs;
      if (has_changing_order(measurement_)) return Faithfulness::not_comparable;
      if (!agree(rewritten, plain)) continue;
      measurement_.add(rewritten, &OutputMoves::repeated);
      if (rewritten.traffic.reads_same_as(traffic)) return Faithfulness::plain_bits;
      // A result that atomics move may have passed for a time.
      if (measurement_.kernels.rounding.has_atomics) measurement_.results_repeat = false;
      return has_changing_order(measurement_) ? Faithfulness::not_comparable
                                              : Faithfulness::plain_output;
    }
    if (agrees_with_strict(rewritten)) return Faithfulness::strict_bits;
    if (!measurement_.kernels.rounding.has_atomics) return Faithfulness::other_bits;
    // The plain runs may have had the same order by chance.
    measurement_.results_repeat = false;
    return Faithfulness::not_comparable;
  }

 private:
  ProgramRun run_with(const SwappedCode& code, bool fuses = false) {
    if (runs_++ != 0) ++measurement_.runner.planned_runs;
    return measurement_.runner.run(
        {"checking the rewritten kernels", code, {.fuses = fuses}, true});
  }

  static std::string why_useless(const ProgramRun& run) {
    if (!run.failure.empty())
      return "with rewritten kernels and no random rounding, the program " + run.failure;
    if (run.kernels.names.empty())
      return "no launch was seen. The program launches no kernel, reaches its driver without an "
             "ICD loader, or brings an old loader of its own, for which it needs --icd";
    return run.kernels.unswapped.size() < run.kernels.names.size()
               ? ""
               : "none of the program's kernels can be rewritten";
  }

  /// What the runs read may differ in a part that no output uses, such as uninitialised memory.
  bool agree(const ProgramRun& a, const ProgramRun& b) const {
    if (!a.failure.empty() || !b.failure.empty()) return false;
    if (a.traffic.reads_same_as(b.traffic)) return true;
    for (std::size_t o = 0; o < measurement_.outputs.size(); ++o) {
      if (!measurement_.outputs[o].are_alike(a.outputs[o], b.outputs[o])) return false;
    }
    return true;
  }

  /// A compiler may fuse other products than the rewriting does, use fast math, make one call of a
  /// sine and a cosine, or divide by a constant in another way. So the user's own code is built
  /// with ever fewer such liberties, and then the rewriting too. All later runs use the build that
  /// agrees, since a driver may compile another one wrongly.
  bool agrees_with_strict(const ProgramRun& rewritten) {
    for (const std::string options :
         {"", " -cl-fp32-correctly-rounded-divide-sqrt", " -cl-opt-disable"}) {
      const ProgramRun strict = run_with({SwappedCode::strict, options});
      if (agree(rewritten, strict)) return true;
      if (options.empty()) continue;
      const ProgramRun alike = run_with({SiteForm::rounds_at_random, options});
      // A driver that lacks the option runs the plain kernels both times.
      if (alike.kernels.unswapped != rewritten.kernels.unswapped || !agree(alike, strict)) continue;
      measurement_.checked_options = options;
      measurement_.unrounded = alike.outputs;
      return true;
    }
    return false;
  }

  Measurement& measurement_;
  DigitsFindings& findings_;
  std::size_t runs_ = 0;
};

}  // namespace

void check_rewriting(Measurement& measurement, const DeviceTraffic& plain,
                     DigitsFindings& findings) {
  findings.faithfulness = RewritingCheck(measurement, findings).run(plain);
  if (findings.faithfulness == Faithfulness::other_bits)
    findings.problem =
        "with random rounding off, the rewritten kernels do not give the bits of the program's "
        "own. A race, uninitialised memory or a fault of the driver or of clprec can cause that";
}

}  // namespace clprec
