// Finds why a kernel's results differ, by running it with one thing changed at a time.
#include "host/tools/kernel/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/runner/run_task.hpp"
#include "host/source/tokens.hpp"
#include "host/support/stopwatch.hpp"
#include "host/support/terminal.hpp"
#include "host/tools/kernel/across_devices.hpp"
#include "host/tools/kernel/race_check.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

using Role = KernelArgument::Role;

/// A change counts only if it is this many times what repeats differ by.
constexpr double noise_margin = 8;

/// At most `items` work-items that divide the launch, as square as they can be. Many kernels need a
/// power of two, so only an odd length gets anything else.
Sizes group_of(const Sizes& global, std::size_t items, const Sizes& longest_sides) {
  Sizes local(global.size(), 1);
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t d = 0; d < global.size(); ++d) {
      std::size_t factor = 2;
      while (factor <= items && global[d] / local[d] % factor != 0) ++factor;
      if (product_of(local) * factor > items || local[d] * factor > longest_sides[d] ||
          (factor != 2 && global[d] % 2 == 0))
        continue;
      local[d] *= factor;
      grew = true;
    }
  }
  return local;
}

/// The sizes to try, the usual one first.
std::vector<Sizes> group_sizes(const UserKernel& kernel, std::size_t largest,
                               const Sizes& longest_sides) {
  std::size_t usual = 64;
  for (const KernelArgument& argument : kernel.arguments) {
    // Local memory of a fixed size most likely has an element for each work-item.
    if (argument.role == Role::local && argument.count.per != Count::Per::item &&
        argument.element != nullptr)
      usual = largest =
          std::clamp<std::size_t>(argument.count.each / argument.element->bytes, 1, largest);
  }
  std::vector<Sizes> sizes;
  for (const std::size_t items :
       {usual, std::size_t{4}, std::size_t{16}, std::size_t{64}, std::size_t{256}}) {
    const Sizes local = group_of(kernel.global, std::min(items, largest), longest_sides);
    if (std::count(sizes.begin(), sizes.end(), local) == 0) sizes.push_back(local);
  }
  return sizes;
}

/// A difference that repeats could have made still counts against the tolerance.
void put_down_to_nondeterminism(const RunDifference& found, Diagnosis& diagnosis) {
  for (DifferenceCause& cause : diagnosis.causes)
    cause.fails =
        cause.fails || (cause.kind == "nondeterminism" && found.differences.mismatches != 0);
}

/// All that is tried on one device.
class DeviceExperiments {
 public:
  DeviceExperiments(const UserKernel& kernel, const Target& target, const DiagnosisOptions& options,
                    Diagnosis& diagnosis, std::size_t place)
      : kernel_(kernel),
        target_(target),
        options_(options),
        diagnosis_(diagnosis),
        report_(diagnosis.devices[place]),
        label_(device_label(place)) {}

  /// Throws KernelFailure if the kernel does not run as it is.
  void run(const std::vector<Sizes>& sizes) {
    report_.local = sizes[0];
    base = kernel_.run(target_, {report_.local});
    if (!writes([](const Element&) { return true; }))
      throw KernelFailure("the kernel changes no buffer, and none is out: or inout:",
                          KernelFailure::Kind::users_mistake);
    options_.keep(label_, base);
    note_special_values();
    repeat();
    if (!is_erratic) vary_groups(sizes);
    if (is_erratic) {
      report_.steps.emplace_back("The rest", "not tried, since that difference would confound it");
      return;
    }
    for (std::size_t place = 0; place < switches.size(); ++place) try_switch(place);
    promote();
  }

  bool stands_out(const RunDifference& found) const {
    return found.differs() &&
           (found.differences.special != 0 || found.differences.normwise >= noise_margin * noise);
  }

  KernelRun base;
  /// Norm-wise, between repeats.
  double noise = 0;
  bool is_erratic = false;

 private:
  bool writes(bool (*is_wanted)(const Element&)) const {
    return std::any_of(base.outputs.begin(), base.outputs.end(), [&](const auto& output) {
      return output.second.is_written && is_wanted(*output.second.element);
    });
  }

  DifferenceCause make_cause(std::string_view kind, const RunDifference& found,
                             std::string evidence, std::string change) const {
    return {std::string(kind),
            label_,
            std::move(evidence),
            std::move(change),
            found.differences.mismatches != 0,
            found.differences};
  }

  void check_reads() const {
    const RunDifference found = difference_between(
        kernel_.run(target_, {.local = report_.local, .guard = '\x41'}), base, {});
    // A rare race must not be taken for this.
    if (!found.differs() ||
        difference_between(kernel_.run(target_, {report_.local}), base, {}).differs() ||
        !difference_between(kernel_.run(target_, {.local = report_.local, .guard = '\x41'}), base,
                            {})
             .differs())
      return;
    throw KernelFailure(fmt::format("the kernel reads past the end of a buffer: {} depends on what "
                                    "follows one, at index {}",
                                    found.output, found.differences.worst[0].index),
                        KernelFailure::Kind::users_mistake);
  }

  void note_special_values() {
    for (const auto& [place, output] : base.outputs) {
      if (!output.is_written || output.element->format == nullptr) continue;
      const std::vector<double> values = unpacked(*output.element->format, output.content);
      const auto count =
          std::count_if(values.begin(), values.end(), [](double v) { return !std::isfinite(v); });
      if (count != 0)
        diagnosis_.notes.push_back(
            fmt::format("On {}, {} of the {} values of {} are NaN or infinite.", label_, count,
                        values.size(), output.name));
    }
  }

  void repeat() {
    RunDifference worst;
    std::size_t count = 1;
    for (const Stopwatch clock; count < 3 || (count < 30 && clock.seconds() < 2); ++count) {
      const KernelRun again = kernel_.run(target_, {report_.local});
      base.seconds = std::min(base.seconds, again.seconds);
      const RunDifference found = difference_between(again, base, options_.allowance);
      noise = std::max(noise, found.differences.normwise);
      if (worst.is_milder_than(found)) worst = found;
    }
    report_.steps.emplace_back(fmt::format("{} repeats", count), worst.text());
    if (!worst.differs()) return check_reads();
    is_erratic = worst.differences.is_gross() && worst.differences.mismatches != 0;
    const std::set<std::string> words = words_in(kernel_.source);
    const bool has_atomics = std::any_of(
        words.begin(), words.end(), [](const std::string& w) { return w.starts_with("atom"); });
    diagnosis_.causes.push_back(make_cause(
        "nondeterminism", worst,
        fmt::format("Repeats on the same inputs differ: {}.", worst.text()),
        has_atomics && !worst.differences.is_gross()
            ? "That is the size of rounding, and the kernel has atomics, which add in any "
              "order. Use a tolerance, or a tree sum."
            : "Look for a race or uninitialised memory. If there is none, run clprec soak."));
  }

  void vary_groups(const std::vector<Sizes>& sizes) {
    if (sizes.size() == 1) report_.steps.emplace_back("Work-group size", "not varied");
    RunDifference worst;
    Sizes worst_size;
    for (const Sizes& local : std::span(sizes).subspan(1)) {
      const std::string step = "Work-groups of " + shape_text(local);
      try {
        const RunDifference found =
            difference_between(kernel_.run(target_, {local}), base, options_.allowance);
        report_.steps.emplace_back(step, text_of(found));
        if (!stands_out(found)) put_down_to_nondeterminism(found, diagnosis_);
        if (stands_out(found) && worst.is_milder_than(found))
          std::tie(worst, worst_size) = std::tie(found, local);
      } catch (const KernelFailure& failure) {
        report_.steps.emplace_back(step, fmt::format("left out: {}", first_line(failure.what())));
      }
    }
    if (!worst.differs()) return;
    is_erratic = worst.differences.is_gross() && worst.differences.mismatches != 0;
    diagnosis_.causes.push_back(make_cause(
        "work-group-size", worst,
        fmt::format("With work-groups of {} and of {}, {}.", shape_text(worst_size),
                    shape_text(report_.local), worst.text()),
        worst.differences.is_gross()
            ? "That is too much for rounding, so a race is likely, such as a missing barrier. "
              "If the kernel is written for one size, give --local; "
              "if it has an output for each group, size that as COUNT/group."
            : "That is the size of rounding, as from another order of a sum. Fix the "
              "work-group size, or use a tolerance."));
  }

  std::string text_of(const RunDifference& found) const {
    return found.differs() && !stands_out(found) ? "within what repeats differ by" : found.text();
  }

  void try_switch(std::size_t place) {
    const BuildSwitch& one = switches.at(place);
    if (!kernel_.can_switch(place, target_.info)) {
      report_.steps.emplace_back(one.text, one.kind == "double-constants"
                                               ? "not tried, since the source uses double"
                                               : "not offered by the device");
      return;
    }
    try {
      // Without the optimiser a compiler may stop contracting, which has its own switch.
      const bool apart = one.kind == "optimisation" && uncontracted_;
      const KernelRun run = kernel_.run(
          target_, {report_.local, apart ? std::set<std::size_t>{0, place} : std::set{place}});
      const RunDifference found = difference_between(run, apart ? *uncontracted_ : base, {});
      report_.steps.emplace_back(one.text, text_of(found));
      if (!stands_out(found)) return;
      if (one.kind == "contraction") uncontracted_ = run;
      options_.keep(fmt::format("{}-{}", label_, one.kind), run);
      diagnosis_.sensitivities.push_back(
          make_cause(one.kind, found, fmt::format("With {}, {}.", one.text, found.text()),
                     fmt::format("It shows that {}.", one.meaning)));
      diagnosis_.sensitivities.back().fails = false;
    } catch (const KernelFailure& failure) {
      report_.steps.emplace_back(one.text, fmt::format("left out: {}", first_line(failure.what())));
    }
  }

  std::string why_not_promoted() const {
    if (!target_.info.type(binary64).supported) return "the device has no double";
    if (!writes([](const Element& element) { return element.format == &binary32; }))
      return "it has no float output";
    const std::string reason = why_promotion_is_unsafe(kernel_.source);
    return reason.empty() ? "" : "promotion is unsafe, since " + reason;
  }

  void promote() {
    Promotion& promotion = report_.promotion.emplace(Promotion{why_not_promoted()});
    try {
      if (promotion.why_not_tried.empty()) measure_promotion(promotion);
    } catch (const KernelFailure& failure) {
      promotion.why_not_tried = fmt::format("in double, {}", first_line(failure.what()));
    }
    if (!promotion.why_not_tried.empty())
      report_.steps.emplace_back("Float as double", "not tried: " + promotion.why_not_tried);
  }

  void measure_promotion(Promotion& promotion) {
    const Variant variant{.local = report_.local, .is_promoted = true};
    const KernelRun wide = kernel_.run(target_, variant);
    options_.keep(label_ + "-double", wide);
    const RunDifference found = difference_between(base, wide, {});
    const Differences& d = found.differences;
    // Rounding to float alone costs this much.
    const auto digits = [&d](double error) {
      return d.special != 0 ? 0 : std::max(0.0, -std::log10(std::max(error, 0x1p-24)));
    };
    promotion = {"", digits(d.normwise), digits(d.max_relative), base.seconds, wide.seconds};
    for (int i = 0; i < 4 && wide.seconds < 0.5; ++i)
      promotion.double_seconds =
          std::min(promotion.double_seconds, kernel_.run(target_, variant).seconds);
    const std::string text = fmt::format(
        "float keeps {:.1f} digits norm-wise, and {:.1f} at worst; it takes {:.3g} ms, and double "
        "{:.3g} ms",
        promotion.digits, promotion.least_digits, promotion.float_seconds * 1e3,
        promotion.double_seconds * 1e3);
    report_.steps.emplace_back("Float as double", text);
    if (promotion.digits >= 6) return;
    diagnosis_.sensitivities.push_back({"precision", label_,
                                        fmt::format("Against the same kernel in double, {}.", text),
                                        "Use double, or a better conditioned method. Any change of "
                                        "rounding can move the lost digits.",
                                        false, d});
  }

  const UserKernel& kernel_;
  const Target& target_;
  const DiagnosisOptions& options_;
  Diagnosis& diagnosis_;
  DeviceDiagnosis& report_;
  std::string label_;
  std::optional<KernelRun> uncontracted_;
};

[[noreturn]] void blame_user(const UserKernel& kernel, const Target& target,
                             const KernelFailure& failure) {
  throw InputError(fmt::format("{} on {}: {}", kernel.path, target.info.name, failure.what()));
}

/// The work-group sizes to try. All devices get the same sizes, so that their results compare.
std::vector<Sizes> sizes_for(const UserKernel& kernel, const std::vector<Target>& targets,
                             const Sizes& given, Diagnosis& diagnosis) {
  std::size_t largest = SIZE_MAX;
  Sizes longest_sides(kernel.global.size(), SIZE_MAX);
  Sizes fixed = given;
  for (std::size_t d = 0; d < targets.size(); ++d) {
    try {
      const KernelInfo info = kernel.describe(targets[d]);
      largest = std::min(largest, info.largest_group);
      for (std::size_t i = 0; i < std::min(longest_sides.size(), info.longest_sides.size()); ++i)
        longest_sides[i] = std::min(longest_sides[i], info.longest_sides[i]);
      if (fixed.empty() && info.required_group[0] != 0)
        fixed.assign(info.required_group.begin(),
                     info.required_group.begin() + kernel.global.size());
    } catch (const KernelFailure& failure) {
      if (failure.kind == KernelFailure::Kind::users_mistake)
        blame_user(kernel, targets[d], failure);
      diagnosis.devices[d].problem = failure.what();
      diagnosis.devices[d].hangs = failure.kind == KernelFailure::Kind::hang;
    }
  }
  return fixed.empty() ? group_sizes(kernel, largest, longest_sides) : std::vector<Sizes>{fixed};
}

void add_race_check(const UserKernel& kernel, const Sizes& local, Diagnosis& diagnosis) {
  const RaceCheck check = check_for_races(kernel, local);
  diagnosis.steps.emplace_back("Oclgrind", check.remark);
  const auto add = [&diagnosis](const std::string& report, const char* change) {
    Differences unbounded;
    unbounded.pattern = Pattern::gross;
    diagnosis.causes.insert(diagnosis.causes.begin(),
                            {"nondeterminism", "", fmt::format("Oclgrind reports: {}.", report),
                             change, true, unbounded});
  };
  const std::set<std::string> words = words_in(kernel.source);
  if (check.is_read_write && std::any_of(words.begin(), words.end(), [](const std::string& w) {
        return w.ends_with("_cmpxchg");
      })) {
    diagnosis.notes.emplace_back(
        "The read that starts a compare-and-swap loop is such a race, and harmless; check that "
        "line. Float atomics add in any order.");
  } else if (!check.race.empty()) {
    add(check.race, "Give each work-item its own element, or use barriers or atomics.");
  }
  if (check.bad_access.empty()) return;
  if (std::all_of(diagnosis.devices.begin(), diagnosis.devices.end(),
                  [](const DeviceDiagnosis& d) { return d.problem.empty(); })) {
    add(check.bad_access,
        "Keep each index within its buffer: what lies outside can change at any time.");
  } else {
    diagnosis.notes.push_back(fmt::format("Oclgrind also reports: {}.", check.bad_access));
  }
}

std::optional<CompareTolerance> justified_tolerance(const Diagnosis& diagnosis) {
  Differences most;
  const auto cover = [&most](const Differences& d) {
    most.max_ulp = std::max(most.max_ulp, d.max_ulp);
    most.max_absolute = std::max(most.max_absolute, d.max_absolute);
    most.special += d.special;
  };
  for (const DifferenceCause& cause : diagnosis.causes) {
    const bool is_a_bug = cause.kind == "nondeterminism" || cause.kind == "work-group-size";
    if (cause.kind == "unexplained" || (is_a_bug && cause.differences.is_gross()))
      return std::nullopt;
    cover(cause.differences);
  }
  for (const DifferenceCause& sensitivity : diagnosis.sensitivities) {
    if (std::any_of(switches.begin(), switches.end(),
                    [&](const BuildSwitch& s) { return s.is_legal && s.kind == sensitivity.kind; }))
      cover(sensitivity.differences);
  }
  if (most.special != 0) return std::nullopt;
  // Near zero, a distance in ulps has no limit.
  return most.max_ulp <= 64 ? CompareTolerance{.ulp = 2 * most.max_ulp}
                            : CompareTolerance{.atol = at_least(2 * most.max_absolute)};
}

}  // namespace

Diagnosis diagnose(const UserKernel& kernel, const std::vector<Target>& targets,
                   const DiagnosisOptions& options) {
  Diagnosis diagnosis{kernel.name};
  for (const Target& target : targets) diagnosis.devices.push_back({target.info});
  const std::vector<Sizes> sizes = sizes_for(kernel, targets, options.local, diagnosis);
  std::map<std::size_t, DeviceExperiments> done;
  for (std::size_t d = 0; d < targets.size(); ++d) {
    try {
      if (!diagnosis.devices[d].problem.empty()) continue;
      DeviceExperiments experiments(kernel, targets[d], options, diagnosis, d);
      experiments.run(sizes);
      done.emplace(d, std::move(experiments));
    } catch (const KernelFailure& failure) {
      if (failure.kind == KernelFailure::Kind::users_mistake)
        blame_user(kernel, targets[d], failure);
      diagnosis.devices[d].problem = failure.what();
      diagnosis.devices[d].hangs = failure.kind == KernelFailure::Kind::hang;
    }
  }
  // Oclgrind can tell where a kernel crashes, but would only hang too.
  if (std::any_of(diagnosis.devices.begin(), diagnosis.devices.end(),
                  [](const DeviceDiagnosis& d) { return !d.hangs; }))
    add_race_check(kernel, sizes[0], diagnosis);
  for (auto other = done.begin(); !done.empty() && ++other != done.end();) {
    const auto& [first, ours] = *done.begin();
    const auto& [second, theirs] = *other;
    const std::string pair = fmt::format("{} and {}", device_label(first), device_label(second));
    const RunDifference found = difference_between(theirs.base, ours.base, options.allowance);
    diagnosis.steps.emplace_back(pair, found.text());
    // A race explains any difference. Oclgrind's causes belong to no device.
    const bool has_race = ours.is_erratic || theirs.is_erratic ||
                          std::any_of(diagnosis.causes.begin(), diagnosis.causes.end(),
                                      [](const DifferenceCause& c) { return c.device.empty(); });
    if (has_race || !ours.stands_out(found) || !theirs.stands_out(found)) {
      put_down_to_nondeterminism(found, diagnosis);
      continue;
    }
    for (const DifferenceCause& cause :
         explain_difference(kernel, targets[first], targets[second], sizes[0],
                            noise_margin * std::max(ours.noise, theirs.noise))) {
      diagnosis.causes.push_back(
          {cause.kind, pair,
           fmt::format("The devices disagree: {}. {}", found.text(), cause.evidence), cause.change,
           found.differences.mismatches != 0, found.differences});
    }
  }
  if (!done.empty()) diagnosis.tolerance = justified_tolerance(diagnosis);
  return diagnosis;
}

ExitStatus exit_status(const Diagnosis& diagnosis) {
  if (std::any_of(diagnosis.causes.begin(), diagnosis.causes.end(),
                  [](const DifferenceCause& c) { return c.fails; }))
    return ExitStatus::violation;
  const bool incomplete = diagnosis.devices.empty() || any_error(diagnosis.unavailable) ||
                          std::any_of(diagnosis.devices.begin(), diagnosis.devices.end(),
                                      [](const DeviceDiagnosis& d) { return !d.problem.empty(); });
  return incomplete ? ExitStatus::incomplete : ExitStatus::good;
}

}  // namespace clprec
