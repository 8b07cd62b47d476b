// The types of OpenCL C, read from the way that Clang prints them.
#pragma once

#include <map>
#include <memory>

#include "host/support/arrays/element.hpp"

namespace clprec {

struct SyntaxNode;
struct SourceType;
using TypePointer = std::shared_ptr<const SourceType>;

struct SourceType {
  /// A `number` is a scalar or a vector. `other` is void, bool, an enumeration, an image and so on.
  enum class Form : std::uint8_t { other, number, record, pointer, array };

  Form form = Form::other;
  const Element* element = nullptr;
  int lanes = 1;
  /// The declaration of a struct or union. Null until that is complete.
  const SyntaxNode* record = nullptr;
  /// How the source names a type that is no pointer or array. Empty if a typedef hides a number.
  std::string name{};
  /// What a pointer points to, or an array holds.
  TypePointer inner{};
  std::size_t count = 0;
  /// The address space, such as "__global". Empty if it is not stated.
  std::string space{};
  bool is_enumeration = false;
  bool is_const = false;
  bool is_volatile = false;
  bool is_restrict = false;

  /// A floating-point scalar or vector.
  bool is_real() const { return form == Form::number && element->format != nullptr; }
  /// The type behind all pointers and arrays.
  const SourceType& base() const { return inner ? inner->base() : *this; }
  /// The type behind all arrays.
  const SourceType& item() const { return form == Form::array ? inner->item() : *this; }
};

/// Such as "float4".
std::string vector_name(const Element& element, int lanes);

/// Declares `name`, which may be empty, as OpenCL C does. `element` replaces that of the base type.
std::string declaration_text(const SourceType& type, const std::string& name,
                             const Element* element = nullptr);

/// The names of types that are visible at some place in a source.
class TypeScope {
 public:
  /// Parses a type as Clang prints it. For a function's type, gives the type of its result.
  TypePointer parse(const std::string& text);
  void add_typedef(const std::string& name, const std::string& text);
  void add_record(const SyntaxNode& declaration);

 private:
  SourceType named(const std::string& name);

  std::map<std::string, std::string> typedefs_;
  std::map<std::string, const SyntaxNode*> records_;
  /// The last record declared without a name. The next type that mentions an unnamed record means
  /// this one.
  const SyntaxNode* unnamed_ = nullptr;
  std::map<std::string, TypePointer> parsed_;
};

}  // namespace clprec
