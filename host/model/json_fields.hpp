// Structs to and from JSON. A type's fields are listed once, by a function `fields(value, field)`
// that calls field(name, member) for each. Reading and writing both follow that list.
// The list of a type that is only written may also pass computed values.
#pragma once

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <nlohmann/json.hpp>
#include <optional>

#include "reference/numbers/text.hpp"

/// Defines `fields` for a type whose members all have the same names in JSON.
#define CLPREC_FIELDS(Type, ...) \
  void fields(Type& v, auto field) { CLPREC_MEMBERS(__VA_ARGS__); }
/// In the body of `fields(v, field)`: lists some members of `v` under their own names.
#define CLPREC_MEMBERS(...) \
  BOOST_PP_SEQ_FOR_EACH(CLPREC_ONE_FIELD, v, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))
#define CLPREC_ONE_FIELD(unused, value, member) field(BOOST_PP_STRINGIZE(member), (value).member);

namespace clprec {

using Json = nlohmann::ordered_json;

/// Compact, with bytes that are not UTF-8 replaced: drivers' text can hold anything.
std::string dump(const Json& json);

/// Throws Json::exception.
Json parse_json(std::string_view text);

/// An error's text, without nlohmann's code for it and cut to 200 characters.
std::string message_of(const Json::exception& error);

/// Does what object[name] does. That copies all the members each time that the object grows, and
/// this moves them.
Json& member_of(Json& object, const std::string& name);

/// One object with the members of `first`, and then those of `rest`.
Json followed_by(Json first, const Json& rest);

/// A whole document: `body` after the format and version, with each case on a line of its own.
std::string document(const Json& body);

template <class T>
concept HasFields = requires(T& value) { fields(value, [](const char*, auto&) {}); };

template <class T>
void write_field(Json& json, const T& value) {
  json = value;
}
template <class T>
void write_field(Json& json, const std::optional<T>& value) {
  if (value) json = *value;
}

/// Refuses a number that an integer cannot hold, which nlohmann would silently cast.
template <class T>
void read_field(const Json& json, T& value) {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    const bool fits = json.is_number_unsigned()
                          ? std::in_range<T>(json.get<std::uint64_t>())
                          : json.is_number_integer() && std::in_range<T>(json.get<std::int64_t>());
    if (!fits) throw InputError("it must be a whole number within range");
  }
  json.get_to(value);
}
template <class T>
void read_field(const Json& json, std::optional<T>& value) {
  if (!json.is_null()) read_field(json, value.emplace());
}
template <class First, class Second>
void read_field(const Json& json, std::pair<First, Second>& value) {
  read_field(json.at(0), value.first);
  read_field(json.at(1), value.second);
}
template <class T>
void read_field(const Json& json, std::map<std::string, T>& values) {
  if (!json.is_object()) throw InputError("it must be an object");
  for (const auto& item : json.items()) read_field(item.value(), values[item.key()]);
}
template <class T>
void read_field(const Json& json, std::vector<T>& values) {
  if (!json.is_array()) throw InputError("it must be a list");
  values.clear();
  for (const Json& item : json) read_field(item, values.emplace_back());
}

/// Calls `read` on the member `name`. A missing member is no error, so that fields can be added.
/// Throws an InputError that names the member.
void read_member_by(const Json& json, const char* name,
                    const std::function<void(const Json&)>& read);

template <class T>
void read_member(const Json& json, const char* name, T& value) {
  read_member_by(json, name, [&value](const Json& member) { read_field(member, value); });
}

/// The index in `items` of the one that has this name. Throws InputError.
std::size_t place_among(const Json& name, const auto& items, auto name_of_item) {
  for (std::size_t i = 0; name.is_string() && i < items.size(); ++i) {
    if (name_of_item(items[i]) == name.get<std::string>()) return i;
  }
  throw InputError("unknown value " + dump(name).substr(0, 40));
}

template <class T>
void write_fields(Json& json, const T& value) {
  json = Json::object();
  // The list takes a mutable value for the sake of reading. Nothing is changed here.
  fields(const_cast<T&>(value), [&json](const char* name, const auto& member) {
    write_field(member_of(json, name), member);
  });
}

template <class T>
void read_fields(const Json& json, T& value) {
  fields(value, [&json](const char* name, auto& member) { read_member(json, name, member); });
}

template <HasFields T>
void to_json(Json& json, const T& value) {
  write_fields(json, value);
}

template <HasFields T>
void from_json(const Json& json, T& value) {
  read_fields(json, value);
}

}  // namespace clprec
