#include "host/recording/record.hpp"

#include <fstream>

#include "host/os/process.hpp"
#include "host/os/system.hpp"
#include "host/recording/trace_file.hpp"
#include "host/runner/icd.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/output_file.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

std::string recorder_library() {
  namespace fs = std::filesystem;
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& place : {folder, folder.parent_path() / "lib/clprec"}) {
    if (const fs::path library = place / "libclprec_record.so"; fs::exists(library)) return library;
  }
  throw InputError(fmt::format(
      "the recorder, libclprec_record.so, is neither in {} nor in ../lib/clprec", folder.string()));
}

std::filesystem::path find_program(const std::string& program) {
  const bool is_path = program.contains('/');
  for (const std::filesystem::path folder :
       is_path ? std::vector<std::string>(1) : os::path_folders()) {
    if (os::is_executable(folder / program) && !is_directory(folder / program))
      return folder / program;
  }
  std::error_code error;
  throw InputError(fmt::format(
      "cannot run '{}': there is no such program{}", program,
      !std::filesystem::is_regular_file(program, error) ? ""
      : os::is_executable(program)
          ? fmt::format(". For the one in this folder, write ./{}", program)
          : ". That file is not executable; start a script by its interpreter, such as python3"));
}

/// The ICD loader beside the program, as in a conda environment, or else the system's.
std::string likely_loader(const std::filesystem::path& program) {
  constexpr const char* name = "libOpenCL.so.1";
  std::error_code error;
  const std::filesystem::path own =
      std::filesystem::canonical(program, error).parent_path() / "../lib" / name;
  return exists(own, error) ? own.string() : os::SharedLibrary(name).path;
}

/// The variables that make an ICD loader load the recorder. They name no temporary file, since a
/// child may start after the program has ended.
std::map<std::string, std::string> loader_variables(const RecordConfig& config) {
  const std::string recorder = recorder_library();
  if (!config.icds.empty() ||
      !os::library_mentions(likely_loader(find_program(config.program[0])), layer_entry_name))
    return {{"OCL_ICD_VENDORS", recorder},
            {"OCL_ICD_FILENAMES", recorder},
            {trace_replaces_variable, config.icds.empty() ? "1" : drivers_were_named}};
  // The second variable is for a program that brings a Khronos loader without layers.
  std::map<std::string, std::string> variables{{trace_replaces_variable, ""}};
  for (const char* name : {"OPENCL_LAYERS", "OCL_ICD_FILENAMES"}) {
    const char* others = std::getenv(name);
    variables[name] = others != nullptr && *others != '\0' ? recorder + ":" + others : recorder;
  }
  return variables;
}

/// Whether the path has a trace. Throws InputError if it has any other content.
bool holds_earlier_trace(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error) || std::filesystem::is_empty(path, error))
    return false;
  constexpr auto magic = TraceHeader().magic;
  if (os::first_bytes(path, magic.size()) == std::string_view(magic.data(), magic.size()))
    return true;
  throw InputError(fmt::format(
      "'{}' is not a trace, and --output replaces nothing else; name another file", path));
}

/// Keeps the recorder from appending until the file is closed. Does nothing if it cannot be opened.
os::File locked(const std::string& path) {
  try {
    os::File file(path, os::File::Mode::read_and_write);
    file.lock_for_this_process();
    return file;
  } catch (const std::system_error&) {
    return {};
  }
}

/// Drops a record that the program left half written, and adds the end. Returns what to tell the
/// user.
std::string finish_trace(TraceFile& trace, const step::End& end) {
  const std::string& path = trace.path;
  std::error_code error;
  std::filesystem::resize_file(path, trace.whole_bytes, error);
  if (trace.stop == TraceStop::none)
    std::ofstream(path, std::ios::binary | std::ios::app) << record_of(end);
  trace.take_end(end);
  if (trace.launches == 0 && trace.why_partial().empty())
    return "no launch was recorded. The program launched no kernel, reached its driver without an "
           "ICD loader, or brings an old loader of its own, for which it needs --icd.";
  const bool is_small = trace.whole_bytes < 1 << 20;
  return fmt::format(
      "recorded {} launch{}, {:.1f} {}.{}", with_commas(trace.launches),
      trace.launches == 1 ? "" : "es",
      static_cast<double>(trace.whole_bytes) / (is_small ? 0x1p10 : 0x1p20),
      is_small ? "KiB" : "MiB",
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

os::ProcessSetup setup_for(const RecordConfig& config, const std::string& trace) {
  if (config.program.empty())
    throw InputError("give the program after --, as in: -- python3 simulate.py");
  for (const std::string& word : config.program) guard_input(word, "the program or its argument");
  find_program(config.program[0]);
  std::string drivers;
  for (const Icd& icd : find_icds(config.icds, IcdOrder::as_listed)) {
    if (icd.origin == Icd::Origin::given && !icd.problem.empty())
      throw InputError(icd.source + ": " + icd.problem);
    if (icd.origin != Icd::Origin::guessed && !icd.library.empty()) drivers += icd.library + "\n";
  }
  os::ProcessSetup setup{.words = config.program, .dies_of_failed_writes = true};
  if (config.diverts_output) setup.descriptors[os::standard_output] = os::standard_error;
  // The last five variables keep libraries from loading cached binaries.
  setup.variables = {{trace_path_variable, std::filesystem::absolute(trace)},
                     {trace_limit_variable, std::to_string(config.most_mebibytes << 20)},
                     {trace_drivers_variable, drivers},
                     {trace_refuses_variable, config.refuses_binaries ? "1" : ""},
                     {"PYOPENCL_NO_CACHE", "1"},
                     {"OPENCV_OPENCL_CACHE_ENABLE", "0"},
                     {"CLFFT_CACHE_PATH", ""},
                     {"VIENNACL_CACHE_PATH", ""},
                     {"LOOPY_NO_CACHE", "1"}};
  setup.variables.merge(loader_variables(config));
  return setup;
}

RecordedProgram::RecordedProgram(const RecordConfig& config) : trace(config.trace) {
  if (!trace.empty() && OutputFile(trace, "--output").is_descriptor())
    throw InputError("--output takes a file, since the program keeps its own streams");
  // An earlier trace stays until the new one is known to have a launch. Both are on one file
  // system.
  const std::filesystem::path earlier =
      holds_earlier_trace(trace) ? std::filesystem::absolute(link_chain(trace).back()) : "";
  if (trace.empty() || !earlier.empty())
    trace = folder_.emplace(earlier.parent_path()).path / "trace";
  os::ProcessSetup setup = setup_for(config, trace);
  std::string remark;
  try {
    const TraceHeader header;
    OutputFile(trace, "--output").write({reinterpret_cast<const char*>(&header), sizeof header});
  } catch (const InputError& error) {
    remark = fmt::format("nothing was recorded: {}.", error.what());
    setup.variables[trace_path_variable] = "";
  }
  step::End end;
  try {
    os::Process program(setup);
    end.process = program.id();
    end.wait_status = wait_status = program.wait_forwarding_signals(stop_signal);
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
  try {
    if (remark.empty()) {
      // A process that outlives the program may still be writing.
      const os::File held = locked(trace);
      TraceFile recorded(trace, false);
      remark = finish_trace(recorded, end);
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

}  // namespace clprec
