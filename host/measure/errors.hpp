// How far an output is from its reference. docs/precision.md explains the measures.
#pragma once

#include "host/source/packing.hpp"

namespace clprec {

/// The values of --measure.
enum class Measure : std::uint8_t { automatic, element, norm };
inline constexpr std::array<std::string_view, 3> measure_names{"auto", "element", "norm"};

struct OutputError {
  /// The largest error of a floating-point number, by the measure. Infinite for a wrong NaN or
  /// infinity.
  double worst = 0;
  /// How many integers differ.
  std::uint64_t changed = 0;
  std::uint64_t numbers = 0;
  /// Of every error, with 1 for a changed integer.
  double squares = 0;
  /// Of the differences, and of the reference's values.
  double difference_squares = 0;
  double value_squares = 0;

  /// For ranking: one large error outweighs many small ones.
  double typical() const {
    return numbers == 0 ? 0 : std::sqrt(squares / static_cast<double>(numbers));
  }
  double normwise() const;
  /// `worst`, or infinity if an integer changes.
  double largest() const { return changed != 0 ? infinity : worst; }
  bool is_within(double tolerance) const { return changed == 0 && worst <= tolerance; }
  void absorb(const OutputError& other);
};

/// What the error of each number of an item is relative to.
class ErrorScale {
 public:
  /// `reference` holds items of `packing`.
  ErrorScale(const Packing& packing, std::string_view reference, Measure measure);

  /// Both are the numbers of whole items.
  void add(std::span<const double> got, std::span<const double> reference,
           OutputError& error) const;

  /// "element", "median" or "largest" for what errors are relative to, or "exact" for integers.
  std::string_view name = "exact";
  /// How many of the reference's floating-point numbers are NaN or infinite.
  std::size_t nonfinite = 0;
  /// Whether any of them is finite and not zero.
  bool has_digits = false;

 private:
  struct Member {
    bool is_real = false;
    /// An error is relative to at least this, and to `at_zero` where the reference is zero.
    double least = 0;
    double at_zero = 0;
  };

  std::vector<Member> members_;
};

/// The differences alone, for a norm-wise error.
void add_differences(const Packing& packing, std::span<const double> got,
                     std::span<const double> reference, OutputError& error);

}  // namespace clprec
