// Rewrites a program to round at random. Memory keeps its types, so the rewritten kernels can run
// in place of the program's own. Each takes a `RoundingControl` as its first argument.
#pragma once

#include "host/precision/random_sites.hpp"
#include "host/precision/site_edits.hpp"

namespace clprec {

/// What can round at random apart from the rest: a line, or a kernel's argument.
struct RoundingLine {
  StatementPlace place;
  std::string function;
  /// The parameter's name if this stands for the host's rounding of an argument. Otherwise empty.
  std::string argument{};
  /// The last line of its statements, and the first of them with its macros expanded.
  std::size_t last_line = 0;
  std::string expansion{};
};

/// Gives the lines of all programs their numbers. A header's line has one for all that include it.
class RoundingLines {
 public:
  std::uint32_t number_of(const RoundingLine& line);

  std::vector<RoundingLine> lines;

 private:
  std::map<std::tuple<SourceLine, std::size_t, std::string>, std::uint32_t> numbers_;
};

/// How a result can jump as a floating-point number changes. Each includes the one before.
enum class KernelJumps : std::uint8_t { none, by_comparison, to_whole_numbers };

/// What a kernel does, with the functions that it calls.
struct KernelRounding {
  std::set<std::uint32_t> lines{};
  /// What rounds inside, where no site can reach, such as work_group_reduce_add.
  std::set<std::string> unfollowed{};
  /// Its results may depend on the order of its work-items.
  bool has_atomics = false;
  KernelJumps jumps = KernelJumps::none;

  void add(const KernelRounding& part) {
    lines.insert(part.lines.begin(), part.lines.end());
    unfollowed.insert(part.unfollowed.begin(), part.unfollowed.end());
    has_atomics = has_atomics || part.has_atomics;
    jumps = std::max(jumps, part.jumps);
  }
};

struct RandomRounding {
  std::string source;
  std::map<std::string, KernelRounding> kernels;
};

/// Throws ClangFailure.
RandomRounding round_at_random(const SyntaxTree& tree, RoundingStyle style, RoundingLines& lines);

}  // namespace clprec
