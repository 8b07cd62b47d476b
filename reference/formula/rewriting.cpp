#include "reference/formula/rewriting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "reference/numbers/characters.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

struct RewritingRule {
  Formula pattern;
  std::string form;
};

/// The known rewritings, and for each that starts with "1 +" or "1 -", its multiples.
const std::vector<RewritingRule>& rewriting_rules() {
  static const std::vector<RewritingRule> rules = [] {
    std::vector<RewritingRule> all;
    for (const auto& [before, after] : known_rewritings()) {
      all.push_back({parse_formula(std::string(before)), std::string(after)});
      if (!before.starts_with("1 + ") && !before.starts_with("1 - ")) continue;
      const std::string sign(before.substr(1, 3));
      const std::string term = "(" + std::string(before.substr(4)) + ")";
      const std::string cured = "(" + std::string(after) + ")";
      all.push_back({parse_formula(fmt::format("Z{}Z * {}", sign, term)), "Z * " + cured});
      all.push_back({parse_formula(fmt::format("0.5{}{} / 2", sign, term)), "0.5 * " + cured});
    }
    return all;
  }();
  return rules;
}

/// Whether two nodes are the same number or operation, whatever their operands.
bool are_same_step(const Node& a, const Node& b) {
  if (a.kind != b.kind || a.symbol.function != b.symbol.function ||
      a.symbol.definition != b.symbol.definition)
    return false;
  if (a.kind == Node::Kind::variable || a.kind == Node::Kind::compare) return a.word == b.word;
  if (a.kind != Node::Kind::literal || a.word == b.word) return true;
  const ParsedNumber x = parse_number(Kind::real, binary64, a.word);
  const ParsedNumber y = parse_number(Kind::real, binary64, b.word);
  return x.exact && y.exact && x.bits == y.bits;
}

/// For each node, the first node that computes the same.
std::vector<std::size_t> first_equals(const Formula& formula) {
  std::vector<std::size_t> firsts;
  for (const Node& node : formula.nodes) {
    const auto is_equal = [&](const Node& other) {
      return std::equal(
                 node.operands.begin(), node.operands.end(), other.operands.begin(),
                 other.operands.end(),
                 [&firsts](std::size_t a, std::size_t b) { return firsts[a] == firsts[b]; }) &&
             are_same_step(node, other);
    };
    firsts.push_back(std::find_if(formula.nodes.begin(), formula.nodes.end(), is_equal) -
                     formula.nodes.begin());
  }
  return firsts;
}

/// One way in which a pattern fits a formula.
struct PatternFit {
  /// The node that each variable of the pattern stands for.
  std::map<char, std::size_t> bound{};
  /// The nodes that the rest of the pattern covers.
  std::vector<std::size_t> covered{};
};

class PatternFitter {
 public:
  explicit PatternFitter(const Formula& formula)
      : formula_(formula), firsts_(first_equals(formula)) {}

  /// Each way to extend `fit` so that the pattern's node `wanted` is the formula's node `place`.
  std::vector<PatternFit> fits(const Formula& pattern, std::size_t wanted, std::size_t place,
                               PatternFit fit) const {
    const Node& model = pattern.nodes[wanted];
    const Node& node = formula_.nodes[place];
    if (model.kind == Node::Kind::variable) {
      if (firsts_[fit.bound.emplace(model.word[0], place).first->second] != firsts_[place])
        return {};
      return {fit};
    }
    if (!are_same_step(model, node)) return {};
    fit.covered.push_back(place);
    if (model.operands.empty()) return {fit};
    if (model.operands.size() == 1) return fits(pattern, model.operands[0], node.operands[0], fit);
    std::vector<PatternFit> all;
    for (std::size_t side = 0; side < (node.word == "+" || node.word == "*" ? 2U : 1U); ++side) {
      for (const PatternFit& half : fits(pattern, model.operands[0], node.operands[side], fit)) {
        for (PatternFit& whole : fits(pattern, model.operands[1], node.operands[1 - side], half))
          all.push_back(std::move(whole));
      }
    }
    return all;
  }

 private:
  const Formula& formula_;
  std::vector<std::size_t> firsts_;
};

std::string filled(std::string_view form, const Formula& formula,
                   const std::map<char, std::size_t>& bound) {
  std::string text;
  for (std::size_t i = 0; i < form.size(); ++i) {
    if (!bound.contains(form[i])) {
      text += form[i];
      continue;
    }
    const Node* node = &formula.nodes[bound.at(form[i])];
    if (text.ends_with("(-") && node->kind == Node::Kind::negate) {
      text.pop_back();
      node = &formula.nodes[node->operands[0]];
    }
    const bool is_argument =
        (text.ends_with('(') || text.ends_with(", ")) && (form[i + 1] == ')' || form[i + 1] == ',');
    const bool is_bare = node->operands.empty() || is_argument ||
                         (node->kind == Node::Kind::call && is_word(node->word[0]));
    text.append(is_bare ? "" : "(")
        .append(formula.text, node->begin, node->end - node->begin)
        .append(is_bare ? "" : ")");
  }
  return text;
}

/// `replacement`, in parentheses unless it can take the place of the node's text as it is.
std::string enclosed_for(const Formula& formula, const Node& old, const std::string& replacement) {
  const std::string_view before = trimmed(std::string_view(formula.text).substr(0, old.begin));
  const std::string_view after = trimmed(std::string_view(formula.text).substr(old.end));
  const bool is_enclosed = (before.empty() || before.ends_with('(') || before.ends_with(';')) &&
                           (after.empty() || after.starts_with(')') || after.starts_with(';'));
  return is_enclosed ? replacement : "(" + replacement + ")";
}

/// The formula with other text for one node. Empty if that changes its variables, or exceeds a
/// limit of the parser.
std::optional<Formula> with_replacement(const Formula& formula, const Node& old,
                                        const std::string& replacement) try {
  Formula rewritten =
      parse_formula(std::string(formula.text).replace(old.begin, old.end - old.begin, replacement));
  const std::vector<std::string>& names = formula.variables;
  if (!std::is_permutation(names.begin(), names.end(), rewritten.variables.begin(),
                           rewritten.variables.end()))
    return std::nullopt;
  for (Node& part : rewritten.nodes) {
    if (part.kind == Node::Kind::variable)
      part.variable = std::find(names.begin(), names.end(), part.word) - names.begin();
  }
  rewritten.variables = names;
  return rewritten;
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

std::vector<Rewriting> rewritings_of(const Formula& formula, std::size_t node, Standard standard) {
  const PatternFitter fitter(formula);
  std::vector<Rewriting> found;
  for (std::size_t top = formula.nodes.size(); top-- > node;) {
    for (const auto& [pattern, form] : rewriting_rules()) {
      const std::vector<PatternFit> fits = fitter.fits(pattern, pattern.result, top, {});
      if (fits.empty() || !std::ranges::contains(fits[0].covered, node)) continue;
      const std::string replacement = enclosed_for(
          formula, formula.nodes[top], filled(spelled_in(standard, form), formula, fits[0].bound));
      if (auto rewritten = with_replacement(formula, formula.nodes[top], replacement))
        found.push_back({formula.text_of(formula.nodes[top]), replacement, std::move(*rewritten)});
    }
  }
  return found;
}

}  // namespace clprec
