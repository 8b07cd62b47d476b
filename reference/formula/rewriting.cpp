#include "reference/formula/rewriting.hpp"

#include <algorithm>
#include <map>

#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// Binds each variable of `pattern` to a node of `formula`.
bool matches(const Formula& pattern, std::size_t wanted, const Formula& formula, std::size_t place,
             std::map<char, std::size_t>& bound) {
  const Node& model = pattern.nodes[wanted];
  const Node& node = formula.nodes[place];
  if (model.kind == Node::Kind::variable)
    return bound.emplace(model.word[0], place).first->second == place;
  if (model.kind != node.kind || model.symbol.function != node.symbol.function ||
      model.symbol.definition != node.symbol.definition)
    return false;
  if (model.kind == Node::Kind::literal) {
    const ParsedNumber number = parse_number(Kind::real, binary64, node.word);
    return number.exact && number.bits == parse_number(Kind::real, binary64, model.word).bits;
  }
  for (std::size_t i = 0; i < model.operands.size(); ++i) {
    if (!matches(pattern, model.operands[i], formula, node.operands[i], bound)) return false;
  }
  return true;
}

std::string filled(std::string_view form, const Formula& formula,
                   const std::map<char, std::size_t>& bound) {
  std::string text;
  for (std::size_t i = 0; i < form.size(); ++i) {
    if (!bound.contains(form[i])) {
      text += form[i];
      continue;
    }
    const Node& node = formula.nodes[bound.at(form[i])];
    const bool is_bare =
        node.operands.empty() || (i > 0 && form[i - 1] == '(' && form[i + 1] == ')');
    text.append(is_bare ? "" : "(")
        .append(formula.text, node.begin, node.end - node.begin)
        .append(is_bare ? "" : ")");
  }
  return text;
}

}  // namespace

std::optional<Rewriting> rewriting_at(const Formula& formula, std::size_t node) {
  for (const auto& [before, after] : known_rewritings()) {
    const Formula pattern = parse_formula(std::string(before));
    std::map<char, std::size_t> bound;
    if (!matches(pattern, pattern.result, formula, node, bound)) continue;
    const std::string replacement = filled(after, formula, bound);
    const Node& old = formula.nodes[node];
    try {
      Formula rewritten =
          parse_formula(std::string(formula.text)
                            .replace(old.begin, old.end - old.begin, "(" + replacement + ")"));
      if (rewritten.variables.size() != formula.variables.size()) continue;
      for (Node& part : rewritten.nodes) {
        if (part.kind == Node::Kind::variable)
          part.variable = std::find(formula.variables.begin(), formula.variables.end(), part.word) -
                          formula.variables.begin();
      }
      if (!std::is_permutation(formula.variables.begin(), formula.variables.end(),
                               rewritten.variables.begin()))
        continue;
      rewritten.variables = formula.variables;
      return Rewriting{replacement, std::move(rewritten)};
    } catch (const InputError&) {
      continue;  // The rewritten formula exceeds a limit of the parser.
    }
  }
  return std::nullopt;
}

}  // namespace clprec
