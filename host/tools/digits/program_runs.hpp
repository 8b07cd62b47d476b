// Runs the user's program again and again, with the same input and with other code for its kernels.
#pragma once

#include "host/runner/progress.hpp"
#include "host/tools/digits/config.hpp"
#include "host/tools/digits/kept_files.hpp"
#include "host/tools/digits/readings.hpp"
#include "host/tools/digits/rounding_server.hpp"
#include "host/tools/digits/traffic.hpp"

namespace clprec {

struct RerunPlan {
  /// For the progress line, such as "rounding at random".
  std::string activity;
  /// Empty for a plain run.
  std::optional<SwappedCode> code{};
  RoundingControl control{};
  bool notes_traffic = false;
};

struct ProgramRun {
  /// How it failed, such as "exits with status 1". Empty if it did not.
  std::string failure{};
  /// Standard output, and then the files. Every run has the same names. A program that checks its
  /// results may write them and then fail. An output that it has not written has no numbers.
  std::vector<OutputReading> outputs{};
  LaunchedKernels kernels{};
  DeviceTraffic traffic{};

  /// Why the run does not show what the swapped code gives, as a clause. Empty if it does.
  std::string obstacle() const;
};

/// An output, and the file from which it is read.
struct OutputSource {
  std::string name;
  /// The name to open, with any suffixes; the path in that; and the array in an archive, if any.
  std::string file;
  std::string path;
  std::string member{};
  bool is_array = false;
};

class ProgramRunner {
 public:
  /// Throws InputError.
  explicit ProgramRunner(const DigitsConfig& config);

  /// The first run must be plain, and only its standard error is shown. Throws InputError if that
  /// one leaves no --file that can be read, and std::runtime_error after Ctrl-C.
  ProgramRun run(const RerunPlan& plan);
  /// Says that the last run was plain, and that its files are to stay.
  void leave_files() const { files_.release(); }
  /// For the progress line: the runs that are planned, with those that are done.
  std::size_t planned_runs = 0;

  std::size_t runs_done() const { return runs_done_; }
  bool has_swapped() const { return !seconds_of_code_.empty(); }
  const RoundingServer& server() const { return server_; }
  const std::vector<OutputSource>& sources() const { return sources_; }
  /// Why standard output could not be read in the first run. Empty if it could.
  const std::string& unread_output() const { return unread_output_; }

 private:
  double time_limit_for(const RerunPlan& plan) const;
  std::string execute(const RerunPlan& plan, os::ProcessSetup setup);
  /// Passes on some of clprec's standard input, after the `sent` bytes that the run has got.
  void feed(os::File& pipe, std::size_t& sent);
  void show_progress(const RerunPlan& plan, double seconds);
  void find_sources();
  /// These two throw InputError.
  OutputReading read_source(std::size_t index) const;
  std::vector<OutputReading> read_outputs();
  std::vector<OutputReading> outputs_of_failed_run() const;

  const DigitsConfig& config_;
  KeptFiles files_;
  TemporaryFolder folder_;
  RoundingServer server_;
  os::ProcessSetup setup_;
  std::vector<OutputSource> sources_;
  std::string unread_output_;
  /// Standard input, until it has ended, and all that has come from it.
  os::File input_;
  std::string input_so_far_;
  ProgressLine line_;
  Progress progress_{line_, 0, "", 1};
  Stopwatch clock_;
  std::size_t runs_done_ = 0;
  /// Of the last run: its time, and whether clprec ended it, perhaps amid its output.
  double last_seconds_ = 0;
  bool was_stopped_ = false;
  /// The longest time of a plain run, and of a run with each code.
  double plain_seconds_ = 0;
  std::map<SwappedCode, double> seconds_of_code_;
};

}  // namespace clprec
