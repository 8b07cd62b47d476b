#include "host/source/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/carriers.hpp"
#include "host/source/chosen_constants.hpp"
#include "host/source/clang.hpp"
#include "host/source/declarations.hpp"
#include "host/source/dump_reader.hpp"

namespace clprec {
namespace {

/// Declarations that turn as_float and the like into functions. Clang's header defines them as
/// macros, which would hide the places of their arguments.
std::string bit_casts_as_functions(const std::string& text) {
  std::map<std::string, int> sizes;
  for (const Element& element : elements) {
    for (const int lanes : {1, 2, 3, 4, 8, 16})
      sizes[vector_name(element, lanes)] = element.bytes * (lanes == 3 ? 4 : lanes);
  }
  std::string prelude =
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
      "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  for (const auto& [to, size] : sizes) {
    if (!text.contains("as_" + to)) continue;
    prelude += fmt::format("#undef as_{}\n", to);
    for (const auto& [from, other_size] : sizes) {
      if (size == other_size)
        prelude += fmt::format("__attribute__((overloadable)) {0} as_{0}({1});\n", to, from);
    }
  }
  return prelude;
}

/// Mends the ends of nodes: Clang ends a vector literal of one value, such as (float4)(x), before
/// its last parenthesis.
void close_parentheses(SyntaxNode& node, std::string_view text) {
  for (SyntaxNode& child : node.children) {
    close_parentheses(child, text);
    if (node.end != 0 && !child.kind.ends_with("Attr")) node.end = std::max(node.end, child.end);
  }
  if (!node.is("CStyleCastExpr") || node.type->lanes == 1 || node.end <= node.begin) return;
  const std::string_view own = text.substr(node.begin, node.end - node.begin);
  if (std::count(own.begin(), own.end(), '(') > std::count(own.begin(), own.end(), ')'))
    node.end = text.find(')', node.end) + 1;
}

/// The names of the user's own overloadable functions. `dump` is Clang's tree of `text`.
std::set<std::string> overloaded_names(std::string_view text, const std::string& dump,
                                       std::size_t prelude_size) {
  std::set<std::string> names;
  if (dump.empty() || !text.contains("overloadable")) return names;
  for (const SyntaxNode& node : read_dump(dump, prelude_size, 2)) {
    if (node.end != 0 && !node.is_implicit && node.child("OverloadableAttr") != nullptr)
      names.insert(node.name);
  }
  return names;
}

}  // namespace

const SyntaxNode* SyntaxNode::child(std::string_view of_kind) const {
  const std::vector<const SyntaxNode*> found = all(of_kind);
  return found.empty() ? nullptr : found.front();
}

std::vector<const SyntaxNode*> SyntaxNode::all(std::string_view of_kind) const {
  std::vector<const SyntaxNode*> found;
  for (const SyntaxNode& node : children) {
    if (node.is(of_kind)) found.push_back(&node);
  }
  return found;
}

const SyntaxNode& SyntaxNode::bare() const {
  return is("ParenExpr") || is("ImplicitCastExpr") ? children.at(0).bare() : *this;
}

const SyntaxNode* SyntaxNode::initializer() const {
  return is("VarDecl") && is_defined && !children.empty() ? &children.front() : nullptr;
}

void SyntaxNode::visit(const std::function<void(const SyntaxNode&)>& action) const {
  action(*this);
  for (const SyntaxNode& node : children) node.visit(action);
}

SyntaxTree::SyntaxTree(UserSource user_source, bool outline)
    : source(std::move(user_source)), expanded(source) {
  // Without this macro, a sub-group function of a short would be read as that of an int.
  std::string prelude =
      "#define cl_khr_subgroup_extended_types 1\n" + bit_casts_as_functions(expanded.text);
  std::vector<std::string> options = language_options(source);
  options.insert(options.end(), {"-fsyntax-only", "-Xclang", "-ast-dump=json"});
  ClangOutput output = run_clang(options, prelude + expanded.text, true);
  if (const std::string hidden =
          hidden_declarations(source, overloaded_names(expanded.text, output.out, prelude.size()));
      !hidden.empty()) {
    prelude += hidden;
    output = run_clang(options, prelude + expanded.text, true);
  }
  if (const std::string missing =
          output.succeeded ? "" : missing_declarations(source, prelude, expanded.text);
      !missing.empty()) {
    prelude += missing;
    output = run_clang(options, prelude + expanded.text, true);
  }
  if (!output.succeeded) errors = output.messages;
  if (output.out.empty() || (!output.succeeded && !outline))
    throw ClangFailure("Clang cannot read the source: " + errors);
  declarations = read_dump(output.out, prelude.size(), outline ? 2 : deepest_syntax);
  // Declarations that are not the user's are blanked and not removed, since types hold pointers
  // into this vector.
  for (SyntaxNode& node : declarations) {
    close_parentheses(node, expanded.text);
    if ((node.end == 0 || node.is_implicit) && !node.is("RecordDecl")) {
      node.kind.clear();
      node.name.clear();
    }
  }
  std::map<std::uint64_t, std::uint64_t> firsts;
  std::map<std::uint64_t, const SyntaxNode*> by_first;
  for (const SyntaxNode& node : declarations) {
    if (!node.is("FunctionDecl")) continue;
    const std::uint64_t first = firsts.contains(node.target) ? firsts[node.target] : node.id;
    firsts[node.id] = first;
    if (node.child("CompoundStmt") != nullptr) by_first[first] = &node;
  }
  for (const auto& [id, first] : firsts) definitions_[id] = by_first[first];
  if (outline) return;
  mark_carriers(*this);
  mark_leading_parts(*this);
}

std::string_view SyntaxTree::text_of(const SyntaxNode& node) const {
  return node.end <= node.begin
             ? ""
             : std::string_view(expanded.text).substr(node.begin, node.end - node.begin);
}

const SyntaxNode* SyntaxTree::definition(std::uint64_t id) const {
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? nullptr : found->second;
}

const SyntaxNode* SyntaxTree::callee(const SyntaxNode& call) const {
  return definition(call.children.at(0).bare().target);
}

const SyntaxNode* SyntaxTree::kernel(const std::string& name) const {
  for (const SyntaxNode& node : declarations) {
    if (node.name == name && definition(node.id) == &node) return &node;
  }
  return nullptr;
}

std::vector<const SyntaxNode*> SyntaxTree::reached_from(
    std::vector<const SyntaxNode*> functions) const {
  std::set<const SyntaxNode*> reached;
  while (!functions.empty()) {
    const SyntaxNode* function = functions.back();
    functions.pop_back();
    if (function == nullptr || !reached.insert(function).second) continue;
    function->visit([&](const SyntaxNode& node) {
      if (node.is("CallExpr")) functions.push_back(callee(node));
    });
  }
  return {reached.begin(), reached.end()};
}

}  // namespace clprec
