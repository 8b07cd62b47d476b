#include "host/diagnosis/casts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "host/diagnosis/checked_casts.hpp"
#include "host/source/clang.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// What a replay with checked casts gave.
struct CastRun {
  /// The hash of each chosen result.
  std::vector<std::uint64_t> results{};
  /// For each line with a cast that was out of range, a phrase for one such cast.
  std::map<SourceLine, std::string> misfits{};
};

std::string misfit_text(const CastSite& site, float value) {
  const std::string what = std::isnan(value) ? "a NaN"
                           : value < 0 ? fmt::format("a negative {}, {:g},", site.from->name, value)
                                       : fmt::format("the {} {:g}", site.from->name, value);
  return fmt::format("casts {} to {}, which cannot hold it", what, site.to->name);
}

class CastExperiment {
 public:
  /// Throws ClangFailure.
  CastExperiment(const Workload& workload, const std::vector<ResultRead>& results,
                 const StepData& data, const Target& target)
      : workload_(workload),
        results_(results),
        data_(data),
        target_(target),
        sites_(workload.programs.size()) {
    std::map<std::size_t, std::vector<const SyntaxNode*>> launched;
    std::set<std::pair<std::size_t, std::string>> seen;
    for (const auto* launch : workload.all<step::Launch>()) {
      if (!seen.emplace(launch->program, launch->kernel).second) continue;
      const auto& tree = workload.programs[launch->program].tree;
      if (!tree) throw ClangFailure("Clang has not read the source");
      launched[launch->program].push_back(tree->kernel(launch->kernel));
    }
    for (const auto& [p, kernels] : launched) {
      const SyntaxTree& tree = *workload.programs[p].tree;
      CheckedCasts checked = with_checked_casts(tree, kernels);
      // A warning about the added code must not stop a build with -Werror.
      variant_.programs[p] = {
          {checked.source, BuildOptions{.flags = tree.source.options.flags}.for_driver() + " -w"}};
      sites_[p] = std::move(checked.sites);
    }
  }

  CastFindings findings() const {
    CastFindings found;
    if (std::ranges::all_of(sites_, [](const auto& sites) { return sites.empty(); })) return found;
    const CastRun own = run({}, CastResult::devices_own);
    const bool repeats =
        own.misfits.empty() || run({}, CastResult::devices_own).results == own.results;
    for (const auto& [line, misfit] : own.misfits) {
      const std::string fact =
          fmt::format("Line {} of {} {}.", line.number, workload_.shown_name(line.file), misfit);
      if (repeats && !matters(line, own)) {
        found.notes.push_back(fact + " No result changes if the cast gives other values.");
        continue;
      }
      found.causes.push_back(
          {.kind = CauseKind::out_of_range_cast,
           .device = "",
           .evidence =
               fmt::format("{} Each device may give another value for that, and {}.", fact,
                           repeats ? "the results depend on it"
                                   : "the results vary too much to show that it is harmless"),
           .change = "Keep the value in range, or use a convert_ function with _sat.",
           .fails = true,
           .bars_tolerance = true});
    }
    return found;
  }

 private:
  /// Replays the workload, in which the out-of-range casts on `line` give `result`.
  CastRun run(const SourceLine& line, CastResult result) const {
    WorkloadVariant variant = variant_;
    for (const std::vector<CastSite>& sites : sites_) {
      // A buffer must not be empty.
      auto& table = variant.tables.emplace_back(words_of_cast * sites.size() + 1);
      for (std::size_t s = 0; s < sites.size(); ++s) {
        if (sites[s].line == line) table[words_of_cast * s + 1] = static_cast<unsigned>(result);
      }
    }
    Replay replay(workload_, data_, std::move(variant), target_);
    CastRun done{hashes_of(results_, workload_, replay)};
    replay.run_to(workload_.steps.size());
    for (std::size_t p = 0; p < sites_.size(); ++p) {
      const std::vector<std::uint32_t> table = replay.table(p);
      for (std::size_t s = 0; s < sites_[p].size(); ++s) {
        if (const std::uint32_t bits = table[words_of_cast * s])
          done.misfits.emplace(sites_[p][s].line,
                               misfit_text(sites_[p][s], std::bit_cast<float>(bits)));
      }
    }
    return done;
  }

  bool matters(const SourceLine& line, const CastRun& own) const {
    try {
      // The small values come first, since a loop up to the largest could take long.
      return std::ranges::any_of(
          std::array{CastResult::zero, CastResult::one, CastResult::saturated},
          [&](CastResult result) { return run(line, result).results != own.results; });
    } catch (const WorkerLost&) {
      return true;  // The other value led to a crash or a hang.
    }
  }

  const Workload& workload_;
  const std::vector<ResultRead>& results_;
  const StepData& data_;
  const Target& target_;
  /// The sites of each program. One that is never launched has none, and is built as it was.
  std::vector<std::vector<CastSite>> sites_;
  WorkloadVariant variant_ = as_recorded(workload_);
};

}  // namespace

CastFindings check_casts(const Workload& workload, const std::vector<ResultRead>& results,
                         const StepData& data, const Target& target) {
  const auto unchecked = [](const std::exception& error) {
    return CastFindings{.unchecked = fmt::format("the range of casts was not checked: {}",
                                                 first_line(error.what()))};
  };
  try {
    return CastExperiment(workload, results, data, target).findings();
  } catch (const ClangFailure& failure) {
    return unchecked(failure);
  } catch (const WorkerLost& lost) {
    return unchecked(lost);
  }
}

}  // namespace clprec
