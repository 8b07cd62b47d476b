// Where a program keeps its floating-point numbers, and which expressions compute them.
#pragma once

#include "host/precision/built_ins.hpp"
#include "host/source/edits.hpp"

namespace clprec {

/// Declarations that must have one type, since pointers lead from one to another.
struct Storage {
  std::vector<const SyntaxNode*> declarations{};
  /// The first code that depends on the bits of its numbers, which must therefore keep their type.
  const SyntaxNode* kept_by = nullptr;
  /// A cast to or from a pointer through which the code counts in bytes, if there is one.
  const SyntaxNode* byte_pointer = nullptr;
  /// An atomic swaps its numbers.
  bool is_swapped = false;
};

/// The type that the user's code gives the numbers of a storage's declaration.
const Format& declared_format(const SyntaxNode& declaration);

/// Special values of a storage's index. `no_storage` means that there is none, and
/// `foreign_storage` stands for memory or a call whose type cannot change.
inline constexpr int no_storage = -1;
inline constexpr int foreign_storage = -2;

/// Operations that pass their results straight to each other.
struct Expression {
  const SyntaxNode* root;
  /// The indices of the storages that it reads.
  std::set<int> reads{};
  int destination = no_storage;
};

/// What a node of the syntax tree does with floating-point values.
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

  /// The index in `storages` of a variable, member, parameter or function's result.
  int storage_of(const SyntaxNode& declaration) const;
  /// The index of the storage that an lvalue or a pointer refers to, or that a leaf is read from.
  int storage_at(const SyntaxNode& node) const;
  /// Whether the storage must keep the type that the user gave it.
  bool keeps_type(int storage) const;
  void keep_type(int storage, const SyntaxNode& cause);

  ValueRole role_of(const SyntaxNode& node) const;
  /// The code of the kernels, and every declaration outside a function.
  std::vector<const SyntaxNode*> reached_code() const;
  /// Empties the functions that the kernels do not reach, since they may not compile with other
  /// types.
  void drop_other_code(Edits& edits) const;
  /// The host computes each `ByteOffset` for the user's element type. This scales it to the type
  /// that `choice` gives.
  void scale_byte_offsets(const ElementChoice& choice, Edits& edits) const;

  const SyntaxTree& tree;
  std::vector<const SyntaxNode*> functions;
  /// A storage that was merged into another stays here, without declarations.
  std::vector<Storage> storages;
  std::vector<Expression> expressions;
  std::map<const SyntaxNode*, std::size_t> expression_of;
  /// Each value that is stored, passed or returned, and the index of the storage that receives it.
  std::map<const SyntaxNode*, int> destinations;
  /// The values among `destinations` that vstore_half or a similar built-in rounds to half.
  std::set<const SyntaxNode*> stored_as_half;
  /// The sums with a magic number. They and their operands keep their type.
  std::set<const SyntaxNode*> rounds_on_purpose;
  /// The casts and built-ins whose text depends on the type of the memory that they reach: those of
  /// carriers, atomic exchanges, and vload_half and its like.
  std::vector<const SyntaxNode*> memory_code;
  /// The storage that one of `memory_code` reaches.
  int storage_reached_by(const SyntaxNode& code) const;

 private:
  /// The parts of `(T*)((char*)pointer + offset)`, where `pointer` is a T* too, T has only one kind
  /// of floating-point number, and `offset` a kernel's parameter. PyOpenCL passes its arrays in
  /// that way.
  struct ByteOffset {
    const SyntaxNode* pointer;
    const SyntaxNode* offset;
  };

  std::optional<ByteOffset> byte_offset_in(const SyntaxNode& cast) const;
  void declare(const SyntaxNode& node);
  int storage_by_id(std::uint64_t id) const;
  /// The storage into which this one was merged, or else itself.
  int merged(int storage) const;
  /// The storage of the numbers that a pointer leads to. For a record, that of its first member.
  int storage_behind(const SyntaxNode& pointer) const;
  void join_members(int storage, const SourceType& type, const SyntaxNode& cause);
  void follow_union(const SyntaxNode& record);
  bool follow_carrier_call(const BuiltInCall& call);
  void join_copies_to_swaps();
  void join(int a, int b, const SyntaxNode& cause);
  void keep_member_types(const SourceType& type, const SyntaxNode& cause);
  void flow(int storage, const SyntaxNode& value);
  void follow(const SyntaxNode& node, const SyntaxNode* function);
  void follow_call(const SyntaxNode& node);
  void follow_cast(const SyntaxNode& cast);
  void group(const SyntaxNode& node, std::optional<std::size_t> current);

  std::set<std::uint64_t> kernel_parameters_;
  std::vector<ByteOffset> byte_offsets_;
  std::map<std::uint64_t, int> by_id_;
  std::map<std::size_t, int> by_carrier_;
  /// For each storage, the one into which it was merged, or else itself.
  std::vector<int> merged_into_;
};

/// Calls `visit` for each call of a built-in in the code that the kernels reach.
void visit_built_in_calls(const Dataflow& flow,
                          const std::function<void(const BuiltInCall&)>& visit);

/// Whether the node declares a variable that is initialised before any kernel runs.
bool is_constant_variable(const SyntaxNode& node);
/// Whether nothing below the node is computed at run time.
bool is_unevaluated(const SyntaxNode& node);

}  // namespace clprec
