#include "host/diagnosis/group_sizes.hpp"

#include <algorithm>

namespace clprec {
namespace {

/// A work-group shape of at most `items` work-items that divides `global`, and is as square as it
/// can be. Many kernels need powers of two, so other factors are used only for an odd length.
Sizes group_of(const Sizes& global, std::size_t items, const Sizes& longest_sides) {
  Sizes local(global.size(), 1);
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t d = 0; d < global.size(); ++d) {
      std::size_t factor = 2;
      while (factor <= items && global[d] / local[d] % factor != 0) ++factor;
      if (product_of(local) * factor > items || local[d] * factor > longest_sides[d] ||
          (factor != 2 && global[d] % 2 == 0))
        continue;
      local[d] *= factor;
      grew = true;
    }
  }
  return local;
}

}  // namespace

std::vector<Sizes> group_sizes(const UserKernel& kernel, const std::vector<KernelInfo>& limits) {
  std::size_t largest = SIZE_MAX;
  Sizes longest_sides(kernel.global.size(), SIZE_MAX);
  for (const KernelInfo& info : limits) {
    if (info.required_group[0] != 0)
      return {{info.required_group.begin(), info.required_group.begin() + kernel.global.size()}};
    largest = std::min(largest, info.largest_group);
    for (std::size_t i = 0; i < std::min(longest_sides.size(), info.longest_sides.size()); ++i)
      longest_sides[i] = std::min(longest_sides[i], info.longest_sides[i]);
  }
  std::size_t usual = 64;
  for (const KernelArgument& argument : kernel.arguments) {
    // Local memory of a fixed size most likely has an element for each work-item.
    if (argument.role == KernelArgument::Role::local && argument.count.per != Count::Per::item &&
        argument.element != nullptr)
      usual = largest =
          std::clamp<std::size_t>(argument.count.each / argument.element->bytes, 1, largest);
  }
  std::vector<Sizes> sizes;
  for (const std::size_t items :
       {usual, std::size_t{4}, std::size_t{16}, std::size_t{64}, std::size_t{256}}) {
    const Sizes local = group_of(kernel.global, std::min(items, largest), longest_sides);
    if (!std::ranges::contains(sizes, local)) sizes.push_back(local);
  }
  return sizes;
}

}  // namespace clprec
