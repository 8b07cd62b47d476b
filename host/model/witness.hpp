// One call with its result, kept as evidence. docs/clprec.schema.json has the fields.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/model/status.hpp"
#include "reference/inputs/input_set.hpp"
#include "reference/spec/dispute.hpp"
#include "reference/spec/finding.hpp"
#include "reference/spec/region.hpp"

namespace clprec {

/// `certain`: the specification allows no other reading. Otherwise `disputed`.
enum class Grade : std::uint8_t { certain, disputed };
inline constexpr std::array<std::string_view, 2> grade_names{"certain", "disputed"};

/// The stage of a case's test in which a witness was found.
enum class FoundBy : std::uint8_t { sweep, range_edges, short_significands, search, baseline };
inline constexpr std::array<std::string_view, 5> found_by_names{
    "sweep", "range-edges", "short-significands", "search", "baseline"};
inline constexpr std::array<std::string_view, 5> found_by_texts{
    "in the sweep", "at the edges of the range", "at a value with a short significand",
    "in the search", "at the baseline's witness"};

constexpr FoundBy found_by_of(ExtraInputs kind) {
  return kind == ExtraInputs::range_edges ? FoundBy::range_edges : FoundBy::short_significands;
}

/// Whether a lane's wrong result depends on the vector's other lanes. `other`: the result is right
/// if all lanes have this lane's arguments. `distant`: it is also right if the other lanes hold the
/// values next to them.
enum class NeedsLanes : std::uint8_t { none, other, distant };
inline constexpr std::array<std::string_view, 3> needs_lanes_names{"none", "other", "distant"};

/// A call and its outputs as text. Several outputs are joined by commas.
struct CallText {
  std::vector<std::string> args;
  std::string got;
  std::string rounded;
};

/// One result, judged by MPFR.
struct Witness {
  CallText hex;
  CallText decimal;
  std::optional<double> ulp;
  Status status = Status::pass;
  Finding rule = Finding::none;
  /// These two are set if the result breaks `rule`, unless an old file lacks them.
  std::optional<Grade> grade;
  std::optional<Region> region;
  std::optional<Dispute> dispute;
  /// Empty for a scalar, and if the result did not repeat in a smaller launch.
  std::optional<NeedsLanes> needs_lanes;
  FoundBy found_by = FoundBy::sweep;
  std::uint64_t index = 0;
  int lane = 0;
  /// For each argument, all lanes of its vector as hex strings joined by commas.
  std::vector<std::string> vector;
  /// Work-items in the launch.
  std::uint64_t launch_size = 0;
  std::string build_options;
  /// For a broken rule, the command that makes this call again.
  std::string replay;

  bool is_disputed() const { return grade == Grade::disputed; }
  /// The verdict's finding, which for a disputed result is not `rule`.
  Finding finding() const { return is_disputed() ? Finding::disputed : rule; }
};

}  // namespace clprec
