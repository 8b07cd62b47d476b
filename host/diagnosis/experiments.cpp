#include "host/diagnosis/experiments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/diagnosis/liberties.hpp"
#include "host/support/stopwatch.hpp"
#include "host/support/terminal.hpp"
#include "host/workload/replay.hpp"

namespace clprec {
namespace {

/// A fault that needs two work-groups to meet can be rare. PoCL 3.1 can give them the same local
/// array, and on two cores that spoilt 11 short launches in 3,000.
constexpr std::size_t many_repeats = 2000;
constexpr double seconds_for_many_repeats = 3;

class Experimenter {
 public:
  Experimenter(const UserKernel& kernel, const Target& target, const std::string& label,
               const DiagnosisOptions& options, DeviceDiagnosis& report)
      : kernel_(kernel), target_(target), label_(label), options_(options), report_(report) {}

  Observations run(const std::vector<Sizes>& sizes) {
    report_.local = sizes[0];
    seen_.base = kernel_.run(target_, {report_.local});
    const auto& outputs = seen_.base.outputs;
    if (std::none_of(outputs.begin(), outputs.end(),
                     [](const auto& output) { return output.second.is_written; }))
      throw KernelFailure("the kernel changes no buffer, and none is out: or inout:",
                          KernelFailure::Kind::users_mistake);
    options_.keep(label_, seen_.base);
    repeat();
    if (seen_.is_erratic()) {
      report_.steps.emplace_back("The rest", "not tried, since that difference would confound it");
      return std::move(seen_);
    }
    if (sizes.size() == 1) report_.steps.emplace_back("Work-group size", "not varied");
    for (const Sizes& local : std::span(sizes).subspan(1)) {
      const std::string shape = shape_text(local);
      add_step("Work-groups of " + shape, "in work-groups of " + shape,
               [&] { return try_group(local); });
    }
    for (const BuildSwitch& one : switches)
      add_step(std::string(one.text), fmt::format("with {}", one.text),
               [&] { return try_switch(one.kind); });
    if (const std::set<std::string> options = relaxing_options(kernel_); !options.empty()) {
      const std::string words = fmt::format("{}", fmt::join(options, " "));
      add_step("Without " + words, "without " + words, [&] { return try_without(options); });
    }
    return std::move(seen_);
  }

 private:
  /// `phrase` names the variant in a sentence, if it fails.
  void add_step(const std::string& varied, const std::string& phrase,
                const std::function<std::string()>& attempt) {
    try {
      report_.steps.emplace_back(varied, attempt());
    } catch (const KernelFailure& failure) {
      report_.steps.emplace_back(varied, fmt::format("left out: {}", first_line(failure.what())));
      report_.failed_variants.push_back(phrase);
    }
  }

  std::string text_of(const RunDifference& found) const {
    const RunDifference beyond = found.beyond(seen_.noise);
    return found.differs() && !beyond.differs() ? "within what repeats differ by" : beyond.text();
  }

  void check_reads() const {
    const auto change_with = [this](char guard) {
      return difference_between(kernel_.run(target_, {.local = report_.local, .guard = guard}),
                                seen_.base);
    };
    const RunDifference found = change_with(poison_byte);
    // A rare race could look like a read past the end, so the difference must follow the guard byte
    // in two more runs.
    if (!found.differs() || change_with(usual_guard).differs() ||
        !change_with(poison_byte).differs())
      return;
    throw KernelFailure(fmt::format("the kernel reads past the end of a buffer: {} depends on what "
                                    "follows one, at index {}",
                                    found.outputs[0].name, found.outputs[0].worst_element().index),
                        KernelFailure::Kind::users_mistake);
  }

  void repeat() {
    std::size_t count = 1;
    const bool groups_may_clash =
        kernel_.reach.has_local_memory && product_of(kernel_.global) > product_of(report_.local);
    const Stopwatch clock;
    const auto goes_on = [&] {
      return count < 3 || (count < 30 && clock.seconds() < 2) ||
             (groups_may_clash && !seen_.repeats.differs() && count < many_repeats &&
              clock.seconds() < seconds_for_many_repeats);
    };
    for (; goes_on(); ++count) {
      const KernelRun again = kernel_.run(target_, {report_.local});
      seen_.base.seconds = std::min(seen_.base.seconds, again.seconds);
      const RunDifference found = difference_between(again, seen_.base, options_.allowance);
      for (const OutputDifference& output : found.outputs)
        seen_.noise[output.place] =
            std::max(seen_.noise[output.place], output.differences.normwise);
      seen_.repeats.absorb(found);
    }
    report_.steps.emplace_back(fmt::format("{} repeats", with_commas(count)), seen_.repeats.text());
    if (!seen_.repeats.differs()) check_reads();
  }

  std::string try_group(const Sizes& local) {
    const RunDifference found =
        difference_between(kernel_.run(target_, {local}), seen_.base, options_.allowance);
    const RunDifference beyond = found.beyond(seen_.noise);
    report_.other_groups.push_back(local);
    if (!beyond.differs()) seen_.groups_within_noise.absorb(found);
    if (seen_.groups.is_milder_than(beyond)) seen_.other_group = local;
    seen_.groups.absorb(beyond);
    return text_of(found);
  }

  std::string try_switch(CauseKind kind) {
    if (!kernel_.can_switch(kind, target_.info))
      return kind == CauseKind::double_constants ? "not tried, since the kernel uses double"
                                                 : "not offered by the device";
    // Without the optimiser a compiler may start or stop contracting, which has its own switch.
    const bool is_apart = kind == CauseKind::optimisation && uncontracted_;
    KernelVariant variant{report_.local, {kind}};
    if (is_apart) variant.switched.insert(CauseKind::contraction);
    const KernelRun run = kernel_.run(target_, variant);
    if (kind == CauseKind::contraction) uncontracted_ = run;
    const RunDifference found =
        difference_between(run, is_apart ? *uncontracted_ : seen_.base, options_.allowance);
    if (const RunDifference beyond = found.beyond(seen_.noise); beyond.differs()) {
      seen_.switched[kind] = beyond;
      options_.keep(fmt::format("{}-{}", label_, name_of(kind)), run);
    }
    return text_of(found);
  }

  std::string try_without(const std::set<std::string>& options) {
    const KernelRun run = kernel_.run(target_, {.local = report_.local, .dropped = options});
    const RunDifference found = difference_between(seen_.base, run, options_.allowance);
    seen_.relaxed = found.beyond(seen_.noise);
    if (seen_.relaxed.differs()) options_.keep(label_ + "-no-fast-math", run);
    return text_of(found);
  }

  const UserKernel& kernel_;
  const Target& target_;
  const std::string& label_;
  const DiagnosisOptions& options_;
  DeviceDiagnosis& report_;
  Observations seen_;
  std::optional<KernelRun> uncontracted_;
};

}  // namespace

Observations experiment(const UserKernel& kernel, const Target& target, const std::string& label,
                        const std::vector<Sizes>& sizes, const DiagnosisOptions& options,
                        DeviceDiagnosis& report) {
  return Experimenter(kernel, target, label, options, report).run(sizes);
}

bool varies(const UserKernel& kernel, const Target& target, const KernelVariant& variant) {
  const KernelRun first = kernel.run(target, variant);
  const Stopwatch clock;
  for (std::size_t count = 1;
       count < 3 || (count < many_repeats && clock.seconds() < seconds_for_many_repeats); ++count) {
    if (difference_between(kernel.run(target, variant), first).differs()) return true;
  }
  return false;
}

}  // namespace clprec
