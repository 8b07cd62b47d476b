// Images in a workload. An image keeps its format in every variant, the reference included.
#pragma once

#include "host/workload/buffer_types.hpp"

namespace clprec {

bool is_image(const SourceType& type);
bool is_sampler(const SourceType& type);
/// Whether it is an image that a kernel may write to.
bool is_writable_image(const SourceType& type);

/// The layout of the numbers that an image stores.
Packing packing_of_channels(const ImageShape& shape);

/// Whether a function, or one that it calls, reads or writes its image parameter as floating point.
bool uses_real_pixels(const SyntaxTree& tree, const SyntaxNode& function,
                      const SyntaxNode& parameter);

/// The values that are written to images by those kernels of a program that write to an image of
/// halves.
std::set<const SyntaxNode*> values_for_half_images(const Workload& workload,
                                                   const BufferTypes& buffers, std::size_t program);

/// Names what rounds in the reference as it does in the user's code, where no site can measure it:
/// a sampler that interpolates, and a normalized image that one launch writes and a launch reads.
std::set<std::string> unfollowed_image_rounding(const Workload& workload,
                                                const BufferTypes& buffers);

}  // namespace clprec
