#include "host/source/edits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/carriers.hpp"
#include "host/source/clang.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

bool is_declaration(const SyntaxNode& node) {
  return node.end != 0 && !node.is_implicit &&
         (node.is("VarDecl") || node.is("FieldDecl") || node.is("ParmVarDecl") ||
          node.is("FunctionDecl"));
}

/// Replaces the word that names the base type. False if a typedef hides a pointer or an array.
bool replace_specifier(const SyntaxTree& tree, const SyntaxNode& node, const Element& element,
                       Edits& edits) {
  const std::string& text = tree.expanded.text;
  const SourceType& base = node.type->base();
  if (base.name.empty()) return false;
  const std::size_t limit = node.name.empty() ? node.end : node.name_begin;
  for (std::size_t at = text.find(base.name, node.begin); at < limit;
       at = text.find(base.name, at + 1)) {
    if ((at != 0 && is_word(text[at - 1])) || is_word(text[at + base.name.size()])) continue;
    edits.replace(at, at + base.name.size(), vector_name(element, base.lanes));
    return true;
  }
  return false;
}

/// Where the text that gives a declaration its type and name ends.
std::size_t declarator_end(const SyntaxTree& tree, const SyntaxNode& node) {
  if (node.is("FunctionDecl")) return node.name_begin;
  const SyntaxNode* value = node.initializer();
  return value != nullptr ? tree.expanded.text.rfind('=', value->begin) : node.end;
}

void retype_group(const SyntaxTree& tree, std::span<const SyntaxNode> group,
                  const ElementChoice& choice, Edits& edits) {
  const auto element_of = [&choice](const SyntaxNode& node) {
    const Element* chosen = choice(node);
    const Element* own = node.type->base().element;
    if (chosen != nullptr && chosen->format != nullptr && node.carrier != 0)
      chosen = carrier_element(*own, *chosen);
    return chosen != nullptr ? chosen : own;
  };
  const SyntaxNode& first = group.front();
  const Element* native = first.type->base().element;
  if (std::all_of(group.begin(), group.end(),
                  [&](const auto& n) { return element_of(n) == native; }))
    return;
  // If a typedef hides the base type, each declarator must be written anew.
  Edits trial;
  const bool is_hidden = !replace_specifier(tree, first, *element_of(first), trial);
  if (!is_hidden && element_of(first) != native)
    replace_specifier(tree, first, *element_of(first), edits);
  for (std::size_t i = is_hidden ? 0 : 1; i < group.size(); ++i) {
    const SyntaxNode& node = group[i];
    const std::size_t start = i == 0 ? node.begin : tree.expanded.text.rfind(',', node.name_begin);
    const std::string lead =
        fmt::format("{}{}", i == 0 ? "" : "; ", node.is_static ? "static " : "");
    if (is_hidden) {
      const std::string name = node.is("FunctionDecl") ? "" : node.name;
      edits.replace(start, declarator_end(tree, node),
                    lead + declaration_text(*node.type, name, element_of(node)) + " ");
    } else if (element_of(node) != element_of(group[i - 1])) {
      const bool has_blank = tree.expanded.text[start + 1] == ' ';
      edits.replace(start, start + 1,
                    lead + declaration_text(node.type->base(), "", element_of(node)) +
                        (has_blank ? "" : " "));
    }
  }
}

}  // namespace

void Edits::replace(std::size_t begin, std::size_t end, std::string text) {
  edits_.push_back({begin, end, std::move(text)});
}

void Edits::wrap(const SyntaxNode& node, std::string before, std::string after) {
  if (!before.empty()) openings_.push_back({node.begin, node.begin, std::move(before)});
  if (!after.empty()) edits_.push_back({node.end, node.end, std::move(after), true});
}

std::vector<Edit> Edits::sorted() const {
  // Edits at the same offset go in this order: the ends of wrappings, other insertions, the starts
  // of wrappings from the outermost, and a replacement.
  std::multimap<std::pair<std::size_t, int>, const Edit*> order;
  for (const Edit& edit : edits_)
    order.emplace(std::pair(edit.begin, edit.closes ? 0 : edit.begin == edit.end ? 1 : 3), &edit);
  std::for_each(openings_.rbegin(), openings_.rend(),
                [&order](const Edit& edit) { order.emplace(std::pair(edit.begin, 2), &edit); });
  std::vector<Edit> all;
  all.reserve(order.size());
  for (const auto& [place, edit] : order) all.push_back(*edit);
  return all;
}

std::string Edits::applied_to(std::string_view text) const {
  return edited(text, 0, text.size(), sorted());
}

std::string edited(std::string_view text, std::size_t begin, std::size_t end,
                   std::span<const Edit> edits) {
  std::string result;
  for (const Edit& edit : edits) {
    if (edit.begin < begin || edit.end < edit.begin || edit.end > end)
      throw ClangFailure(
          fmt::format("clprec cannot rewrite '{}': two of its changes overlap",
                      first_line(text.substr(std::min(edit.begin, text.size()), 60))));
    result.append(text.substr(begin, edit.begin - begin));
    if (!result.empty() && is_word(result.back()) && is_word(edit.text[0])) result += ' ';
    result += edit.text;
    begin = edit.end;
  }
  return result.append(text.substr(begin, end - begin));
}

void retype_declarations(const SyntaxTree& tree, const std::vector<SyntaxNode>& nodes,
                         const ElementChoice& choice, Edits& edits) {
  for (auto first = nodes.begin(); first != nodes.end();) {
    const auto last = std::find_if(first + 1, nodes.end(), [&first](const SyntaxNode& node) {
      return node.kind != first->kind || node.begin != first->begin;
    });
    if (is_declaration(*first) && first->type->base().element != nullptr)
      retype_group(tree, {first, last}, choice, edits);
    first = last;
  }
}

void retype_cast(const SyntaxTree& tree, const SyntaxNode& cast, const Element& element,
                 Edits& edits) {
  const std::string& text = tree.expanded.text;
  std::size_t close = cast.begin;
  for (int depth = 1; depth > 0;) {
    close = text.find_first_of("()", close + 1);
    depth += text.at(close) == '(' ? 1 : -1;
  }
  edits.replace(cast.begin + 1, close, declaration_text(*cast.type, "", &element));
}

void add_first_parameter(const SyntaxTree& tree, const SyntaxNode& function,
                         const std::string& parameter, Edits& edits) {
  const std::string& text = tree.expanded.text;
  const std::size_t open = text.find('(', function.name_begin) + 1;
  if (function.child("ParmVarDecl") != nullptr) return edits.insert(open, parameter + ", ");
  edits.replace(open, text.find(')', open), parameter);
}

}  // namespace clprec
