// Changes to a preprocessed source, by offset.
#pragma once

#include <span>

#include "host/source/syntax.hpp"

namespace clprec {

struct Edit {
  std::size_t begin;
  std::size_t end;
  std::string text;
  /// True for an insertion that belongs to the text before it, as a closing parenthesis does.
  bool closes = false;
};

class Edits {
 public:
  void replace(std::size_t begin, std::size_t end, std::string text);
  /// Puts text before and after a node. A later wrapping goes outside an earlier one.
  void wrap(const SyntaxNode& node, std::string before, std::string after);
  void insert(std::size_t at, std::string text) { replace(at, at, std::move(text)); }

  /// The edits, in the order in which their texts stand in the result.
  std::vector<Edit> sorted() const;
  /// Throws ClangFailure if two edits overlap.
  std::string applied_to(std::string_view text) const;

 private:
  std::vector<Edit> edits_;
  std::vector<Edit> openings_;
};

/// Applies sorted edits to the part of `text` from `begin` to `end`.
std::string edited(std::string_view text, std::size_t begin, std::size_t end,
                   std::span<const Edit> edits);

/// The element that a declaration is to have. Null leaves it as it is. For a carrier, it is that of
/// the floats that it carries.
using ElementChoice = std::function<const Element*(const SyntaxNode& declaration)>;

/// Changes the types of the variables, members, parameters and functions among `nodes`. A
/// declaration of several names is split where their types come to differ.
void retype_declarations(const SyntaxTree& tree, const std::vector<SyntaxNode>& nodes,
                         const ElementChoice& choice, Edits& edits);
/// Changes the type between the parentheses of a cast or a compound literal.
void retype_cast(const SyntaxTree& tree, const SyntaxNode& cast, const Element& element,
                 Edits& edits);

/// Gives the declaration or definition of a function a new first parameter.
void add_first_parameter(const SyntaxTree& tree, const SyntaxNode& function,
                         const std::string& parameter, Edits& edits);

/// Lines that define `inline` away, for the start of a rewritten program. The compiler may no
/// longer inline a function that has grown, and would then find no definition to call.
inline constexpr std::string_view without_inline =
    "#undef inline\n#define inline\n#define __inline\n#define __inline__\n";

}  // namespace clprec
