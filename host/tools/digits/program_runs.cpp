#include "host/tools/digits/program_runs.hpp"

#include <fmt/ranges.h>

#include <fstream>

#include "host/support/file_guard.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

/// A trace of hashes takes about 100 bytes for each launch.
constexpr std::uint64_t most_traffic_bytes = 256 << 20;
constexpr std::size_t most_printed_bytes = std::size_t{256} << 20;

std::vector<std::string> paths_of_files(const DigitsConfig& config) {
  std::vector<std::string> paths;
  for (const std::string& name : config.files) {
    paths.push_back(array_path(name));
    guard_input(paths.back(), "--file");
  }
  return paths;
}

std::string how_it_ended(int wait_status) {
  if (const auto signal = os::ending_signal(wait_status))
    return fmt::format("is ended by signal {}", *signal);
  const int code = os::exit_code(wait_status);
  return code == 0 ? "" : fmt::format("exits with status {}", code);
}

/// Such as ", after it says 'no convergence'". Empty if the file has no text.
std::string last_words_in(const std::string& path) {
  constexpr std::size_t most_bytes = 200;
  const os::File file(path, os::File::Mode::read);
  const std::string end = file.read_at(file.size() - std::min(file.size(), most_bytes), most_bytes);
  std::string_view last;
  for (std::string_view rest = end; !rest.empty();) {
    if (const std::string_view line = trimmed(take_line(rest)); !line.empty()) last = line;
  }
  return last.empty() ? "" : fmt::format(", after it says '{}'", last);
}

}  // namespace

std::string ProgramRun::obstacle() const {
  if (kernels.unswapped.empty()) return failure.empty() ? "" : "the program then " + failure;
  const auto& [kernel, why] = *kernels.unswapped.begin();
  return fmt::format("kernel {} cannot be swapped: {}", kernel, first_line(why));
}

ProgramRunner::ProgramRunner(const DigitsConfig& config)
    : config_(config),
      files_(paths_of_files(config)),
      server_(folder_, config.record.program),
      setup_(setup_for(config.record, folder_.path / "trace")),
      input_(os::File::copy_of(os::standard_input)) {
  setup_.leads_group = true;
  setup_.variables[swap_folder_variable] = folder_.path;
  setup_.variables[trace_hashes_variable] = "1";
  setup_.variables[trace_limit_variable] = std::to_string(most_traffic_bytes);
}

/// Rewritten kernels are up to some tens of times slower, and their first run compiles them.
double ProgramRunner::time_limit_for(const RerunPlan& plan) const {
  if (runs_done_ == 0) return infinity;
  if (config_.time_limit && plan.code) return *config_.time_limit;
  const auto earlier = plan.code ? seconds_of_code_.find(*plan.code) : seconds_of_code_.end();
  return earlier == seconds_of_code_.end() ? 100 * plain_seconds_ + 300 : 10 * earlier->second + 10;
}

void ProgramRunner::feed(os::File& pipe, std::size_t& sent) {
  if (!pipe) return;
  if (sent == input_so_far_.size() && input_ && input_.has_input()) {
    std::array<char, 1 << 16> piece;
    const std::size_t count = input_.read_some(piece.data(), piece.size());
    input_so_far_.append(piece.data(), count);
    if (count == 0) input_ = os::File();
  }
  sent += pipe.write_some(std::string_view(input_so_far_).substr(sent));
  if (sent == input_so_far_.size() && !input_) pipe = os::File();
}

void ProgramRunner::show_progress(const RerunPlan& plan, double seconds) {
  // The first run has standard error to itself.
  if (runs_done_ == 0) return;
  const std::size_t total = std::max(planned_runs, runs_done_ + 1);
  const double each = std::max(last_seconds_, seconds);
  const double left = static_cast<double>(total - runs_done_) * each - seconds;
  progress_.update(clock_.seconds() / (clock_.seconds() + left),
                   fmt::format("run {} of {}, {}", runs_done_ + 1, total, plan.activity));
}

/// Returns how the run failed, if it did.
std::string ProgramRunner::execute(const RerunPlan& plan, os::ProcessSetup setup) {
  const std::atomic<bool>& is_interrupted = os::catch_first_interrupt();
  auto [printed, their_output] = os::File::pipe();
  auto [their_input, typed] = os::File::pipe();
  if (os::File file = input_ ? input_.reopened() : os::File()) {
    their_input = std::move(file);
    typed = os::File();
  }
  const std::string messages_path = folder_.write("messages", "");
  const os::File messages(messages_path, os::File::Mode::write);
  setup.descriptors = {{os::standard_input, their_input.descriptor()},
                       {os::standard_output, their_output.descriptor()}};
  if (runs_done_ != 0) setup.descriptors[os::standard_error] = messages.descriptor();
  const os::File kept(folder_.write(standard_output_name, ""), os::File::Mode::write);
  os::Process program(setup);
  files_.guardian().watch_group(program.id());
  their_input = os::File();
  their_output = os::File();

  const Stopwatch clock;
  const double limit = time_limit_for(plan);
  std::array<char, 1 << 16> piece;
  std::string failure;
  for (std::size_t sent = 0, got = 0; failure.empty() && (printed || !program.has_ended());) {
    if (is_interrupted)
      throw std::runtime_error(
          has_swapped() ? "interrupted. Each --file holds a plain run's results again. Run the "
                          "program once if it writes other files."
                        : "interrupted");
    const std::size_t sent_before = sent;
    feed(typed, sent);
    os::wait_for_input(printed, printed, sent == sent_before ? 2 : 0);
    if (printed && printed.has_input()) {
      const std::size_t count = printed.read_some(piece.data(), piece.size());
      kept.write_at(std::exchange(got, got + count), {piece.data(), count});
      if (count == 0) printed = os::File();
    }
    if (plan.code) server_.serve();
    show_progress(plan, clock.seconds());
    if (got > most_printed_bytes) failure = "prints more than the limit of 256 MiB";
    if (clock.seconds() > limit)
      failure = fmt::format("has not ended after {}, the limit that --time-limit changes",
                            duration_text(limit));
  }
  const int status = failure.empty() ? program.wait() : program.kill();
  files_.guardian().watch_group(0);
  last_seconds_ = clock.seconds();
  was_stopped_ = !failure.empty();
  if (was_stopped_) return failure;
  double& longest = plan.code ? seconds_of_code_[*plan.code] : plain_seconds_;
  longest = std::max(longest, last_seconds_);
  return status == 0 ? "" : how_it_ended(status) + last_words_in(messages_path);
}

void ProgramRunner::find_sources() {
  sources_ = {{standard_output_name, folder_.path / standard_output_name, standard_output_name}};
  for (const std::string& file : config_.files) {
    const ArrayName parsed = parse_array_name(file);
    const std::string& path = parsed.path;
    const std::vector<std::string> members = arrays_in_archive(path);
    if (parsed.parts.empty() && members.size() > 1) {
      for (const std::string& member : members)
        sources_.push_back({fmt::format("{}:{}", path, member), fmt::format("{}:{}", file, member),
                            path, member, true});
    } else {
      const bool has_member = !members.empty() && !parsed.parts.empty();
      sources_.push_back({parsed.parts.empty() ? path : file, file, path,
                          has_member ? parsed.parts[0] : "", is_array_file(file)});
    }
  }
}

OutputReading ProgramRunner::read_source(std::size_t index) const {
  const OutputSource& source = sources_[index];
  return index == 0 && !unread_output_.empty()
             ? OutputReading{source.name}
             : read_output(source.name, source.file, source.is_array);
}

std::vector<OutputReading> ProgramRunner::read_outputs() {
  for (std::size_t i = 0; i < config_.files.size(); ++i) {
    if (!files_.was_written(i))
      throw InputError(fmt::format("'{}' is not written", array_path(config_.files[i])));
  }
  const bool is_first = sources_.empty();
  if (is_first) find_sources();
  std::vector<OutputReading> outputs;
  for (std::size_t o = 0; o < sources_.size(); ++o) {
    try {
      outputs.push_back(read_source(o));
    } catch (const InputError& error) {
      if (!is_first || o != 0) throw;
      unread_output_ = error.what();
      outputs.push_back({sources_[o].name});
    }
  }
  return outputs;
}

std::vector<OutputReading> ProgramRunner::outputs_of_failed_run() const {
  std::set<std::string> unwritten;
  for (std::size_t i = 0; i < config_.files.size(); ++i) {
    if (!files_.was_written(i)) unwritten.insert(array_path(config_.files[i]));
  }
  std::vector<OutputReading> outputs;
  for (std::size_t o = 0; o < sources_.size(); ++o) {
    const OutputSource& source = sources_[o];
    try {
      outputs.push_back(was_stopped_ || unwritten.contains(source.path) ? OutputReading{source.name}
                                                                        : read_source(o));
    } catch (const InputError&) {
      outputs.push_back({source.name});
    }
  }
  return outputs;
}

ProgramRun ProgramRunner::run(const RerunPlan& plan) {
  files_.reset();
  os::ProcessSetup setup = setup_;
  const TraceHeader header;
  std::error_code error;
  // A process that has outlived an earlier run must not write into this one's trace.
  remove(folder_.path / "trace", error);
  const std::string trace =
      folder_.write("trace", {reinterpret_cast<const char*>(&header), sizeof header});
  if (!plan.notes_traffic) setup.variables[trace_path_variable] = "";
  setup.variables[swap_variant_variable] = plan.code ? server_.start(*plan.code) : "";
  setup.variables[swap_control_variable] = fmt::format("{}", fmt::join(plan.control.words(), " "));
  ProgramRun run{execute(plan, std::move(setup))};
  const bool is_first = runs_done_++ == 0;
  if (is_first) files_.keep_results();
  if (plan.code) run.kernels = server_.finish();
  try {
    if (run.failure.empty()) run.outputs = read_outputs();
  } catch (const InputError& unread) {
    if (is_first) throw InputError(fmt::format("--file: after the run, {}", unread.what()));
    run.failure = fmt::format("leaves an output that cannot be read ({})", unread.what());
  }
  if (!run.failure.empty()) run.outputs = outputs_of_failed_run();
  if (!run.failure.empty() || !plan.notes_traffic) return run;
  try {
    const TraceFile recorded(trace, false);
    run.traffic = DeviceTraffic(recorded);
    server_.learn_from(recorded);
  } catch (const InputError&) {
    // Without it, runs are compared by their outputs.
    run.traffic = {};
  }
  return run;
}

}  // namespace clprec
