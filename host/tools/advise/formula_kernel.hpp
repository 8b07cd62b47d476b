// A formula on a device, in one type. Everything here throws WorkerLost.
#pragma once

#include "host/runner/script.hpp"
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
  /// A launch on `rows` samples from `first` on, wrapping around at the last sample. Its last
  /// argument has room for `outputs` values for each work-item. There is one work-item for each
  /// row, unless `items` asks for more.
  step::Launch launch_on(Script& script, const char* kernel, const Samples& samples,
                         std::size_t first, std::size_t rows, std::size_t outputs,
                         std::size_t items = 0) const;
  std::vector<double> values_of(const char* kernel, const Samples& samples, std::size_t first,
                                std::size_t rows, std::size_t outputs) const;

  const Target& target_;
  const Formula& formula_;
  const Format& type_;
  std::string source_;
  std::size_t group_;
};

}  // namespace clprec
