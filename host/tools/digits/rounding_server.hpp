// Rewrites the programs that a running program builds, in the way that each run of it asks for.
#pragma once

#include "host/precision/random_rounding.hpp"
#include "host/precision/statement.hpp"
#include "host/recording/trace_file.hpp"
#include "host/workload/swap_server.hpp"

namespace clprec {

/// The code that runs in place of the program's kernels.
struct SwappedCode {
  /// The form of the user's own text, built without contraction or fast math.
  static constexpr std::optional<SiteForm> strict{};

  std::optional<SiteForm> form = SiteForm::rounds_at_random;
  /// More build options, each after a blank.
  std::string options{};
  /// The kernels that compute in double inside.
  std::set<std::string> widened{};

  bool operator<(const SwappedCode& other) const {
    return std::tie(form, options, widened) < std::tie(other.form, other.options, other.widened);
  }
};

/// What the kernels of one run were like.
struct LaunchedKernels {
  std::set<std::string> names;
  /// For each that ran as the program gave it, the reason.
  std::map<std::string, std::string> unswapped;
  /// Of those that were rewritten, all together.
  KernelRounding rounding;
  /// The kernels that reach each line.
  std::map<std::uint32_t, std::set<std::string>> of_line;
  bool have_double = true;
  bool use_fast_math = false;
  /// Whether one takes floats in local memory as an argument, whose size the host sets.
  bool take_local_floats = false;
  /// The kernels' names, each with the index of an image parameter that it may write to.
  std::set<std::pair<std::string, std::size_t>> written_images;

  void add(const LaunchedKernels& more);
};

class RoundingServer {
 public:
  /// `command` starts the user's program.
  RoundingServer(const TemporaryFolder& folder, std::vector<std::string> command)
      : swaps_(folder, std::move(command)) {}

  /// Takes a trace of the program, which helps to find and to name its sources.
  void learn_from(const TraceFile& trace) { swaps_.learn_from(trace.programs, trace.steps); }
  /// Prepares for a run with this code, and returns the name of its variant.
  std::string start(const SwappedCode& code);
  /// Answers the requests that have come. Throws InputError.
  void serve() {
    swaps_.serve([this](const ServedProgram& served) { return rewritten(served); });
  }
  /// Takes the notices that the run has left.
  LaunchedKernels finish();

  const RoundingLine& line(std::uint32_t number) const { return lines_.lines.at(number); }
  /// The line as a report shows it, but without its kernels.
  Statement statement(std::uint32_t number) const;
  std::string source_of(std::uint32_t number) const;

 private:
  std::vector<ProgramUnit> rewritten(const ServedProgram& served);

  SwapServer swaps_;
  /// By a program's key and the name of a variant.
  std::map<std::pair<std::uint64_t, std::string>, std::map<std::string, KernelRounding>> kernels_;
  std::map<SwappedCode, std::string> variants_;
  SwappedCode code_;
  RoundingLines lines_;
};

}  // namespace clprec
