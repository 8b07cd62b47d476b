// A formula on a device, in one type. Everything here throws WorkerLost.
#pragma once

#include "host/runner/run_task.hpp"
#include "host/tools/advise/samples.hpp"

namespace clprec {

class FormulaKernel {
 public:
  FormulaKernel(const Target& target, const Formula& formula, const Format& type);

  std::vector<double> results(const Samples& samples) const;
  /// The value of each node, computed one by one, and so without contraction.
  std::vector<double> parts_at(std::span<const double> inputs) const;
  double nanoseconds(const Samples& samples) const;

 private:
  /// On `rows` samples from `first` on, going round if there are fewer. Returns what it wrote.
  TaskResult launch(const char* kernel, const Samples& samples, std::size_t first, std::size_t rows,
                    std::size_t outputs, std::size_t timed_items = 0) const;

  const Target& target_;
  const Formula& formula_;
  const Format& type_;
  std::string source_;
  std::size_t group_;
};

}  // namespace clprec
