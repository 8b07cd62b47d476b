// The kernel argument through which a launch gets its Facility.
#pragma once

#include "host/backends/opencl/api.hpp"
#include "host/model/kernel_source.hpp"

namespace clprec::backend::opencl {

/// Empty unless the entry needs an image whose channel type the context lacks.
std::string why_no_image(const cl::Context& context, const KernelEntry& entry);

/// One queue's launches share one, since a GPU is slow to allocate. Those of several queues can
/// overlap, and must not.
class FacilityArgument {
 public:
  FacilityArgument(const cl::Context& context, const KernelEntry& entry)
      : context_(context), entry_(entry), channel_(text_of(entry.channel)) {}

  /// Sets the kernel's last argument, if the facility needs one.
  void bind(cl::Kernel& kernel, std::size_t items, int width);

  /// An image that is written starts with the output's poison.
  void before_launch(cl::CommandQueue& queue, const cl::Buffer& input,
                     const cl::Buffer& output) const;
  void after_launch(cl::CommandQueue& queue, const cl::Buffer& output) const;

 private:
  /// The region of the tested channels, with a row for each pixel.
  std::array<std::size_t, 3> tested_bytes() const {
    return {channel_.count, region_[0] * region_[1], 1};
  }

  void reserve_scratch(std::size_t bytes);

  const cl::Context& context_;
  const KernelEntry& entry_;
  ChannelText channel_;
  /// If only some channels of an image are tested, its whole pixels pass through this.
  cl::Buffer scratch_;
  std::size_t scratch_bytes_ = 0;
  cl::Image2D image_;
  std::array<std::size_t, 3> region_{};
};

}  // namespace clprec::backend::opencl
