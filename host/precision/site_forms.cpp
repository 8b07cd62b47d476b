#include "host/precision/site_forms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "host/precision/model.hpp"

namespace clprec {
namespace {

// Each mode that a program reads from its table is a condition that a CPU's compiler keeps alive
// through the whole kernel, so the time to build grows faster than their number. For 1,500 sites,
// PoCL takes 18 s with a mode each, 3 s if they are not inlined, and under 1 s with a constant
// mode. Sites that are not inlined run six times slower.
constexpr std::size_t most_inlined_sites = 2500;
/// With more sites or steps than these, another form pays for its own build.
constexpr std::size_t many_sites = 200;
constexpr std::size_t many_steps = 1000;

/// For each site, the first that rounds in the same type for the same expression and line. Few
/// variants tell those apart. Empty if these modes do.
std::vector<std::size_t> leading_sites(std::span<const Site> sites,
                                       std::span<const unsigned> modes) {
  std::map<std::tuple<std::pair<SourceLine, std::size_t>, std::size_t, int, bool, Type>,
           std::size_t>
      firsts;
  std::vector<std::size_t> leaders;
  for (const Site& site : sites) {
    const std::size_t own = leaders.size();
    const std::size_t leader = firsts
                                   .try_emplace({site.place(), site.expression, site.storage,
                                                 site.kind == SiteKind::store, site.format->type},
                                                own)
                                   .first->second;
    if (modes[leader] != modes[own]) return {};
    leaders.push_back(leader);
  }
  return leaders;
}

}  // namespace

std::string macros_of_form(std::span<const Site> sites, std::span<const unsigned> modes,
                           ExpectedUse use) {
  const bool is_full = std::ranges::any_of(
      modes, [](unsigned mode) { return mode >= static_cast<unsigned>(SiteMode::like_half); });
  const bool is_large = sites.size() > many_sites;
  const bool is_constant = !is_full && !modes.empty() &&
                           std::ranges::count(modes, modes[0]) == std::ssize(modes) &&
                           (use.steps > many_steps || (is_large && !use.has_many_variants));
  const bool inlines = is_constant || (!is_full && sites.size() <= most_inlined_sites);
  unsigned flags = 0;
  for (const unsigned mode : modes)
    flags |= (mode & other_device_bit) | (mode >= watch_bit ? watch_bit : 0);
  std::string macros = fmt::format(
      "#define CLPREC_FULL {:d}\n#define CLPREC_FLAGS {}\n#define CLPREC_INLINES {:d}\n", is_full,
      flags, inlines);
  if (is_constant) return macros + fmt::format("#define CLPREC_EVERY_MODE {}\n", modes[0]);
  if (!inlines || !is_large) return macros;
  if (const auto leaders = leading_sites(sites, modes); !leaders.empty())
    macros += fmt::format("#define CLPREC_LEADERS {}\n", fmt::join(leaders, ", "));
  return macros;
}

}  // namespace clprec
