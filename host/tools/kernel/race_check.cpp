#include "host/tools/kernel/race_check.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "host/support/text_file.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;

constexpr double time_limit = 20;
/// Oclgrind is slow, so in a launch of more work-items it runs only the first and last work-group.
constexpr std::size_t most_items = 1 << 14;

/// Oclgrind's driver library, found beside its program on the PATH. Empty if there is none.
std::string find_library() {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  std::error_code error;
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!fs::path(folder).is_absolute() || !fs::exists(fs::path(folder) / "oclgrind", error))
      continue;
    for (const char* below : {"../lib/oclgrind", "../lib", "../lib64"}) {
      const fs::path library = fs::path(folder) / below / "liboclgrind-rt-icd.so";
      if (fs::exists(library, error)) return library;
    }
  }
  return "";
}

/// The first report whose heading has this text, with its line of source.
std::string first_report(std::string_view log, std::string_view heading) {
  while (!log.empty()) {
    const std::string_view line = trimmed(take_line(log));
    if (line.find(heading) == std::string_view::npos) continue;
    std::string what(line.substr(0, line.find(" address")));
    const std::size_t at = log.find("At line ");
    if (at == std::string_view::npos) return what;
    log.remove_prefix(at + std::string_view("At ").size());
    const std::string_view place = take_line(log);
    return fmt::format("{}, {}", what, place.substr(0, place.find(" of ")));
  }
  return "";
}

}  // namespace

RaceCheck check_for_races(const UserKernel& kernel, const Sizes& local) {
  const std::string library = find_library();
  if (library.empty()) return {"not run; install oclgrind to find races that repeats miss"};
  std::error_code error;
  std::string log = fs::temp_directory_path(error) / "clprec-oclgrind-XXXXXX";
  const int descriptor = mkstemp(log.data());
  if (descriptor < 0) return {"not run: there is no room for its log"};
  close(descriptor);
  const bool is_partial = product_of(kernel.global) > most_items;
  const std::map<std::string, std::string> settings{{"OCLGRIND_DATA_RACES", "1"},
                                                    {"OCLGRIND_LOG", log},
                                                    {"OCLGRIND_MAX_ERRORS", "50"},
                                                    {"OCLGRIND_QUICK", is_partial ? "1" : "0"}};
  for (const auto& [name, value] : settings) setenv(name.c_str(), value.c_str(), 1);
  DriverPool drivers({{.source = library, .library = library, .origin = Icd::Origin::given}},
                     time_limit);
  for (const auto& [name, value] : settings) unsetenv(name.c_str());
  RaceCheck check{is_partial ? "no race in the first and the last work-group" : "no race"};
  try {
    if (drivers.targets().empty())
      throw KernelFailure("it did not load", KernelFailure::Kind::other);
    kernel.run(drivers.targets()[0], {.local = local, .guard = std::nullopt});
  } catch (const KernelFailure& failure) {
    std::string_view reason = failure.what();
    check.remark = fmt::format("not finished: {}", take_line(reason));
  }
  std::ostringstream text;
  text << std::ifstream(log).rdbuf();
  fs::remove(log, error);
  check.race = first_report(text.str(), "data race");
  check.is_read_write = check.race.starts_with("Read-write");  // Oclgrind's heading.
  check.bad_access = first_report(text.str(), "Invalid ");
  if (!check.race.empty()) check.remark = check.race;
  return check;
}

}  // namespace clprec
