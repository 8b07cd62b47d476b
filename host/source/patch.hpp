// Carries changes of a preprocessed source back into the user's own files.
#pragma once

#include <optional>

#include "host/source/edits.hpp"

namespace clprec {

/// The text of a file that the source includes, or of the source itself. Throws InputError.
std::string text_of_file(const UserSource& source, const std::string& file);

/// `before` and `after` are the bytes of the whole file.
struct ChangedFile {
  std::string path;
  std::string before;
  std::string after;
};

/// The user's files, changed so that they preprocess to the edited text, which Clang confirms. A
/// macro is expanded where an edit falls within it. `heading` goes before the source's first line.
/// Empty if no change of those files gives the edited text, as when a header is included twice and
/// only one of its copies is edited, or if a file is UTF-16, which `patch` cannot change.
std::optional<std::vector<ChangedFile>> changed_files(const SyntaxTree& tree, const Edits& edits,
                                                      const std::string& heading);

}  // namespace clprec
