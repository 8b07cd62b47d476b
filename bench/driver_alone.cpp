// The floor that a driver sets. It does what any test of the driver must, and judges nothing.
//
//   driver_alone LIBRARY        loads the driver, and builds and runs one empty kernel
//   driver_alone LIBRARY K N    builds every N-th program of a standard run, from the K-th on,
//                               but for those of its few folded calls
#include <fmt/format.h>

#include "host/backends/backend.hpp"
#include "host/runner/select_cases.hpp"
#include "host/runner/supervise.hpp"

using namespace clprec;

namespace {

void build_share(backend::Device& device, const DeviceInfo& info, std::size_t share,
                 std::size_t shares) {
  std::vector<Job> jobs = plan_jobs({});
  std::erase_if(jobs, [&](const Job& job) {
    return !why_skipped(job, info, {}).empty() || job.mode == Mode::folded;
  });
  const std::size_t longest = std::max<std::size_t>(jobs.size() / shares / 6, 8);
  std::span<const Job> rest = jobs;
  for (std::size_t turn = 0; !rest.empty(); ++turn) {
    const std::span<const Job> batch = rest.first(std::min(batch_length(rest, true), longest));
    rest = rest.subspan(batch.size());
    if (turn % shares != share) continue;
    for (const auto& [code, entry, reason] : device.compile(batch, true)) {
      if (entry.can_idle && entry.first_choice == 0) code->warm_up(entry, SIZE_MAX);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 4) throw std::runtime_error("usage: driver_alone LIBRARY [K N]");
  const auto driver = backend::load_opencl(argv[1]);
  const auto device = driver->open(0, 0);
  if (argc == 4) {
    build_share(*device, driver->info.platforms[0].devices[0], std::stoul(argv[2]),
                std::stoul(argv[3]));
  } else {
    const auto queue = device->queue();
    queue->launch(*device->build("kernel void empty(int choice) {}")->kernel("empty"), 256,
                  {backend::Argument::of(0)});
    queue->finish();
  }
  std::_Exit(0);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
