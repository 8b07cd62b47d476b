// Runs a job's kernel on a chunk of inputs.
#pragma once

#include "host/worker/schedule.hpp"
#include "host/worker/session.hpp"
#include "reference/check/block_judge.hpp"

namespace clprec {

struct Launched {
  /// The time on the device. On a GPU it includes the wait behind other threads.
  double seconds = 0;
  /// Nonzero where the kernel left an output alone. Empty if it wrote them all.
  std::vector<std::uint8_t> unwritten;
  /// The time in the kernel alone.
  double kernel_seconds = 0;
};

/// The member functions take the session's lock, so several threads may call them, each with a
/// separate workspace. A slot is the index of a width in Job::widths.
class Launcher {
 public:
  Launcher(Session& session, const Compiled& code, const Job& job,
           std::size_t largest_group = SIZE_MAX);

  bool on_cpu() const { return session_.is_cpu(); }
  bool on_gpu() const { return session_.info().kind == DeviceKind::gpu; }
  const Rules& rules() const { return rules_; }
  /// The bytes of input and output that one input takes, over all widths.
  std::size_t bytes_per_input() const;

  /// The calling thread's workspace, with room for `size` inputs at the first `slots` widths.
  Workspace& reserve(std::size_t thread, std::size_t size, std::size_t slots,
                     bool separate_queue = false);
  /// Writes a chunk of `inputs` to the workspace.
  void load(Workspace& workspace, const InputSet& inputs, const Chunk& chunk);
  /// Tells the watchdog of a launch of these inputs at every width.
  Watchdog::Watch watch(const InputSet& inputs, const Chunk& chunk) const;
  /// Copies the workspace's inputs to the device, or has the device enumerate them.
  void send(Workspace& workspace, const Chunk& chunk);
  /// Sends `calls`, repeated to fill the chunk, from the first thread's workspace.
  Workspace& send_repeated(std::span<const ArgumentBits> calls, const Chunk& chunk,
                           std::size_t slots);
  /// Leaves the outputs for job.widths[slot] in workspace.outputs[slot].
  Launched run(Workspace& workspace, std::size_t slot, const Chunk& chunk);
  /// Runs every width, and calls `after_each` as each one ends.
  std::vector<Launched> run_all(Workspace& workspace, const Chunk& chunk,
                                const std::function<void()>& after_each);

  /// For these two, hold the session's lock. `poison` chooses one of the two poisons.
  void enqueue_poison(backend::Queue& queue, const backend::Columns<max_outputs>& outputs,
                      std::size_t size, int poison) const;
  backend::Ticket enqueue_call(backend::Queue& queue, const backend::Columns<max_arguments>& inputs,
                               const backend::Columns<max_outputs>& outputs, std::size_t slot,
                               std::size_t size);

  /// Nanoseconds a value in the kernel alone, at the first width, once `run` has run this chunk.
  /// The workspace must be reserved again afterwards.
  double time(Workspace& workspace, const Chunk& chunk);

 private:
  backend::Columns<max_arguments> device_inputs(const Workspace& workspace) const;
  /// Gives the outputs of a slot to the device.
  backend::Columns<max_outputs> device_outputs(Workspace& workspace, std::size_t slot) const;
  std::span<MirroredColumn> outputs_of(Workspace& workspace, std::size_t slot) const;
  /// Returns each slot's tickets: of the kernel, and of the outputs' return. Hold the session's
  /// lock.
  std::vector<std::pair<backend::Ticket, backend::Ticket>> enqueue_slots(
      Workspace& workspace, std::size_t begin, std::size_t end, std::size_t size, int poison);
  /// Launches the slots from `begin` up to `end`.
  std::vector<Launched> launch(Workspace& workspace, std::size_t begin, std::size_t end,
                               std::size_t size, int poison,
                               const std::function<void()>& after_each = {});
  /// After a launch with the first poison. May launch again.
  std::vector<std::uint8_t> find_unwritten(Workspace& workspace, std::size_t slot,
                                           const Chunk& chunk);

  Session& session_;
  const Job& job_;
  Rules rules_;
  std::unique_ptr<backend::Caller> caller_;
};

}  // namespace clprec
