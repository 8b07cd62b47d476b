#include "host/tools/analyze/hidden_reals.hpp"

#include <algorithm>

#include "host/source/effects.hpp"
#include "host/source/packing.hpp"

namespace clprec {
namespace {

/// The elements of a number, or of all members of a struct or union.
std::set<const Element*> elements_in(const SourceType& type) {
  std::set<const Element*> found;
  if (type.base().element != nullptr) found.insert(type.base().element);
  if (type.base().record == nullptr) return found;
  for (const SyntaxNode* member : type.base().record->all("FieldDecl")) {
    if (!member->type->item().inner) found.merge(elements_in(*member->type));
  }
  return found;
}

const Element* narrower_real(const Element* a, const Element* b) {
  if (b == nullptr || b->format == nullptr) return a;
  return a == nullptr || b->bytes < a->bytes ? b : a;
}

/// Null if the type has no floating-point number.
const Element* narrowest_real_in(const SourceType& type) {
  const Element* narrowest = nullptr;
  for (const Element* element : elements_in(type)) narrowest = narrower_real(narrowest, element);
  return narrowest;
}

/// The type that a pointer had before all its casts and offsets.
const SourceType& first_type_of(const SyntaxNode& pointer) {
  const bool passes_on =
      pointer.kind.ends_with("CastExpr") || pointer.is("ParenExpr") || pointer.is("BinaryOperator");
  const auto inner =
      std::find_if(pointer.children.begin(), pointer.children.end(),
                   [](const SyntaxNode& child) { return child.type->inner != nullptr; });
  return passes_on && inner != pointer.children.end() ? first_type_of(*inner) : *pointer.type;
}

/// Finds the integer types that the code reinterprets as floating point, or the reverse. It goes by
/// types alone, since a pointer may pass through any variable or function on its way.
class HiddenRealFinder {
 public:
  void look_at(const SyntaxTree& tree, const SyntaxNode& node) {
    const SourceType& type = *node.type;
    if (type.base().record != nullptr) look_for_unions(type.base());
    if (node.children.empty()) return;
    if (node.kind.ends_with("CastExpr") && type.inner && node.children[0].type->inner) {
      const SourceType& origin = first_type_of(node);
      if (narrowest_real_in(origin) == nullptr) add(origin, type);
      // This cast reads a floating-point variable as bytes. Global memory is left out, since a
      // float buffer that is only offset in bytes is still a float buffer.
      if (narrowest_real_in(type) == nullptr && origin.base().space != "__global")
        add(type, origin);
    }
    const bool is_as_type =
        node.is("AsTypeExpr") || calls_built_in(tree, node, Effect::reinterprets);
    if (!is_as_type) return;
    add(type, *node.children.back().type);
    add(*node.children.back().type, type);
  }

  const Element* hidden_in(const SourceType& pointer) const {
    const Element* narrowest = nullptr;
    for (const int bytes : widths_of(pointer)) {
      if (by_width_.contains(bytes)) narrowest = narrower_real(narrowest, by_width_.at(bytes));
    }
    return narrowest;
  }

 private:
  /// The sizes of the integers in a type, or 0 for void. Their signedness does not affect their
  /// bits.
  static std::set<int> widths_of(const SourceType& type) {
    std::set<int> widths;
    const std::set<const Element*> all = elements_in(type);
    for (const Element* element : all) {
      if (element->format == nullptr) widths.insert(element->bytes);
    }
    return all.empty() ? std::set{0} : widths;
  }

  void add(const SourceType& cover, const SourceType& real) {
    for (const int bytes : widths_of(cover))
      by_width_[bytes] = narrower_real(by_width_[bytes], narrowest_real_in(real));
  }

  void look_for_unions(const SourceType& type) {
    if (type.record == nullptr || !seen_.insert(type.record).second) return;
    if (type.record->op == "union") add(type, type);
    for (const SyntaxNode* member : type.record->all("FieldDecl"))
      look_for_unions(member->type->item());
  }

  std::map<int, const Element*> by_width_;
  std::set<const SyntaxNode*> seen_;
};

}  // namespace

std::map<const SyntaxNode*, const Element*> hidden_reals_of(const SyntaxTree& tree,
                                                            const SyntaxNode& kernel) {
  HiddenRealFinder finder;
  for (const SyntaxNode* function : tree.reached_from({&kernel}))
    function->visit([&](const SyntaxNode& node) { finder.look_at(tree, node); });
  std::map<const SyntaxNode*, const Element*> hidden;
  for (const SyntaxNode* parameter : kernel.all("ParmVarDecl")) {
    if (!parameter->type->inner || packing_of_parameter(*parameter).has_reals()) continue;
    const Element* element = finder.hidden_in(*parameter->type);
    if (element != nullptr) hidden[parameter] = element;
  }
  return hidden;
}

}  // namespace clprec
