// A workload on one set of inputs, with its results in double.
#pragma once

#include "host/measure/errors.hpp"
#include "host/precision/model.hpp"

namespace clprec {

/// The most bytes of reads whose reference is kept, beside the last read of each output. For the
/// other reads, the reference runs again beside each variant.
inline constexpr std::size_t most_kept_bytes = std::size_t{64} << 20;

/// For each output of a study.
using OutputErrors = std::vector<OutputError>;

/// Of any output. Infinite if an integer changes.
double largest_of(const OutputErrors& errors);

/// Every function throws WorkerLost.
class Study {
 public:
  struct Read {
    std::size_t step;
    std::size_t output;
    const Packing* native;
    /// How the reference is packed, and its bytes if they are kept.
    Packing held{};
    std::string reference{};
    std::optional<ErrorScale> scale{};
  };
  /// Given a read, the place of the first of some of its numbers, those numbers and their
  /// reference.
  using Visitor = std::function<void(const Read&, std::size_t first, std::span<const double> got,
                                     std::span<const double> reference)>;

  /// Takes the reference up to the step at `end`.
  using Guide = std::function<void(Replay& reference, std::size_t end)>;

  /// Runs the reference on `device`. A `guide` takes it through the whole workload.
  Study(const PrecisionModel& of_model, StepData inputs, const Target& device, Measure measure,
        const Guide& guide = {});

  /// Runs a variant. `after` gets the replay once it has ended. Without a `device`, it runs where
  /// the reference did.
  void run(Encoding variant, const Visitor& visit, const Target* device = nullptr,
           const std::function<void(Replay&)>& after = {}) const;
  OutputErrors errors_of(Encoding variant, const Target* device = nullptr,
                         const std::function<void(Replay&)>& after = {}) const;
  /// The errors of runs in which each rounding to fixed storage is random, and with `in_double_too`
  /// each rounding in double.
  OutputErrors reference_errors(std::uint32_t runs, bool in_double_too) const;
  const Read& last_read(std::size_t output) const;

  const PrecisionModel& model;
  StepData data;
  const Target& target;
  std::vector<std::string> outputs;
  std::vector<Read> reads;
};

/// Every site stays in double.
Encoding in_double(const PrecisionModel& model);
/// Every site rounds at random, in the user's type.
Encoding rounded_at_random(const PrecisionModel& model, std::uint32_t seed);

}  // namespace clprec
