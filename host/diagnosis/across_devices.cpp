#include "host/diagnosis/across_devices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/diagnosis/fast_math.hpp"
#include "host/diagnosis/liberties.hpp"
#include "host/runner/supervise.hpp"
#include "host/support/terminal.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

std::size_t count_of_changes(const KernelVariant& variant) {
  return variant.switched.size() + variant.replaced.size() + variant.dropped.size();
}

class Search {
 public:
  Search(const UserKernel& kernel, const Target& first, const Target& second,
         const RepeatNoise& noise)
      : kernel_(kernel), targets_{&first, &second}, noise_(noise) {}

  /// The smallest variant found with which the devices agree. Empty if there is none.
  std::optional<KernelVariant> fewest_changes(const Sizes& local) const {
    const std::set<std::string> relaxing = relaxing_options(kernel_);
    // The user's options come first, since a switch may cure their effect by chance.
    KernelVariant all{.local = local, .dropped = relaxing};
    if (!relaxing.empty() && agree(all)) return reduced(all);
    for (const BuildSwitch& change : switches) {
      if (!change.is_legal || !applies(change.kind)) continue;
      const KernelVariant one{.local = local, .switched = {change.kind}, .dropped = relaxing};
      if (agree(one)) return reduced(one);
      all.switched.insert(change.kind);
    }
    if (agree(all)) return reduced(all);
    all.replaced = replaceable_built_ins(kernel_.reach);
    for (const Replacement how : {Replacement::wider, Replacement::argument}) {
      all.replacement = how;
      if (all.replaced.empty()) break;
      if (const KernelVariant alone{local, {}, all.replaced, how, relaxing}; agree(alone))
        return reduced(alone);
      if (agree(all)) return reduced(all);
    }
    return std::nullopt;
  }

 private:
  bool applies(CauseKind kind) const {
    return kernel_.can_switch(kind, targets_[0]->info) ||
           kernel_.can_switch(kind, targets_[1]->info);
  }

  bool agree(const KernelVariant& variant) const {
    try {
      return !difference_between(kernel_.run(*targets_[0], variant),
                                 kernel_.run(*targets_[1], variant))
                  .beyond(noise_)
                  .differs();
    } catch (const KernelFailure&) {
      return false;
    }
  }

  /// Drops each change that the devices agree without: the replaced built-ins first, then the
  /// switches from last to first, and then the dropping of the user's options.
  KernelVariant reduced(KernelVariant variant) const {
    const auto drop = [&](auto KernelVariant::* set) {
      const auto members = variant.*set;
      for (auto member = members.rbegin(); member != members.rend(); ++member) {
        KernelVariant fewer = variant;
        (fewer.*set).erase(*member);
        if (count_of_changes(fewer) != 0 && agree(fewer)) variant = fewer;
      }
    };
    drop(&KernelVariant::replaced);
    drop(&KernelVariant::switched);
    drop(&KernelVariant::dropped);
    return variant;
  }

  const UserKernel& kernel_;
  std::array<const Target*, 2> targets_;
  const RepeatNoise& noise_;
};

/// The type of the first floating-point argument that the kernel gives a built-in. Null if it gives
/// none.
const SourceType* first_operand_of(const UserKernel& kernel, const std::string& name) {
  const SourceType* operand = nullptr;
  visit_reached(*kernel.tree, kernel.name, [&](const SyntaxNode& node) {
    if (operand == nullptr && built_in_called(*kernel.tree, node) == name &&
        node.children.at(1).type->is_real())
      operand = node.children[1].type.get();
  });
  return operand;
}

/// A sentence on a built-in's error on each device in a quick run, for operands of this type. Empty
/// if it cannot be measured.
std::string accuracy_text(const std::string& name, const SourceType* operand,
                          const std::array<const Target*, 2>& targets) {
  if (operand == nullptr || !has_effect(name, Effect::inexact)) return "";
  const Format& type = *operand->element->format;
  const int width = operand->lanes;
  const Function* function = find_function(name, type, width);
  if (function == nullptr) return "";
  std::vector<std::string> verdicts;
  std::string bound;
  for (const Target* target : targets) {
    const CaseResult result =
        supervise(*target, {.effort = Effort::quick}, {{function, &type, {width}}}).results.front();
    if (!is_judged(result.status)) return "";
    verdicts.push_back(
        fmt::format("{} ulp ({})", ulp_text(result.max_ulp, 2), name_of(result.status)));
    bound = result.bound;
  }
  return fmt::format(" In a quick run, {}{} {} errs on them by up to {}; the bound is {}.",
                     width == 1 ? "scalar " : "", vector_name(*operand->element, width), name,
                     fmt::join(verdicts, " and "), bound);
}

std::string built_in_advice(const std::string& name, bool is_gross, bool is_alone) {
  if (has_effect(name, Effect::open_results))
    return fmt::format("OpenCL leaves some results of {} to each device. Do not rely on those.",
                       name);
  if (has_effect(name, Effect::open_special_values))
    return fmt::format(
        "Devices may differ in what {} gives for a NaN, or for zeros of both signs. Test for them "
        "yourself.",
        name);
  if (!is_gross) return fmt::format("Use a tolerance, or the {} of clprec same-bits.", name);
  if (!is_alone)
    return "The difference is too large for a tolerance: the kernel magnifies one of the causes "
           "named here, or a device's built-in is wrong at these arguments.";
  return fmt::format(
      "The difference is too large for a tolerance: the kernel magnifies the error of {0}, or a "
      "device's {0} is wrong at these arguments.",
      name);
}

}  // namespace

std::vector<DifferenceCause> explain_difference(const UserKernel& kernel, const Target& first,
                                                const Target& second, const Sizes& local,
                                                const RepeatNoise& noise, bool is_gross) {
  const std::optional<KernelVariant> cure =
      Search(kernel, first, second, noise).fewest_changes(local);
  if (!cure) return {};
  const bool is_alone = count_of_changes(*cure) == std::max<std::size_t>(cure->dropped.size(), 1);
  const char* company = is_alone ? "" : ", together with the other changes named here";
  std::vector<DifferenceCause> causes;
  if (!cure->dropped.empty()) {
    causes.push_back(
        {CauseKind::fast_math, "",
         fmt::format("They agree without {}{}.", fmt::join(cure->dropped, " and "), company),
         advice_to_drop(cure->dropped) + (is_gross ? "" : " Or use a tolerance.")});
  }
  for (const CauseKind kind : cure->switched) {
    const BuildSwitch& one = switch_for(kind);
    causes.push_back(
        {kind, "", fmt::format("They agree with {}{}.", one.text, company),
         is_gross ? fmt::format("Use that, since the difference is too large for a tolerance: {}.",
                                one.meaning)
                  : fmt::format("Use that, or a tolerance: {}.", one.meaning)});
  }
  for (const std::string& name : cure->replaced) {
    const SourceType* operand = first_operand_of(kernel, name);
    const Format& format = operand != nullptr ? *operand->element->format : binary32;
    causes.push_back(
        {CauseKind::built_in, "",
         fmt::format("They agree when {}{}.{}", replacement_text(name, format, cure->replacement),
                     company, accuracy_text(name, operand, {&first, &second})),
         built_in_advice(name, is_gross, is_alone)});
  }
  return causes;
}

CureTrials cure_trials(const UserKernel& kernel,
                       const std::map<std::string, const Target*>& devices, const Sizes& local,
                       const RepeatNoise& noise) {
  const auto run = [&kernel, local](const Target* target, const ProgramCodes& codes) {
    return kernel.run(*target, {.local = local, .code = codes.at(0).at(0)});
  };
  const auto agree = [=](const ProgramCodes& codes) {
    const KernelRun first = run(devices.begin()->second, codes);
    return std::all_of(std::next(devices.begin()), devices.end(), [&](const auto& device) {
      return !difference_between(first, run(device.second, codes)).beyond(noise).differs();
    });
  };
  const auto seconds = [=](const ProgramCodes& codes) {
    std::map<std::string, double> least;
    for (const auto& [letter, target] : devices) {
      least[letter] = infinity;
      for (int turn = 0; turn < 5; ++turn)
        least[letter] = std::min(least[letter], run(target, codes).seconds);
    }
    return least;
  };
  return {agree, seconds};
}

}  // namespace clprec
