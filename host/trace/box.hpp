// Rectangular parts of memory, as OpenCL's calls for rectangles and images describe them.
#pragma once

#include <array>
#include <functional>
#include <string>

namespace clprec {

struct ByteBox {
  /// The bytes of a row, the rows of a slice, and the slices.
  using Size = std::array<std::size_t, 3>;

  /// The offset of the first byte.
  std::size_t first = 0;
  Size size{0, 1, 1};
  /// The distances between the starts of two rows, and of two slices.
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  static ByteBox flat(std::size_t offset, std::size_t bytes) { return at({offset}, {bytes, 1, 1}); }
  /// As in OpenCL, a pitch of 0 leaves no gaps.
  static ByteBox at(const Size& origin, const Size& extent, std::size_t rows = 0,
                    std::size_t slices = 0);

  std::size_t bytes() const { return size[0] * size[1] * size[2]; }
  /// The offset after the last byte.
  std::size_t end() const;
  bool has_gaps() const { return end() - first != bytes(); }
  /// A box of the same size that starts at 0 and has no gaps.
  ByteBox packed() const { return at({}, size); }
};

/// Calls `visit` with both offsets and the length of each run of rows that is contiguous in both
/// boxes, which must have one size.
void for_each_run(const ByteBox& a, const ByteBox& b,
                  const std::function<void(std::size_t, std::size_t, std::size_t)>& visit);

/// The box's bytes without the gaps.
std::string gathered(const char* memory, const ByteBox& box);

}  // namespace clprec
