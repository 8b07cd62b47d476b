#include "host/backends/opencl/facility.hpp"

#include <fmt/format.h>

namespace clprec::backend::opencl {
namespace {

cl::ImageFormat image_format_of(const KernelEntry& entry) {
  if (entry.channel >= ChannelType::srgb8) return {CL_sRGBA, CL_UNORM_INT8};
  constexpr std::array<cl_channel_type, 6> types{CL_UNORM_INT8,  CL_UNORM_INT16, CL_SNORM_INT8,
                                                 CL_SNORM_INT16, CL_HALF_FLOAT,  CL_FLOAT};
  return {CL_RGBA, types.at(static_cast<std::size_t>(entry.channel))};
}

cl_mem_flags access_of(const KernelEntry& entry) {
  return entry.facility == Facility::image_to_read ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
}

}  // namespace

std::string why_no_image(const cl::Context& context, const KernelEntry& entry) {
  if (!is_image(entry.facility)) return "";
  std::vector<cl::ImageFormat> formats;
  context.getSupportedImageFormats(access_of(entry), CL_MEM_OBJECT_IMAGE2D, &formats);
  const cl::ImageFormat wanted = image_format_of(entry);
  const bool has = std::any_of(formats.begin(), formats.end(), [&](const cl::ImageFormat& format) {
    return format.image_channel_order == wanted.image_channel_order &&
           format.image_channel_data_type == wanted.image_channel_data_type;
  });
  return has ? ""
             : fmt::format("the device has no {} images of {}",
                           text_of(entry.channel).order.substr(3), text_of(entry.channel).constant);
}

void FacilityArgument::reserve_scratch(std::size_t bytes) {
  if (bytes <= scratch_bytes_) return;
  scratch_ = cl::Buffer(context_, CL_MEM_READ_WRITE, bytes);
  scratch_bytes_ = bytes;
}

void FacilityArgument::bind(cl::Kernel& kernel, std::size_t items, int width) {
  const auto place = static_cast<cl_uint>(1 + entry_.inputs + entry_.outputs);
  if (has_global_scratch(entry_.facility)) {
    reserve_scratch(items * scratch_bytes_for(entry_.facility, width));
    kernel.setArg(place, scratch_);
  } else if (is_image(entry_.facility)) {
    if (items != region_[0] * region_[1]) {
      region_ = {image_width_for(items), items / image_width_for(items), 1};
      image_ =
          cl::Image2D(context_, access_of(entry_), image_format_of(entry_), region_[0], region_[1]);
    }
    kernel.setArg(place, image_);
    if (channel_.count != 4) reserve_scratch(4 * items);
  }
}

void FacilityArgument::before_launch(cl::CommandQueue& queue, const cl::Buffer& input,
                                     const cl::Buffer& output) const {
  if (!is_image(entry_.facility)) return;
  const cl::Buffer& column = entry_.facility == Facility::image_to_read ? input : output;
  if (channel_.count != 4) {
    queue.enqueueCopyBufferRect(column, scratch_, {}, {channel_.first, 0, 0}, tested_bytes(),
                                channel_.count, 0, 4, 0);
  }
  queue.enqueueCopyBufferToImage(channel_.count != 4 ? scratch_ : column, image_, 0, {}, region_);
}

void FacilityArgument::after_launch(cl::CommandQueue& queue, const cl::Buffer& output) const {
  if (entry_.facility != Facility::image_to_write) return;
  queue.enqueueCopyImageToBuffer(image_, channel_.count != 4 ? scratch_ : output, {}, region_, 0);
  if (channel_.count != 4) {
    queue.enqueueCopyBufferRect(scratch_, output, {channel_.first, 0, 0}, {}, tested_bytes(), 4, 0,
                                channel_.count, 0);
  }
}

}  // namespace clprec::backend::opencl
