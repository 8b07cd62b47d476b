// Launches outside a sweep: one call, and timing.
#include "host/results/describe.hpp"
#include "host/sweep/launcher.hpp"
#include "host/sweep/sweep.hpp"
#include "reference/inputs/random.hpp"

namespace clprec {
namespace {

/// Runs `calls`, repeated to fill the chunk, at the job's first width.
std::pair<Workspace&, Launched> run_repeated(Launcher& launcher,
                                             const std::vector<ArgumentBits>& calls,
                                             const Chunk& chunk) {
  const Rules& rules = launcher.rules();
  Workspace& workspace = launcher.reserve(0, chunk.size, 1);
  for (std::size_t a = 0; a < rules.function.arguments.size(); ++a) {
    const int bytes = size_of(rules.function.arguments[a], rules.format);
    for (std::size_t i = 0, call = 0; i < chunk.size;
         ++i, call = call + 1 == calls.size() ? 0 : call + 1) {
      store_bits(workspace.inputs[a].host, bytes, i, calls[call][a]);
    }
  }
  launcher.send(workspace, chunk);
  return {workspace, launcher.run(workspace, 0, chunk)};
}

}  // namespace

CaseResult evaluate(Session& session, const cl::Program& program, const Job& job) {
  Launcher launcher(session, program, job);
  const Rules& rules = launcher.rules();
  const std::size_t width = job.lanes.size();
  const Chunk chunk{0, job.launch_size * width};
  const auto [workspace, launched] = run_repeated(launcher, job.lanes, chunk);
  std::vector<OutputBits> got(width);
  std::vector<std::uint8_t> unwritten(width);
  std::vector<bool> wrong(width);
  for (std::size_t i = 0; i < chunk.size; ++i) {
    const std::size_t lane = i % width;
    if (!launched.unwritten.empty()) unwritten[lane] |= launched.unwritten[i];
    OutputBits bits{};
    for (std::size_t o = 0; o < rules.function.outputs.size(); ++o) {
      bits[o] = load_bits(workspace.outputs[0][o].host,
                          size_of(rules.function.outputs[o].kind, rules.format), i);
    }
    if (wrong[lane] || (i >= width && bits == got[lane])) continue;
    wrong[lane] = is_violation(
        judge_exactly(rules, rules.decode_arguments(job.lanes[lane]), rules.decode_results(bits))
            .finding);
    if (i < width || wrong[lane]) got[lane] = bits;
  }
  return describe_lanes(rules, job.lanes, got, unwritten);
}

double time_kernel(Session& session, const cl::Program& program, const Job& job,
                   const InputSet* inputs) {
  std::vector<ArgumentBits> calls(granule);
  Random random(0);
  for (ArgumentBits& call : calls) {
    if (inputs != nullptr) call = inputs->at(random.next() % inputs->size());
    for (std::size_t a = 0; inputs == nullptr && a < job.function->arguments.size(); ++a) {
      call[a] = job.function->arguments[a] == Kind::integer
                    ? 3
                    : random.magnitude(*job.format, random.between(-2, -1));
    }
  }
  // A GPU needs millions of values to hide the launch. PoCL compiles again from 2^16 work-items on.
  const Chunk chunk{0, (session.is_cpu() ? 5 : 340) * granule};
  Launcher launcher(session, program, job);
  run_repeated(launcher, calls, chunk);
  return launcher.time(chunk);
}

}  // namespace clprec
