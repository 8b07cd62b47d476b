#include "host/precision/other_users.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/carriers.hpp"

namespace clprec {
namespace {

/// Extends `typing`, which is for `own`, to `flow`. That covers more functions, and so may merge
/// storages that are separate in `own`.
Typing extended(const Dataflow& own, const Typing& typing, const Dataflow& flow,
                bool& has_conflict) {
  Typing all;
  for (const Storage& storage : flow.storages) {
    std::set<const Format*> wanted;
    for (const SyntaxNode* declaration : storage.declarations) {
      const Format* format = typing.of_storage(own.storage_of(*declaration));
      if (own.storage_of(*declaration) >= 0 || storage.kept_by != nullptr)
        wanted.insert(format != nullptr ? format : &declared_format(*declaration));
    }
    has_conflict = has_conflict || wanted.size() > 1;
    const auto widest =
        std::max_element(wanted.begin(), wanted.end(),
                         [](const Format* a, const Format* b) { return a->bytes < b->bytes; });
    const bool stays = wanted.empty() || *widest == &declared_format(*storage.declarations[0]);
    all.storages.push_back(stays ? nullptr : *widest);
  }
  for (const Expression& expression : flow.expressions) {
    const auto found = own.expression_of.find(expression.root);
    all.expressions.push_back(found != own.expression_of.end()
                                  ? typing.expressions[found->second]
                                  : all.of_storage(expression.destination));
  }
  return all;
}

bool has_changed_member(const Dataflow& flow, const Typing& typing, const SourceType& type) {
  const SyntaxNode* record = type.base().record;
  return record != nullptr &&
         std::ranges::any_of(innermost_members(*record), [&](const SyntaxNode* member) {
           return typing.of_storage(flow.storage_of(*member)) != nullptr;
         });
}

bool changes_type(const Dataflow& flow, const Typing& typing, const SyntaxNode& declaration) {
  return typing.of_storage(flow.storage_of(declaration)) != nullptr ||
         has_changed_member(flow, typing, *declaration.type);
}

std::vector<const SyntaxNode*> further_users(const Dataflow& flow, const Typing& typing) {
  const auto changes = [&](const SyntaxNode* declaration) {
    return changes_type(flow, typing, *declaration);
  };
  std::vector<const SyntaxNode*> users;
  for (const SyntaxNode& function : flow.tree.declarations) {
    if (flow.tree.definition(function.id) != &function ||
        std::binary_search(flow.functions.begin(), flow.functions.end(), &function))
      continue;
    bool uses = false;
    function.visit([&](const SyntaxNode& node) {
      // A struct's size and offsets change with any member, also for a cast or a sizeof.
      uses = uses || has_changed_member(flow, typing, *node.type) ||
             (node.other_type && has_changed_member(flow, typing, *node.other_type));
      if (node.is("DeclRefExpr") || node.is("MemberExpr"))
        uses = uses || typing.of_storage(flow.storage_at(node)) != nullptr;
      if (const SyntaxNode* callee = node.is("CallExpr") ? flow.tree.callee(node) : nullptr) {
        const std::vector<const SyntaxNode*> parameters = callee->all("ParmVarDecl");
        uses =
            uses || changes(callee) || std::any_of(parameters.begin(), parameters.end(), changes);
      }
    });
    if (uses) users.push_back(&function);
  }
  return users;
}

}  // namespace

WholeChange retyped_with_other_users(const Dataflow& own, const Typing& typing) {
  std::vector<const SyntaxNode*> functions = own.functions;
  for (;;) {
    const Dataflow flow(own.tree, functions);
    WholeChange change;
    const Typing all = extended(own, typing, flow, change.has_conflict);
    const std::vector<const SyntaxNode*> users = further_users(flow, all);
    functions.append_range(users);
    if (!users.empty()) continue;
    change.edits = retyped(flow, all);
    for (const SyntaxNode* user : std::span(functions).subspan(own.functions.size())) {
      change.functions.push_back(user->name);
      for (const SyntaxNode* parameter : user->all("ParmVarDecl")) {
        if (own.tree.kernel(user->name) == user && changes_type(flow, all, *parameter))
          change.parameters.push_back(fmt::format("{} of {}", parameter->name, user->name));
      }
    }
    return change;
  }
}

}  // namespace clprec
