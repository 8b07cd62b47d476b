#include "host/source/linking.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/clang.hpp"
#include "host/source/tokens.hpp"

namespace clprec {
namespace {

/// The tokens from `first` to before `last`: one declaration at file scope, to its `;` or `}`.
struct TokenRange {
  std::size_t first;
  std::size_t last;
};

/// What a unit defines at file scope. The name of a struct, union or enum starts with "tag ".
class UnitScope {
 public:
  explicit UnitScope(const SyntaxTree& tree)
      : tokens(preprocessed_tokens(tree.expanded.text)), text_(tree.expanded.text) {
    split(tree);
    for (const SyntaxNode& node : tree.declarations) {
      if (node.kind.empty() || node.end == 0) continue;
      find_locals(node);
      if (node.is("FunctionDecl")) {
        if (tree.definition(node.id) == &node) add_object(node);
      } else {
        node.is("VarDecl") ? add_object(node) : add_types(node);
      }
    }
  }

  /// The name at file scope that a token may stand for. Empty if it is a member or a local.
  std::string name_at(std::size_t token) const {
    const std::string_view before = token > 0 ? tokens[token - 1] : "";
    const bool follows_arrow = before == ">" && token > 1 && tokens[token - 2] == "-";
    if (before == "." || follows_arrow || locals_.contains(offset_in(text_, tokens[token])))
      return "";
    const bool is_tag = before == "struct" || before == "union" || before == "enum";
    return (is_tag ? "tag " : "") + std::string(tokens[token]);
  }

  /// A text that is equal in two units if they define a private name alike, and all that it needs.
  std::string meaning_of(const std::string& name) const {
    std::map<std::string, std::string> texts;
    for (std::vector<std::string> open{name}; !open.empty();) {
      const auto [entry, is_new] = texts.try_emplace(open.back());
      open.pop_back();
      if (!is_new) continue;
      for (const std::size_t part : private_names.at(entry->first)) {
        if (with_state_.contains(part)) entry->second += fmt::format("{}", fmt::ptr(this));
        for (std::size_t t = parts[part].first; t < parts[part].last; ++t) {
          entry->second.append(tokens[t]).append(" ");
          if (private_names.contains(name_at(t))) open.push_back(name_at(t));
        }
      }
    }
    std::string all = name;
    for (const auto& [used, text] : texts) all += "\n" + text;
    return all;
  }

  std::vector<std::string_view> tokens;
  std::vector<TokenRange> parts;
  /// The names that other units cannot see, each with the parts that define it.
  std::map<std::string, std::set<std::size_t>> private_names;
  std::set<std::string> public_names;

 private:
  void split(const SyntaxTree& tree) {
    std::set<std::size_t> body_ends;
    for (const SyntaxNode& node : tree.declarations) {
      if (tree.definition(node.id) == &node) body_ends.insert(node.end - 1);
    }
    int depth = 0;
    for (std::size_t t = 0, first = 0; t < tokens.size(); ++t) {
      depth += tokens[t] == "{" ? 1 : tokens[t] == "}" ? -1 : 0;
      if (depth == 0 && (tokens[t] == ";" || body_ends.contains(offset_in(text_, tokens[t]))))
        parts.push_back({std::exchange(first, t + 1), t + 1});
    }
  }

  std::size_t part_of(const SyntaxNode& node) const {
    return std::partition_point(parts.begin(), parts.end() - 1,
                                [&](const TokenRange& part) {
                                  return offset_in(text_, tokens[part.last - 1]) < node.name_begin;
                                }) -
           parts.begin();
  }

  void find_locals(const SyntaxNode& top) {
    std::set<std::uint64_t> ids;
    top.visit([&](const SyntaxNode& node) {
      const bool is_local = node.is("VarDecl") || node.is("ParmVarDecl") || node.is("FieldDecl");
      if (is_local && &node != &top && !node.name.empty()) {
        ids.insert(node.id);
        locals_.insert(node.name_begin);
      }
      if (node.is("DeclRefExpr") && ids.contains(node.target)) locals_.insert(node.begin);
      const SourceType& item = node.type->item();
      if (node.is("VarDecl") && item.space == "__global" && !item.is_const)
        with_state_.insert(part_of(top));
    });
  }

  /// Adds a variable, or the definition of a function.
  void add_object(const SyntaxNode& node) {
    const auto [first, last] = parts[part_of(node)];
    const auto says = [this, first = first, last = last](std::string_view word) {
      const auto end = std::find(tokens.begin() + first, tokens.begin() + last, "{");
      return std::find(tokens.begin() + first, end, word) != end;
    };
    if (node.is_static || says("inline") || says("__inline") || says("__inline__")) {
      private_names[node.name].insert(part_of(node));
    } else if (!says("extern") || node.is_defined || node.is("FunctionDecl")) {
      public_names.insert(node.name);
    }
  }

  void add_types(const SyntaxNode& top) {
    top.visit([&](const SyntaxNode& node) {
      const bool is_tag = (node.is("RecordDecl") && node.is_defined) || node.is("EnumDecl");
      if (!node.name.empty() && (is_tag || node.is("TypedefDecl") || node.is("EnumConstantDecl")))
        private_names[(is_tag ? "tag " : "") + node.name].insert(part_of(top));
    });
  }

  std::string_view text_;
  /// The offsets of the words that name a member, a parameter or a local variable.
  std::set<std::size_t> locals_;
  /// The parts that define a variable which can change, so that each unit needs its own.
  std::set<std::size_t> with_state_;
};

/// Adds one unit after another to the joined text.
class UnitJoiner {
 public:
  explicit UnitJoiner(const std::deque<SyntaxTree>& units) {
    for (const SyntaxTree& unit : units) {
      const UnitScope& scope = scopes_.emplace_back(unit);
      taken_.insert(scope.public_names.begin(), scope.public_names.end());
      words_.insert(scope.tokens.begin(), scope.tokens.end());
    }
  }

  /// Returns the unit's part of the joined text.
  std::string add(std::size_t unit, std::string_view text) {
    const UnitScope& scope = scopes_[unit];
    std::map<std::string, std::string> new_names;
    std::map<std::size_t, std::size_t> repeated;
    for (const auto& [name, parts] : scope.private_names) {
      const auto [entry, is_new] = definitions_.try_emplace(scope.meaning_of(name));
      Definition& definition = entry->second;
      if (is_new) definition = {unit, parts, new_name(name, unit)};
      if (!definition.new_name.empty()) new_names[name] = definition.new_name;
      auto earlier = definition.parts.begin();
      for (auto part = parts.begin(); !is_new && part != parts.end(); ++part, ++earlier)
        repeated[*part] = places[definition.unit][scopes_[definition.unit].parts[*earlier].first];
    }
    Edits edits;
    std::vector<std::size_t>& own = places.emplace_back();
    for (std::size_t p = 0; p < scope.parts.size(); ++p) {
      const auto [first, last] = scope.parts[p];
      for (std::size_t t = first; t < last; ++t) {
        const std::size_t begin = offset_in(text, scope.tokens[t]);
        own.push_back(repeated.contains(p) ? repeated[p] + t - first : count_++);
        if (repeated.contains(p) || new_names.contains(scope.name_at(t)))
          edits.replace(begin, begin + scope.tokens[t].size(),
                        repeated.contains(p) ? "" : new_names[scope.name_at(t)]);
      }
    }
    return edits.applied_to(text);
  }

  std::vector<std::vector<std::size_t>> places;
  std::map<std::string, std::string, std::less<>> old_names;

 private:
  struct Definition {
    std::size_t unit;
    std::set<std::size_t> parts;
    /// Empty if it keeps its name.
    std::string new_name;
  };

  /// Empty if the name is still free.
  std::string new_name(const std::string& name, std::size_t unit) {
    if (taken_.insert(name).second) return "";
    const std::string word = name.substr(name.find(' ') + 1);
    std::string changed = fmt::format("{}_{}", word, unit + 1);
    while (words_.contains(changed)) changed += '_';
    old_names[changed] = word;
    return changed;
  }

  std::deque<UnitScope> scopes_;
  std::set<std::string> taken_;
  std::set<std::string_view> words_;
  /// The first definition of each meaning.
  std::map<std::string, Definition> definitions_;
  /// The number of tokens in the joined text.
  std::size_t count_ = 0;
};

/// The tokens that an edit replaces. For an insertion, the empty range before the next token.
TokenRange tokens_under(const Edit& edit, std::string_view text,
                        const std::vector<std::string_view>& tokens) {
  const auto next_from = [&](std::size_t offset) -> std::size_t {
    const auto next = std::partition_point(tokens.begin(), tokens.end(), [&](std::string_view t) {
      return offset_in(text, t) < offset;
    });
    if (next != tokens.begin() && offset_in(text, next[-1]) + next[-1].size() > offset)
      throw ClangFailure("a change lies within a token");
    return next - tokens.begin();
  };
  return {next_from(edit.begin), next_from(edit.end)};
}

}  // namespace

LinkedUnits::LinkedUnits(const std::vector<UserSource>& sources) {
  for (const UserSource& source : sources) units.emplace_back(source);
  UnitJoiner joiner(units);
  for (std::size_t u = 0; u < units.size(); ++u) {
    // A unit's pragma ends with the unit.
    if (!contraction_pragmas(text).empty()) text += "#pragma OPENCL FP_CONTRACT DEFAULT\n";
    text += joiner.add(u, units[u].expanded.text);
  }
  places_ = std::move(joiner.places);
  old_names_ = std::move(joiner.old_names);
}

std::vector<Edit> LinkedUnits::edits_of(std::size_t unit, std::string_view expanded,
                                        const Edits& edits) const {
  const std::string_view text_of_unit = units[unit].expanded.text;
  const std::vector<std::string_view> joined = preprocessed_tokens(expanded);
  const std::vector<std::string_view> own = preprocessed_tokens(text_of_unit);
  std::multimap<std::size_t, std::size_t> own_by_place;
  for (std::size_t t = 0; t < places_[unit].size(); ++t) own_by_place.emplace(places_[unit][t], t);
  const auto end_of = [&](std::size_t t) {
    return offset_in(text_of_unit, own.at(t)) + own[t].size();
  };
  std::vector<Edit> carried;
  for (const Edit& edit : edits.sorted()) {
    const auto [first, last] = tokens_under(edit, expanded, joined);
    const bool appends = first == last && edit.closes;
    for (auto [at, end] = own_by_place.equal_range(appends ? first - 1 : first); at != end; ++at) {
      const std::size_t t = at->second;
      const std::size_t begin = appends ? end_of(t) : offset_in(text_of_unit, own[t]);
      carried.push_back({begin, first == last ? begin : end_of(t + last - first - 1),
                         with_old_names(edit.text), edit.closes});
    }
  }
  std::stable_sort(carried.begin(), carried.end(),
                   [](const Edit& a, const Edit& b) { return a.begin < b.begin; });
  return carried;
}

std::string LinkedUnits::with_old_names(std::string_view code) const {
  Edits edits;
  for (const std::string_view token : preprocessed_tokens(code)) {
    if (const auto old = old_names_.find(token); old != old_names_.end())
      edits.replace(offset_in(code, token), offset_in(code, token) + token.size(), old->second);
  }
  return edits.applied_to(code);
}

}  // namespace clprec
