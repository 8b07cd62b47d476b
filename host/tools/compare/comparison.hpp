// `clprec compare`: two files, and perhaps a third that is more precise.
#pragma once

#include "host/tools/compare/differences.hpp"

namespace clprec {

/// How near each of the two arrays is to the third.
struct ReferenceDistance {
  std::string name;
  std::array<double, 2> normwise{};
  std::array<std::uint64_t, 2> closer{};

  /// 0 or 1, by the norm-wise error. Empty for a tie.
  std::optional<std::size_t> winner() const {
    return normwise[0] == normwise[1]
               ? std::nullopt
               : std::optional<std::size_t>(normwise[0] < normwise[1] ? 0 : 1);
  }
};

struct ArrayComparison {
  std::array<std::string, 2> names;
  CompareTolerance allowance;
  std::vector<std::size_t> shape{};
  /// The format in which ulps are counted. Null for integers.
  const Format* format = nullptr;
  Differences differences{};
  bool too_few_digits = false;
  std::optional<ReferenceDistance> reference{};
  std::vector<std::string> notes{};
};

/// `type` may be null. Throws InputError.
ArrayComparison compare_files(const std::array<std::string, 2>& names,
                              const std::optional<std::string>& reference, const Format* type,
                              CompareTolerance allowance);

std::string summary(const ArrayComparison& comparison);
std::string json_document(const ArrayComparison& comparison);

}  // namespace clprec
