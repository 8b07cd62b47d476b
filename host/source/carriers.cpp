#include "host/source/carriers.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "host/source/effects.hpp"

namespace clprec {
namespace {

bool is_integer_of(const SourceType& type, int bytes) {
  return type.form == SourceType::Form::number && !type.is_real() && type.element->bytes == bytes;
}

bool may_carry(const SourceType& type) {
  const SourceType& base = type.base();
  return is_integer_of(base, 1) || is_integer_of(base, 4) || (type.inner && base.name == "void");
}

bool has_only_floats(const SourceType& type) {
  const Element* element = only_real_in(type);
  return element != nullptr && element->format == &binary32;
}

bool is_pointer(const SyntaxNode& node) { return node.type->form == SourceType::Form::pointer; }

/// Each node has an id, and may refer to that of a declaration outside the tree.
std::size_t most_places(const SyntaxTree& tree) {
  std::size_t count = 0;
  for (const SyntaxNode& node : tree.declarations)
    node.visit([&count](const SyntaxNode& /*part*/) { count += 2; });
  return count;
}

/// Groups the declarations and expressions among which integers or pointers pass unchanged. A group
/// is a carrier if it meets a float, and each of its uses is one that `look_at` knows.
class CarrierFinder {
 public:
  explicit CarrierFinder(const SyntaxTree& tree) : tree_(tree), sets_(most_places(tree)) {
    for (const SyntaxNode& node : tree.declarations) {
      if (!node.kind.empty()) look_at(node, node);
    }
    for (const auto& [id, place] : places_) {
      if (!seen_.contains(id)) spoiled_.push_back(place);
    }
    for (const std::size_t place : meet_floats_) carriers_.insert(sets_.find_set(place));
    for (const std::size_t place : spoiled_) carriers_.erase(sets_.find_set(place));
  }

  void mark(SyntaxNode& node) {
    if (const auto found = places_.find(node.id); found != places_.end()) {
      const std::size_t group = sets_.find_set(found->second);
      if (carriers_.contains(group)) node.carrier = group + 1;
    }
    for (SyntaxNode& child : node.children) mark(child);
  }

  bool found_any() const { return !carriers_.empty(); }

 private:
  std::size_t place_of(std::uint64_t id) {
    return places_.emplace(id, places_.size()).first->second;
  }
  void spoil(const SyntaxNode& node) {
    if (may_carry(*node.type)) spoiled_.push_back(place_of(node.id));
  }
  void meet_float(const SyntaxNode& node) { meet_floats_.push_back(place_of(node.id)); }

  /// Notes that two nodes are used alike, as when they are compared. False if one is no integer.
  bool link(const SyntaxNode& a, const SyntaxNode& b) {
    if (!may_carry(*a.type) || !may_carry(*b.type)) return false;
    sets_.union_set(place_of(a.id), place_of(b.id));
    used_.insert(&a);
    return true;
  }

  /// Notes that the value of `from` becomes that of `to`.
  void pass(const SyntaxNode& from, const SyntaxNode& to) {
    if (link(from, to)) made_.insert(&to);
  }

  void look_at_declaration(const SyntaxNode& node) {
    const SourceType& type = *node.type;
    const bool is_variable =
        node.is("VarDecl") || node.is("ParmVarDecl") || node.is("FunctionDecl");
    // An array of bytes might not be aligned for doubles.
    if (is_pointer(node) || (is_variable && is_integer_of(type.item(), 4))) made_.insert(&node);
    if (const SyntaxNode* value = node.initializer()) link(*value, node);
    if (const SyntaxNode* definition =
            node.is("FunctionDecl") ? tree_.definition(node.id) : nullptr) {
      link(node, *definition);
      const auto ours = node.all("ParmVarDecl");
      const auto theirs = definition->all("ParmVarDecl");
      for (std::size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i)
        link(*ours[i], *theirs[i]);
    }
    if (node.is("RecordDecl") && node.op == "union") look_at_union(node);
    if (node.is("ParmVarDecl") && is_in_kernel_) spoil_members(type.base());
  }

  void look_at_union(const SyntaxNode& record) {
    const std::vector<const SyntaxNode*> members = innermost_members(record);
    const auto is_float = [](const SyntaxNode* m) {
      return m->type->item().is_real() && has_only_floats(*m->type);
    };
    const auto is_word = [&](const SyntaxNode* m) {
      return is_float(m) || is_integer_of(m->type->item(), 4);
    };
    if (!std::all_of(members.begin(), members.end(), is_word) ||
        std::none_of(members.begin(), members.end(), is_float))
      return spoil_members({.record = &record});
    const SyntaxNode* first = nullptr;
    for (const SyntaxNode* member : members) {
      if (is_float(member)) continue;
      if (first == nullptr) first = member;
      pass(*first, *member);
      meet_float(*member);
    }
  }

  /// The host, or an initialiser, fills a record with the layout that the user wrote.
  void spoil_members(const SourceType& type) {
    if (type.record == nullptr) return;
    for (const SyntaxNode* member : innermost_members(*type.record)) spoil(*member);
  }

  void look_at_cast(const SyntaxNode& cast) {
    const SyntaxNode& operand = cast.children.at(0);
    if (cast.op == "NullToPointer") {
      made_.insert(&cast);
    } else if (cast.op == "ToVoid" || cast.op == "PointerToBoolean") {
      used_.insert(&operand);
    } else if (!cast.type->inner || !operand.type->inner) {
      if (is_integer_of(*cast.type, 4) && is_integer_of(*operand.type, 4) &&
          cast.type->lanes == operand.type->lanes)
        pass(operand, cast);
    } else if (has_only_floats(*cast.type) && may_carry(*operand.type)) {
      used_.insert(&operand);
      meet_float(operand);
    } else if (has_only_floats(*operand.type) && may_carry(*cast.type)) {
      made_.insert(&cast);
      meet_float(cast);
    } else {
      pass(operand, cast);
    }
  }

  void look_at_call(const SyntaxNode& call) {
    const std::span<const SyntaxNode> arguments = std::span(call.children).subspan(1);
    if (const SyntaxNode* callee = tree_.callee(call)) {
      const std::vector<const SyntaxNode*> parameters = callee->all("ParmVarDecl");
      for (std::size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i)
        link(arguments[i], *parameters[i]);
      return pass(*callee, call);
    }
    if (is_integer_of(*call.type, 4) && calls_built_in(tree_, call, Effect::exchanges)) {
      for (const SyntaxNode& argument : arguments) pass(argument, call);
    }
    if (arguments.size() != 1 || !calls_built_in(tree_, call, Effect::reinterprets)) return;
    const SyntaxNode& argument = arguments[0];
    if (is_integer_of(*argument.type, 4) && has_only_floats(*call.type)) {
      used_.insert(&argument);
      meet_float(argument);
    } else if (is_integer_of(*call.type, 4) && has_only_floats(*argument.type)) {
      made_.insert(&call);
      meet_float(call);
    } else if (is_integer_of(*call.type, 4) && is_integer_of(*argument.type, 4)) {
      pass(argument, call);
    }
  }

  void look_at_operator(const SyntaxNode& node) {
    const std::vector<SyntaxNode>& operands = node.children;
    const std::string& op = node.op;
    const bool is_of_pointers =
        operands.size() == 2 && is_pointer(operands[0]) && is_pointer(operands[1]);
    if (op == "=") {
      if (is_integer_of(*node.type, 1)) return;
      link(operands[1], operands[0]);
      return pass(operands[0], node);
    }
    if (op == ",") {
      used_.insert(operands.data());
      return pass(operands[1], node);
    }
    if (is_of_pointers || ((op == "==" || op == "!=") && operands[0].type->lanes == 1)) {
      link(operands[0], operands[1]);
      link(operands[1], operands[0]);
      return;
    }
    const bool takes_address = op == "&" && operands.size() == 1;
    for (const SyntaxNode& operand : operands) {
      // What a void* counts in cannot be widened.
      if (takes_address ||
          (is_pointer(operand) && op != "!" && operand.type->base().element != nullptr))
        pass(operand, node);
    }
    if (op == "!" && is_pointer(operands[0])) used_.insert(operands.data());
  }

  void look_at_list(const SyntaxNode& list) {
    const SyntaxNode* record = list.type->record;
    if (record == nullptr) return;
    if (record->op == "union") return spoil_members(*list.type);
    const std::vector<const SyntaxNode*> members = record->all("FieldDecl");
    for (std::size_t i = 0; i < std::min(members.size(), list.children.size()); ++i)
      link(list.children[i], *members[i]);
  }

  void look_at_use(const SyntaxNode& node, const SyntaxNode& function) {
    const std::vector<SyntaxNode>& children = node.children;
    if (node.is("DeclRefExpr") || node.is("MemberExpr")) {
      if (!may_carry(*node.type)) return;
      sets_.union_set(place_of(node.id), place_of(node.target));
      made_.insert(&node);
    } else if (node.kind.ends_with("CastExpr")) {
      look_at_cast(node);
    } else if (node.is("CallExpr")) {
      look_at_call(node);
    } else if (node.is("ParenExpr") || node.is("ConditionalOperator")) {
      for (std::size_t i = node.is("ParenExpr") ? 0 : 1; i < children.size(); ++i)
        pass(children[i], node);
    } else if (node.kind.ends_with("Operator") || node.is("ArraySubscriptExpr")) {
      look_at_operator(node);
    } else if (node.is("InitListExpr")) {
      look_at_list(node);
    } else if (node.is("ReturnStmt") && !children.empty()) {
      link(children[0], function);
    } else if (node.is("IntegerLiteral") && node.value == "0") {
      made_.insert(&node);  // The bits of zero are zero in every type.
    } else if (node.is("CompoundStmt") || node.is("IfStmt") || node.is("ForStmt") ||
               node.is("WhileStmt") || node.is("DoStmt")) {
      for (const SyntaxNode& child : children) used_.insert(&child);
      // The declaration in a for statement cannot be split in two.
      if (node.is("ForStmt") && children[0].is("DeclStmt") && children[0].children.size() > 1) {
        for (const SyntaxNode& variable : children[0].children) spoil(variable);
      }
    }
  }

  void look_at(const SyntaxNode& node, const SyntaxNode& function) {
    const bool is_declaration = node.kind.ends_with("Decl");
    if (&node == &function) is_in_kernel_ = node.is_kernel();
    seen_.insert(node.id);
    if (is_declaration) {
      look_at_declaration(node);
    } else if (!node.is_in_macro || node.is("ImplicitCastExpr") || is_pointer(node)) {
      look_at_use(node, function);
    }
    if (!made_.contains(&node)) spoil(node);
    for (const SyntaxNode& child : std::span(node.children).subspan(node.is("CallExpr") ? 1 : 0)) {
      if (!used_.contains(&child) && !child.kind.ends_with("Decl")) spoil(child);
      look_at(child, function);
    }
  }

  const SyntaxTree& tree_;
  /// Each node's element in `sets_`, by its id.
  std::map<std::uint64_t, std::size_t> places_;
  boost::disjoint_sets_with_storage<> sets_;
  std::set<std::uint64_t> seen_;
  /// The nodes whose value is known to be made, or to be used, in a way that suits a carrier.
  std::set<const SyntaxNode*> made_;
  std::set<const SyntaxNode*> used_;
  std::vector<std::size_t> meet_floats_;
  std::vector<std::size_t> spoiled_;
  std::set<std::size_t> carriers_;
  bool is_in_kernel_ = false;
};

}  // namespace

void mark_carriers(SyntaxTree& tree) {
  CarrierFinder finder(tree);
  for (SyntaxNode& node : tree.declarations) {
    if (finder.found_any()) finder.mark(node);
  }
}

const Element* carrier_element(const Element& integer, const Element& real) {
  const int bytes = integer.bytes * real.bytes / 4;
  const auto found = std::find_if(elements.begin(), elements.end(), [&](const Element& e) {
    return e.format == nullptr && e.bytes == bytes && e.is_signed() == integer.is_signed();
  });
  return real.bytes < 4 ? nullptr : &*found;
}

const Element* only_real_in(const SourceType& type) {
  const SourceType& base = type.base();
  if (base.record == nullptr) return base.is_real() ? base.element : nullptr;
  const Element* only = nullptr;
  for (const SyntaxNode* member : innermost_members(*base.record)) {
    const SourceType& item = member->type->item();
    if (!item.is_real() || (only != nullptr && item.element != only)) return nullptr;
    only = item.element;
  }
  return only;
}

std::vector<const SyntaxNode*> innermost_members(const SyntaxNode& record) {
  std::vector<const SyntaxNode*> all;
  for (const SyntaxNode* member : record.all("FieldDecl")) {
    const SyntaxNode* inner = member->type->item().record;
    const std::vector<const SyntaxNode*> own =
        inner != nullptr ? innermost_members(*inner) : std::vector{member};
    all.append_range(own);
  }
  return all;
}

}  // namespace clprec
