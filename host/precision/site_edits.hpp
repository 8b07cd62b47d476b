// The edits by which a rewriting turns a user's operations into calls, whatever those then do.
#pragma once

#include "host/source/edits.hpp"

namespace clprec {

/// Where in the user's code a statement counts as standing.
struct StatementPlace {
  /// The line on which it starts.
  SourceLine line;
  /// If its whole function is on one line, as in a source that a macro turned into a string: where
  /// on that line it starts, counted from 1. Otherwise 0.
  std::size_t column = 0;
};
StatementPlace place_of(const SyntaxTree& tree, const SyntaxNode& function,
                        const SyntaxNode& statement);
/// Whether each child of this node counts as a statement of its own.
inline bool holds_statements(const SyntaxNode& node) {
  return node.kind.ends_with("Stmt") && !node.is("ReturnStmt");
}

/// Gives a function a new first parameter, and makes it safe to grow.
void add_site_parameter(const SyntaxTree& tree, const SyntaxNode& function,
                        const std::string& parameter, Edits& edits);
/// Makes a call of one of the user's functions go to `name`, with a new first argument.
void add_site_argument(const SyntaxTree& tree, const SyntaxNode& call, const std::string& name,
                       const std::string& argument, Edits& edits);

/// Replaces the node's text by that of `operands`, which lie within it, with commas between them.
void list_operands(const SyntaxNode& node, const std::vector<const SyntaxNode*>& operands,
                   Edits& edits);
std::vector<const SyntaxNode*> addresses_of(std::span<const SyntaxNode> nodes);

/// What a compound assignment, ++ or -- becomes: TARGET = `before` TARGET `between` OPERAND
/// `after`.
struct UpdateText {
  std::string before;
  std::string between;
  std::string after;
  /// The element that the target has in the rewritten code, if that is not its own.
  const Element* stored = nullptr;
  /// The element of the expression's value.
  const Element* value = nullptr;
};
void rewrite_update(const SyntaxTree& tree, const SyntaxNode& node, const UpdateText& text,
                    Edits& edits);

}  // namespace clprec
