// Oclgrind, the simulator, where it is installed: its checks, and its results as a second opinion.
#pragma once

#include "host/diagnosis/user_kernel.hpp"

namespace clprec {

/// An instruction that a report names.
struct OclgrindAccess {
  std::string instruction;
  /// Zero if unknown.
  std::size_t line = 0;
  std::size_t column = 0;
  /// The file's name, without its folder.
  std::string file{};
};

struct OclgrindReport {
  /// The report's first line, cut off before any address.
  std::string heading;
  std::vector<OclgrindAccess> accesses{};
};

struct OclgrindRun {
  /// Why the kernel did not run to its end. Empty if it did.
  std::string problem{};
  /// Whether Oclgrind began the launch, and then ran out of time or crashed.
  bool is_cut_short = false;
  /// Only the first and the last work-group ran.
  bool is_partial = false;
  /// The first report of each kind at each place, up to 1,000.
  std::vector<OclgrindReport> reports{};
  /// Set only if the whole launch ran.
  std::optional<KernelRun> result{};
};

class Oclgrind {
 public:
  /// Under `integers`, a report is made where a float does not fit the integer that it is cast to,
  /// or an integer is divided by zero. Under `forgiving`, nothing is checked, and the optimiser may
  /// not assume that the kernel is free of signed overflows and of aliasing.
  enum class Check : std::uint8_t { none, races, uninitialised, integers, forgiving };

  /// A run stops after `timeout` seconds, or 20 at most. Oclgrind takes 40 times the memory of the
  /// buffers, so with `saves_memory` it does not run on large ones.
  Oclgrind(const UserKernel& kernel, double timeout, bool saves_memory);

  /// The same simulator, for another kernel.
  Oclgrind for_kernel(const UserKernel& kernel) const { return {kernel, timeout_, saves_memory_}; }

  bool is_installed() const { return !library_.empty(); }
  /// Oclgrind is slow, so of a launch of over 16,384 work-items it runs only two work-groups,
  /// unless `is_whole`.
  OclgrindRun run(KernelVariant variant, Check check, bool is_whole = false) const;

 private:
  const UserKernel& kernel_;
  double timeout_;
  bool saves_memory_;
  std::string library_;
};

}  // namespace clprec
