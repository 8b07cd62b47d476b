#include "host/diagnosis/oclgrind.hpp"

#include <algorithm>
#include <filesystem>
#include <future>

#include "host/os/file.hpp"
#include "host/os/system.hpp"
#include "host/precision/math_header.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;

constexpr double longest_oclgrind_run = 20;
constexpr std::size_t most_items = 1 << 14;
constexpr std::size_t most_reports = 1000;

/// With these options, Clang calls the handlers below where a cast or a division is undefined. Each
/// handler makes an invalid write, which Oclgrind reports.
constexpr const char* sanitizer_options =
    "-fsanitize=float-cast-overflow,integer-divide-by-zero -fsanitize-minimal-runtime "
    "-fsanitize-recover=float-cast-overflow,integer-divide-by-zero";
constexpr const char* sanitizer_handlers = R"(

void __ubsan_handle_float_cast_overflow_minimal(void) { *(volatile global char*)0 = 0; }
void __ubsan_handle_divrem_overflow_minimal(void) { *(volatile global char*)0 = 0; }
)";

constexpr const char* forgiving_options =
    "-fwrapv -relaxed-aliasing -Drestrict= -D__restrict= -D__restrict__=";

/// Inlining the math header's functions leaves an intrinsic that Oclgrind does not know.
constexpr const char* options_without_inlining = " -fno-inline -D__always_inline__=__unused__";

/// Oclgrind's driver library, found beside its program on the PATH. Empty if there is none.
std::string find_library() {
  std::error_code error;
  for (const std::string& folder : os::path_folders()) {
    if (!fs::path(folder).is_absolute() || !fs::exists(fs::path(folder) / "oclgrind", error))
      continue;
    for (const char* below : {"../lib/oclgrind", "../lib", "../lib64"}) {
      const fs::path library = fs::path(folder) / below / "liboclgrind-rt-icd.so";
      if (fs::exists(library, error)) return library;
    }
  }
  return "";
}

/// A report is a heading, and then indented lines. Those that matter are an instruction, and under
/// it "At line 3 (column 10) of FILE:".
class ReportCollector {
 public:
  void add_line(std::string_view line) {
    const std::string_view text = trimmed(line);
    if (text.empty()) return;
    if (!line.starts_with('\t')) {
      finish_report();
      current_ = {std::string(text.substr(0, text.find(" address")))};
    } else if (text.starts_with("At line ") || text.starts_with("Debugging information not")) {
      OclgrindAccess& access = current_.accesses.emplace_back(OclgrindAccess{previous_});
      if (!text.starts_with("At line ")) return;
      std::sscanf(std::string(text).c_str(), "At line %zu (column %zu", &access.line,
                  &access.column);
      const std::string_view path = text.substr(std::min(text.find(" of ") + 4, text.size()));
      access.file = fs::path(path.substr(0, path.rfind(':'))).filename();
    }
    previous_ = text;
  }

  std::vector<OclgrindReport> reports() {
    finish_report();
    return std::move(reports_);
  }

 private:
  void finish_report() {
    // The numbers in a heading, such as an index, differ from one work-item to the next.
    std::string kind = current_.heading;
    std::erase_if(kind, is_digit);
    if (kind.empty()) return;
    std::set<std::string> instructions;
    for (const OclgrindAccess& access : current_.accesses)
      instructions.insert(fmt::format("{} {}", access.line, access.instruction));
    std::set<std::set<std::string>>& known = known_[kind];
    if (known.size() < most_reports && known.insert(instructions).second)
      reports_.push_back(current_);
  }

  OclgrindReport current_{""};
  std::string previous_;
  std::map<std::string, std::set<std::set<std::string>>> known_;
  std::vector<OclgrindReport> reports_;
};

std::vector<OclgrindReport> read_reports(const os::File& log) {
  ReportCollector collector;
  log.read_lines([&collector](std::string_view line) { collector.add_line(line); });
  return collector.reports();
}

}  // namespace

Oclgrind::Oclgrind(const UserKernel& kernel, double timeout, bool saves_memory)
    : kernel_(kernel),
      timeout_(std::min(timeout, longest_oclgrind_run)),
      saves_memory_(saves_memory),
      library_(find_library()) {}

OclgrindRun Oclgrind::run(KernelVariant variant, Check check, bool is_whole) const {
  if (!is_installed()) return {"it is not installed"};
  std::size_t bytes = 0;
  for (const KernelArgument& argument : kernel_.arguments)
    bytes += argument.is_buffer() ? argument.bytes(product_of(kernel_.global), 64) : 0;
  if (saves_memory_ && bytes > std::size_t{16} << 20)
    return {"beside a question about precision, it is left out for buffers of over 16 MiB"};
  // The number of messages is not limited, so that a flood of one cannot hide another. The log is
  // therefore read through a pipe while it is written.
  auto [reader, log] = os::File::pipe();
  auto reports = std::async(std::launch::async, read_reports, std::move(reader));
  // A large launch runs only its first and last work-group. That is partial only if it has more
  // than two.
  const std::size_t items = product_of(kernel_.global);
  OclgrindRun run{.is_partial =
                      !is_whole && items > most_items && items > 2 * product_of(variant.local)};
  // The launch is within a real device's limits, so Oclgrind's own, which are small, must not stop
  // it.
  const std::string no_limit = std::to_string(INT32_MAX);
  std::string options = check == Check::integers    ? sanitizer_options
                        : check == Check::forgiving ? forgiving_options
                                                    : "";
  if (kernel_.tree && has_math_header(*kernel_.tree)) options += options_without_inlining;
  const std::map<std::string, std::string> settings{
      {"OCLGRIND_DATA_RACES", check == Check::races ? "1" : "0"},
      {"OCLGRIND_UNINITIALIZED", check == Check::uninitialised ? "1" : "0"},
      {"OCLGRIND_BUILD_OPTIONS", options},
      {"OCLGRIND_LOG", log.path_in_proc()},
      {"OCLGRIND_LOCAL_MEM_SIZE", no_limit},
      {"OCLGRIND_CONSTANT_MEM_SIZE", no_limit},
      {"OCLGRIND_GLOBAL_MEM_SIZE", no_limit},
      {"OCLGRIND_MAX_WGSIZE", no_limit},
      {"OCLGRIND_MAX_ERRORS", "2000000000"},
      {"OCLGRIND_QUICK", run.is_partial ? "1" : "0"}};
  bool lacks_half = false;
  try {
    DriverPool drivers({{.source = library_, .library = library_, .origin = Icd::Origin::given}},
                       timeout_, this_program, settings);
    if (drivers.targets().empty()) throw std::runtime_error("it did not load");
    const bool has_half =
        std::any_of(kernel_.arguments.begin(), kernel_.arguments.end(),
                    [](const KernelArgument& a) { return a.element == find_element("half"); });
    lacks_half = has_half && !drivers.targets()[0].info.type(binary16).supported;
    variant.guard.reset();
    UserKernel checked = kernel_;
    // Oclgrind builds the preprocessed text, so that the columns in its reports match the syntax
    // tree.
    if (checked.tree && checked.expanded.empty()) checked.expanded = checked.tree->expanded.text;
    if (!variant.replaced.empty())
      checked.expanded = with_replacements(
          *checked.tree, checked.name, std::exchange(variant.replaced, {}), variant.replacement);
    if (check == Check::integers)
      (checked.tree ? checked.expanded : checked.source) += sanitizer_handlers;
    KernelRun result = checked.run(drivers.targets()[0], variant);
    if (!run.is_partial) run.result = std::move(result);
  } catch (const KernelFailure& failure) {
    std::string_view reason = failure.what();
    run.is_cut_short = !lacks_half && (failure.kind == KernelFailure::Kind::hang ||
                                       failure.kind == KernelFailure::Kind::crash);
    run.problem = failure.kind == KernelFailure::Kind::hang
                      ? fmt::format("it needs more than {:g} s for a launch of this size", timeout_)
                  : lacks_half ? "it cannot calculate in half"
                               : std::string(take_line(reason));
  } catch (const std::exception& error) {
    run.problem = error.what();
  }
  log = {};
  run.reports = reports.get();
  // After an error of its own, Oclgrind ends the launch as if all were well.
  if (std::erase_if(run.reports, [](const OclgrindReport& report) {
        return report.heading.contains("FATAL ERROR");
      }) != 0) {
    run.problem = "it cannot simulate this kernel";
    run.is_cut_short = false;
  }
  if (!run.problem.empty()) run.result.reset();
  return run;
}

}  // namespace clprec
