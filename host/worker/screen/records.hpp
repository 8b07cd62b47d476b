// What the `judge` kernel of kernels/screen/judge.cl hands back, laid out as it is there.
#pragma once

#include "reference/check/tally.hpp"
#include "reference/screen/portable_screen.hpp"

namespace clprec::records {

enum class Source : std::int32_t { counted, random, boxes, uploaded };

inline constexpr std::size_t most_candidates = 1 << 20;
inline constexpr std::size_t most_audits = 1 << 16;
/// The most work-items in a work-group.
inline constexpr std::size_t most_items = 256;

/// A result that the device left uncounted, for the host to judge.
struct Candidate {
  std::uint32_t offset;
  /// Bit s is set if the width in slot s gave this result.
  std::uint32_t slots;
  OutputBits got;
};

/// The device screen's estimates and verdict for one input at the first width, for MPFR to check.
struct Audit {
  std::uint32_t offset;
  std::int32_t finding;
  double error;
  /// If the screen's fast path passed the result, the error rank that it claims is not exceeded.
  /// Negative otherwise.
  double plain_up_to;
  /// The bin that the block's curve gives the result, or else UNSETTLED; and the error by that
  /// curve, within a slack in 2^-24 ulp.
  std::int32_t curve_bin;
  std::uint32_t curve_slack;
  double curve_error;
  ArgumentBits arguments;
  OutputBits got;
  std::array<portable::Estimate, max_outputs> estimates;
};

/// What stands for a function over one block. Only the device reads it.
struct Curve {
  portable::Cubic cubic;
  portable::Line line;
  std::int32_t is_wave;
  std::int32_t may_flush_operands;
  std::array<portable::WaveRow, CURVE_ROWS> rows;
};

/// A row for each exponent of a float.
inline constexpr std::size_t turn_count = 256 * CURVE_COLUMNS;

/// The digest and the worst result of one work-group at one width. The rank is negative if no error
/// was counted.
struct Best {
  std::uint64_t digest;
  double rank;
  OutputBits got;
  std::uint64_t offset;
};

struct Counts {
  std::array<std::uint32_t, finding_count> findings;
  std::array<std::uint32_t, histogram_bins> histogram;
};

struct Counters {
  std::uint32_t candidates;
  std::uint32_t audits;
  std::uint32_t has_witnesses;
  /// How many inputs a curve settled.
  std::uint32_t followed;
  /// One for each slot, and a last one for results that were the same in all slots. Allowed results
  /// in histogram bin 0 are not counted.
  std::array<Counts, all_widths.size() + 1> tallies;
};

}  // namespace clprec::records
