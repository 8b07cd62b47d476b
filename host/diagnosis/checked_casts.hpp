// Rewrites a program so that it checks each floating-point value that it turns into an integer.
#pragma once

#include "host/source/syntax.hpp"

namespace clprec {

/// A cast, an implicit conversion, or a call of a convert_ function without _sat.
struct CastSite {
  SourceLine line;
  const Element* from;
  const Element* to;
};

/// What a cast gives for a value that is out of range. kernels/casts.cl has the same numbers.
enum class CastResult : std::uint8_t { devices_own, zero, one, saturated };

/// Each kernel takes a table as its first argument, with two words for each site. The first gets
/// the bits of a value that was out of range, as a float. The second holds the `CastResult`.
inline constexpr std::size_t words_of_cast = 2;

struct CheckedCasts {
  std::string source;
  std::vector<CastSite> sites;
};

/// Checks the casts that `kernels` can reach. Throws ClangFailure.
CheckedCasts with_checked_casts(const SyntaxTree& tree,
                                const std::vector<const SyntaxNode*>& kernels);

}  // namespace clprec
