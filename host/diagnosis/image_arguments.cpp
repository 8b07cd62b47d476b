#include "host/diagnosis/image_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/support/arrays/array.hpp"
#include "host/support/arrays/cells.hpp"
#include "host/trace/image.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {

ImageShape image_shape_for(std::string_view type, std::vector<std::size_t> sizes,
                           const Element& element, bool is_normalized) {
  const auto kind =
      std::find_if(image_types().begin(), image_types().end(),
                   [type](const ImageType& known) { return type.ends_with(known.name); });
  if (kind == image_types().end()) throw InputError("that kind of image cannot be passed");
  const std::size_t dimensions = 1 + (kind->has_height ? 1 : 0) + (kind->has_slices ? 1 : 0);
  const std::string given = shape_text(sizes);
  if (sizes.size() == dimensions) sizes.push_back(1);
  if (sizes.size() != dimensions + 1 || plain_order(sizes.back()) == 0)
    throw InputError(fmt::format(
        "its shape is {}, but an {} needs {}{}columns, and perhaps 1, 2 or 4 channels", given,
        kind->name, kind->has_slices ? "slices, " : "", kind->has_height ? "rows, " : ""));
  const auto format = std::find_if(
      channel_formats().begin(), channel_formats().end(), [&](const ChannelFormat& known) {
        return known.element == element.name && known.is_normalized == is_normalized &&
               !known.is_packed;
      });
  if (format == channel_formats().end())
    throw InputError(fmt::format("no image holds {} values{}", element.name,
                                 is_normalized ? " that a kernel takes as floats" : ""));
  return {kind->code,
          plain_order(sizes.back()),
          format->code,
          sizes[dimensions - 1],
          kind->has_height ? sizes[dimensions - 2] : 1,
          kind->has_slices ? sizes[0] : 1};
}

std::vector<std::size_t> array_sizes_of(const ImageShape& shape) {
  if (shape.order != plain_order(numbers_in_pixel(shape)) || channel_format_of(shape)->is_packed)
    throw InputError("--arg cannot give an image with that order of channels");
  std::vector<std::size_t> sizes;
  if (image_type_of(shape)->has_slices) sizes.push_back(shape.slices);
  if (image_type_of(shape)->has_height) sizes.push_back(shape.height);
  sizes.insert(sizes.end(), {shape.width, numbers_in_pixel(shape)});
  return sizes;
}

SamplerArgument sampler_from(const std::string& words) {
  std::vector<std::string> known(addressing_modes.begin(), addressing_modes.end());
  known.insert(known.end(), {"nearest", "linear", "normalized"});
  SamplerArgument sampler{.addressing = first_addressing_mode + 1, .filter = nearest_filter};
  for (const std::string& word : split_lists("the sampler", {words})) {
    const std::size_t place = choose("setting", word, known);
    if (place < addressing_modes.size()) sampler.addressing = first_addressing_mode + place;
    if (word == "linear") sampler.filter = linear_filter;
    if (word == "normalized") sampler.has_normalized_coordinates = true;
  }
  return sampler;
}

std::string sampler_words(const SamplerArgument& sampler) {
  const std::size_t mode = sampler.addressing - first_addressing_mode;
  if (mode >= addressing_modes.size()) throw InputError("--arg cannot give that kind of sampler");
  return fmt::format("{},{}{}", sampler.filter == linear_filter ? "linear" : "nearest",
                     addressing_modes.at(mode),
                     sampler.has_normalized_coordinates ? ",normalized" : "");
}

}  // namespace clprec
