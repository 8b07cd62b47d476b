#include "host/precision/line_graph.hpp"

#include <algorithm>

namespace clprec {

namespace {

/// Whether the site is a store that rounds by itself, as vstore_half does.
bool narrows(const Dataflow& flow, const Site& site) {
  const SourceType& value = *flow.expressions[site.expression].root->type;
  return site.kind == SiteKind::store && value.is_real() &&
         value.element->bytes > site.format->bytes;
}

/// Such a site stands for the line that defines the constant, and not for the one that reads it.
bool reads_constant(const Site& site) {
  return site.kind == SiteKind::constant && site.storage != no_storage;
}

}  // namespace

void LineGraph::number_lines(const PrecisionModel& model) {
  using Place = std::pair<SourceLine, std::size_t>;
  std::map<Place, std::vector<const Site*>> by_line;
  std::set<Place> compensated;
  const Site* recovery = nullptr;
  for (const PrecisionModel::Program& program : model.programs) {
    std::set<std::size_t> computing;
    for (const Site& site : program.rewritten.sites) {
      if ((site.kind != SiteKind::store && !reads_constant(site)) || narrows(program.flow, site))
        computing.insert(site.expression);
      if (site.is_compensated) compensated.insert(site.place());
      if (site.recovers_error && recovery == nullptr) recovery = &site;
    }
    for (const Site& site : program.rewritten.sites) {
      sites_[&site] = {};
      if (computing.contains(site.expression) || reads_constant(site))
        by_line[site.place()].push_back(&site);
    }
  }
  std::optional<std::size_t> of_compensation;
  for (const auto& [place, sites] : by_line) {
    const bool is_compensated = compensated.contains(place);
    if (is_compensated && !of_compensation) of_compensation = lines_.size();
    const std::size_t line = is_compensated ? *of_compensation : lines_.size();
    if (line == lines_.size()) lines_.push_back({is_compensated ? recovery : sites[0]});
    for (const Site* site : sites) sites_[site].line = line;
  }
}

LineGraph::LineGraph(const PrecisionModel& model) {
  number_lines(model);
  const std::size_t foreign = model.candidates.size();
  std::size_t first = foreign + 1;
  for (const PrecisionModel::Program& program : model.programs) {
    const auto holder_of = [&](int storage) {
      if (storage < 0) return foreign;
      const std::size_t candidate = program.storage_candidates[storage];
      return candidate != PrecisionModel::none ? candidate : first + storage;
    };
    for (const Site& site : program.rewritten.sites) {
      SiteFacts& facts = sites_[&site];
      if (site.kind == SiteKind::store) facts.stores_to = holder_of(site.storage);
      facts.narrows = narrows(program.flow, site);
      facts.only_gathers = facts.stores_to && !facts.narrows &&
                           program.flow.role_of(*program.flow.expressions[site.expression].root) ==
                               ValueRole::passes;
      if (reads_constant(site)) {
        lines_[facts.line].writes.insert(holder_of(site.storage));
        continue;
      }
      Holders& reads =
          facts.line != no_line ? lines_[facts.line].reads : copied_from_[facts.stores_to.value()];
      for (const int storage : program.flow.expressions[site.expression].reads) {
        if (storage != no_storage) reads.insert(holder_of(storage));
      }
      if (facts.line != no_line && facts.stores_to)
        lines_[facts.line].writes.insert(*facts.stores_to);
    }
    first += program.flow.storages.size();
  }
  for (Line& line : lines_) line.reads = with_sources(line.reads);
}

LineGraph::Holders LineGraph::with_sources(Holders holders) const {
  for (std::vector<std::size_t> open(holders.begin(), holders.end()); !open.empty();) {
    const auto copies = copied_from_.find(open.back());
    open.pop_back();
    if (copies == copied_from_.end()) continue;
    for (const std::size_t source : copies->second) {
      if (holders.insert(source).second) open.push_back(source);
    }
  }
  return holders;
}

bool LineGraph::supplies(std::size_t supplier, std::size_t user) const {
  const Holders& writes = lines_[supplier].writes;
  return std::any_of(writes.begin(), writes.end(),
                     [&](std::size_t holder) { return lines_[user].reads.contains(holder); });
}

LineGraph::Lines LineGraph::suppliers_of(std::size_t line) const {
  // Of two lines that supply each other, the earlier counts as the supplier.
  const auto is_user = [&](std::size_t other) {
    return other == line || (supplies(line, other) && (other > line || !supplies(other, line)));
  };
  Lines found;
  for (std::vector<std::size_t> open{line}; !open.empty();) {
    const std::size_t user = open.back();
    open.pop_back();
    for (std::size_t other = 0; other < lines_.size(); ++other) {
      if (supplies(other, user) && !is_user(other) && found.insert(other).second)
        open.push_back(other);
    }
  }
  return found;
}

LineGraph::Lines LineGraph::users_of(std::size_t line) const {
  Lines found;
  for (std::size_t other = 0; other < lines_.size(); ++other) {
    if (other != line && supplies(line, other)) found.insert(other);
  }
  return found;
}

SiteTest LineGraph::rounding_after(const Lines& mended) const {
  Holders wide;
  for (const std::size_t line : mended)
    wide.insert(lines_[line].reads.begin(), lines_[line].reads.end());
  return [this, mended, wide](const Site& site) {
    const SiteFacts& facts = sites_.at(&site);
    if (facts.line != no_line && !mended.contains(facts.line)) return true;
    return facts.stores_to && !facts.narrows && !wide.contains(*facts.stores_to);
  };
}

}  // namespace clprec
