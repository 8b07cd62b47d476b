// Programs, buffers and launches to study: one launch of `clprec kernel`, or a whole trace.
#pragma once

#include "host/runner/driver_pool.hpp"
#include "host/source/linking.hpp"
#include "host/trace/step.hpp"
#include "host/workload/device_macros.hpp"

namespace clprec {

struct WorkProgram {
  /// The sources and options that the driver gets.
  std::vector<ProgramUnit> units;
  /// The same program as one text, for Clang. Of several units, `parse_for` makes that text.
  UserSource source;
  /// Null if Clang could not read it, and then `problem` says why.
  std::shared_ptr<const SyntaxTree> tree{};
  std::string problem{};
  /// The source of each unit if there are several, and how `source` was joined from them.
  std::vector<UserSource> unit_sources{};
  std::shared_ptr<const LinkedUnits> linked{};

  /// The trees of the user's own texts: one for each unit.
  std::vector<const SyntaxTree*> unit_trees() const;
};

/// Gives some of the data of a write or a read. Throws InputError.
using StepData =
    std::function<std::string(const Transfer& transfer, std::size_t offset, std::size_t bytes)>;

/// An echo is data that the host has read, and hands back to the device. This is where it was read.
struct Echo {
  /// The index of the read among the steps, and the offset in its data at which the echo starts.
  std::size_t read;
  std::size_t offset = 0;
};

/// In a key of `Workload::echoes`, this stands for the data of a write instead of an argument's
/// index.
inline constexpr std::size_t written_data = SIZE_MAX;

struct Workload {
  std::vector<WorkProgram> programs{};
  /// A launch's `program` is an index into `programs`. Each range lies within its buffer.
  std::vector<Step> steps{};
  /// Keyed by the indices of a step and of its argument. Where the host hands a number back
  /// unchanged, a variant gets its own result there, with all its digits.
  std::map<std::pair<std::size_t, std::size_t>, Echo> echoes{};
  /// A trace's included files lie in numbered folders in this one, each under the path that it had.
  std::string file_prefix{};
  /// The options with which a program was linked, by its index. It may be missing or empty.
  std::map<std::size_t, std::string> link_options{};
  /// The user's files and generated sources as the program had them, by their paths here.
  std::map<std::string, std::string> files{};
  /// For a file that a source seems to come from, another that has the same text.
  std::map<std::string, std::string> twin_files{};

  /// The step with that index, which must be of this kind.
  template <class Kind>
  const Kind& at(std::size_t place) const {
    return std::get<Kind>(steps[place]);
  }
  /// The steps of one kind, in order.
  template <class Kind>
  std::vector<const Kind*> all() const {
    std::vector<const Kind*> found;
    for (const Step& step : steps) {
      if (const Kind* kind = step.as<Kind>()) found.push_back(kind);
    }
    return found;
  }

  /// The path by which the user knows a file that a `SourceLine` names.
  std::string shown_name(const std::string& file) const;
  /// That file's entry in `files`, or null.
  const std::string* saved_file(const std::string& file) const;
  /// The text of a file that a `SourceLine` names. Empty if a #line names one that is not there.
  std::string text_of(const std::string& file) const;
};

/// Sets the program's tree or its problem. The source is read with the macros of `compiler`.
void parse_for(const DeviceCompiler& compiler, WorkProgram& program);

/// Whether a kernel may store through this parameter.
bool may_write(const SyntaxTree& tree, const SyntaxNode& kernel, const SyntaxNode& parameter);

}  // namespace clprec
