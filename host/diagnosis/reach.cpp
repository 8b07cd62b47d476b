#include "host/diagnosis/reach.hpp"

#include "host/support/text_file.hpp"

namespace clprec {

std::string Reach::word_starting(std::initializer_list<std::string_view> starts) const {
  for (const std::string_view start : starts) {
    const auto word = words.lower_bound(std::string(start));
    if (word != words.end() && word->starts_with(start)) return *word;
  }
  return "";
}

void visit_reached(const SyntaxTree& tree, const std::string& kernel,
                   const std::function<void(const SyntaxNode&)>& visit) {
  for (const SyntaxNode* function : tree.reached_from({tree.kernel(kernel)}))
    function->visit(visit);
}

Reach reach_of(const SyntaxTree& tree, const std::string& kernel) {
  Reach reach{.is_complete = tree.kernel(kernel) != nullptr};
  visit_reached(tree, kernel, [&](const SyntaxNode& node) {
    const SourceType& type = node.type->base();
    const bool is_call = node.is("CallExpr");
    if (is_call && tree.callee(node) == nullptr) reach.words.insert(node.children[0].bare().name);
    if (type.element != nullptr)
      reach.words.insert({vector_name(*type.element, 1), vector_name(*type.element, type.lanes)});
    if (type.record != nullptr) reach.words.insert(type.record->op);
    if (type.space == "__local") reach.words.insert("local");
    if (node.is("GCCAsmStmt")) reach.words.insert("asm");
    const Format* format = type.element != nullptr ? type.element->format : nullptr;
    const bool is_stated = node.kind.ends_with("Decl") || node.is("CStyleCastExpr") ||
                           node.is("MemberExpr") ||
                           (is_call && node.children[0].bare().name.starts_with("convert_"));
    reach.declares_double = reach.declares_double || (format == &binary64 && is_stated);
    reach.divides_floats = reach.divides_floats || (format != nullptr && node.op.starts_with('/'));
  });
  for (const auto& [name, value] : tree.source.device_macros) reach.conditions.insert(name);
  for (std::string_view rest = tree.expanded.text; !rest.empty();) {
    const std::string_view pragma = after_directive(take_line(rest), "pragma");
    if (pragma.find("FP_CONTRACT") != std::string_view::npos && !pragma.ends_with("OFF"))
      reach.turns_contraction_on = true;
  }
  return reach;
}

}  // namespace clprec
