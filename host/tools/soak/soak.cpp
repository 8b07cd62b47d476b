#include "host/tools/soak/soak.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "host/model/kernel_source.hpp"
#include "host/runner/script.hpp"
#include "host/support/stopwatch.hpp"
#include "kernels/sources.hpp"

namespace clprec {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
constexpr std::size_t largest_buffer = 256 * mebibyte;
constexpr std::array result_names{"integer", "float", "double", "built-in", "identity"};
/// The index of "identity" in `result_names`.
constexpr std::size_t identity = 4;

LaunchArgument word(std::size_t value) {
  return LaunchArgument::of(static_cast<std::uint32_t>(value));
}

std::vector<std::uint32_t> words_of(const std::string& bytes) {
  std::vector<std::uint32_t> words(bytes.size() / sizeof(std::uint32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

void record(DeviceSoak& device, SoakFault fault) {
  ++device.fault_count;
  if (device.faults.size() < DeviceSoak::most_listed) device.faults.push_back(std::move(fault));
}

SoakFault arithmetic_fault(SoakTest test, std::size_t i, std::uint32_t expected,
                           std::uint32_t got) {
  const std::size_t item = i / result_names.size();
  return {test,
          fmt::format("{} results of work-item {}", result_names.at(i % result_names.size()), item),
          item, expected, got};
}

/// Each pass writes a pattern, calculates while the memory holds it, and checks it.
class SoakLoop {
 public:
  SoakLoop(const Target& target, const SoakOptions& options)
      : target_(target),
        options_(options),
        on_cpu_(target.info.kind == DeviceKind::cpu),
        soak_{target.info},
        script_(target) {}

  DeviceSoak run() {
    try {
      if (!target_.info.unusable.empty())
        throw WorkerLost(target_.info.unusable, WorkerLost::Kind::failure);
      allocate();
      clock_ = {};
      while (soak_.passes < 2 || clock_.seconds() < options_.seconds) pass();
    } catch (const WorkerLost& lost) {
      soak_.problem = fmt::format(
          "{}{}", lost.what(),
          soak_.passes == 0 ? "\nIf other programs use its memory, try a smaller --memory." : "");
    }
    soak_.seconds = clock_.seconds();
    return soak_;
  }

 private:
  std::size_t items() const { return on_cpu_ ? 1 << 12 : 1 << 18; }

  void allocate() {
    const bool has_double = target_.info.type(binary64).supported;
    const std::string source = fmt::format("{}#define HAS_DOUBLE {:d}\n#define MOST_FAULTS {}\n{}",
                                           has_double ? pragma_for(binary64) : "", has_double,
                                           DeviceSoak::most_listed, kernels::soak);
    program_ = script_.build(source);
    const Description limits = script_.describe(program_);
    group_ = group_size_for(target_, source, 256);
    soak_.memory_bytes = limits.memory_bytes;
    const auto all = static_cast<double>(limits.memory_bytes);
    const double wanted = options_.bytes.value_or(options_.share ? *options_.share * all
                                                  : on_cpu_ || limits.shares_memory
                                                      ? std::min<double>(all / 8, largest_buffer)
                                                      : 0.8 * all);
    soak_.tested_bytes =
        std::max<std::uint64_t>(static_cast<std::uint64_t>(wanted) / mebibyte, 1) * mebibyte;
    buffer_bytes_ = std::bit_floor(std::min<std::uint64_t>(limits.largest_buffer, largest_buffer));
    results_ = script_.create(items() * result_names.size() * 4);
    faults_ = script_.create(16 * (DeviceSoak::most_listed + 1));
    for (std::uint64_t done = 0; done < soak_.tested_bytes; done += buffer_bytes_)
      memory_.push_back(script_.create(std::min(buffer_bytes_, soak_.tested_bytes - done)));
  }

  void launch_on_memory(const char* kernel, bool checks) {
    for (std::size_t b = 0; b < memory_.size(); ++b) {
      const std::size_t words = memory_[b].bytes / 4;
      step::Launch launch{program_,
                          kernel,
                          {words / 4},
                          {group_},
                          {{memory_[b]}, word(words), word(soak_.passes), word(b)}};
      if (checks) launch.arguments.push_back({faults_});
      script_.add(launch);
    }
  }

  void zero(const BufferRange& range) { script_.add(step::Fill{range, std::string(4, '\0')}); }

  /// Returns the results of each work-item.
  std::vector<std::uint32_t> calculate() {
    zero(results_);
    script_.finish();
    script_.add(step::Repeat{{program_, "calculate", {items()}, {group_}, {{results_}, word(256)}},
                             repeats_});
    const double seconds = script_.finish();
    soak_.launches += repeats_;
    repeats_ =
        static_cast<unsigned>(std::min(std::min(0.25, options_.seconds / 4) / seconds, 2000.0)) | 1;
    return words_of(script_.read(results_));
  }

  void add(SoakFault fault) {
    fault.pass = soak_.passes + 1;
    fault.seconds = clock_.seconds();
    record(soak_, std::move(fault));
  }

  void pass() {
    zero(faults_);
    launch_on_memory("write_pattern", false);
    const std::vector<std::uint32_t> results = calculate();
    launch_on_memory("check_pattern", true);
    const std::vector<std::uint32_t> faults = words_of(script_.read(faults_));
    // A device that does nothing leaves zeros, which would show no fault.
    if (faults[1] == 0 || std::all_of(results.begin(), results.end(), std::logical_not()))
      throw WorkerLost("the device reported success without running a kernel",
                       WorkerLost::Kind::failure);
    const std::size_t listed = std::min<std::size_t>(faults[0], DeviceSoak::most_listed);
    for (std::size_t i = 4; i < 4 + 4 * listed; i += 4) {
      const std::uint64_t offset = faults[i] * buffer_bytes_ + std::uint64_t{4} * faults[i + 1];
      add({SoakTest::memory, fmt::format("the word at byte {:#x}", offset), offset, faults[i + 2],
           faults[i + 3]});
    }
    soak_.fault_count += faults[0] - listed;
    check_arithmetic(results);
    ++soak_.passes;
  }

  void check_arithmetic(std::vector<std::uint32_t> now) {
    for (std::size_t i = identity; i < now.size(); i += result_names.size()) {
      if (now[i] != 0) add(arithmetic_fault(SoakTest::identity, i, 0, std::exchange(now[i], 0)));
    }
    std::vector<std::uint32_t>& known = soak_.results;
    if (known.empty()) known = now;
    if (now == known) return;
    // A third run tells which of the two was wrong.
    const std::vector<std::uint32_t> third = calculate();
    for (std::size_t i = 0; i < now.size(); ++i) {
      if (now[i] == known[i]) continue;
      if (third[i] == now[i]) std::swap(now[i], known[i]);
      add(arithmetic_fault(SoakTest::repeat, i, known[i], now[i]));
    }
  }

  const Target& target_;
  const SoakOptions& options_;
  bool on_cpu_;
  DeviceSoak soak_;
  Script script_;
  std::uint64_t program_ = 0;
  BufferRange results_;
  BufferRange faults_;
  /// The memory under test.
  std::vector<BufferRange> memory_;
  std::size_t group_ = 1;
  std::uint64_t buffer_bytes_ = 0;
  /// How many times a pass launches the arithmetic kernel. Always odd.
  unsigned repeats_ = 1;
  Stopwatch clock_;
};

void compare_twins(std::vector<DeviceSoak>& devices) {
  for (DeviceSoak& device : devices) {
    const auto first =
        std::find_if(devices.begin(), devices.end(), [&device](const DeviceSoak& other) {
          return device_name(other.device) == device_name(device.device) &&
                 other.results.size() == device.results.size();
        });
    if (&*first == &device || device.results.empty()) continue;
    device.twin = first - devices.begin();
    for (std::size_t i = 0; i < device.results.size(); ++i) {
      if (device.results[i] != first->results[i])
        record(device, arithmetic_fault(SoakTest::twin, i, first->results[i], device.results[i]));
    }
  }
}

}  // namespace

std::vector<DeviceSoak> soak(const std::vector<Target>& targets, const SoakOptions& options) {
  std::vector<std::future<DeviceSoak>> running;
  running.reserve(targets.size());
  for (const Target& target : targets) {
    running.push_back(std::async(std::launch::async, [copy = target, &options]() mutable {
      // Each device gets its own worker, even if two share a driver.
      WorkerProcess worker = copy.worker->sibling();
      copy.worker = &worker;
      return SoakLoop(copy, options).run();
    }));
  }
  std::vector<DeviceSoak> devices(running.size());
  std::transform(running.begin(), running.end(), devices.begin(),
                 [](auto& future) { return future.get(); });
  compare_twins(devices);
  return devices;
}

ExitStatus exit_status(const Soak& soak) {
  bool incomplete = soak.devices.empty() || any_error(soak.unavailable);
  for (const DeviceSoak& device : soak.devices) {
    if (device.fault_count != 0) return ExitStatus::violation;
    incomplete = incomplete || !device.problem.empty();
  }
  return incomplete ? ExitStatus::incomplete : ExitStatus::good;
}

}  // namespace clprec
