#include "host/trace/image.hpp"

#include <algorithm>

namespace clprec {
namespace {

constexpr auto known_image_types = std::to_array<ImageType>({
    {0x10F1, "image2d_t", true, false},
    {0x10F2, "image3d_t", true, true},
    {0x10F3, "image2d_array_t", true, true},
    {0x10F4, "image1d_t", false, false},
    {0x10F5, "image1d_array_t", false, true},
    {0x10F6, "image1d_buffer_t", false, false},
});

constexpr auto known_channel_formats = std::to_array<ChannelFormat>({
    {0x10D0, "char", 1, true},          // CL_SNORM_INT8
    {0x10D1, "short", 2, true},         // CL_SNORM_INT16
    {0x10D2, "uchar", 1, true},         // CL_UNORM_INT8
    {0x10D3, "ushort", 2, true},        // CL_UNORM_INT16
    {0x10D4, "ushort", 2, true, true},  // CL_UNORM_SHORT_565
    {0x10D5, "ushort", 2, true, true},  // CL_UNORM_SHORT_555
    {0x10D6, "uint", 4, true, true},    // CL_UNORM_INT_101010
    {0x10D7, "char", 1},                // CL_SIGNED_INT8
    {0x10D8, "short", 2},               // CL_SIGNED_INT16
    {0x10D9, "int", 4},                 // CL_SIGNED_INT32
    {0x10DA, "uchar", 1},               // CL_UNSIGNED_INT8
    {0x10DB, "ushort", 2},              // CL_UNSIGNED_INT16
    {0x10DC, "uint", 4},                // CL_UNSIGNED_INT32
    {0x10DD, "half", 2},                // CL_HALF_FLOAT
    {0x10DE, "float", 4},               // CL_FLOAT
    {0x10E0, "uint", 4, true, true},    // CL_UNORM_INT_101010_2
});

struct ChannelOrder {
  std::uint32_t code;
  std::size_t channels;
};

/// The first order with each count of channels is the plain one.
constexpr auto known_orders = std::to_array<ChannelOrder>({
    {0x10B0, 1},  // CL_R
    {0x10B1, 1},  // CL_A
    {0x10B2, 2},  // CL_RG
    {0x10B3, 2},  // CL_RA
    {0x10B5, 4},  // CL_RGBA
    {0x10B6, 4},  // CL_BGRA
    {0x10B7, 4},  // CL_ARGB
    {0x10B8, 1},  // CL_INTENSITY
    {0x10B9, 1},  // CL_LUMINANCE
    {0x10BD, 1},  // CL_DEPTH
    {0x10C1, 4},  // CL_sRGBA
    {0x10C2, 4},  // CL_sBGRA
    {0x10C3, 4},  // CL_ABGR
});

template <class Row, std::size_t rows>
const Row* row_with_code(const std::array<Row, rows>& table, std::uint32_t code) {
  const auto found =
      std::find_if(table.begin(), table.end(), [code](const Row& row) { return row.code == code; });
  return found != table.end() ? &*found : nullptr;
}

}  // namespace

std::span<const ImageType> image_types() { return known_image_types; }
std::span<const ChannelFormat> channel_formats() { return known_channel_formats; }

const ImageType* image_type_of(const ImageShape& shape) {
  return row_with_code(known_image_types, shape.type);
}

const ChannelFormat* channel_format_of(const ImageShape& shape) {
  return row_with_code(known_channel_formats, shape.channel_type);
}

std::uint32_t plain_order(std::size_t channels) {
  for (const ChannelOrder& order : known_orders) {
    if (order.channels == channels) return order.code;
  }
  return 0;
}

std::size_t numbers_in_pixel(const ImageShape& shape) {
  const ChannelFormat* type = channel_format_of(shape);
  const ChannelOrder* order = row_with_code(known_orders, shape.order);
  if (type != nullptr && type->is_packed) return 1;
  return type != nullptr && order != nullptr ? order->channels : 0;
}

std::size_t pixel_bytes(const ImageShape& shape) {
  const ChannelFormat* type = channel_format_of(shape);
  return type != nullptr ? numbers_in_pixel(shape) * type->bytes : 0;
}

ByteBox pixels_of(const ImageShape& shape) {
  return ByteBox::at({}, {shape.width * pixel_bytes(shape), shape.height, shape.slices},
                     shape.row_pitch);
}

ByteBox::Size with_layers_swapped(const ImageShape& shape, ByteBox::Size place) {
  const ImageType* type = image_type_of(shape);
  if (type != nullptr && type->has_slices && !type->has_height) std::swap(place[1], place[2]);
  return place;
}

}  // namespace clprec
