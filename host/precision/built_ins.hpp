// What becomes of a call of a built-in when the numbers around it change their type.
#pragma once

#include "host/source/edits.hpp"
#include "host/source/effects.hpp"
#include "reference/spec/function.hpp"

namespace clprec {

enum class BuiltInRole : std::uint8_t {
  /// It depends on its arguments' bits, or is unknown, so they keep their types.
  fixed,
  /// It exists for every floating-point type.
  computes,
  /// It reads, writes or copies memory of any type.
  loads,
  stores,
  copies,
};

struct BuiltInCall {
  explicit BuiltInCall(const SyntaxNode& call);

  /// What stands before the call's first argument, between the arguments and after the last, when
  /// its floating-point numbers are of `element`.
  std::vector<std::string> spelling(const Element& element) const;
  /// Changes the call from its spelling in `native` to that in `wanted`. The arguments stay.
  void respell(const Element& native, const Element& wanted, Edits& edits) const;
  bool has(Effect effect) const { return has_effect(name, effect); }

  const SyntaxNode& node;
  std::string name;
  std::span<const SyntaxNode> arguments;
  BuiltInRole role = BuiltInRole::fixed;
  /// Null for a conversion, and for a function that clprec does not test.
  const Function* function = nullptr;
};

/// What must stand around a vector of integers whose top bits choose among lanes of `element`.
std::pair<std::string, std::string> around_mask(const SourceType& mask, const Element& element);

/// Such as "convert_double4(" or "(double)(".
std::string conversion_to(const Element& element, int lanes);

const Element& element_of(const Format& format);

/// A literal, or a macro such as M_PI_F, in another type. Empty if it exists in one type alone.
std::string respelled(const SyntaxTree& tree, const SyntaxNode& literal, const Element& element);

}  // namespace clprec
