// The inputs of a case. Each follows from its index, so none has to be stored.
#pragma once

#include <tuple>

#include "reference/inputs/draw.hpp"
#include "reference/inputs/given.hpp"

namespace clprec {

enum class Effort : std::uint8_t { quick, standard, exhaustive };

inline constexpr std::array<std::string_view, 3> effort_names{"quick", "standard", "exhaustive"};

/// Raise this with any change to which inputs a case gets, to their order, or to the digest.
inline constexpr int generator_version = 2;

/// Sections of an InputSet and launches start at multiples of this. It holds whole blocks, and
/// whole work-groups of 256 at every vector width.
inline constexpr std::size_t granule = 8 * block_size;

constexpr std::uint64_t whole_granules(std::uint64_t count) {
  return (count + granule - 1) / granule * granule;
}

/// This many inputs are whole vectors at every width.
inline constexpr std::size_t vector_run = VECTOR_RUN;

/// The hard inputs that follow a sweep, in this order. Each kind is a set of its own, so that a
/// sweep's digest still compares with that of a run which lacks the kind.
enum class ExtraInputs : std::uint8_t { range_edges, short_significands };
inline constexpr std::array all_extra_inputs{ExtraInputs::range_edges,
                                             ExtraInputs::short_significands};

struct InputBlock {
  /// The index of the first input: a multiple of block_size.
  std::uint64_t first = 0;
  std::size_t count = 0;
  std::array<const std::byte*, max_arguments> columns{};
  /// The screen is audited on the inputs from audit_begin up to audit_end.
  std::size_t audit_begin = 0;
  std::size_t audit_end = 0;
  /// They are hard inputs of a short run, of which a sample may do.
  bool may_thin_audit = false;
  /// How many inputs its launch held.
  std::uint32_t launch = 0;
  /// In an enumeration there are no columns: the arguments side by side count up from these bits.
  std::optional<std::uint32_t> counts_from{};
};

/// In order: the hard inputs, family by family; the same again, shuffled, so that the lanes of a
/// vector mix magnitudes; random inputs; and every input there is, if the effort reaches that far.
class InputSet {
 public:
  InputSet(const Function& function, const Format& format, Effort effort, std::uint64_t seed);
  /// The ends of the ranges and the hard inputs within them, then random inputs; or every value of
  /// a single range, if the effort reaches that far.
  InputSet(const Function& function, const Format& format, Effort effort, std::uint64_t seed,
           std::vector<Range> ranges);
  /// These calls alone. With `fill_vectors`, each is repeated through a vector_run.
  InputSet(const Function& function, const Format& format, CallList calls,
           bool fill_vectors = false);

  /// Whether a function gets these inputs after a sweep that has not tried every input.
  static bool has_extra(ExtraInputs kind, const Function& function);
  /// With `ranges`, only those within them, which may be none.
  static InputSet extra(ExtraInputs kind, const Function& function, const Format& format,
                        Effort effort, std::uint64_t seed, const std::vector<Range>& ranges = {});

  /// The size but for the hard inputs, known without making them.
  static std::uint64_t bulk_size(const Function& function, const Format& format, Effort effort);

  std::uint64_t size() const { return enumeration_begin_ + enumerated_; }
  /// The hard inputs come first.
  std::uint64_t hard_count() const { return hard_count_; }
  /// In a generated set, the inputs from this index up to the enumeration are random draws of
  /// kernels/screen/draw.cl.
  std::uint64_t listed_count() const { return listed_.size(); }
  /// From here on, the arguments side by side are the bits of index - enumeration_begin().
  std::uint64_t enumeration_begin() const { return enumeration_begin_; }
  std::size_t repeats() const { return repeats_; }
  bool is_generated() const { return generated_; }
  /// Empty for the inputs of a sweep.
  std::optional<ExtraInputs> extra_kind() const { return extra_kind_; }
  bool exhaustive() const { return enumerated_ != 0 || walked_ != 0; }

  /// The block that starts at `first`, without its columns. The audit range is the hard inputs and
  /// a seeded sample of the rest, at least 64 from each binade of an enumerated float.
  InputBlock block_at(std::uint64_t first) const;

  /// Indices past the end wrap around, to fill the last launch. A scalar operand beside vectors
  /// stays the same through each vector_run.
  ArgumentBits at(std::uint64_t index) const;

  void fill(std::uint64_t first, std::size_t count,
            const std::array<std::byte*, max_arguments>& columns) const;

  /// All that a random input depends on, but for its index.
  using Draws = std::tuple<Type, std::vector<Kind>, std::size_t, unsigned, std::uint64_t>;
  /// Empty unless all these inputs are random draws of a generated set.
  std::optional<Draws> draws_in(std::uint64_t first, std::size_t count) const;

 private:
  void list_hard_inputs(const Format& type);
  ArgumentBits drawn_at(std::uint64_t index) const;
  ArgumentBits random_at(std::uint64_t index) const;
  ArgumentBits random_in_ranges(std::uint64_t index) const;

  const Function& function_;
  /// The format of the arguments.
  const Format& format_;
  std::uint64_t seed_;
  CallList listed_{function_.arguments.size()};
  /// How often each listed input is repeated.
  std::size_t repeats_ = 1;
  /// Whether lanes with other scalar operands may share a vector_run in the list or the draws.
  bool copies_scalars_ = function_.spelling.scalars != 0;
  std::uint64_t hard_count_ = 0;
  std::uint64_t enumeration_begin_ = 0;
  std::uint64_t enumerated_ = 0;
  std::vector<Range> ranges_;
  /// How many values the one range holds, if they are all tried.
  std::uint64_t walked_ = 0;
  bool generated_ = false;
  std::optional<ExtraInputs> extra_kind_;
  bool may_thin_audit_ = false;
};

}  // namespace clprec
