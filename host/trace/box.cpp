#include "host/trace/box.hpp"

namespace clprec {

ByteBox ByteBox::at(const Size& origin, const Size& extent, std::size_t rows, std::size_t slices) {
  if (rows == 0) rows = extent[0];
  if (slices == 0) slices = extent[1] * rows;
  return {origin[0] + origin[1] * rows + origin[2] * slices, extent, rows, slices};
}

std::size_t ByteBox::end() const {
  if (bytes() == 0) return first;
  return first + (size[2] - 1) * slice_pitch + (size[1] - 1) * row_pitch + size[0];
}

void for_each_run(const ByteBox& a, const ByteBox& b,
                  const std::function<void(std::size_t, std::size_t, std::size_t)>& visit) {
  if (a.bytes() == 0) return;
  std::array<std::size_t, 3> run{a.first, b.first, 0};
  for (std::size_t slice = 0; slice < a.size[2]; ++slice) {
    for (std::size_t row = 0; row < a.size[1]; ++row) {
      const std::size_t in_a = a.first + slice * a.slice_pitch + row * a.row_pitch;
      const std::size_t in_b = b.first + slice * b.slice_pitch + row * b.row_pitch;
      if (in_a != run[0] + run[2] || in_b != run[1] + run[2]) {
        visit(run[0], run[1], run[2]);
        run = {in_a, in_b, 0};
      }
      run[2] += a.size[0];
    }
  }
  visit(run[0], run[1], run[2]);
}

std::string gathered(const char* memory, const ByteBox& box) {
  std::string bytes;
  bytes.reserve(box.bytes());
  for_each_run(box, box.packed(), [&](std::size_t offset, std::size_t /*to*/, std::size_t count) {
    bytes.append(memory + offset, count);
  });
  return bytes;
}

}  // namespace clprec
