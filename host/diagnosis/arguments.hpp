// The arguments of a user's kernel. Everything here throws InputError.
#pragma once

#include <set>

#include "host/model/script_result.hpp"
#include "host/source/packing.hpp"
#include "host/support/arrays/array.hpp"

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
  /// What a buffer or scalar starts with, in its element's type.
  std::string content{};
  /// As in ArrayInfo, for a buffer that comes from a file.
  std::optional<std::vector<std::size_t>> shape{};
  bool is_complex = false;
  /// The lanes of the parameter's vector type, or 1. Zero for a struct, void and the like.
  std::size_t lanes = 0;
  /// For structs that are given by their members. `count` then counts structs, and results are
  /// compared as one array of all members, of `element`.
  std::optional<Packing> members{};

  /// For a scalar: the magnitudes of the floats and halves that differ from what was typed.
  std::set<double> rounded{};

  bool is_buffer() const { return role <= Role::random; }
  /// The size of a buffer.
  std::size_t bytes(std::size_t items, std::size_t group) const {
    if (role != Role::out) return content.size();
    return count.among(items, items / group) * (members ? members->bytes : element->bytes);
  }
};

inline constexpr std::size_t largest_kernel_buffer = std::size_t{1} << 31;

/// One for each of `specs`, checked against the kernel. `definition` is null if Clang did not read
/// it.
std::vector<KernelArgument> kernel_arguments(const std::vector<std::string>& specs,
                                             const KernelInfo& kernel, const SyntaxNode* definition,
                                             std::size_t items, std::uint64_t seed,
                                             std::vector<std::string>& notes);

}  // namespace clprec
