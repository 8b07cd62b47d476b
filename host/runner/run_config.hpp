// Everything that a run can be asked for. `clprec --help` lists the option behind each field.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/model/sweep_settings.hpp"
#include "host/report/diff.hpp"
#include "host/runner/select_cases.hpp"
#include "host/runner/select_devices.hpp"
#include "host/support/build_options.hpp"

namespace clprec {

/// A function that a user's file defines.
struct DefinedFunction {
  std::string name;
  /// In the form of signature_of.
  std::string signature;
};

/// What Clang found in a user's file.
struct ImplOutline {
  /// By a device's index and the mode, whose macros decide which functions the file defines.
  std::map<std::pair<std::size_t, Mode>, std::vector<DefinedFunction>> functions{};
  std::vector<std::string> included{};
  /// Its first error.
  std::string problem{};
};

/// A function in a user's file, or all whose names fit a pattern with one *.
struct ImplName {
  std::string path;
  std::string function;
  /// A pattern needs it.
  std::optional<ImplOutline> outline{};

  bool is_pattern() const { return function.contains('*'); }
};

struct RunConfig {
  DeviceSelection devices{};
  CaseSelection cases{};
  std::vector<std::string> skip_files{};
  std::optional<Shard> shard{};
  std::optional<ImplName> impl{};
  BuildOptions build{};

  Effort effort = Effort::standard;
  std::uint64_t seed = 0;
  /// At most one of the next three replaces the generated inputs.
  std::optional<std::string> inputs_file{};
  /// Each is LO:HI. It stays text, since each type of argument reads it differently.
  std::vector<std::string> ranges{};
  std::optional<std::string> replay_file{};

  ScreenChoice screen = ScreenChoice::automatic;
  std::optional<double> search_seconds{};
  /// The most processes that may use one device at once. Zero lets clprec choose.
  unsigned workers = 0;
  /// Probe each device's arithmetic even in a quick run, or a run of chosen functions.
  bool always_profile = false;

  /// A file of known failures will be read or written, which needs the region of every failure.
  bool places_every_failure = false;
  /// A disputed result fails its case too.
  bool strict = false;
  std::optional<std::string> baseline_file{};
  DiffOptions diff{};

  std::optional<std::string> resume_file{};
  /// Where the caller will save the run. The default resume file lies beside it.
  std::optional<std::string> json_file{};
  std::optional<std::string> reproducer_directory{};
};

}  // namespace clprec
