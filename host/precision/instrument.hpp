// Rewrites a program to compute in double. Each place where the user's code rounds becomes a
// "site". Each kernel takes a table as its first argument, which says how each site rounds.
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
  /// The line on which the site's statement starts.
  SourceLine line;
  SiteKind kind;
  /// The type in which the user's code rounds here.
  const Format* format;
  /// An index into `Dataflow::expressions`.
  std::size_t expression;
  /// The index of the storage that a store writes, or from which a constant is read.
  int storage = no_storage;
  /// The name of its built-in, or its operator.
  std::string name{};
  /// For a store, whether vstore_half or its like then rounds the value to half in every variant.
  bool is_stored_as_half = false;
  /// The statement, or the part of one such as a condition, and the function that it is in.
  const SyntaxNode* statement = nullptr;
  const SyntaxNode* function = nullptr;
  /// If that whole function is on one line, as in a source that a macro turned into a string: where
  /// on that line the statement starts, counted from 1. Otherwise 0.
  std::size_t column = 0;
  /// Whether it is among `Compensation::operations`, and among the recoveries.
  bool is_compensated = false;
  bool recovers_error = false;
  /// It is the arithmetic in a constant's initialiser, which the compiler does.
  bool is_folded = false;

  /// Sites with the same place count as one line in a ranking.
  std::pair<SourceLine, std::size_t> place() const { return {line, column}; }
};

struct Instrumented {
  /// The rewritten program. It builds only once CLPREC_FULL and each `macro_of_folded_site` are
  /// defined, as 0 or 1.
  std::string source;
  std::vector<Site> sites;
  /// The names of the constants that keep a type which may not hold their values.
  std::set<std::string> rounded_constants;
};

/// The macro that is 1 if the folded site with this index rounds as the user's code does, and 0 if
/// it computes in double.
std::string macro_of_folded_site(std::size_t site);

/// Throws ClangFailure, which names the line, for code that cannot be rewritten.
Instrumented instrument(const Dataflow& flow);

}  // namespace clprec
