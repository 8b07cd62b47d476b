#include "host/source/types.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/syntax.hpp"
#include "reference/numbers/characters.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

using Form = SourceType::Form;

/// Removes the text up to the parenthesis that closes the first, and returns it.
std::string_view take_parentheses(std::string_view& text) {
  std::size_t end = text.find('(');
  for (int depth = 0; end < text.size();) {
    depth += text[end] == '(' ? 1 : text[end] == ')' ? -1 : 0;
    ++end;
    if (depth == 0) break;
  }
  const std::string_view taken = text.substr(0, end);
  text = trimmed(text.substr(taken.size()));
  return taken;
}

/// Removes the leading words from `text`, and puts the qualifiers among them into `type`. Returns
/// the other words.
std::string take_words(std::string_view& text, SourceType& type) {
  std::string name;
  for (text = trimmed(text); !text.empty();) {
    if (text.starts_with("__attribute__")) {
      constexpr std::string_view vector = "__attribute__((ext_vector_type(";
      const std::string attribute(take_parentheses(text));
      if (attribute.starts_with(vector)) type.lanes = std::atoi(&attribute[vector.size()]);
    } else if (text.starts_with("(unnamed") || text.starts_with("(anonymous")) {
      // An unnamed record is known by its place in the source, since Clang words the rest of its
      // name in several ways.
      const std::string_view unnamed = take_parentheses(text);
      name = unnamed.substr(unnamed.find(" at "));
    } else if (text.starts_with("::")) {
      text.remove_prefix(2);
    } else if (is_word(text[0])) {
      const std::string word(text.begin(), std::find_if_not(text.begin(), text.end(), is_word));
      text = trimmed(text.substr(word.size()));
      if (word == "const") {
        type.is_const = true;
      } else if (word == "volatile") {
        type.is_volatile = true;
      } else if (word == "restrict" || word == "__restrict") {
        type.is_restrict = true;
      } else if (word == "__global" || word == "__local" || word == "__constant" ||
                 word == "__private" || word == "__generic") {
        type.space = word;
      } else {
        name += (name.empty() ? "" : " ") + word;
      }
    } else {
      break;
    }
  }
  return name;
}

/// Adds `qualifiers` to a type. Those of an array go to its items.
SourceType qualified(SourceType type, const SourceType& qualifiers) {
  if (type.form == Form::array) {
    type.inner = std::make_shared<SourceType>(qualified(*type.inner, qualifiers));
    return type;
  }
  type.is_const = type.is_const || qualifiers.is_const;
  type.is_volatile = type.is_volatile || qualifiers.is_volatile;
  type.is_restrict = type.is_restrict || qualifiers.is_restrict;
  if (!qualifiers.space.empty()) type.space = qualifiers.space;
  type.lanes = std::max(type.lanes, qualifiers.lanes);
  return type;
}

/// Clears the name of the base type, which does not appear in a declaration that uses a typedef of
/// a pointer or an array.
void forget_base_name(SourceType& type) {
  if (type.form == Form::number) type.name.clear();
  if (!type.inner) return;
  SourceType inner = *type.inner;
  forget_base_name(inner);
  type.inner = std::make_shared<SourceType>(inner);
}

/// Applies an abstract declarator, such as "*const (*)[4]", to `type`.
SourceType declared(SourceType type, std::string_view text) {
  while (text.starts_with('*')) {
    text.remove_prefix(1);
    type = {.form = Form::pointer, .inner = std::make_shared<SourceType>(type)};
    take_words(text, type);
  }
  const std::string_view nested = text.starts_with("(*") ? take_parentheses(text) : "";
  std::vector<std::size_t> counts;
  for (; text.starts_with('['); text = text.substr(std::min(text.find(']'), text.size() - 1) + 1))
    counts.push_back(std::strtoull(text.data() + 1, nullptr, 10));
  for (; !counts.empty(); counts.pop_back())
    type = {
        .form = Form::array, .inner = std::make_shared<SourceType>(type), .count = counts.back()};
  return nested.empty() ? type : declared(type, nested.substr(1, nested.size() - 2));
}

std::string qualifiers_text(const SourceType& type, bool is_pointed_to) {
  // The generic space is always implied, and not every compiler has it. Older ones reject a stated
  // private space in some places where it is implied.
  const bool has_space = !type.space.empty() && type.space != "__generic" &&
                         (is_pointed_to || type.space != "__private");
  return fmt::format("{}{}{}{}", has_space ? type.space + " " : "", type.is_const ? "const " : "",
                     type.is_volatile ? "volatile " : "", type.is_restrict ? "restrict " : "");
}

}  // namespace

std::string vector_name(const Element& element, int lanes) {
  return lanes == 1 ? std::string(element.name) : fmt::format("{}{}", element.name, lanes);
}

std::string declaration_text(const SourceType& type, const std::string& name,
                             const Element* element) {
  std::string text = name;
  bool is_pointed_to = false;
  const SourceType* part = &type;
  for (; part->inner; part = part->inner.get()) {
    if (part->form == Form::pointer) {
      text = fmt::format("*{}{}", qualifiers_text(*part, is_pointed_to), text);
      is_pointed_to = true;
    } else {
      text = fmt::format("{}[{}]", text.starts_with('*') ? fmt::format("({})", text) : text,
                         part->count == 0 ? "" : std::to_string(part->count));
    }
  }
  return std::string(trimmed(
      fmt::format("{}{} {}", qualifiers_text(*part, is_pointed_to),
                  part->form == Form::number
                      ? vector_name(element != nullptr ? *element : *part->element, part->lanes)
                      : part->name,
                  text)));
}

SourceType TypeScope::named(const std::string& name) {
  if (const auto meaning = typedefs_.find(name); meaning != typedefs_.end()) {
    // The typedef is taken out while it is parsed, since its text may be its own name.
    const std::string text = typedefs_.extract(meaning).mapped();
    SourceType type = *parse(text);
    typedefs_[name] = text;
    type.inner ? forget_base_name(type) : void(type.name = name);
    return type;
  }
  std::string number = name == "signed char" ? "char" : name;
  // From version 22, Clang names the types of sizeof and of a difference of pointers.
  if (name == "__size_t" || name == "__ptrdiff_t") number = name == "__size_t" ? "ulong" : "long";
  if (number.starts_with("unsigned ")) number.replace(1, 8, "");
  if (const Element* element = find_element(number))
    return {.form = Form::number, .element = element, .name = name};
  const bool is_record =
      name.starts_with("struct ") || name.starts_with("union ") || name.starts_with(" at ");
  if (is_record && unnamed_ != nullptr && !records_.contains(name))
    records_[name] = std::exchange(unnamed_, nullptr);
  if (records_.contains(name))
    return {.form = Form::record, .record = records_[name], .name = name};
  return {.form = is_record ? Form::record : Form::other,
          .name = name,
          .is_enumeration = name.starts_with("enum ")};
}

TypePointer TypeScope::parse(const std::string& text) {
  if (const auto known = parsed_.find(text); known != parsed_.end()) return known->second;
  std::string_view rest = text;
  SourceType qualifiers;
  const std::string name = take_words(rest, qualifiers);
  return parsed_[text] =
             std::make_shared<SourceType>(declared(qualified(named(name), qualifiers), rest));
}

void TypeScope::add_typedef(const std::string& name, const std::string& text) {
  // Clang calls an unnamed record by its typedef, with or without "struct".
  if (text == name && unnamed_ != nullptr) records_[name] = std::exchange(unnamed_, nullptr);
  parse(text);
  typedefs_[name] = text;
  parsed_.clear();
}

void TypeScope::add_record(const SyntaxNode& declaration) {
  if (declaration.name.empty()) {
    unnamed_ = &declaration;
  } else {
    records_[fmt::format("{} {}", declaration.op, declaration.name)] = &declaration;
  }
  parsed_.clear();
}

}  // namespace clprec
