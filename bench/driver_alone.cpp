// The floor that a driver sets. It does what any test of the driver must, and judges nothing.
//
//   driver_alone LIBRARY        loads the driver, and builds and runs one empty kernel
//   driver_alone LIBRARY K N    builds every N-th program of a standard run, from the K-th on
#include <fmt/format.h>

#include "host/model/kernel_source.hpp"
#include "host/runner/select_cases.hpp"
#include "host/worker/session.hpp"

using namespace clprec;

namespace {

void build_share(const Session& session, std::size_t share, std::size_t shares) {
  std::vector<Job> jobs = plan_jobs({});
  std::erase_if(jobs, [&](const Job& job) {
    return std::any_of(all_formats.begin(), all_formats.end(), [&](const Format* format) {
      return job.needs(*format) && !session.info().type(*format).supported;
    });
  });
  const std::size_t longest = std::max<std::size_t>(jobs.size() / shares / 6, 8);
  std::span<const Job> rest = jobs;
  for (std::size_t turn = 0; !rest.empty(); ++turn) {
    const std::span<const Job> batch = rest.first(std::min(batch_length(rest, true), longest));
    rest = rest.subspan(batch.size());
    if (turn % shares != share) continue;
    const ProgramSource source = program_source(batch, true);
    const cl::Program program = session.build(source.text, "");
    for (const KernelEntry& entry : source.entries) {
      if (entry.can_idle && entry.first_choice == 0) session.warm_up({program, entry});
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 4) throw std::runtime_error("usage: driver_alone LIBRARY [K N]");
  const LoadedDriver driver = load_driver(argv[1]);
  Watchdog unused([](const Event&) {});
  const Session session(driver.devices.at(0).at(0), driver.info.platforms.at(0).devices.at(0),
                        unused);
  if (argc == 4) {
    build_share(session, std::stoul(argv[2]), std::stoul(argv[3]));
  } else {
    session.warm_up({session.build("kernel void empty(int choice) {}", ""), {"empty"}});
  }
  std::_Exit(0);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
