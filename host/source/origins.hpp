// Finds the files that a program made its sources from. A driver gets only the text.
#pragma once

#include "host/source/nearby_files.hpp"
#include "host/source/preprocess.hpp"

namespace clprec {

class OriginFinder {
 public:
  /// Where files fit equally well, the earlier one is taken.
  explicit OriginFinder(std::vector<NearbyFile> files);

  /// The origin of each line of `text`. Whole files that it holds are copies. The other lines may
  /// come from one script or template that has most of their code.
  std::vector<Origin> origins_of(std::string_view text);

  /// The bytes of each file that is an origin.
  std::map<std::string, std::string> used;
  /// For a file that a source holds whole, another file with the same text.
  std::map<std::string, std::string> twins;

 private:
  struct Candidate {
    NearbyFile file;
    /// Without a byte order mark, and with LF for each line's end.
    std::string text;
    /// A source that holds the file has this line, which is quicker to look for.
    std::string telling_line;
    /// It is OpenCL C, or a program with a kernel in it. Only these are worth matching word by
    /// word.
    bool may_hold_code;
  };

  void add_copies(std::string_view text, std::vector<Origin>& origins);
  void add_likeness(std::string_view text, std::vector<Origin>& origins);

  std::vector<Candidate> candidates_;
};

}  // namespace clprec
