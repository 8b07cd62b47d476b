#include "host/precision/other_device.hpp"

#include "host/precision/latitude.hpp"
#include "host/support/text_file.hpp"
#include "reference/catalogue/catalogue.hpp"

namespace clprec {
namespace {

/// Whether every FP_CONTRACT pragma of the source turns it off, and there is one.
bool forbids_contraction(std::string_view text) {
  bool forbids = false;
  while (!text.empty()) {
    const std::string_view pragma = after_directive(take_line(text), "pragma");
    if (pragma.find("FP_CONTRACT") == std::string_view::npos) continue;
    if (!pragma.ends_with("OFF")) return false;
    forbids = true;
  }
  return forbids;
}

/// Whether -cl-fp32-correctly-rounded-divide-sqrt leaves the site no choice.
bool is_rounded_on_request(const Site& site) {
  const Function* function = find_function(site.name);
  return site.format == &binary32 && (function == nullptr || function->rounded_on_request);
}

}  // namespace

WorkloadVariant on_other_device(const PrecisionModel& model, std::uint32_t number,
                                UnboundedBuiltIns unbounded) {
  std::vector<bool> contracts;
  std::vector<MathOptions> options;
  for (const PrecisionModel::Program& program : model.programs) {
    contracts.push_back(!forbids_contraction(program.flow.tree.expanded.text));
    MathOptions& math = options.emplace_back();
    for (const std::string& flag : program.flow.tree.source.options.flags) math.add(flag);
  }
  return model.rewritten(
      [&](std::size_t p, const Site& site) {
        const bool stays = (options[p].rounds_divide_sqrt && is_rounded_on_request(site)) ||
                           (unbounded == UnboundedBuiltIns::exact && is_unbounded(site));
        return random_mode(*site.format) | other_device_bit | (stays ? 0 : straying_bit) |
               (contracts[p] ? contraction_bit : 0);
      },
      number);
}

std::set<const Site*> strayed_sites(const PrecisionModel& model, Replay& replay) {
  std::set<const Site*> strayed;
  for (std::size_t p = 0; p < model.programs.size(); ++p) {
    const std::vector<Site>& sites = model.programs[p].rewritten.sites;
    const std::vector<std::uint32_t> table = replay.table(p);
    for (std::size_t s = 0; s < sites.size(); ++s) {
      if (table[2 + words_of_site * s] != 0) strayed.insert(&sites[s]);
    }
  }
  return strayed;
}

bool is_unbounded(const Site& site) {
  const Function* function = find_function(site.name);
  return function != nullptr && latitude_of(*function, *site.format, 1).is_assumed;
}

}  // namespace clprec
