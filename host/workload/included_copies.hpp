// Copies of the files that a trace's programs included, which stand in for the originals.
#pragma once

#include "host/support/temporary_folder.hpp"
#include "host/workload/workload.hpp"

namespace clprec {

class IncludedCopies {
 public:
  /// Writes the files of `program` into `folder`, and enters them in `workload.files`. Programs
  /// share their copies, unless a file changed between their builds. Throws InputError.
  IncludedCopies(const step::Program& program, const TemporaryFolder& folder, Workload& workload);

  /// The copy of a file or folder. A relative path starts at the program's working folder.
  std::filesystem::path copy_of(const std::filesystem::path& path) const;
  /// A unit's source, which includes the copies. Its path is still empty. Throws InputError.
  UserSource source_of(const ProgramUnit& unit) const;

 private:
  /// Makes each #include that can mean only one copy name that copy's whole path. Otherwise a
  /// compiler would prefer an absolute path's original, or a file in clprec's working folder.
  std::string redirected(std::string_view text,
                         const std::vector<std::filesystem::path>& folders) const;

  const step::Program& program_;
  std::filesystem::path root_;
  std::set<std::filesystem::path> copies_;
};

/// The absolute path that a recorded program meant. It has no "..".
std::filesystem::path original_path(const step::Program& program,
                                    const std::filesystem::path& path);

}  // namespace clprec
