#include "host/precision/retype.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/precision/memory_edits.hpp"

namespace clprec {
namespace {

class Retyper {
 public:
  Retyper(const Dataflow& flow, const Typing& typing)
      : flow_(flow), tree_(flow.tree), typing_(typing) {}

  Edits run() {
    retype_declarations(tree_, tree_.declarations, choice_, edits_);
    for (const SyntaxNode* code : flow_.reached_code()) walk(*code);
    widen_memory_code(flow_, [this](int storage) { return typing_.of_storage(storage); }, edits_);
    for (const auto& [literal, element] : literals_) {
      if (element != literal->type->element)
        edits_.replace(literal->begin, literal->end, respelled(tree_, *literal, *element));
    }
    return std::move(edits_);
  }

 private:
  const Element* stored_in(int storage, const SourceType& type) const {
    const Format* format = typing_.of_storage(storage);
    return format != nullptr ? &element_of(*format) : type.base().element;
  }

  /// Converts a value from the type `now`, which is null for an integer, to `wanted`.
  void convert(const SyntaxNode& node, const Element* now, const Element& wanted) {
    if (now == &wanted) return;
    const SyntaxNode* written = &node;
    while (written->is("ImplicitCastExpr")) written = written->children.data();
    if (literals_.contains(written)) {
      literals_[written] = &wanted;
    } else if (written->type->lanes > 1) {
      edits_.wrap(node, conversion_to(wanted, written->type->lanes), ")");
    } else {
      const bool is_loose = written->kind.ends_with("Operator") && !written->is("UnaryOperator");
      edits_.wrap(node, fmt::format("({}){}", wanted.name, is_loose ? "(" : ""),
                  is_loose ? ")" : "");
    }
  }

  /// Converts as few operands as C needs to compute in `wanted`.
  void balance(std::span<const SyntaxNode> operands, std::span<const Element* const> now,
               const Element& wanted) {
    bool has_wanted = std::ranges::contains(now, &wanted);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].bare().type->lanes == 1 &&
          (now[i] == nullptr || now[i]->bytes <= wanted.bytes))
        continue;
      convert(operands[i], now[i], wanted);
      has_wanted = true;
    }
    const std::size_t first = literals_.contains(&operands.back().bare()) ? operands.size() - 1 : 0;
    if (!has_wanted) convert(operands[first], now[first], wanted);
  }

  void respell_call(const SyntaxNode& node, std::span<const Element* const> now,
                    const Element& wanted, const Element& native) {
    const BuiltInCall call(node);
    const bool converts = call.has(Effect::converts) && node.type->is_real();
    for (std::size_t i = 0; !converts && i < call.arguments.size(); ++i) {
      if (call.arguments[i].type->is_real() && (now[i] != nullptr || &wanted != &native))
        convert(call.arguments[i], now[i], wanted);
    }
    call.respell(native, wanted, edits_);
  }

  const Element* pass(const SyntaxNode& node, std::span<const Element* const> now,
                      const Element& wanted) {
    const std::span<const SyntaxNode> children = node.children;
    const bool changes = &wanted != node.type->element;
    if (node.is("ConditionalOperator")) {
      balance(children.subspan(1), now.subspan(1), wanted);
      if (changes && children[0].type->lanes > 1) {
        const auto [before, after] = around_mask(*children[0].type, wanted);
        edits_.wrap(children[0], before, after);
      }
      return &wanted;
    }
    if (node.is("InitListExpr")) {
      for (std::size_t i = 0; i < children.size(); ++i) {
        if (children[i].type->lanes > 1) convert(children[i], now[i], wanted);
      }
      return &wanted;
    }
    if (node.is("CStyleCastExpr") || node.is("CompoundLiteralExpr")) {
      if (changes) retype_cast(tree_, node, wanted, edits_);
      if (children[0].bare().type->lanes > 1) convert(children[0], now[0], wanted);
      return &wanted;
    }
    if (now.empty()) return node.type->element;
    return node.op == "," ? now.back() : now.front();
  }

  /// Edits a node whose operands have the element types `now`. Returns the node's new element type.
  const Element* change(const SyntaxNode& node, ValueRole role,
                        std::span<const Element* const> now) {
    const auto real = std::find_if(node.children.begin(), node.children.end(),
                                   [](const SyntaxNode& child) { return child.type->is_real(); });
    const Element& native = *(node.other_type        ? node.other_type
                              : node.type->is_real() ? node.type
                                                     : real->type)
                                 ->element;
    const Format* format = typing_.expressions[flow_.expression_of.at(&node)];
    const int storage = flow_.storage_at(node);
    const Element& wanted = storage != no_storage && role == ValueRole::computes
                                ? *stored_in(storage, *node.type)
                            : format != nullptr ? element_of(*format)
                                                : native;
    if (role == ValueRole::leaf) return stored_in(storage, *node.type);
    if (role == ValueRole::passes) return pass(node, now, wanted);
    if (role == ValueRole::literal) {
      const double value = std::atof(respelled(tree_, node, element_of(binary64)).c_str());
      const bool is_exact =
          !node.is_in_macro && native.format->round(value) == value && wanted.bytes > native.bytes;
      return literals_[&node] = is_exact ? &native : &wanted;
    }
    if (role == ValueRole::updates) {
      const Element* stored = stored_in(storage, *node.type);
      if (now.size() == 2 && node.type->lanes > 1) convert(node.children[1], now[1], *stored);
      return node.type->is_real() ? stored : nullptr;
    }
    if (node.kind.ends_with("CastExpr")) {
      if (!node.type->is_real() || node.is("ImplicitCastExpr")) return nullptr;
      if (&wanted != &native) retype_cast(tree_, node, wanted, edits_);
    } else if (node.is("CallExpr")) {
      respell_call(node, now.subspan(1), wanted, native);
    } else if (node.op != "&&" && node.op != "||" && (format != nullptr || node.type->lanes > 1)) {
      balance(node.children, now, wanted);
    }
    if (role == ValueRole::computes) return &wanted;
    // A comparison of vectors gives integers of their size.
    if (node.type->lanes > 1 && &wanted != &native)
      edits_.wrap(node, conversion_to(*node.type->element, node.type->lanes), ")");
    return nullptr;
  }

  /// Edits the node and all below it, and returns its new element type. That is null for an
  /// integer, even one that C converts implicitly.
  const Element* walk(const SyntaxNode& node, bool is_argument = false) {
    retype_declarations(tree_, node.children, choice_, edits_);
    // A scalar argument needs an explicit conversion only if the function is overloaded.
    const SyntaxNode* callee = node.is("CallExpr") ? tree_.callee(node) : nullptr;
    const bool is_overloaded =
        node.is("CallExpr") && (callee == nullptr ? flow_.role_of(node) != ValueRole::computes
                                                  : callee->child("OverloadableAttr") != nullptr);
    std::vector<const Element*> now;
    for (std::size_t i = 0; !is_unevaluated(node) && i < node.children.size(); ++i)
      now.push_back(
          walk(node.children[i], is_overloaded || flow_.rounds_on_purpose.contains(&node)));
    if (node.is("CStyleCastExpr") && node.type->inner && node.carrier == 0) {
      const Element* element = stored_in(flow_.storage_at(node), *node.type);
      if (element != node.type->base().element) retype_cast(tree_, node, *element, edits_);
    }
    const ValueRole role = flow_.role_of(node);
    if (role == ValueRole::none) return nullptr;
    const Element* element = change(node, role, now);
    if (const auto found = flow_.destinations.find(&node); found != flow_.destinations.end()) {
      const Element* stored = stored_in(found->second, *node.type);
      const bool is_vector = node.bare().type->lanes > 1 && !node.is("InitListExpr");
      const bool was_converted = node.is("ImplicitCastExpr") && node.op != "LValueToRValue";
      if (is_vector || (is_argument && (!was_converted || stored != node.type->element)))
        convert(node, element, *stored);
    }
    return element;
  }

  const Dataflow& flow_;
  const SyntaxTree& tree_;
  const Typing& typing_;
  const ElementChoice choice_ = [this](const SyntaxNode& declaration) {
    return stored_in(flow_.storage_of(declaration), *declaration.type);
  };
  Edits edits_;
  /// The type of each literal so far. It may change again, so literals are edited last.
  std::map<const SyntaxNode*, const Element*> literals_;
};

}  // namespace

Edits retyped(const Dataflow& flow, const Typing& typing) { return Retyper(flow, typing).run(); }

}  // namespace clprec
