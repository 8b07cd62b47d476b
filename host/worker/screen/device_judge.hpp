// One launch of a job whose inputs are made and whose outputs are judged on the device.
#pragma once

#include "host/worker/launcher.hpp"
#include "host/worker/screen/records.hpp"
#include "reference/check/beam.hpp"

namespace clprec {

/// The inputs of a launch.
struct LaunchInputs {
  records::Source source = records::Source::uploaded;
  /// The first input's index in the InputSet, and its index among the inputs that `source` makes.
  std::uint64_t first = 0;
  std::uint64_t source_first = 0;
  /// A multiple of `granule`, of which `count` are judged.
  std::size_t size = 0;
  std::size_t count = 0;
  std::uint64_t seed = 0;
  /// The first `audited` inputs are all audited. After them, one block in `audit_interval` is,
  /// which is a power of two.
  std::size_t audited = 0;
  std::uint32_t audit_interval = 1;
  /// An error rank that some earlier input has reached at every width.
  double known = -1;
  const InputSet* inputs = nullptr;
  /// The search's boxes. Each gets an equal share of the inputs, in whole blocks.
  std::span<const Box> boxes{};
};

/// A result for the host to judge.
struct Pending {
  Sample sample;
  std::uint32_t slots;
};

struct JudgedLaunch {
  /// There were more candidates than room, so nothing else here counts.
  bool overflowed = false;
  bool has_witnesses = false;
  /// How many inputs a curve settled.
  std::uint64_t followed = 0;
  /// One for each slot, without the `pending` results. Tally::worst has a rank but no finding.
  std::vector<Tally> tallies;
  /// By work-group and then slot. Each box has a work-group.
  std::vector<records::Best> bests;
  /// Results for the host to judge. An unwritten output already has Finding::unwritten.
  std::vector<Pending> pending;
  std::vector<std::pair<std::uint64_t, records::Audit>> audits;
  /// By slot.
  std::vector<double> kernel_seconds;
};

/// By slot: bit f asks for every result with finding f.
using WantedWitnesses = std::array<std::uint32_t, all_widths.size()>;

class DeviceJudge {
 public:
  /// `screen` is built from screen_source. `workers` processes share the device's memory.
  DeviceJudge(Session& session, Launcher& launcher, const backend::Program& screen,
              std::size_t slots, unsigned workers);

  const Rules& rules() const { return launcher_.rules(); }
  const Launcher& launcher() const { return launcher_; }
  std::size_t slots() const { return slots_; }
  /// The largest LaunchInputs::size.
  std::size_t capacity() const { return capacity_; }

  JudgedLaunch run(const LaunchInputs& inputs, const WantedWitnesses& wanted);

 private:
  std::size_t inputs_per_group(const LaunchInputs& inputs) const;
  void make_inputs(const LaunchInputs& inputs);
  void fit_curves(const LaunchInputs& inputs);
  JudgedLaunch launch(const LaunchInputs& inputs, const WantedWitnesses& wanted, int poison);
  void collect(const LaunchInputs& inputs, const records::Counters& counters, JudgedLaunch& judged);
  /// Bit o is set if output o holds the first poison.
  unsigned poisoned_outputs(const Pending& pending) const;
  void find_unwritten(const LaunchInputs& inputs, const WantedWitnesses& wanted,
                      JudgedLaunch& judged);

  Session& session_;
  Launcher& launcher_;
  std::size_t slots_;
  std::size_t capacity_;
  std::size_t groups_;
  /// Each launch prepares the next: it poisons this many outputs and, in an enumeration, writes as
  /// many inputs starting at `counts_from_`.
  std::size_t poisoned_ = 0;
  std::optional<std::uint64_t> counts_from_;
  std::unique_ptr<backend::Kernel> make_inputs_;
  std::unique_ptr<backend::Kernel> judge_;
  /// Null unless the function has curves.
  std::unique_ptr<backend::Kernel> fit_curves_;
  backend::Columns<max_arguments> inputs_;
  std::array<backend::Columns<max_outputs>, all_widths.size()> outputs_;
  backend::Buffer counters_, bests_, candidates_, audits_, boxes_, curves_, turns_;
};

}  // namespace clprec
