// The inputs and results of one chunk, where a launch left them or as a copy.
#pragma once

#include <deque>

#include "host/worker/launcher.hpp"

namespace clprec {

class ChunkResults {
 public:
  /// Refers to the workspace and the launches, until `hold` is called.
  ChunkResults(const Rules& rules, const Workspace& workspace, const Chunk& of_chunk,
               std::span<const Launched> launches, std::size_t to_judge);
  ChunkResults(const ChunkResults&) = delete;
  ChunkResults& operator=(const ChunkResults&) = delete;

  /// Copies the columns, so that the workspace can take the next chunk, and sets `hashes`.
  void hold();

  /// Gives `block`, which lies in the chunk, its columns, and returns the outputs for it.
  std::vector<OutputBlock> view(InputBlock& block) const;

  const Chunk chunk;
  /// How many of the chunk's inputs are to be judged.
  const std::size_t count;
  /// Of every column.
  std::string hashes;

 private:
  struct Copy {
    std::string bytes;
    std::pair<std::uint64_t, std::uint64_t> hash;
  };

  /// Points `column` at a copy. Widths mostly return the same bits, and then share one.
  template <class Byte>
  void hold(const Byte*& column, std::size_t bytes);

  const Rules& rules_;
  /// Null in an enumeration.
  std::array<const std::byte*, max_arguments> inputs_{};
  std::vector<OutputBlock> outputs_;
  std::deque<Copy> copies_;
};

}  // namespace clprec
