// The faults that Oclgrind finds in a kernel itself.
#pragma once

#include "host/diagnosis/diagnosis.hpp"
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

  bool are_found() const { return !reported_.empty(); }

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
};

}  // namespace clprec
