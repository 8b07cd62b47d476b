#include "host/tools/impl/outline.hpp"

#include <fmt/format.h>

#include "host/source/clang.hpp"
#include "host/source/syntax.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// As in signature_of: only what a pointer points to has an address space, and not the usual one.
std::string plain_name(const SourceType& type, bool is_pointed_to = false) {
  if (type.inner) return plain_name(*type.inner, true) + "*";
  const bool has_space = is_pointed_to && (type.space == "__global" || type.space == "__local");
  return (has_space ? type.space.substr(2) + " " : "") +
         (type.element != nullptr ? vector_name(*type.element, type.lanes) : type.name);
}

std::vector<DefinedFunction> defined_functions(const SyntaxTree& tree) {
  std::vector<DefinedFunction> functions;
  for (const SyntaxNode& node : tree.declarations) {
    if (tree.definition(node.id) != &node || node.child("OpenCLKernelAttr") != nullptr) continue;
    std::vector<std::string> parameters;
    for (const SyntaxNode* parameter : node.all("ParmVarDecl"))
      parameters.push_back(plain_name(*parameter->type));
    functions.push_back(
        {node.name, fmt::format("{}({})", plain_name(*node.type), fmt::join(parameters, ", "))});
  }
  return functions;
}

std::vector<std::string> included_files(const Preprocessed& expanded, const std::string& path) {
  std::set<std::string> files = expanded.files();
  files.erase(path);
  return {files.begin(), files.end()};
}

std::string first_error(const std::string& messages) {
  const std::size_t error = messages.find("error:");
  return std::string(
      first_line(std::string_view(messages).substr(messages.rfind('\n', error) + 1)));
}

}  // namespace

void add_outline(ImplName& impl, const BuildOptions& options) {
  const UserSource source = or_untestable([&] { return read_source(impl.path, options); });
  try {
    if (impl.is_pattern()) {
      const SyntaxTree tree(source, true);
      impl.outline = {defined_functions(tree), included_files(tree.expanded, impl.path),
                      first_error(tree.errors)};
    } else if (IncludedFiles(impl.path, source.text, options.folders).has_unread_names) {
      impl.outline = {{}, included_files(Preprocessed(source), impl.path)};
    }
  } catch (const ClangFailure& failure) {
    if (impl.is_pattern()) throw Untestable(fmt::format("{}: {}", impl.path, failure.what()));
  }
}

}  // namespace clprec
