// Images and samplers, as --arg gives them. A bad one throws InputError.
#pragma once

#include "host/support/arrays/element.hpp"
#include "host/trace/step.hpp"

namespace clprec {

/// The image that an array of these sizes is, for a parameter of that type, such as "image2d_t".
/// The channels are the array's last dimension, which may be left out for one. With
/// `is_normalized`, a kernel takes its integers as floats of up to 1.
ImageShape image_shape_for(std::string_view type, std::vector<std::size_t> sizes,
                           const Element& element, bool is_normalized);
/// The reverse: the sizes of the array that gives this image.
std::vector<std::size_t> array_sizes_of(const ImageShape& shape);

/// Reads words such as "linear,repeat,normalized", and writes them.
SamplerArgument sampler_from(const std::string& words);
std::string sampler_words(const SamplerArgument& sampler);

}  // namespace clprec
