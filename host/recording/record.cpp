#include "host/recording/record.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>

#include "host/recording/trace_file.hpp"
#include "host/runner/icd.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/output_file.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

std::atomic<pid_t> recorded_process = 0;
std::atomic<int> received_stop_signal = 0;

std::string recorder_library() {
  namespace fs = std::filesystem;
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& place : {folder, folder.parent_path() / "lib/clprec"}) {
    if (const fs::path library = place / "libclprec_record.so"; fs::exists(library)) return library;
  }
  throw InputError(fmt::format(
      "the recorder, libclprec_record.so, is neither in {} nor in ../lib/clprec", folder.string()));
}

void check_runnable(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::string folders = program.find('/') != std::string::npos ? ""
                        : path != nullptr                      ? path
                                                               : "/usr/bin:/bin";
  std::replace(folders.begin(), folders.end(), ':', '\n');
  std::string_view rest = folders;
  do {
    const std::filesystem::path file = std::filesystem::path(take_line(rest)) / program;
    if (access(file.c_str(), X_OK) == 0 && !std::filesystem::is_directory(file)) return;
  } while (!rest.empty());
  throw InputError(fmt::format("cannot run '{}': there is no such program", program));
}

std::vector<std::string> environment_for(const RecordConfig& config, const std::string& trace,
                                         const std::string& vendors) {
  std::string drivers;
  for (const Icd& icd : find_icds(config.icds)) {
    if (icd.origin == Icd::Origin::given && !icd.problem.empty())
      throw InputError(icd.source + ": " + icd.problem);
    if (icd.origin != Icd::Origin::guessed && !icd.library.empty()) drivers += icd.library + "\n";
  }
  // An empty value removes a variable. The last five keep libraries from loading cached binaries.
  std::map<std::string, std::string> changes{
      {trace_path_variable, std::filesystem::absolute(trace)},
      {trace_limit_variable, std::to_string(config.most_mebibytes << 20)},
      {trace_drivers_variable, drivers},
      {trace_refuses_variable, config.refuses_binaries ? "1" : ""},
      {"OCL_ICD_VENDORS", vendors + "/"},
      {"OPENCL_VENDOR_PATH", vendors},
      {"OCL_ICD_FILENAMES", ""},
      {"PYOPENCL_NO_CACHE", "1"},
      {"OPENCV_OPENCL_CACHE_ENABLE", "0"},
      {"CLFFT_CACHE_PATH", ""},
      {"VIENNACL_CACHE_PATH", ""},
      {"LOOPY_NO_CACHE", "1"}};
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "="))))
      settings.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) settings.push_back(fmt::format("{}={}", name, value));
  }
  return settings;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::transform(texts.begin(), texts.end(), pointers.begin(),
                 [](std::string& text) { return text.data(); });
  return pointers;
}

int run_to_end(std::vector<std::string> words, std::vector<std::string> environment,
               bool diverts_output) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&ignored_here, signal);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (diverts_output) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0].c_str(), &actions, &attributes,
                                 pointers_to(words).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw InputError(fmt::format("cannot run '{}': {}", words[0], std::strerror(error)));
  recorded_process = child;
  // A terminal signals the program by itself. Any other sender means the program too.
  struct sigaction forward {};
  forward.sa_flags = SA_SIGINFO;
  forward.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
    if (signal == SIGTERM || signal == SIGHUP) received_stop_signal = signal;
    if (info->si_code != SI_KERNEL) kill(recorded_process, signal);
  };
  std::map<int, struct sigaction> before;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2})
    sigaction(signal, &forward, &before[signal]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  for (const auto& [signal, action] : before) sigaction(signal, &action, nullptr);
  return status;
}

/// Whether the path has a trace. Throws InputError if it has any other content.
bool holds_earlier_trace(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error) || std::filesystem::is_empty(path, error))
    return false;
  decltype(TraceHeader::magic) start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  if (start == TraceHeader().magic) return true;
  throw InputError(fmt::format(
      "'{}' is not a trace, and --output replaces nothing else; name another file", path));
}

/// Drops a record that the program left half written, and adds the end. Returns what to tell the
/// user.
std::string finish_trace(TraceFile& trace, int wait_status) {
  const std::string& path = trace.path;
  std::error_code error;
  std::filesystem::resize_file(path, trace.whole_bytes, error);
  if (trace.stop == TraceStop::none)
    std::ofstream(path, std::ios::binary | std::ios::app)
        << record_of(step::End{static_cast<std::uint64_t>(wait_status)});
  trace.wait_status = wait_status;
  if (trace.launches == 0 && trace.why_partial().empty())
    return "no launch was recorded. The program launched no kernel, or reached its driver without "
           "an ICD loader.";
  return fmt::format(
      "recorded {} launch(es) in {:.1f} MiB.{}", with_commas(trace.launches),
      static_cast<double>(trace.whole_bytes) / 0x1p20,
      trace.why_partial().empty()
          ? ""
          : fmt::format(" That is not the whole program, since {}.", trace.why_partial()));
}

void replace_earlier_trace(const std::string& fresh, const std::filesystem::path& earlier) {
  std::error_code error;
  std::filesystem::permissions(fresh, std::filesystem::status(earlier, error).permissions(), error);
  std::filesystem::rename(fresh, earlier, error);
  if (error)
    throw InputError(fmt::format("cannot write '{}': {}", earlier.string(), error.message()));
}

}  // namespace

RecordedProgram::RecordedProgram(const RecordConfig& config) : trace(config.trace) {
  if (config.program.empty())
    throw InputError("give the program after --, as in: -- python3 simulate.py");
  for (const std::string& word : config.program) guard_input(word, "the program or its argument");
  check_runnable(config.program[0]);
  if (!trace.empty() && OutputFile(trace, "--output").is_descriptor())
    throw InputError("--output takes a file, since the program keeps its own streams");
  // An earlier trace stays until the new one is known to have a launch. Both are on one file
  // system.
  const std::filesystem::path earlier =
      holds_earlier_trace(trace) ? std::filesystem::absolute(link_chain(trace).back()) : "";
  if (trace.empty() || !earlier.empty())
    trace = folder_.emplace(earlier.parent_path()).path / "trace";
  const TemporaryFolder vendors;
  vendors.write("clprec.icd", recorder_library() + "\n");
  std::vector<std::string> environment = environment_for(config, trace, vendors.path);
  std::string remark;
  try {
    const TraceHeader header;
    OutputFile(trace, "--output").write({reinterpret_cast<const char*>(&header), sizeof header});
  } catch (const InputError& error) {
    remark = fmt::format("nothing was recorded: {}.", error.what());
    std::erase_if(environment,
                  [](const std::string& s) { return s.starts_with(trace_path_variable); });
  }
  wait_status = run_to_end(config.program, environment, config.diverts_output);
  stop_signal = received_stop_signal;
  try {
    if (remark.empty()) {
      TraceFile recorded(trace, false);
      remark = finish_trace(recorded, wait_status);
      if (!earlier.empty() && recorded.launches != 0) {
        replace_earlier_trace(trace, earlier);
        trace = config.trace;
      }
    }
  } catch (const InputError& error) {
    remark = fmt::format("the recording is lost: {}.", error.what());
  }
  if (!earlier.empty() && trace != config.trace)
    remark += fmt::format(" The earlier trace in '{}' is kept.", config.trace);
  std::fputs(indented("clprec: " + remark, "").c_str(), stderr);
}

void end_like(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    // The program's own core dump is the one to keep.
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(WTERMSIG(wait_status), SIG_DFL);
    std::raise(WTERMSIG(wait_status));
  }
  std::exit(WEXITSTATUS(wait_status));
}

}  // namespace clprec
