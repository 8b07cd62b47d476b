#include "host/tools/analyze/whole_numbers.hpp"

#include <algorithm>

#include "host/workload/replay.hpp"

namespace clprec {
namespace {

/// A computed number with n bits after its point is whole by a chance of 2^-n. This many such bits
/// must be zero in all.
constexpr int enough_zero_bits = 64;

void for_each_number(const Recording& recording, const Transfer& transfer,
                     const std::function<void(double)>& visit) {
  const Packing& packing = recording.buffers->of(transfer.range.buffer).packing;
  for_each_part(transfer.range, packing.bytes, [&](const BufferRange& part) {
    for (const double value : packing.values_in(
             recording.data(transfer, part.offset - transfer.range.offset, part.bytes)))
      visit(value);
  });
}

/// The different magnitudes in a write, or a few dozen of them. Empty unless all are whole.
std::set<double> whole_magnitudes_in(const Recording& recording, const step::Write& write) {
  std::set<double> magnitudes;
  bool are_whole = true;
  for_each_number(recording, write, [&](double value) {
    are_whole = are_whole && std::isfinite(value) && value == std::trunc(value);
    if (are_whole && value != 0 && magnitudes.size() < enough_zero_bits)
      magnitudes.insert(std::abs(value));
  });
  return are_whole ? magnitudes : std::set<double>();
}

}  // namespace

void drop_writes_of_whole_numbers(const Recording& recording, std::vector<ChainCut>& cuts) {
  const BufferTypes& types = recording.buffers.value();
  auto result = types.results.begin();
  // The difference of two results has no more bits after its point than they have.
  int fraction_bits = binary64.precision;
  const auto note_results_before = [&](std::size_t step) {
    for (; result != types.results.end() && result->step < step; ++result) {
      const auto& read = recording.workload.at<step::Read>(result->step);
      const Packing& packing = types.of(read.range.buffer).packing;
      const Element* element = packing.uniform_element();
      if (read.pieces.empty() || element == nullptr || !types.of(read.range.buffer).is_typed)
        fraction_bits = 0;
      if (fraction_bits <= 0 || element->format == nullptr) continue;
      for_each_number(recording, read, [&](double value) {
        if (std::isfinite(value) && value != 0)
          fraction_bits =
              std::min(fraction_bits, element->format->precision - 1 - std::ilogb(value));
      });
    }
  };
  std::erase_if(cuts, [&](const ChainCut& cut) {
    const auto* write = recording.workload.steps[cut.step].as<step::Write>();
    const Element* element =
        write != nullptr ? types.of(write->range.buffer).packing.uniform_element() : nullptr;
    if (element == nullptr || element->format == nullptr) return false;
    int zero_bits = 0;
    for (const double magnitude : whole_magnitudes_in(recording, *write)) {
      note_results_before(cut.step);
      zero_bits += std::max(
          0, std::min(fraction_bits, element->format->precision - 1 - std::ilogb(magnitude)));
    }
    return zero_bits >= enough_zero_bits;
  });
}

}  // namespace clprec
