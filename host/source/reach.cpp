#include "host/source/reach.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "host/source/tokens.hpp"
#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

class Outline {
 public:
  void add(const std::string& source, bool is_included) {
    Definition current{.is_included = is_included};
    const std::vector<std::string> tokens = tokens_in(source);
    for (auto token = tokens.begin(); token != tokens.end(); ++token) {
      if (*token == "#") {
        const auto end = std::find(token, tokens.end(), end_of_directive);
        add_directive({{token, end}, is_included});
        if ((token = end) == tokens.end()) break;
        continue;
      }
      current.tokens.push_back(*token);
      depth_ += *token == "{" || *token == "(" ? 1 : *token == "}" || *token == ")" ? -1 : 0;
      is_balanced = is_balanced && depth_ >= 0;
      if (depth_ == 1 && *token == "{" && current.tokens.size() > 1)
        is_function_ = token[-1] == ")";
      if (depth_ == 0 && (*token == ";" || (*token == "}" && is_function_))) {
        add_declaration(current);
        current.tokens.clear();
      }
    }
    if (!current.tokens.empty()) add_declaration(current);
    is_balanced = is_balanced && depth_ == 0;
  }

  std::vector<Definition> definitions;
  /// Indices into `definitions`.
  std::multimap<std::string, std::size_t> by_name;
  std::set<std::string> conditions;
  /// The branches of an #if may leave braces unpaired. Then `by_name` cannot be trusted.
  bool is_balanced = true;

 private:
  void add_directive(Definition directive) {
    const std::vector<std::string>& tokens = directive.tokens;
    if (tokens.size() < 3) return;
    if (tokens[1].starts_with("if") || tokens[1] == "elif")
      conditions.insert(tokens.begin() + 2, tokens.end());
    if (tokens[1] != "define") return;
    by_name.emplace(tokens[2], definitions.size());
    definitions.push_back(std::move(directive));
  }

  /// A name that is declared stands outside all brackets, before one of these characters.
  void add_declaration(const Definition& declaration) {
    const std::vector<std::string>& tokens = declaration.tokens;
    int depth = 0;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
      depth += tokens[i] == "{" || tokens[i] == "("   ? 1
               : tokens[i] == "}" || tokens[i] == ")" ? -1
                                                      : 0;
      const bool is_declared = tokens[i + 1].find_first_of("(;=[,{") == 0 ||
                               (tokens[i + 1] == "__attribute__" && tokens[0] == "typedef");
      if (depth == 0 && is_declared && is_word(tokens[i][0]) && tokens[i] != "__attribute__")
        by_name.emplace(tokens[i], definitions.size());
    }
    definitions.push_back(declaration);
  }

  int depth_ = 0;
  bool is_function_ = false;
};

/// The indices of the definitions that `kernel` uses, directly or not.
std::set<std::size_t> used_by(const std::string& kernel, const Outline& outline) {
  std::set<std::size_t> used;
  std::vector<std::string> names{kernel};
  // A macro that is called outside any function may define anything.
  for (auto entry = outline.by_name.begin(); entry != outline.by_name.end(); ++entry) {
    const auto [first, last] = outline.by_name.equal_range(entry->first);
    const auto is_macro = [&outline](const auto& other) {
      return outline.definitions[other.second].is_macro();
    };
    if (!is_macro(*entry) && std::any_of(first, last, is_macro)) names.push_back(entry->first);
  }
  while (!names.empty()) {
    auto [entry, last] = outline.by_name.equal_range(names.back());
    names.pop_back();
    for (; entry != last; ++entry) {
      const std::vector<std::string>& tokens = outline.definitions[entry->second].tokens;
      if (used.insert(entry->second).second)
        names.insert(names.end(), tokens.begin(), tokens.end());
    }
  }
  return used;
}

bool pastes_tokens(const Definition& definition) {
  const std::array<std::string, 2> paste{"#", "#"};
  return std::search(definition.tokens.begin(), definition.tokens.end(), paste.begin(),
                     paste.end()) != definition.tokens.end();
}

}  // namespace

std::string Reach::word_starting(std::initializer_list<std::string_view> starts) const {
  for (const std::string_view start : starts) {
    const auto word = words.lower_bound(std::string(start));
    if (word != words.end() && word->starts_with(start)) return *word;
  }
  return "";
}

bool Reach::uses_type(std::string_view scalar) const {
  return std::any_of(words.begin(), words.end(),
                     [scalar](const std::string& word) { return is_type_of(word, scalar); });
}

Reach reach_of(const std::string& kernel, const std::string& source,
               const std::vector<std::string>& included) {
  Outline outline;
  outline.add(source, false);
  for (const std::string& text : included) outline.add(text, true);
  const std::set<std::size_t> used = used_by(kernel, outline);
  Reach reach{.conditions = outline.conditions};
  reach.is_complete = std::none_of(used.begin(), used.end(), [&outline](std::size_t i) {
    return pastes_tokens(outline.definitions[i]);
  });
  const bool takes_all =
      !reach.is_complete || !outline.is_balanced || !outline.by_name.contains(kernel);
  for (std::size_t i = 0; i < outline.definitions.size(); ++i) {
    if (!takes_all && !used.contains(i)) continue;
    const Definition& definition = reach.definitions.emplace_back(outline.definitions[i]);
    reach.words.insert(definition.tokens.begin(), definition.tokens.end());
  }
  return reach;
}

}  // namespace clprec
