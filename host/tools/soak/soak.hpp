// `clprec soak`: a test of memory and arithmetic under load. docs/soak.md describes it.
#pragma once

#include "host/runner/driver_pool.hpp"

namespace clprec {

enum class SoakTest : std::uint8_t { memory, identity, repeat, twin };

struct SoakFault {
  SoakTest test;
  /// Where the fault is, in words.
  std::string place;
  /// The byte's offset in the memory under test, or the work-item.
  std::uint64_t position = 0;
  std::uint32_t expected = 0;
  std::uint32_t got = 0;
  unsigned pass = 0;
  double seconds = 0;
};

struct DeviceSoak {
  static constexpr std::size_t most_listed = 32;

  DeviceInfo device;
  std::uint64_t memory_bytes = 0;
  std::uint64_t tested_bytes = 0;
  unsigned passes = 0;
  std::uint64_t launches = 0;
  double seconds = 0;
  std::uint64_t fault_count = 0;
  std::vector<SoakFault> faults{};
  /// Why the test stopped early.
  std::string problem{};
  /// The index of the identical device that this one was compared with, if any.
  std::optional<std::size_t> twin{};
  /// Each work-item's result in the arithmetic test, to compare with those of the twin.
  std::vector<std::uint32_t> results{};
};

struct Soak {
  std::vector<DeviceSoak> devices;
  std::vector<UnavailableDriver> unavailable;
};

struct SoakOptions {
  double seconds = 0;
  /// How much memory to test: a share of the device's, or a size. With neither, the default.
  std::optional<double> share;
  std::optional<double> bytes;
};

/// Tests all devices at the same time.
std::vector<DeviceSoak> soak(const std::vector<Target>& targets, const SoakOptions& options);

ExitStatus exit_status(const Soak& soak);
std::string summary(const Soak& soak);
std::string json_document(const Soak& soak);

}  // namespace clprec
