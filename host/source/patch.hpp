// Carries changes of a preprocessed source back into the user's own files.
#pragma once

#include <optional>

#include "host/source/edits.hpp"

namespace clprec {

/// The text of a file that the source includes, or of the source itself. Throws InputError.
std::string text_of_file(const UserSource& source, const std::string& file);

/// `before` and `after` lack the line's end.
struct ChangedLine {
  SourceLine line;
  std::string before;
  std::string after;
};

/// The changes of the user's lines with which they preprocess to the edited text, which Clang
/// confirms. `edits` are sorted. A macro is expanded where an edit falls within it. Empty if no
/// change gives the edited text, as when a header is included twice and only one copy is edited.
std::optional<std::vector<ChangedLine>> changed_lines(const SyntaxTree& tree,
                                                      std::span<const Edit> edits);

/// Collects the changes that any programs need in one file, and keeps its mark and its line ends.
class FileChange {
 public:
  explicit FileChange(std::string saved) : bytes(std::move(saved)) {}

  /// False if the file's line is not `before`, as in UTF-16, or is to change in another way.
  bool replace(std::size_t number, std::string_view before, const std::string& after);
  std::string changed() const;

  /// The file as it was saved.
  std::string bytes;
  /// Lines to put before the first.
  std::string heading;

 private:
  std::map<std::size_t, std::string> lines_;
};

}  // namespace clprec
