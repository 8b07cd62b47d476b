#include "host/precision/widen_inside.hpp"

#include <algorithm>

#include "host/precision/retype.hpp"
#include "host/source/packing.hpp"

namespace clprec {

std::string widened_inside(const SyntaxTree& tree, const std::set<std::string>& kernels) {
  std::vector<const SyntaxNode*> all;
  std::vector<const SyntaxNode*> chosen;
  for (const SyntaxNode& node : tree.declarations) {
    if (!node.is_kernel() || tree.definition(node.id) != &node) continue;
    all.push_back(&node);
    if (kernels.contains(node.name)) chosen.push_back(&node);
  }
  const Dataflow flow(tree, all);
  Typing typing{std::vector<const Format*>(flow.storages.size()),
                std::vector<const Format*>(flow.expressions.size())};
  const auto set_storage = [&](const SyntaxNode& declaration, const Format* format) {
    if (const int storage = flow.storage_of(declaration); storage >= 0 && !flow.keeps_type(storage))
      typing.storages[storage] = format;
  };
  std::vector<const SyntaxNode*> code = tree.reached_from(chosen);
  for (const SyntaxNode& node : tree.declarations) {
    if (!chosen.empty() && (node.is("VarDecl") || node.is("RecordDecl"))) code.push_back(&node);
  }
  for (const SyntaxNode* part : code) {
    part->visit([&](const SyntaxNode& node) {
      if (node.kind.ends_with("Decl") && !node.is("TypedefDecl")) set_storage(node, &binary64);
      if (const auto found = flow.expression_of.find(&node); found != flow.expression_of.end())
        typing.expressions[found->second] = &binary64;
    });
  }
  for (const SyntaxNode* kernel : all) {
    for (const SyntaxNode* parameter : kernel->all("ParmVarDecl")) {
      for (const PackedNumber& number : packing_of_parameter(*parameter).numbers)
        set_storage(*number.declaration, nullptr);
    }
  }
  // Memory behind a cast from bytes may be the host's too.
  for (std::size_t s = 0; s < flow.storages.size(); ++s) {
    for (const SyntaxNode* declaration : flow.storages[s].declarations) {
      if (declaration->type->inner && declaration->type->base().space == "__global")
        typing.storages[s] = nullptr;
    }
  }
  // Another kernel may share a widened constant or function, and C then promotes what reads that.
  for (std::size_t e = 0; e < flow.expressions.size(); ++e) {
    if (std::ranges::any_of(flow.expressions[e].reads,
                            [&typing](int read) { return typing.of_storage(read) != nullptr; }))
      typing.expressions[e] = &binary64;
  }
  Edits edits = retyped(flow, typing);
  flow.drop_other_code(edits);
  return "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" + edits.applied_to(tree.expanded.text);
}

}  // namespace clprec
