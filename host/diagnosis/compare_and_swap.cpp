#include "host/diagnosis/compare_and_swap.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/edits.hpp"

namespace clprec {
namespace {

/// The id of the variable in an lvalue such as `old` or `old.bits`. Zero for anything else.
std::uint64_t variable_of(const SyntaxNode& place) {
  const SyntaxNode& node = place.bare();
  if (node.is("MemberExpr") && !node.children[0].type->inner) return variable_of(node.children[0]);
  return node.is("DeclRefExpr") ? node.target : 0;
}

/// The load from memory at the line and column of `access`, and the function that contains it.
std::pair<const SyntaxNode*, const SyntaxNode*> load_at(const UserKernel& kernel,
                                                        const OclgrindAccess& access) {
  const SyntaxTree& tree = *kernel.tree;
  std::pair<const SyntaxNode*, const SyntaxNode*> found{};
  for (const auto& [start, line] : tree.expanded.lines) {
    if (line.number != access.line || std::filesystem::path(line.file).filename() != access.file)
      continue;
    const std::size_t at = start + access.column - 1;
    for (const SyntaxNode* function : tree.reached_from({tree.kernel(kernel.name)})) {
      function->visit([&](const SyntaxNode& node) {
        const bool is_shared =
            node.op == "LValueToRValue" && !node.type->inner && variable_of(node) == 0;
        if (is_shared && node.begin <= at && at < node.end) found = {&node, function};
      });
    }
  }
  return found;
}

/// Whether assignments carry the load's value to the second argument of a swap.
bool flows_into_swap(const SyntaxTree& tree, const SyntaxNode& load, const SyntaxNode& function) {
  std::set<std::uint64_t> holders;
  const auto holds = [&](const SyntaxNode& value) {
    bool found = false;
    value.visit([&](const SyntaxNode& part) {
      found = found || &part == &load || (part.is("DeclRefExpr") && holders.contains(part.target));
    });
    return found;
  };
  bool flows = false;
  function.visit([&](const SyntaxNode& node) {
    if (node.initializer() != nullptr && holds(*node.initializer())) holders.insert(node.id);
    if (node.op == "=" && holds(node.children[1])) holders.insert(variable_of(node.children[0]));
    if (calls_built_in(tree, node, Effect::compares_and_swaps) && node.children.size() == 4)
      flows = flows || holds(node.children[2]);
  });
  return flows;
}

}  // namespace

std::optional<OclgrindAccess> read_for_swap(const UserKernel& kernel,
                                            const OclgrindReport& report) {
  if (!kernel.tree || !report.heading.starts_with("Read-write") || report.accesses.size() != 2)
    return std::nullopt;
  const auto is_swap = [](const OclgrindAccess& access) {
    return access.instruction.contains("_cmpxchg");
  };
  const OclgrindAccess& swap = report.accesses[is_swap(report.accesses[0]) ? 0 : 1];
  const OclgrindAccess& read = report.accesses[is_swap(report.accesses[0]) ? 1 : 0];
  if (!is_swap(swap)) return std::nullopt;
  const auto [load, function] = load_at(kernel, read);
  return load != nullptr && flows_into_swap(*kernel.tree, *load, *function) ? std::optional(read)
                                                                            : std::nullopt;
}

UserKernel with_atomic_reads(UserKernel kernel, const std::vector<OclgrindAccess>& reads) {
  std::set<const SyntaxNode*> loads;
  for (const OclgrindAccess& read : reads) loads.insert(load_at(kernel, read).first);
  Edits edits;
  for (const SyntaxNode* load : loads) edits.wrap(*load, "clprec_read_at(&(", "))");
  for (const char* space : {"global", "local"}) {
    for (const std::string type : {"int", "uint", "float", "long", "ulong", "double"}) {
      const bool is_wide = type == "double" || type.ends_with("long");
      kernel.expanded += fmt::format(
          "__attribute__((overloadable)) {1} clprec_read_at(const volatile {0} {1}* p) {{ return "
          "as_{1}(atom_add((volatile {0} {2}*)p, 0)); }}\n",
          space, type, is_wide ? "ulong" : "uint");
    }
  }
  kernel.expanded += edits.applied_to(kernel.tree->expanded.text);
  return kernel;
}

}  // namespace clprec
