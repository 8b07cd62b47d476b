#include "host/precision/dataflow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace clprec {
namespace {

bool is_cast(const SyntaxNode& node) {
  return node.is("ImplicitCastExpr") || node.is("CStyleCastExpr");
}

bool has_real_child(const SyntaxNode& node) {
  return std::any_of(node.children.begin(), node.children.end(),
                     [](const SyntaxNode& child) { return child.type->is_real(); });
}

/// Whether two pointers point to the same element type, ignoring vector width and address space.
bool points_alike(const SourceType& a, const SourceType& b) {
  return a.inner && b.inner && a.base().form == b.base().form &&
         a.base().element == b.base().element && a.base().record == b.base().record;
}

/// The argument through which a built-in reads or stores floating-point numbers. Null if none.
const SyntaxNode* real_pointer_in(std::span<const SyntaxNode> arguments) {
  const auto found = std::find_if(arguments.begin(), arguments.end(), [](const SyntaxNode& a) {
    return a.type->inner && a.type->base().is_real();
  });
  return found == arguments.end() ? nullptr : &*found;
}

}  // namespace

void visit_built_in_calls(const Dataflow& flow,
                          const std::function<void(const BuiltInCall&)>& visit) {
  for (const SyntaxNode* function : flow.functions) {
    function->visit([&](const SyntaxNode& node) {
      if (!built_in_called(flow.tree, node).empty()) visit(BuiltInCall(node));
    });
  }
}

bool is_constant_variable(const SyntaxNode& node) {
  const std::string& space = node.type->item().space;
  return node.is("VarDecl") && (node.is_static || space == "__constant" || space == "__global");
}

bool is_unevaluated(const SyntaxNode& node) {
  return node.is("UnaryExprOrTypeTraitExpr") || node.is("ConstantExpr") || node.is("EnumDecl") ||
         node.kind.ends_with("Attr") || (node.is_in_macro && !node.is("ImplicitCastExpr"));
}

Dataflow::Dataflow(const SyntaxTree& syntax, const std::vector<const SyntaxNode*>& kernels)
    : tree(syntax), functions(syntax.reached_from(kernels)) {
  for (const SyntaxNode* function : functions) {
    if (function->child("OpenCLKernelAttr") == nullptr) continue;
    for (const SyntaxNode* parameter : function->all("ParmVarDecl"))
      kernel_parameters_.insert(parameter->id);
  }
  for (const SyntaxNode* code : reached_code())
    code->visit([this](const SyntaxNode& n) { declare(n); });
  for (const SyntaxNode* code : reached_code()) {
    // A prototype must have the types of its definition.
    const SyntaxNode* definition = tree.definition(code->id);
    for (std::size_t i = 0; definition != nullptr && i < code->all("ParmVarDecl").size(); ++i)
      join(storage_of(*definition->all("ParmVarDecl").at(i)),
           storage_of(*code->all("ParmVarDecl")[i]), *code);
    if (definition != nullptr) join(storage_of(*definition), storage_of(*code), *code);
    follow(*code, code);
  }
  for (auto& [value, storage] : destinations) {
    if (storage >= 0) storage = by_id_.at(first_ids_.at(storage));
  }
  for (const SyntaxNode* code : reached_code()) group(*code, std::nullopt);
}

std::vector<const SyntaxNode*> Dataflow::reached_code() const {
  std::vector<const SyntaxNode*> code;
  for (const SyntaxNode& node : tree.declarations) {
    const bool is_reached =
        std::binary_search(functions.begin(), functions.end(), tree.definition(node.id));
    if (node.end != 0 && !node.kind.empty() && (is_reached || !node.is("FunctionDecl")))
      code.push_back(&node);
  }
  return code;
}

void Dataflow::drop_other_code(Edits& edits) const {
  for (const SyntaxNode& node : tree.declarations) {
    const SyntaxNode* body = node.child("CompoundStmt");
    if (body != nullptr && node.end != 0 &&
        !std::binary_search(functions.begin(), functions.end(), &node))
      edits.replace(body->begin, body->end, "{}");
  }
}

std::optional<Dataflow::ByteOffset> Dataflow::byte_offset_in(const SyntaxNode& cast) const {
  if (!cast.is("CStyleCastExpr") || !cast.type->inner || !cast.type->base().is_real())
    return std::nullopt;
  const SyntaxNode& sum = cast.children.at(0).bare();
  if (!sum.is("BinaryOperator") || sum.op != "+") return std::nullopt;
  const SyntaxNode& bytes = sum.children[0].bare();
  const SourceType& unit = bytes.type->base();
  const bool fits = bytes.is("CStyleCastExpr") && unit.element != nullptr &&
                    unit.element->bytes * unit.lanes == 1 &&
                    points_alike(*cast.type, *bytes.children.at(0).type) &&
                    kernel_parameters_.contains(sum.children[1].bare().target);
  return fits ? std::optional(ByteOffset{bytes.children.data(), &sum.children[1]}) : std::nullopt;
}

void Dataflow::scale_byte_offsets(const ElementChoice& choice, Edits& edits) const {
  for (const auto& [pointer, offset] : byte_offsets_) {
    const int storage = storage_at(*pointer);
    if (storage < 0 || keeps_type(storage)) continue;
    if (const Element* element = choice(*storages[storage].declarations.at(0)))
      edits.wrap(*offset, "(",
                 fmt::format(") / {} * {}", pointer->type->base().element->bytes, element->bytes));
  }
}

void Dataflow::declare(const SyntaxNode& node) {
  if (!node.kind.ends_with("Decl") || node.is("TypedefDecl") || !node.type->base().is_real())
    return;
  by_id_[node.id] = static_cast<int>(storages.size());
  first_ids_.push_back(node.id);
  storages.push_back({{&node}});
}

int Dataflow::storage_by_id(std::uint64_t id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? foreign_storage : found->second;
}

int Dataflow::storage_of(const SyntaxNode& declaration) const {
  return declaration.type->base().is_real() ? storage_by_id(declaration.id) : no_storage;
}

int Dataflow::storage_at(const SyntaxNode& node) const {
  if (!node.type->base().is_real()) return no_storage;
  if (node.is("DeclRefExpr") || node.is("MemberExpr")) return storage_by_id(node.target);
  if (node.is_in_macro && !node.is("ImplicitCastExpr"))
    return node.type->inner ? no_storage : foreign_storage;
  if (node.is("CompoundLiteralExpr")) return node.type->inner ? foreign_storage : no_storage;
  if (node.is("CallExpr")) {
    if (const SyntaxNode* callee = tree.callee(node)) return storage_of(*callee);
    const BuiltInCall call(node);
    const SyntaxNode* pointer = real_pointer_in(call.arguments);
    return call.role == BuiltInRole::keeps_types ? foreign_storage
           : pointer != nullptr                  ? storage_at(*pointer)
                                                 : no_storage;
  }
  if (const auto moved = byte_offset_in(node)) return storage_at(*moved->pointer);
  if (is_cast(node) && node.type->inner && !points_alike(*node.type, *node.children.at(0).type))
    return node.op == "NullToPointer" ? no_storage : foreign_storage;
  if (node.op == ",") return node.type->inner ? storage_at(node.children.at(1)) : no_storage;
  const bool is_access = node.is("ArraySubscriptExpr") || node.is("ExtVectorElementExpr") ||
                         node.is("ParenExpr") || node.op == "LValueToRValue" || node.op == "=" ||
                         node.is("CompoundAssignOperator") ||
                         (node.is("UnaryOperator") && node.op != "+" && node.op != "-");
  if (!is_access && !node.type->inner) return no_storage;
  for (const SyntaxNode& child :
       std::span(node.children).subspan(node.is("ConditionalOperator") ? 1 : 0)) {
    if (const int storage = storage_at(child); storage != no_storage) return storage;
  }
  return no_storage;
}

bool Dataflow::keeps_type(int storage) const {
  return storage == foreign_storage || (storage >= 0 && storages[storage].kept_by != nullptr);
}

void Dataflow::keep_type(int storage, const SyntaxNode& cause) {
  if (storage >= 0 && !keeps_type(storage)) storages[storage].kept_by = &cause;
}

void Dataflow::join(int a, int b, const SyntaxNode& cause) {
  if (a == foreign_storage || b == foreign_storage) keep_type(std::max(a, b), cause);
  if (a < 0 || b < 0 || a == b) return;
  Storage& kept = storages[std::min(a, b)];
  const Storage gone = std::exchange(storages[std::max(a, b)], {});
  for (const SyntaxNode* declaration : gone.declarations) {
    kept.declarations.push_back(declaration);
    by_id_[declaration->id] = std::min(a, b);
  }
  if (kept.kept_by == nullptr) kept.kept_by = gone.kept_by;
}

void Dataflow::keep_member_types(const SourceType& type, const SyntaxNode& cause) {
  if (type.record == nullptr) return;
  for (const SyntaxNode* member : type.record->all("FieldDecl")) {
    keep_type(storage_of(*member), cause);
    keep_member_types(member->type->item(), cause);
  }
}

void Dataflow::flow(int storage, const SyntaxNode& value) {
  const SourceType& type = *value.type;
  if (value.end == 0) return;
  if (type.is_real()) {
    destinations[&value] = storage;
  } else if (value.is("InitListExpr") && type.record != nullptr) {
    const std::vector<const SyntaxNode*> members = type.record->all("FieldDecl");
    for (std::size_t i = 0; i < std::min(members.size(), value.children.size()); ++i)
      flow(type.record->op == "union" ? foreign_storage : storage_of(*members[i]),
           value.children[i]);
  } else if (value.is("InitListExpr")) {
    for (const SyntaxNode& item : value.children) flow(storage, item);
  } else if (type.inner) {
    join(storage, storage_at(value), value);
  }
}

void Dataflow::follow_cast(const SyntaxNode& cast) {
  const SyntaxNode& operand = cast.children.at(0);
  if (cast.op == "NullToPointer" || cast.op == "PointerToBoolean" || cast.op == "ToVoid" ||
      points_alike(*cast.type, *operand.type) || cast.op == "FunctionToPointerDecay")
    return;
  if (operand.type->inner) keep_type(storage_at(operand), cast);
  for (const SourceType* type : {cast.type.get(), operand.type.get()}) {
    if (type->inner) keep_member_types(type->base(), cast);
  }
}

void Dataflow::follow_call(const SyntaxNode& node) {
  if (const SyntaxNode* callee = tree.callee(node)) {
    const std::vector<const SyntaxNode*> parameters = callee->all("ParmVarDecl");
    for (std::size_t i = 0; i < parameters.size(); ++i)
      flow(storage_of(*parameters[i]), node.children.at(i + 1));
    return;
  }
  const BuiltInCall call(node);
  const SyntaxNode* pointer = real_pointer_in(call.arguments);
  if (call.has(Effect::stores_as_half)) stored_as_half.insert(call.arguments.data());
  if (call.role != BuiltInRole::keeps_types && pointer == nullptr) return;
  // A function such as sincos has the type of the memory that it stores to.
  for (const SyntaxNode& argument : call.arguments)
    flow(call.role == BuiltInRole::keeps_types ? foreign_storage : storage_at(*pointer), argument);
}

void Dataflow::follow(const SyntaxNode& node, const SyntaxNode* function) {
  if (is_unevaluated(node)) return;
  if (const auto moved = byte_offset_in(node)) {
    byte_offsets_.push_back(*moved);
    return follow(*moved->pointer, function);
  }
  const std::vector<SyntaxNode>& children = node.children;
  if (const SyntaxNode* value = node.initializer()) {
    flow(storage_of(node), *value);
    // A constant's initialiser cannot call the rounding functions, so one with arithmetic keeps its
    // type.
    value->visit([&](const SyntaxNode& part) {
      if (!is_constant_variable(node) || !part.type->is_real() || !part.is("BinaryOperator"))
        return;
      keep_type(storage_of(node), part);
      keep_member_types(node.type->item(), part);
    });
  } else if (node.is("RecordDecl") && node.op == "union") {
    keep_member_types({.record = &node}, node);
  } else if (node.is("ReturnStmt") && !children.empty()) {
    flow(storage_of(*function), children[0]);
  } else if (node.is("CompoundLiteralExpr") && !node.type->is_real()) {
    flow(foreign_storage, children.at(0));
  } else if (node.is("CallExpr")) {
    follow_call(node);
  } else if (is_cast(node)) {
    follow_cast(node);
  } else if (node.is("BinaryOperator") && node.op == "=") {
    flow(storage_at(children[0]), children[1]);
  } else if ((node.is("BinaryOperator") || node.is("ConditionalOperator")) && node.op != "," &&
             children.back().type->inner && children.end()[-2].type->inner) {
    join(storage_at(children.back()), storage_at(children.end()[-2]), node);
  } else if (node.is("ForStmt") && children.at(0).is("DeclStmt")) {
    // The declaration in a for statement cannot be split, so its variables share one type.
    for (const SyntaxNode& variable : children[0].children)
      join(storage_of(variable), storage_of(children[0].children[0]), node);
  }
  for (const SyntaxNode& child : children) follow(child, function);
}

ValueRole Dataflow::role_of(const SyntaxNode& node) const {
  const bool is_real = node.type->is_real();
  if (node.end == 0 || node.kind.ends_with("Decl") || (!is_real && !has_real_child(node)))
    return ValueRole::none;
  if (node.is_in_macro && !node.is("ImplicitCastExpr")) {
    return !is_real                                             ? ValueRole::none
           : respelled(tree, node, *node.type->element).empty() ? ValueRole::leaf
                                                                : ValueRole::literal;
  }
  if (node.is("FloatingLiteral")) return ValueRole::literal;
  if (node.is("CompoundAssignOperator") || node.op == "++" || node.op == "--")
    return ValueRole::updates;
  if (node.is("CallExpr")) {
    if (tree.callee(node) != nullptr || BuiltInCall(node).role != BuiltInRole::computes)
      return is_real ? ValueRole::leaf : ValueRole::none;
    return is_real ? ValueRole::computes : ValueRole::decides;
  }
  const bool is_binary = node.is("BinaryOperator") && node.op != "=" && node.op != ",";
  if (!is_real) {
    return (is_binary || node.op == "!" || node.op == "FloatingToIntegral") &&
                   node.type->element != nullptr
               ? ValueRole::decides
               : ValueRole::none;
  }
  if (is_binary || node.op == "IntegralToFloating") return ValueRole::computes;
  return storage_at(node) != no_storage && !node.is("ParenExpr") ? ValueRole::leaf
                                                                 : ValueRole::passes;
}

void Dataflow::group(const SyntaxNode& node, std::optional<std::size_t> current) {
  const ValueRole role = role_of(node);
  const bool starts = !current || !node.type->is_real() || role == ValueRole::updates;
  // The value of an update is a leaf of the expression around it.
  if (current && starts && node.type->is_real())
    expressions[*current].reads.insert(storage_at(node));
  if (role != ValueRole::none) {
    if (starts) {
      current = expressions.size();
      const auto destination = destinations.find(&node);
      expressions.push_back({&node,
                             {},
                             role == ValueRole::updates          ? storage_at(node.children[0])
                             : destination != destinations.end() ? destination->second
                                                                 : no_storage});
    }
    expression_of[&node] = *current;
    if (const int read = storage_at(node); read != no_storage)
      expressions[*current].reads.insert(read);
  }
  if (is_unevaluated(node)) return;
  for (const SyntaxNode& child : node.children) {
    const bool is_operand = role >= ValueRole::passes && !destinations.contains(&child);
    group(child, is_operand ? current : std::nullopt);
  }
}

}  // namespace clprec
