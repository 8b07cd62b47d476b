#include "host/source/dump_reader.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "host/source/clang.hpp"

namespace clprec {
namespace {

/// The dump is many times the size of the tree, so it is read as a stream of events.
class DumpReader {
 public:
  DumpReader(std::size_t start, std::size_t kept_depth) : start_(start), kept_depth_(kept_depth) {}

  bool start_object(std::size_t /*size*/) {
    const bool is_node = path_.empty() || (path_.back().is_list && is_child_list(path_.back().key));
    if (is_node) {
      if (open_.size() > deepest_syntax)
        throw ClangFailure(
            fmt::format("the source nests deeper than the limit of {}", deepest_syntax));
      open_.emplace_back();
    }
    path_.push_back({is_node ? "" : key_, false});
    if (is_place(path_.back().key)) place_ = {};
    return true;
  }

  bool end_object() {
    const std::string key = std::move(path_.back().key);
    path_.pop_back();
    if (is_place(key)) take_place(key);
    if (!key.empty() || open_.size() == 1) return true;
    SyntaxNode node = std::move(open_.back());
    open_.pop_back();
    if (open_.size() <= kept_depth_) open_.back().children.push_back(std::move(node));
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    path_.push_back({key_, true});
    return true;
  }

  bool end_array() {
    path_.pop_back();
    return true;
  }

  bool key(std::string& text) {
    key_ = text;
    return true;
  }

  bool string(std::string& text) {
    SyntaxNode& node = open_.back();
    const std::string& parent = path_.back().key;
    if (key_ == "file") {
      // Clang gives a place's file only if it differs from that of the place before.
      if (parent != "includedFrom") is_in_input_ = text == "<stdin>";
    } else if (parent.empty()) {
      take_field(node, text);
    } else if (parent == "referencedDecl") {
      if (key_ == "id") node.target = id_in(text);
      if (key_ == "name") node.name = text;
    } else if (path_[path_.size() - 2].key.empty()) {
      take_type(node, parent, text);
    }
    return true;
  }

  bool number_unsigned(std::uint64_t number) {
    if (key_ == "offset") place_.offset = number;
    if (key_ == "tokLen") place_.length = number;
    if (key_ == "offset") place_.is_in_macro = path_.back().key == "expansionLoc";
    return true;
  }

  bool boolean(bool is_set) {
    if (!path_.back().key.empty()) return true;
    SyntaxNode& node = open_.back();
    if (key_ == "isImplicit" || key_ == "implicit") node.is_implicit = is_set;
    if (key_ == "isPostfix") node.is_postfix = is_set;
    if (key_ == "completeDefinition") node.is_defined = is_set;
    return true;
  }

  static bool null() { return true; }
  static bool number_integer(std::int64_t /*number*/) { return true; }
  static bool number_float(double /*number*/, const std::string& /*text*/) { return true; }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return true; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                          const std::exception& error) {
    throw ClangFailure(fmt::format("Clang's syntax tree cannot be read: {}", error.what()));
  }

  std::vector<SyntaxNode> declarations() { return std::move(open_.at(0).children); }

 private:
  /// A JSON object or list that is being read, with its key in its parent. The key of a syntax node
  /// is empty.
  struct Level {
    std::string key;
    bool is_list;
  };

  /// A token's place in the source. For a token of a macro, Clang gives the spelling and then the
  /// expansion, which overwrites it here.
  struct Place {
    std::size_t offset = 0;
    std::size_t length = 0;
    bool is_in_macro = false;
  };

  static bool is_child_list(const std::string& key) {
    return key == "inner" || key == "array_filler";
  }
  static bool is_place(const std::string& key) {
    return key == "loc" || key == "begin" || key == "end";
  }
  static std::uint64_t id_in(const std::string& text) {
    return std::strtoull(text.c_str(), nullptr, 16);
  }

  void take_place(const std::string& key) {
    if (!is_in_input_ || place_.offset < start_ || place_.length == 0) return;
    SyntaxNode& node = open_.back();
    const std::size_t offset = place_.offset - start_;
    if (key == "loc") node.name_begin = offset;
    if (key == "begin") node.begin = offset;
    if (key != "end") return;
    node.end = offset + place_.length;
    node.is_in_macro = place_.is_in_macro && node.begin == offset;
  }

  void take_field(SyntaxNode& node, const std::string& text) const {
    // From version 21, Clang has one attribute for the kernels of all languages.
    if (key_ == "kind") node.kind = text == "DeviceKernelAttr" ? "OpenCLKernelAttr" : text;
    if (key_ == "id") node.id = id_in(text);
    if (key_ == "name") node.name = text;
    if (key_ == "value") node.value = text;
    if (key_ == "opcode" || key_ == "castKind" || key_ == "tagUsed") node.op = text;
    if (key_ == "previousDecl" || key_ == "referencedMemberDecl") node.target = id_in(text);
    if (key_ == "init") node.is_defined = true;
    if (key_ == "storageClass") node.is_static = text == "static";
  }

  /// Stores a type as its text alone, which `resolve_types` later parses.
  void take_type(SyntaxNode& node, const std::string& parent, const std::string& text) {
    const bool is_other = parent == "computeResultType" || parent == "argType";
    if ((parent != "type" && !is_other) || open_.size() > kept_depth_ + 1) return;
    TypePointer& type = is_other ? node.other_type : node.type;
    // The desugared type comes first, and is needed only to see through typeof.
    if (key_ == "desugaredQualType" ||
        (key_ == "qualType" && (!type || !text.contains("typeof")))) {
      TypePointer& known = names_[text];
      if (!known) known = std::make_shared<SourceType>(SourceType{.name = text});
      type = known;
    }
  }

  std::size_t start_;
  std::size_t kept_depth_;
  std::vector<Level> path_;
  std::vector<SyntaxNode> open_;
  std::string key_;
  Place place_;
  bool is_in_input_ = false;
  std::map<std::string, TypePointer> names_;
};

void resolve_types(SyntaxNode& node, TypeScope& scope) {
  const std::string text = node.type ? node.type->name : "void";
  if (node.is("TypedefDecl")) {
    scope.add_typedef(node.name, text);
    node.children.clear();
  }
  for (SyntaxNode& item : node.children) {
    // Clang wraps the items of a vector literal at file scope, which are ordinary expressions.
    if (node.is("InitListExpr") && item.is("ConstantExpr") && !item.children.empty())
      item = SyntaxNode(std::move(item.children[0]));
  }
  node.type = scope.parse(text);
  if (node.other_type) node.other_type = scope.parse(node.other_type->name);
  const bool is_record = node.is("RecordDecl") && node.is_defined;
  // A named record is declared before its members, which may point to it. An unnamed one is
  // declared after them, lest it be taken for the type of a member.
  if (is_record && !node.name.empty()) scope.add_record(node);
  bool declares_types = false;
  if (node.is("FunctionDecl")) {
    node.visit([&](const SyntaxNode& part) {
      declares_types = declares_types || part.is("TypedefDecl") || part.is("RecordDecl");
    });
  }
  TypeScope local = declares_types ? scope : TypeScope();
  for (SyntaxNode& child : node.children) resolve_types(child, declares_types ? local : scope);
  // The callee has a function type, which `parse` would read as the type of its result.
  for (SyntaxNode* callee = &node; node.is("CallExpr") && !callee->children.empty();)
    (callee = callee->children.data())->type = scope.parse("void");
  if (is_record && node.name.empty()) scope.add_record(node);
}

}  // namespace

std::vector<SyntaxNode> read_dump(const std::string& json, std::size_t start,
                                  std::size_t kept_depth) {
  DumpReader reader(start, kept_depth);
  nlohmann::json::sax_parse(json, &reader);
  std::vector<SyntaxNode> declarations = reader.declarations();
  TypeScope scope;
  for (SyntaxNode& declaration : declarations) resolve_types(declaration, scope);
  return declarations;
}

}  // namespace clprec
