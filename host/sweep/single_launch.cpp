// Launches outside a sweep: a few chosen calls, and timing.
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
    const int bytes = rules.argument_bytes(a);
    for (std::size_t i = 0, call = 0; i < chunk.size;
         ++i, call = call + 1 == calls.size() ? 0 : call + 1) {
      store_bits(workspace.inputs[a].host, bytes, i, calls[call][a]);
    }
  }
  launcher.send(workspace, chunk);
  return {workspace, launcher.run(workspace, 0, chunk)};
}

Verdict verdict_on(const Rules& rules, const ArgumentBits& call, const OutputBits& got) {
  return judge_exactly(rules, rules.decode_arguments(call), rules.decode_results(got));
}

/// What each call returned: a wrong result, if any of its repeats gave one.
struct Answers {
  std::vector<OutputBits> got;
  std::vector<std::uint8_t> unwritten;
};

Answers ask(Launcher& launcher, const std::vector<ArgumentBits>& calls, std::size_t repeats) {
  const Rules& rules = launcher.rules();
  const Chunk chunk{0, repeats * calls.size()};
  const auto [workspace, launched] = run_repeated(launcher, calls, chunk);
  Answers answers{std::vector<OutputBits>(calls.size()), std::vector<std::uint8_t>(calls.size())};
  std::vector<bool> wrong(calls.size());
  for (std::size_t i = 0; i < chunk.size; ++i) {
    const std::size_t call = i % calls.size();
    if (!launched.unwritten.empty()) answers.unwritten[call] |= launched.unwritten[i];
    OutputBits bits{};
    for (std::size_t o = 0; o < rules.function.outputs.size(); ++o) {
      bits[o] = load_bits(workspace.outputs[0][o].host, rules.output_bytes(o), i);
    }
    if (wrong[call] || (i != call && bits == answers.got[call])) continue;
    wrong[call] = is_violation(verdict_on(rules, calls[call], bits).finding);
    if (i == call || wrong[call]) answers.got[call] = bits;
  }
  return answers;
}

/// Makes launches, and counts their results as a sweep would.
class Ledger {
 public:
  explicit Ledger(Launcher& launcher)
      : launcher_(launcher), calls_(launcher.rules().function.arguments.size()) {}

  Answers launch(const std::vector<ArgumentBits>& calls, std::size_t repeats) {
    Answers answers = ask(launcher_, calls, repeats);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const Sample sample{.index = calls_.size(),
                          .got = answers.got[i],
                          .launch = static_cast<std::uint32_t>(repeats * calls.size())};
      tally_.add(answers.unwritten[i] != 0 ? unwritten_verdict
                                           : verdict_on(launcher_.rules(), calls[i], sample.got),
                 sample, -1);
      calls_.push_back(calls[i]);
    }
    return answers;
  }

  CaseResult result(int width) const {
    const Rules& rules = launcher_.rules();
    Tally sorted;
    sorted.merge(tally_);
    CaseResult result =
        describe_sweep(rules, InputSet(rules.function, rules.type, calls_), width, sorted);
    result.digest.clear();
    return result;
  }

 private:
  Launcher& launcher_;
  CallList calls_;
  Tally tally_;
};

}  // namespace

CaseResult evaluate(Session& session, const Compiled& code, const Job& job) {
  Launcher launcher(session, code, job);
  const Answers answers = ask(launcher, job.lanes, job.launch_size);
  return describe_lanes(launcher.rules(), job.widths.front(), job.lanes, answers.got,
                        answers.unwritten);
}

CaseResult replay(Session& session, const Compiled& code, const Job& job) {
  Launcher launcher(session, code, job);
  Ledger ledger(launcher);
  for (const Replay& launch : job.replays) ledger.launch(launch.lanes, launch.launch_size);
  return ledger.result(job.widths.front());
}

CaseResult fold(Session& session, const Compiled& code, const Job& job) {
  constexpr std::size_t repeats = 256;  // Whole work-groups, so both calls share one compilation.
  Launcher launcher(session, code, job);
  Ledger ledger(launcher);
  const Answers folded = ledger.launch(job.literals, repeats);
  Job loading = job;
  loading.literals.clear();
  Launcher twin(session, {code.program, code.entry.at_run_time()}, loading);
  CaseResult result = ledger.result(job.widths.front());
  result.folding = describe_folding(launcher.rules(), job.literals, folded.got,
                                    ask(twin, job.literals, repeats).got);
  return result;
}

double time_kernel(Session& session, const Compiled& code, const Job& job, const InputSet* inputs) {
  std::vector<ArgumentBits> calls(granule);
  Random random(0);
  for (ArgumentBits& call : calls) {
    if (inputs != nullptr) call = inputs->at(random.next() % inputs->size());
    for (std::size_t a = 0; inputs == nullptr && a < job.function->arguments.size(); ++a) {
      call[a] = is_integral(job.function->arguments[a])
                    ? 3
                    : random.magnitude(job.operand_format(), random.between(-2, -1));
    }
  }
  // A GPU needs millions of values to hide the launch. PoCL compiles again from 2^16 work-items on.
  const Chunk chunk{0, (session.is_cpu() ? 5 : 340) * granule};
  Launcher launcher(session, code, job);
  run_repeated(launcher, calls, chunk);
  return launcher.time(chunk);
}

}  // namespace clprec
