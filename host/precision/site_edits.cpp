#include "host/precision/site_edits.hpp"

#include <fmt/format.h>

#include "host/precision/built_ins.hpp"

namespace clprec {
namespace {

/// In `float a = 1, b = 2;` each variable counts as a statement, and that of b starts at its name.
std::size_t start_of_statement(const std::string& text, const SyntaxNode& statement) {
  if (!statement.is("VarDecl")) return statement.begin;
  const std::size_t comma = text.find(',', statement.begin);
  return comma < statement.name_begin ? statement.name_begin : statement.begin;
}

/// Whether the text of an lvalue may simply be written twice.
bool can_repeat(const SyntaxNode& place) {
  bool is_plain = true;
  place.visit([&](const SyntaxNode& part) {
    const bool has_effect = part.is("CallExpr") || part.is("CompoundAssignOperator") ||
                            part.is("StmtExpr") || part.op == "=" || part.op == "++" ||
                            part.op == "--";
    const bool is_edited = part.is("CStyleCastExpr") || part.is("UnaryExprOrTypeTraitExpr") ||
                           part.is("FloatingLiteral") ||
                           (part.is("ImplicitCastExpr") && part.type->is_real());
    is_plain = is_plain && !has_effect && !is_edited;
  });
  return is_plain;
}

}  // namespace

StatementPlace place_of(const SyntaxTree& tree, const SyntaxNode& function,
                        const SyntaxNode& statement) {
  const std::string& text = tree.expanded.text;
  const std::size_t start = start_of_statement(text, statement);
  const bool is_on_one_line = tree.line_of(function) == tree.expanded.line_at(function.end - 1);
  return {tree.expanded.line_at(start), is_on_one_line ? start - text.rfind('\n', start) : 0};
}

void add_site_parameter(const SyntaxTree& tree, const SyntaxNode& function,
                        const std::string& parameter, Edits& edits) {
  // PoCL 3.1 can give all work-groups the same local array, if that goes to a static function.
  // A function that returns a pointer stays static: retyping may replace its whole head, and the
  // two edits would overlap.
  const std::size_t keyword = tree.expanded.text.find("static", function.begin);
  if (function.is_static && !function.type->inner && keyword < function.name_begin)
    edits.replace(keyword, keyword + std::string_view("static").size(), "");
  add_first_parameter(tree, function, parameter, edits);
}

void add_site_argument(const SyntaxTree& tree, const SyntaxNode& call, const std::string& name,
                       const std::string& argument, Edits& edits) {
  edits.replace(call.begin, tree.expanded.text.find('(', call.children[0].end) + 1,
                fmt::format("{}({}{}", name, argument, call.children.size() > 1 ? ", " : ""));
}

void list_operands(const SyntaxNode& node, const std::vector<const SyntaxNode*>& operands,
                   Edits& edits) {
  if (node.begin != operands.front()->begin)
    edits.replace(node.begin, operands.front()->begin, " ");
  for (std::size_t i = 1; i < operands.size(); ++i)
    edits.replace(operands[i - 1]->end, operands[i]->begin, ", ");
  if (node.end != operands.back()->end) edits.replace(operands.back()->end, node.end, " ");
}

std::vector<const SyntaxNode*> addresses_of(std::span<const SyntaxNode> nodes) {
  std::vector<const SyntaxNode*> addresses;
  for (const SyntaxNode& node : nodes) addresses.push_back(&node);
  return addresses;
}

void rewrite_update(const SyntaxTree& tree, const SyntaxNode& node, const UpdateText& text,
                    Edits& edits) {
  const SyntaxNode& place = node.children.at(0);
  const bool has_operand = node.children.size() == 2;
  const auto assignment = [&text](std::string_view target) {
    return fmt::format(" = {}{}{}", text.before, target, text.between);
  };
  if (has_operand && can_repeat(place)) {
    edits.replace(place.end, node.children[1].begin, assignment(tree.text_of(place)));
    return edits.wrap(node, "", text.after);
  }
  // A vector's lanes have no address, so the pointer is to the whole vector.
  const SyntaxNode* whole = &place;
  while (whole->is("ExtVectorElementExpr") && whole->children[0].type->is_real())
    whole = whole->children.data();
  const std::string pointer = fmt::format("clprec_at{}", node.end);
  const std::string target = fmt::format(
      "(*{}){}", pointer, tree.expanded.text.substr(whole->end, place.end - whole->end));
  const SourceType address{.form = SourceType::Form::pointer, .inner = whole->type};
  if (node.begin != place.begin) edits.replace(node.begin, place.begin, " ");
  const int lanes = place.type->lanes;
  const std::string old =
      fmt::format("const {} clprec_old = {}{}); ", vector_name(*text.value, lanes),
                  conversion_to(*text.value, lanes), target);
  edits.replace(whole->end, has_operand ? node.children[1].begin : node.end, "");
  edits.wrap(*whole, "",
             fmt::format("); {}{}{}", node.is_postfix ? old : "", target, assignment(target)));
  edits.wrap(node, fmt::format("({{ {} = &(", declaration_text(address, pointer, text.stored)),
             fmt::format("{}{}; {} }})", has_operand ? "" : "1", text.after,
                         node.is_postfix ? "clprec_old;" : ""));
}

}  // namespace clprec
