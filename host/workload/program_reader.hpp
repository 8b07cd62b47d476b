// The programs that the interposer saw: their sources, their options and their names.
#pragma once

#include "host/source/origins.hpp"
#include "host/support/temporary_folder.hpp"
#include "host/workload/workload.hpp"

namespace clprec {

/// Adds programs to a workload, and finds the files that they came from. Throws InputError.
class ProgramReader {
 public:
  /// The files are looked for near `programs`, and near the words of `command`, which started the
  /// user's program. The files that programs include are written into `folder`.
  ProgramReader(const std::vector<step::Program>& programs, const std::vector<std::string>& command,
                const TemporaryFolder& folder, Workload& workload);

  /// `kernels` are those of the program that ran, in the order of their first launch.
  void add(const step::Program& step, const std::vector<std::string>& kernels);

 private:
  /// Gives a source its origins, and the path of its file or else a name after its kernels.
  void name_source(const std::string& recorded, const std::vector<std::string>& kernels,
                   UserSource& source);

  OriginFinder finder_;
  const TemporaryFolder& folder_;
  Workload& workload_;
  /// How many sources are named after these kernels.
  std::map<std::string, int> generated_;
};

/// The kernels that `steps` launch of each of so many programs, as `ProgramReader::add` takes them.
std::vector<std::vector<std::string>> launched_kernels(const std::vector<Step>& steps,
                                                       std::size_t programs);

}  // namespace clprec
