// How a call of a built-in must be rewritten when the numbers around it change their type.
#pragma once

#include "host/source/edits.hpp"
#include "host/source/effects.hpp"
#include "reference/spec/function.hpp"

namespace clprec {

enum class BuiltInRole : std::uint8_t {
  /// The built-in is unknown or depends on its arguments' bits, so they must keep their types.
  keeps_types,
  /// The built-in exists for every floating-point type.
  computes,
  /// These three read, write or copy memory of any type.
  loads,
  stores,
  copies,
};

struct BuiltInCall {
  explicit BuiltInCall(const SyntaxNode& call);

  /// The pieces of text before the call's first argument, between its arguments and after the last,
  /// when its floating-point numbers have the type `element`.
  std::vector<std::string> spelling(const Element& element) const;
  /// Changes the call from its spelling in `native` to that in `wanted`. The arguments stay.
  void respell(const Element& native, const Element& wanted, Edits& edits) const;
  bool has(Effect effect) const { return has_effect(name, effect); }

  const SyntaxNode& node;
  std::string name;
  std::span<const SyntaxNode> arguments;
  BuiltInRole role = BuiltInRole::keeps_types;
  /// The built-in's catalogue entry. Null for a conversion, or a function that clprec does not
  /// test.
  const Function* function = nullptr;
};

/// Whether the call rounds inside, where no rewriting can reach.
bool rounds_inside(const BuiltInCall& call);

/// The name of the signed integer with the element's size.
std::string_view integer_like(const Element& element);

/// The text to put before and after an integer mask, as of select(), so that it can choose among
/// lanes of the type `element`.
std::pair<std::string, std::string> around_mask(const SourceType& mask, const Element& element);

/// The text that opens a conversion, such as "convert_double4(" or "(double)(".
std::string conversion_to(const Element& element, int lanes);

const Element& element_of(const Format& format);

/// The text of a literal, or of a macro such as M_PI_F, in the type `element`. Empty for a macro
/// that exists in only one type.
std::string respelled(const SyntaxTree& tree, const SyntaxNode& literal, const Element& element);

}  // namespace clprec
