// The faults of a kernel itself, as Oclgrind or an experiment on a device finds them.
#pragma once

#include "host/diagnosis/experiments.hpp"
#include "host/diagnosis/oclgrind.hpp"

namespace clprec {

/// Runs each check once for each work-group size, and adds what it finds to the diagnosis.
class KernelFaults {
 public:
  KernelFaults(const UserKernel& kernel, const Oclgrind& oclgrind, Diagnosis& diagnosis)
      : kernel_(kernel), oclgrind_(oclgrind), diagnosis_(diagnosis) {}

  /// Looks for races, divergent barriers and invalid accesses.
  const OclgrindRun& check(const Sizes& local);

  /// Looks for uninitialised values too, and for races in the whole of a large launch. Returns why
  /// a fault of the kernel cannot be ruled out, or nothing if it can.
  std::string check_closely(const Sizes& local);

  /// Looks for results that depend on uninitialised memory, on the device that gave `seen`.
  void check_initialisation(const Target& target, const Sizes& local, const Observations& seen);
  /// Looks for casts whose value is out of range on that device.
  void check_cast_ranges(const Target& target, const Sizes& local);

  /// Whether there is a fault, which can explain any difference.
  bool are_found() const { return make_results_random() || has_bad_cast_; }
  bool make_results_random() const { return !reported_.empty(); }

 private:
  void add_findings(const OclgrindRun& run, const Sizes& local);
  void check_behind_swaps(const OclgrindRun& run, const Sizes& local);

  const UserKernel& kernel_;
  const Oclgrind& oclgrind_;
  Diagnosis& diagnosis_;
  std::map<Sizes, OclgrindRun> runs_;
  std::map<Sizes, std::string> close_checks_;
  /// The texts of the faults and the notes that were added so far, so that each is added once.
  std::set<std::string> reported_;
  std::set<std::string> noted_;
  bool has_bad_cast_ = false;
  /// The results were shown not to change when uninitialised memory is filled.
  bool ignores_filling_ = false;
};

}  // namespace clprec
