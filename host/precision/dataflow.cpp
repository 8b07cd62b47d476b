#include "host/precision/dataflow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/source/carriers.hpp"
#include "host/source/chosen_constants.hpp"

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

/// Whether a cast between pointers leads to the same floating-point numbers, as one from a struct
/// of two floats to float2 does.
bool keeps_numbers(const SyntaxNode& cast) {
  const auto numbers_of = [](const SyntaxNode& pointer) {
    return !pointer.type->inner   ? nullptr
           : pointer.carrier != 0 ? &element_of(binary32)
                                  : only_real_in(*pointer.type);
  };
  return numbers_of(cast) != nullptr && numbers_of(cast) == numbers_of(cast.children.at(0));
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

const Format& declared_format(const SyntaxNode& declaration) {
  return declaration.carrier != 0 ? binary32 : *declaration.type->base().element->format;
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
    rounds_on_purpose.merge(sums_with_magic_numbers(tree, *function));
    if (!function->is_kernel()) continue;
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
  join_copies_to_swaps();
  for (auto& [value, storage] : destinations) storage = merged(storage);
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
  if (!cast.is("CStyleCastExpr") || !cast.type->inner || only_real_in(*cast.type) == nullptr)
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
    const int storage = storage_behind(*pointer);
    if (storage < 0 || keeps_type(storage)) continue;
    if (const Element* element = choice(*storages[storage].declarations.at(0)))
      edits.wrap(*offset, "(",
                 fmt::format(") / {} * {}", only_real_in(*pointer->type)->bytes, element->bytes));
  }
}

void Dataflow::declare(const SyntaxNode& node) {
  const bool is_declaration = node.kind.ends_with("Decl") && !node.is("TypedefDecl");
  if (node.carrier == 0 && (!is_declaration || !node.type->base().is_real())) return;
  int storage = static_cast<int>(storages.size());
  if (node.carrier != 0) storage = by_carrier_.emplace(node.carrier, storage).first->second;
  if (storage == std::ssize(storages)) {
    storages.emplace_back();
    merged_into_.push_back(storage);
  }
  if (!is_declaration) return;
  by_id_[node.id] = storage;
  storages[storage].declarations.push_back(&node);
}

int Dataflow::merged(int storage) const {
  while (storage >= 0 && merged_into_[storage] != storage) storage = merged_into_[storage];
  return storage;
}

int Dataflow::storage_by_id(std::uint64_t id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? foreign_storage : merged(found->second);
}

int Dataflow::storage_of(const SyntaxNode& declaration) const {
  return declaration.carrier != 0 || declaration.type->base().is_real()
             ? storage_by_id(declaration.id)
             : no_storage;
}

int Dataflow::storage_behind(const SyntaxNode& pointer) const {
  const SyntaxNode* record = pointer.type->base().record;
  return record != nullptr ? storage_of(*innermost_members(*record).at(0)) : storage_at(pointer);
}

int Dataflow::storage_at(const SyntaxNode& node) const {
  if (node.carrier != 0) {
    const auto found = by_carrier_.find(node.carrier);
    return found == by_carrier_.end() ? foreign_storage : merged(found->second);
  }
  if (!node.type->base().is_real()) return no_storage;
  if (node.is("DeclRefExpr") || node.is("MemberExpr")) return storage_by_id(node.target);
  if (node.is_in_macro && !node.is("ImplicitCastExpr"))
    return node.type->inner ? no_storage : foreign_storage;
  if (node.is("BinaryOperator") && rounds_on_purpose.contains(&node)) return foreign_storage;
  if (node.is("CompoundLiteralExpr")) return node.type->inner ? foreign_storage : no_storage;
  if (node.is("CallExpr")) {
    if (const SyntaxNode* callee = tree.callee(node)) return storage_of(*callee);
    const BuiltInCall call(node);
    if (node.children.back().carrier != 0) return storage_at(node.children.back());
    const SyntaxNode* pointer = real_pointer_in(call.arguments);
    return call.role == BuiltInRole::keeps_types ? foreign_storage
           : pointer != nullptr                  ? storage_at(*pointer)
                                                 : no_storage;
  }
  if (const auto moved = byte_offset_in(node)) return storage_at(*moved->pointer);
  if (is_cast(node) && node.type->inner && !points_alike(*node.type, *node.children.at(0).type)) {
    return node.op == "NullToPointer" ? no_storage
           : keeps_numbers(node)      ? storage_behind(node.children[0])
                                      : foreign_storage;
  }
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

int Dataflow::storage_reached_by(const SyntaxNode& code) const {
  return storage_at(calls_built_in(tree, code, Effect::converts_plain_halves) ? code.children.back()
                                                                              : code);
}

bool Dataflow::keeps_type(int storage) const {
  return storage == foreign_storage || (storage >= 0 && storages[storage].kept_by != nullptr);
}

void Dataflow::keep_type(int storage, const SyntaxNode& cause) {
  storage = merged(storage);
  if (storage >= 0 && !keeps_type(storage)) storages[storage].kept_by = &cause;
}

void Dataflow::join(int a, int b, const SyntaxNode& cause) {
  a = merged(a);
  b = merged(b);
  if (a == foreign_storage || b == foreign_storage) keep_type(std::max(a, b), cause);
  if (a < 0 || b < 0 || a == b) return;
  Storage& kept = storages[std::min(a, b)];
  const Storage gone = std::exchange(storages[std::max(a, b)], {});
  merged_into_[std::max(a, b)] = std::min(a, b);
  kept.declarations.append_range(gone.declarations);
  if (kept.byte_pointer == nullptr) kept.byte_pointer = gone.byte_pointer;
  kept.is_swapped = kept.is_swapped || gone.is_swapped;
  if (kept.kept_by == nullptr) kept.kept_by = gone.kept_by;
}

void Dataflow::join_members(int storage, const SourceType& type, const SyntaxNode& cause) {
  if (type.record == nullptr) return;
  for (const SyntaxNode* member : innermost_members(*type.record))
    join(storage, storage_of(*member), cause);
}

/// A compare-and-swap loop never ends unless the value that it expects has the bits of the memory.
/// So each variable from which that value is copied must have the memory's type.
void Dataflow::join_copies_to_swaps() {
  for (bool has_joined = true; std::exchange(has_joined, false);) {
    for (const auto& [value, destination] : destinations) {
      const int to = merged(destination);
      if (to < 0 || !storages[to].is_swapped) continue;
      const int from = storage_at(*value);
      if (from < 0 || from == to) continue;
      join(from, to, *value);
      has_joined = true;
    }
  }
}

void Dataflow::follow_union(const SyntaxNode& record) {
  const std::vector<const SyntaxNode*> members = innermost_members(record);
  const SourceType type{.record = &record};
  const auto is_float = [](const SyntaxNode* member) {
    return member->carrier != 0 || member->type->item().element == &element_of(binary32);
  };
  if (members.empty() ||
      (only_real_in(type) == nullptr && !std::all_of(members.begin(), members.end(), is_float)))
    return keep_member_types(type, record);
  join_members(storage_of(*members[0]), type, record);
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
      flow(type.record->op != "union"      ? storage_of(*members[i])
           : only_real_in(type) != nullptr ? storage_behind(value)
                                           : foreign_storage,
           value.children[i]);
  } else if (value.is("InitListExpr")) {
    for (const SyntaxNode& item : value.children) flow(storage, item);
  } else if (type.inner) {
    join(storage, storage_at(value), value);
  }
}

void Dataflow::follow_cast(const SyntaxNode& cast) {
  const SyntaxNode& operand = cast.children.at(0);
  if (cast.carrier != 0 && cast.is("CStyleCastExpr") && !cast.is_in_macro)
    memory_code.push_back(&cast);
  if (keeps_numbers(cast) && !points_alike(*cast.type, *operand.type)) {
    const int storage = storage_behind(operand);
    if (cast.carrier != 0) join(storage, storage_at(cast), cast);
    for (const SyntaxNode* pointer : {&cast, &operand}) {
      const Element* unit = pointer->type->base().element;
      if (storage >= 0 && unit != nullptr && unit->bytes == 1)
        storages[merged(storage)].byte_pointer = &cast;
    }
    join_members(storage, cast.type->base(), cast);
    return join_members(storage, operand.type->base(), cast);
  }
  if (cast.op == "NullToPointer" || cast.op == "PointerToBoolean" || cast.op == "ToVoid" ||
      points_alike(*cast.type, *operand.type) || cast.op == "FunctionToPointerDecay")
    return;
  if (operand.type->inner) keep_type(storage_at(operand), cast);
  for (const SourceType* type : {cast.type.get(), operand.type.get()}) {
    if (type->inner) keep_member_types(type->base(), cast);
  }
}

/// Returns false unless the built-in takes or gives a carrier.
bool Dataflow::follow_carrier_call(const BuiltInCall& call) {
  const SyntaxNode& node = call.node;
  const bool carries = node.carrier != 0 || node.children.back().carrier != 0;
  const bool swaps = call.has(Effect::exchanges) && (carries || node.type->is_real());
  if (carries || swaps || call.has(Effect::converts_plain_halves)) memory_code.push_back(&node);
  if (swaps && storage_at(node) >= 0) storages[storage_at(node)].is_swapped = true;
  if (carries && node.children.back().type->is_real()) flow(storage_at(node), node.children.back());
  return carries;
}

void Dataflow::follow_call(const SyntaxNode& node) {
  if (const SyntaxNode* callee = tree.callee(node)) {
    const std::vector<const SyntaxNode*> parameters = callee->all("ParmVarDecl");
    for (std::size_t i = 0; i < parameters.size(); ++i)
      flow(storage_of(*parameters[i]), node.children.at(i + 1));
    return;
  }
  const BuiltInCall call(node);
  if (follow_carrier_call(call)) return;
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
    join_members(storage_behind(*moved->pointer), node.type->base(), node);
    return follow(*moved->pointer, function);
  }
  const std::vector<SyntaxNode>& children = node.children;
  if (const SyntaxNode* value = node.initializer()) {
    flow(storage_of(node), *value);
  } else if (rounds_on_purpose.contains(&node)) {
    keep_type(storage_at(node), node);
    for (const SyntaxNode& operand : std::span(children).subspan(node.is("BinaryOperator") ? 0 : 1))
      flow(foreign_storage, operand);
  } else if (node.is("RecordDecl") && node.op == "union") {
    follow_union(node);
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
  if (rounds_on_purpose.contains(&node)) return ValueRole::leaf;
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
