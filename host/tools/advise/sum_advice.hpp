// Adds up an array, or the products of two, in many ways.
#pragma once

#include "host/runner/driver_pool.hpp"
#include "host/tools/advise/advice.hpp"
#include "reference/formula/exact_sum.hpp"

namespace clprec {

class SumQuestion {
 public:
  /// `y` is empty for a plain sum. Every value must be finite.
  SumQuestion(std::vector<double> x, std::vector<double> y, Tolerance tolerance);

  /// The advice with every field but the subject and the devices.
  const Advice& advice() const { return advice_; }

  DeviceAdvice try_on(const Target& target);

 private:
  struct Accumulation;
  Method method(TypeChoice type, std::string name, double value, double seconds) const;
  void add_host_loops();
  std::vector<Method> run(const Target& target, const Accumulation& way) const;
  TypeAdvice judge(const Accumulation& way, const std::vector<Method>& methods);
  MissCause cause_of_miss(const Accumulation& way, const TypeAdvice& type);

  std::vector<double> x_;
  std::vector<double> y_;
  ExactSum exact_;
  /// The exact sum of the values after rounding them to each type.
  std::map<const Format*, ExactValue> rounded_;
  Advice advice_;
};

}  // namespace clprec
