// What a call may need beyond its arguments.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clprec {

enum class Facility : std::uint8_t {
  none,
  /// Memory named `scratch`, with room for a vector of the case's width for each work-item.
  global_scratch,
  local_scratch,
  /// The collective functions of a group.
  work_group,
  sub_group,
  /// An RGBA image named `image`, with a pixel for each work-item. It holds the first argument, or
  /// receives the first output.
  image_to_read,
  image_to_write,
};

constexpr bool is_image(Facility facility) { return facility >= Facility::image_to_read; }
constexpr bool is_collective(Facility facility) {
  return facility == Facility::work_group || facility == Facility::sub_group;
}

/// The most work-items of a group, for a facility that a group shares.
constexpr std::size_t largest_group_for(Facility facility) {
  return facility == Facility::local_scratch || is_collective(facility) ? 64 : 256;
}

enum class ChannelType : std::uint8_t { unorm8, unorm16, snorm8, snorm16, half };

struct ChannelText {
  std::string_view name;
  /// As in the OpenCL API.
  std::string_view constant;
};

constexpr ChannelText text_of(ChannelType channel) {
  constexpr auto texts = std::to_array<ChannelText>({{"unorm8", "CL_UNORM_INT8"},
                                                     {"unorm16", "CL_UNORM_INT16"},
                                                     {"snorm8", "CL_SNORM_INT8"},
                                                     {"snorm16", "CL_SNORM_INT16"},
                                                     {"half", "CL_HALF_FLOAT"}});
  return texts.at(static_cast<std::size_t>(channel));
}

}  // namespace clprec
