// Carries changes of a preprocessed source back into the user's own files.
#pragma once

#include "host/source/edits.hpp"

namespace clprec {

/// The text of a file that the source includes, or of the source itself. Throws InputError.
std::string text_of_file(const UserSource& source, const std::string& file);

struct ChangedFile {
  std::string path;
  std::string before;
  std::string after;
};

/// The user's files, changed so that they preprocess to the edited text, which Clang confirms. A
/// macro is expanded where an edit falls within it. If nothing less will do, the source is replaced
/// by the edited text. `heading` goes before its first line. Throws InputError.
std::vector<ChangedFile> changed_files(const SyntaxTree& tree, const Edits& edits,
                                       const std::string& heading);

}  // namespace clprec
