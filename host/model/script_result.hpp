// What a worker answers to a script of steps.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clprec {

enum class AddressSpace : std::uint8_t { global, constant, local, private_ };

struct KernelParameter {
  std::string name;
  std::string type;
  AddressSpace space = AddressSpace::private_;
};

struct KernelInfo {
  std::string name;
  std::size_t largest_group = 0;
  /// Zeros, unless the kernel has reqd_work_group_size.
  std::vector<std::size_t> required_group;
  /// Empty unless they were asked for.
  std::vector<KernelParameter> parameters;
  /// The device's limit on a work-group in each dimension.
  std::vector<std::size_t> longest_sides;
};

/// The answer to a step::Describe.
struct Description {
  std::vector<KernelInfo> kernels{};
  std::uint64_t memory_bytes = 0;
  std::uint64_t largest_buffer = 0;
  /// The device uses the host's memory, as an integrated GPU does.
  bool shares_memory = false;
};

/// The answer to a step::Digest.
struct RangeDigest {
  std::uint64_t hash = 0;
  /// How many of the numbers are NaN or infinite.
  std::uint64_t nonfinite = 0;
};

struct ScriptResult {
  /// The compiler's log, if a program did not build. The script ended there.
  std::string build_error{};
  /// How long the launches took.
  double seconds = 0;
  Description description{};
  /// How many bytes follow this message: each digest and the data of each read, in their order.
  std::size_t data_bytes = 0;
};

}  // namespace clprec
