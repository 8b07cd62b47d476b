// Clang's syntax tree of a user's OpenCL C.
#pragma once

#include <functional>

#include "host/source/preprocess.hpp"
#include "host/source/types.hpp"

namespace clprec {

inline constexpr std::size_t deepest_syntax = 600;

struct SyntaxNode {
  /// Clang's name for it, such as "CallExpr".
  std::string kind;
  /// What it declares, or the variable, function or member that it refers to.
  std::string name;
  /// An operator, the kind of a cast, or "struct" or "union".
  std::string op;
  /// The number of a literal or of a constant expression.
  std::string value;
  std::uint64_t id = 0;
  /// The id of the declaration that it refers to, or of an earlier declaration of the same thing.
  std::uint64_t target = 0;
  /// The node's type, which is never null. For a function, the type of its result.
  TypePointer type;
  /// The type in which a compound assignment computes, or the type that sizeof is given.
  TypePointer other_type;
  /// Offsets in the preprocessed text. A node that has no text has `end` 0.
  std::size_t begin = 0;
  std::size_t end = 0;
  /// Where a declaration has its name, or would have it.
  std::size_t name_begin = 0;
  /// The node is all or part of one of OpenCL's macros, such as FLT_MAX.
  bool is_in_macro = false;
  bool is_implicit = false;
  bool is_postfix = false;
  /// See `mark_leading_parts`.
  bool is_leading_part = false;
  bool is_static = false;
  /// A variable has an initializer, or a record has its members.
  bool is_defined = false;
  /// Not zero if it only carries floats, as carriers.hpp explains. Nodes that pass them to each
  /// other have the same number.
  std::size_t carrier = 0;
  std::vector<SyntaxNode> children;

  bool is(std::string_view wanted) const { return kind == wanted; }
  /// The first child of this kind, or null.
  const SyntaxNode* child(std::string_view of_kind) const;
  bool is_kernel() const { return child("OpenCLKernelAttr") != nullptr; }
  std::vector<const SyntaxNode*> all(std::string_view of_kind) const;
  /// What stands within any parentheses and implicit casts.
  const SyntaxNode& bare() const;
  /// A variable's initializer, or null.
  const SyntaxNode* initializer() const;
  /// Calls `action` on this node, and then on all below it.
  void visit(const std::function<void(const SyntaxNode&)>& action) const;
};

/// Its nodes point to each other, so it cannot be copied.
class SyntaxTree {
 public:
  /// With `outline`, function bodies are left empty, and a compile error goes into `errors` and
  /// does not throw. Throws ClangFailure.
  explicit SyntaxTree(UserSource user_source, bool outline = false);
  SyntaxTree(const SyntaxTree&) = delete;
  SyntaxTree& operator=(const SyntaxTree&) = delete;

  std::string_view text_of(const SyntaxNode& node) const;
  const SourceLine& line_of(const SyntaxNode& node) const { return expanded.line_at(node.begin); }
  /// The definition of the function that a declaration's id stands for. Null for a built-in.
  const SyntaxNode* definition(std::uint64_t id) const;
  /// The definition that a CallExpr calls. Null for a built-in.
  const SyntaxNode* callee(const SyntaxNode& call) const;
  /// Null if there is no such kernel.
  const SyntaxNode* kernel(const std::string& name) const;
  /// These functions and all that they call, in the order of the source.
  std::vector<const SyntaxNode*> reached_from(std::vector<const SyntaxNode*> functions) const;

  UserSource source;
  Preprocessed expanded;
  /// The declarations at file scope.
  std::vector<SyntaxNode> declarations;
  std::string errors;

 private:
  std::map<std::uint64_t, const SyntaxNode*> definitions_;
};

}  // namespace clprec
