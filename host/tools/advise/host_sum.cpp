#include "host/tools/advise/host_sum.hpp"

#include <algorithm>

#include "host/support/stopwatch.hpp"
#include "reference/numbers/format.hpp"

namespace clprec {

template <class Value, class Sum>
std::pair<double, double> host_loop(const std::vector<double>& x, const std::vector<double>& y) {
  const auto narrowed = [](const std::vector<double>& values) {
    std::vector<Value> narrow(values.size());
    std::transform(values.begin(), values.end(), narrow.begin(), [](double v) {
      return static_cast<Value>(nearest_in(sizeof(Value) == 4 ? binary32 : binary64, v));
    });
    return narrow;
  };
  const std::vector<Value> a = narrowed(x);
  const std::vector<Value> b = narrowed(y);
  const Stopwatch stopwatch;
  Sum sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += b.empty() ? Sum{a[i]} : Sum{a[i]} * Sum{b[i]};
  // `volatile` forces the sum to be finished before the clock is read.
  const volatile auto stored = static_cast<Value>(sum);
  return {stored, stopwatch.seconds()};
}

using Terms = const std::vector<double>&;
template std::pair<double, double> host_loop<float, float>(Terms, Terms);
template std::pair<double, double> host_loop<float, long double>(Terms, Terms);
template std::pair<double, double> host_loop<double, double>(Terms, Terms);
template std::pair<double, double> host_loop<double, long double>(Terms, Terms);

}  // namespace clprec
