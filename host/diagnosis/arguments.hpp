// The arguments of a user's kernel, as --arg gives them. A bad one throws InputError.
#pragma once

#include <set>

#include "host/model/script_result.hpp"
#include "host/source/packing.hpp"
#include "host/support/arrays/array.hpp"
#include "host/trace/step.hpp"

namespace clprec {

/// A count that may grow with the launch: `4/item` or `1/group`.
struct Count {
  enum class Per : std::uint8_t { launch, item, group };

  std::size_t each = 0;
  Per per = Per::launch;

  std::size_t among(std::size_t items, std::size_t groups) const {
    return each * (per == Per::item ? items : per == Per::group ? groups : 1);
  }
};

struct KernelArgument {
  enum class Role : std::uint8_t { in, inout, out, random, local, scalar };

  Role role = Role::in;
  KernelParameter parameter{};
  /// Null for local memory of an unknown type.
  const Element* element = nullptr;
  /// The number of an `out` buffer's elements, or of local memory's bytes.
  Count count{};
  /// The initial bytes of a buffer or scalar.
  std::string content{};
  /// The shape of the array, for a buffer that comes from a file.
  std::optional<std::vector<std::size_t>> shape{};
  bool is_complex = false;
  /// The lanes of the parameter's vector type, or 1. Zero for a struct, void and the like.
  std::size_t lanes = 0;
  /// The layout of a struct that is given member by member. If this is set, `count` counts structs,
  /// and results are compared as one array of all members, converted to `element`.
  std::optional<Packing> members{};

  /// For a scalar, the magnitudes of the values that had to be rounded from what the user typed.
  std::set<double> rounded{};

  /// An image has the role `in` or `inout`, and a sampler is a `scalar` without content.
  std::optional<ImageShape> image{};
  std::optional<SamplerArgument> sampler{};

  bool is_buffer() const { return role <= Role::random; }
  /// A buffer's size in a launch of `items` work-items, in work-groups of `group`.
  std::size_t bytes(std::size_t items, std::size_t group) const {
    if (role != Role::out) return content.size();
    return count.among(items, items / group) * (members ? members->bytes : element->bytes);
  }
};

inline constexpr std::size_t largest_kernel_buffer = std::size_t{1} << 31;

/// Parses the text of each --arg in `specs`, and checks it against the kernel's parameter.
/// `tree` is null if Clang could not read the kernel.
std::vector<KernelArgument> kernel_arguments(const std::vector<std::string>& specs,
                                             const KernelInfo& kernel, const SyntaxTree* tree,
                                             std::size_t items, std::uint64_t seed,
                                             std::vector<std::string>& notes);

}  // namespace clprec
