#include "host/diagnosis/across_devices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/runner/supervise.hpp"
#include "host/support/terminal.hpp"
#include "reference/catalogue/catalogue.hpp"

namespace clprec {
namespace {

class Search {
 public:
  Search(const UserKernel& kernel, const Target& first, const Target& second,
         const RepeatNoise& noise)
      : kernel_(kernel), targets_{&first, &second}, noise_(noise) {}

  /// The smallest variant found with which the devices agree. Empty if there is none.
  std::optional<KernelVariant> fewest_changes(const Sizes& local) const {
    KernelVariant all{local};
    for (const BuildSwitch& change : switches) {
      if (!change.is_legal || !applies(change.kind)) continue;
      if (const KernelVariant one{local, {change.kind}}; agree(one)) return one;
      all.switched.insert(change.kind);
    }
    if (agree(all)) return reduced(all);
    all.replaced = inexact_built_ins(kernel_.reach);
    for (const Replacement how : {Replacement::wider, Replacement::argument}) {
      all.replacement = how;
      if (all.replaced.empty()) break;
      if (const KernelVariant alone{local, {}, all.replaced, how}; agree(alone))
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

  /// Drops each change that the devices agree without: the replaced built-ins first, and then the
  /// switches from last to first.
  KernelVariant reduced(KernelVariant variant) const {
    const auto drop = [&](auto KernelVariant::*set) {
      const auto members = variant.*set;
      for (auto member = members.rbegin(); member != members.rend(); ++member) {
        KernelVariant fewer = variant;
        (fewer.*set).erase(*member);
        if (!(fewer.switched.empty() && fewer.replaced.empty()) && agree(fewer)) variant = fewer;
      }
    };
    drop(&KernelVariant::replaced);
    drop(&KernelVariant::switched);
    return variant;
  }

  const UserKernel& kernel_;
  std::array<const Target*, 2> targets_;
  const RepeatNoise& noise_;
};

/// A sentence on a built-in's error on each device in a quick run, in the type of the kernel's
/// buffers. Empty if it cannot be measured.
std::string accuracy_text(const UserKernel& kernel, const std::string& name,
                          const std::array<const Target*, 2>& targets) {
  const bool has_double =
      std::any_of(kernel.arguments.begin(), kernel.arguments.end(),
                  [](const KernelArgument& a) { return a.element == find_element("double"); });
  const Format& type = has_double ? binary64 : binary32;
  const Function* function = find_function(name, type, 1);
  if (function == nullptr) return "";
  std::vector<std::string> verdicts;
  std::string bound;
  for (const Target* target : targets) {
    const CaseResult result =
        supervise(*target, {.effort = Effort::quick}, {{function, &type, {1}}}).results.front();
    if (!is_judged(result.status)) return "";
    verdicts.push_back(
        fmt::format("{} ulp ({})", ulp_text(result.max_ulp, 2), name_of(result.status)));
    bound = result.bound;
  }
  return fmt::format(" In a quick run, scalar {} {} errs on them by up to {}; the bound is {}.",
                     type.name, name, fmt::join(verdicts, " and "), bound);
}

}  // namespace

std::vector<DifferenceCause> explain_difference(const UserKernel& kernel, const Target& first,
                                                const Target& second, const Sizes& local,
                                                const RepeatNoise& noise, bool is_gross) {
  const std::optional<KernelVariant> cure =
      Search(kernel, first, second, noise).fewest_changes(local);
  if (!cure) return {};
  const char* company = cure->switched.size() + cure->replaced.size() > 1
                            ? ", together with the other changes named here"
                            : "";
  std::vector<DifferenceCause> causes;
  for (const CauseKind kind : cure->switched) {
    const BuildSwitch& one = switch_for(kind);
    causes.push_back(
        {kind, "", fmt::format("They agree with {}{}.", one.text, company),
         is_gross ? fmt::format("Use that, since the difference is too large for a tolerance: {}.",
                                one.meaning)
                  : fmt::format("Use that, or a tolerance: {}.", one.meaning)});
  }
  for (const std::string& name : cure->replaced) {
    causes.push_back(
        {CauseKind::built_in, "",
         fmt::format("They agree when {} is replaced by {}{}.{}", name,
                     replacement_text(name, cure->replacement), company,
                     accuracy_text(kernel, name, {&first, &second})),
         is_gross ? fmt::format("The difference is too large for a tolerance: the kernel magnifies "
                                "the error of {0}, or a device's {0} is wrong at these arguments.",
                                name)
                  : fmt::format("Use a tolerance, or write your own {}.", name)});
  }
  return causes;
}

}  // namespace clprec
