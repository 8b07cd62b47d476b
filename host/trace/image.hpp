// What the values in an `ImageShape` and a `SamplerArgument` mean. They are OpenCL's own, from
// CL/cl.h, which only code that calls a driver may include.
#pragma once

#include <span>

#include "host/trace/box.hpp"
#include "host/trace/step.hpp"

namespace clprec {

struct ImageType {
  std::uint32_t code;
  /// Its name in OpenCL C.
  std::string_view name;
  bool has_height;
  bool has_slices;
};

struct ChannelFormat {
  std::uint32_t code;
  /// The OpenCL C type of a stored number.
  std::string_view element;
  std::size_t bytes;
  /// It stores integers, which kernels read and write as floats of up to 1.
  bool is_normalized = false;
  /// One stored number holds all channels of a pixel.
  bool is_packed = false;
};

std::span<const ImageType> image_types();
std::span<const ChannelFormat> channel_formats();
/// Both are null for a code that clprec does not know.
const ImageType* image_type_of(const ImageShape& shape);
const ChannelFormat* channel_format_of(const ImageShape& shape);

/// CL_R, CL_RG or CL_RGBA for that many channels. Otherwise 0.
std::uint32_t plain_order(std::size_t channels);
/// How many numbers a pixel stores, and their bytes. Both are 0 for an unknown format.
std::size_t numbers_in_pixel(const ImageShape& shape);
std::size_t pixel_bytes(const ImageShape& shape);
/// Where the pixels are in a range that holds the image.
ByteBox pixels_of(const ImageShape& shape);
/// Converts an origin or a region between OpenCL's order and that of x, y and slice. They differ
/// for an array of one-dimensional images, whose layer OpenCL puts second.
ByteBox::Size with_layers_swapped(const ImageShape& shape, ByteBox::Size place);

/// The addressing modes and the filters, in the order of their codes, as --arg names them.
inline constexpr std::uint32_t first_addressing_mode = 0x1130;
inline constexpr std::array<std::string_view, 5> addressing_modes{"none", "clamp-to-edge", "clamp",
                                                                  "repeat", "mirrored-repeat"};
inline constexpr std::uint32_t nearest_filter = 0x1140;
inline constexpr std::uint32_t linear_filter = 0x1141;

}  // namespace clprec
