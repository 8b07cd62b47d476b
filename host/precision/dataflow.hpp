// Where a program keeps its floating-point numbers, and which expressions compute them.
#pragma once

#include "host/precision/built_ins.hpp"
#include "host/source/edits.hpp"

namespace clprec {

/// Declarations that must have one type, since pointers lead from one to another.
struct Storage {
  std::vector<const SyntaxNode*> declarations{};
  /// The first code that depends on the bits of its numbers, which must therefore keep their type.
  const SyntaxNode* fixed_by = nullptr;
};

/// In place of a storage's number: none, and memory or a call whose type cannot change.
inline constexpr int no_storage = -1;
inline constexpr int foreign_storage = -2;

/// Operations that pass their results straight to each other.
struct Expression {
  const SyntaxNode* root;
  std::set<int> reads{};
  int destination = no_storage;
};

enum class ValueRole : std::uint8_t {
  /// It neither takes nor gives a floating-point value.
  none,
  /// It gives a value that was computed elsewhere: a load, a call, an assignment.
  leaf,
  literal,
  /// It hands on its operands' values: parentheses, a cast, a sign, a swizzle, a vector literal.
  passes,
  computes,
  /// It turns floating-point values into integers.
  decides,
  /// A compound assignment, ++ or --.
  updates,
};

class Dataflow {
 public:
  Dataflow(const SyntaxTree& syntax, const std::vector<const SyntaxNode*>& kernels);

  /// Of a variable, member, parameter or function's result. Equal numbers mean one storage.
  int storage_of(const SyntaxNode& declaration) const;
  /// Of what an lvalue or a pointer refers to, or of a leaf's value.
  int storage_at(const SyntaxNode& node) const;
  bool is_fixed(int storage) const;
  void fix(int storage, const SyntaxNode& cause);

  ValueRole role_of(const SyntaxNode& node) const;
  /// The code of the kernels, and every declaration outside a function.
  std::vector<const SyntaxNode*> reached_code() const;
  /// Empties the other functions, which need not compile with other types.
  void drop_other_code(Edits& edits) const;
  /// The host counts such an offset in the user's type. This fits it to the elements of `choice`.
  void scale_byte_offsets(const ElementChoice& choice, Edits& edits) const;

  const SyntaxTree& tree;
  std::vector<const SyntaxNode*> functions;
  /// One that was joined to another has no declarations.
  std::vector<Storage> storages;
  std::vector<Expression> expressions;
  std::map<const SyntaxNode*, std::size_t> expression_of;
  /// The values that are stored, passed or returned, and where to.
  std::map<const SyntaxNode*, int> destinations;
  /// Those of them that vstore_half, or one of its kin, rounds to half.
  std::set<const SyntaxNode*> stored_as_half;

 private:
  /// The parts of `(T*)((char*)pointer + offset)`, where `pointer` is a T* too and `offset` a
  /// kernel's parameter. PyOpenCL passes its arrays in that way.
  struct ByteOffset {
    const SyntaxNode* pointer;
    const SyntaxNode* offset;
  };

  std::optional<ByteOffset> byte_offset_in(const SyntaxNode& cast) const;
  void declare(const SyntaxNode& node);
  int storage_by_id(std::uint64_t id) const;
  void join(int a, int b, const SyntaxNode& cause);
  void fix_members(const SourceType& type, const SyntaxNode& cause);
  void flow(int storage, const SyntaxNode& value);
  void follow(const SyntaxNode& node, const SyntaxNode* function);
  void follow_call(const SyntaxNode& node);
  void follow_cast(const SyntaxNode& cast);
  void group(const SyntaxNode& node, std::optional<std::size_t> current);

  std::set<std::uint64_t> kernel_parameters_;
  std::vector<ByteOffset> byte_offsets_;
  std::map<std::uint64_t, int> by_id_;
  /// The id of the declaration that each storage started with.
  std::vector<std::uint64_t> first_ids_;
};

/// Calls `visit` for each call of a built-in in the code that the kernels reach.
void visit_built_in_calls(const Dataflow& flow,
                          const std::function<void(const BuiltInCall&)>& visit);

/// Whether a variable is given its value before any kernel runs.
bool is_constant_variable(const SyntaxNode& node);
/// Whether nothing below the node is computed at run time.
bool is_unevaluated(const SyntaxNode& node);

}  // namespace clprec
