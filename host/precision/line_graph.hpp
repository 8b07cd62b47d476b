// The lines of a workload that compute, and which of them supplies which with its operands.
#pragma once

#include "host/precision/model.hpp"

namespace clprec {

using SiteTest = std::function<bool(const Site&)>;

/// A line stands for all statements that start on it, unless their whole function is on it. All
/// compensated arithmetic counts as one line, since it works only if all of it rounds alike.
class LineGraph {
 public:
  using Lines = std::set<std::size_t>;
  static constexpr std::size_t no_line = SIZE_MAX;

  explicit LineGraph(const PrecisionModel& model);

  /// The lines are numbered in the order of the source.
  std::size_t size() const { return lines_.size(); }
  const Site& first_site(std::size_t line) const { return *lines_[line].site; }
  /// `no_line` for a site that only copies a value.
  std::size_t line_of(const Site& site) const { return sites_.at(&site).line; }

  /// Whether the site is a store of a value that only gathers others, such as a vector literal.
  /// Those were rounded where they were computed, so as written it rounds nothing.
  bool only_gathers(const Site& site) const { return sites_.at(&site).only_gathers; }

  /// The lines from which values reach `line`. In a loop, that would include the lines that use its
  /// result, so the search stops at those.
  Lines suppliers_of(std::size_t line) const;
  /// The other lines that read what `line` stores.
  Lines users_of(std::size_t line) const;
  /// The sites that still round once `mended` compute in double. They pass their values to each
  /// other in double, and round what they store for any other line.
  SiteTest rounding_after(const Lines& mended) const;

 private:
  /// Each storage has a number. The parameters that get one buffer share theirs.
  using Holders = std::set<std::size_t>;

  struct Line {
    const Site* site;
    Holders reads{};
    Holders writes{};
  };
  struct SiteFacts {
    std::size_t line = no_line;
    std::optional<std::size_t> stores_to{};
    bool narrows = false;
    bool only_gathers = false;
  };

  void number_lines(const PrecisionModel& model);
  /// Adds the holders from which any of `holders` is copied.
  Holders with_sources(Holders holders) const;
  bool supplies(std::size_t supplier, std::size_t user) const;

  std::vector<Line> lines_;
  std::map<const Site*, SiteFacts> sites_;
  std::map<std::size_t, Holders> copied_from_;
};

}  // namespace clprec
