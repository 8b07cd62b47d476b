// Rewrites a program in double, with a site at each place where the user's code rounds. A table
// that each kernel takes as its first argument says how each site rounds.
#pragma once

#include "host/precision/dataflow.hpp"
#include "host/precision/operations.hpp"

namespace clprec {

enum class SiteKind : std::uint8_t {
  constant,
  sum,
  built_in,
  /// A comparison, a conversion to an integer, or a function that jumps.
  choice,
  /// A product, a quotient, or a conversion to floating point.
  other,
  store,
};

struct Site {
  SourceLine line;
  SiteKind kind;
  /// The type in which the user's code rounds here.
  const Format* format;
  std::size_t expression;
  /// For a store: where to.
  int storage = no_storage;
  /// For a built-in.
  std::string name{};
  /// For a store: a built-in then rounds the value to half.
  bool is_stored_as_half = false;
};

struct Instrumented {
  /// It needs CLPREC_FULL to be defined.
  std::string source;
  std::vector<Site> sites;
};

/// Throws ClangFailure, which names the line, for code that cannot be rewritten.
Instrumented instrument(const Dataflow& flow);

}  // namespace clprec
