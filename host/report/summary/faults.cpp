// The faults and witnesses in a summary. No witness is printed twice.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "host/report/summary/parts.hpp"
#include "host/report/summary/summary.hpp"

namespace clprec {
namespace {

/// What is printed of a fault. Each level adds to the one before.
enum class Detail : std::uint8_t { witness, facts, everything };

/// Shortens a long list: names that share their first word become one, such as "convert_* (40)".
std::vector<std::string> by_first_word(const std::vector<std::string>& names) {
  constexpr std::size_t most = 20;
  if (names.size() <= most) return names;
  const auto stem = [](const std::string& name) { return name.substr(0, name.find('_') + 1); };
  std::map<std::string, int> sizes;
  for (const std::string& name : names) ++sizes[stem(name)];
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    int& size = sizes[stem(name)];
    const bool merged = size > 2 && stem(name).ends_with('_');
    if (size != 0)
      shown.push_back(merged ? fmt::format("{}* ({})", stem(name), std::exchange(size, 0)) : name);
  }
  return shown;
}

/// Adds the failing functions that `text` does not name, before its closing blank line.
std::string with_unnamed_functions(const Run& run, std::string text) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const DeviceResult& device : run.devices) {
    for (const CaseResult& result : device.results) {
      const auto is_named = [&](char after) {
        return text.contains(' ' + result.function + after);
      };
      if (result.status == Status::fail && seen.insert(result.function).second && !is_named(' ') &&
          !is_named(','))
        names.push_back(result.function);
    }
  }
  if (!names.empty() && !text.empty())
    text.insert(text.size() - 1, folded("Also failing:", by_first_word(names)));
  return text;
}

class WitnessPrinter {
 public:
  explicit WitnessPrinter(const Run& run) : run_(run) {}

  /// The first `detailed` faults of each device get `detail`, and the others a level less. A device
  /// with more than `listed` faults has the rest counted.
  std::string faults(Detail detail, std::size_t detailed = SIZE_MAX,
                     std::size_t listed = SIZE_MAX) {
    printed_.clear();
    std::string text;
    for (std::size_t d = 0; d < run_.devices.size(); ++d) {
      const std::vector<Fault>& all = run_.devices[d].faults;
      if (all.empty()) continue;
      const auto certain = std::count_if(all.begin(), all.end(),
                                         [](const Fault& f) { return f.grade == Grade::certain; });
      text += fmt::format("Faults of {}, the gravest first: {} certain, {} disputed{}\n",
                          device_label(d), certain, std::ssize(all) - certain,
                          detail == Detail::everything && detailed >= all.size()
                              ? ""
                              : ". --verbose adds details and replay commands.");
      for (std::size_t i = 0; i < std::min(listed, all.size()); ++i)
        text += fault_lines(
            d, i, i < detailed ? detail : static_cast<Detail>(static_cast<int>(detail) - 1));
      if (all.size() > listed) text += fmt::format("{}and {} more\n", indent, all.size() - listed);
      text += "\n";
    }
    return text;
  }

  /// A witness for each device, type and rule, from the narrowest width that shows it.
  std::string others(const Group& group, std::vector<Witness> CaseResult::* list) {
    std::string text;
    for (std::size_t d = 0; d < group.by_device.size(); ++d) {
      std::set<std::pair<std::string, Finding>> seen;
      for (const CaseResult* result : group.by_device[d]) {
        for (const Witness& witness : result->*list) {
          const CaseWitness shown{result->key(), result->bound, witness};
          if (seen.emplace(result->type, witness.rule).second &&
              printed_.emplace(identity(shown), "").second)
            text += fmt::format("  {} {}: {} ({})\n{}{}", device_label(d), type_text(shown),
                                broken_rule_text(shown), how_often(*result, witness),
                                call_lines(shown, true), replay_line(d, witness));
        }
      }
    }
    return text;
  }

 private:
  static constexpr std::string_view indent = "     ";

  static std::string identity(const CaseWitness& shown) {
    return fmt::format("{} {} {}", shown.key.function, shown.witness.hex.got,
                       fmt::join(shown.witness.hex.args, " "));
  }

  static std::string type_text(const CaseWitness& shown) {
    return case_name(shown.key).substr(shown.key.function.size() + 1);
  }

  static std::string how_often(const CaseResult& result, const Witness& witness) {
    const std::uint64_t count = result.count_of(witness.finding());
    return (witness.found_by == FoundBy::sweep
                ? with_commas(count) + " of " + with_commas(result.inputs_with_extras())
                : std::string(name_in(found_by_texts, witness.found_by))) +
           (result.nondeterministic == true ? "; NONDETERMINISTIC" : "");
  }

  /// The call without the lanes that do not fail, or with just the first of each vector.
  static std::string short_call(CaseWitness shown) {
    Witness& witness = shown.witness;
    const bool is_lane = witness.vector != witness.hex.args;
    witness.vector = witness.hex.args = first_lanes(witness.hex.args);
    std::string text = vector_call_text(shown, &Witness::hex);
    return is_lane ? text.insert(text.find(" = "), fmt::format(" in lane {}", witness.lane)) : text;
  }

  /// The call in hex, and in decimal on the same line. If that is too long, the decimal gets
  /// another line where `has_room`. Otherwise it is left out, and a long call is cut.
  static std::string call_lines(const CaseWitness& shown, bool has_room,
                                const std::string& head = "") {
    const std::string hex =
        fmt::format("{}{}{}", indent, head, vector_call_text(shown, &Witness::hex));
    const std::string decimal =
        vector_call_text(shown, &Witness::decimal).substr(shown.key.function.size());
    const bool has_decimal = shown.witness.status != Status::error;
    if (has_decimal && hex.size() + decimal.size() + 3 <= screen_columns)
      return hex + " | " + decimal + "\n";
    // A geometric function's result depends on all lanes, so its call is never cut.
    const bool may_cut = !has_decimal || shown.witness.vector != shown.witness.hex.args;
    if (!has_room && may_cut && hex.size() > screen_columns)
      return fmt::format("{}{}{}\n", indent, head, short_call(shown));
    return hex + "\n" +
           (has_room && has_decimal
                ? std::string(indent.size() + head.size() + shown.key.function.size(), ' ') +
                      decimal + "\n"
                : "");
  }

  std::string replay_line(std::size_t device, const Witness& witness) const {
    return witness.replay.empty()
               ? ""
               : fmt::format("{}{}\n", indent,
                             printable(witness.replay + run_.devices[device].selector));
  }

  std::string fault_lines(std::size_t device, std::size_t place, Detail detail) {
    const Fault& fault = run_.devices[device].faults[place];
    const std::string label = fmt::format("{}{}", device_label(device), place + 1);
    const bool is_disputed = fault.grade == Grade::disputed;
    std::string text =
        fmt::format("{:<4} {}{}\n", label, is_disputed ? "Disputed: " : "", fault.title);
    if (detail >= Detail::facts) text += wrapped(fault_facts(fault), indent);
    if (detail == Detail::everything && is_disputed)
      text += wrapped(fmt::format("Why disputed: {}.", fault.why_disputed), indent);
    const auto [first, is_new] = printed_.emplace(identity(fault.shown), label);
    if (!is_new) return text + fmt::format("{}Its witness is that of {}.\n", indent, first->second);
    const bool is_whole = detail == Detail::everything;
    if (is_whole && fault.shown.witness.rule == Finding::bound)
      text += wrapped(broken_rule_text(fault.shown) + ":", indent);
    text += call_lines(fault.shown, is_whole, type_text(fault.shown) + " ");
    return is_whole ? text + replay_line(device, fault.shown.witness) : text;
  }

  const Run& run_;
  /// The witnesses printed so far, each with the label of its fault.
  std::map<std::string, std::string> printed_;
};

Row failure_row(const Group& group) {
  Row row{group.name};
  for (const Cases& cases : group.by_device) {
    const Cases failed = having(cases, Status::fail);
    row.push_back(failed.empty() ? std::string(name_of(calm_status(cases)))
                                 : "FAIL " + which(failed, cases));
  }
  return row;
}

}  // namespace

std::string faults_text(const Run& run, std::ptrdiff_t room) {
  WitnessPrinter printer(run);
  const auto fits = [&](const std::string& text) {
    return lines_in(text) <= room && lines_in(with_unnamed_functions(run, text)) <= room;
  };
  std::size_t most = 1;
  for (const DeviceResult& device : run.devices) most = std::max(most, device.faults.size());
  for (const Detail detail : {Detail::everything, Detail::facts}) {
    for (std::size_t detailed = std::min<std::size_t>(most, screen_lines); detailed >= 1;
         --detailed) {
      if (const std::string text = printer.faults(detail, detailed); fits(text))
        return with_unnamed_functions(run, text);
    }
  }
  // Nothing fitted. A fault says little without its witness, so list both and exceed `room`.
  const std::size_t most_listed =
      std::clamp<std::size_t>(40 / std::max<std::size_t>(run.devices.size(), 1), 5, 20);
  return with_unnamed_functions(run, printer.faults(Detail::witness, SIZE_MAX, most_listed));
}

std::string every_witness_text(const Run& run, const std::vector<Group>& functions) {
  WitnessPrinter printer(run);
  std::string text = printer.faults(Detail::everything);
  std::vector<Row> rows{heading(run, {"FAILURES"})};
  std::vector<std::string> witnesses{""};
  for (const Group& group : functions) {
    if (std::all_of(group.by_device.begin(), group.by_device.end(),
                    [](const Cases& cases) { return having(cases, Status::fail).empty(); }))
      continue;
    rows.push_back(failure_row(group));
    witnesses.push_back(printer.others(group, &CaseResult::witnesses));
  }
  const std::vector<std::string> lines = aligned(rows);
  for (std::size_t i = 0; rows.size() > 1 && i < lines.size(); ++i)
    text += lines[i] + witnesses[i] + (i + 1 == lines.size() ? "\n" : "");
  std::string warnings;
  for (const Group& group : functions) {
    if (const std::string found = printer.others(group, &CaseResult::warnings); !found.empty())
      warnings += "Warning: " + group.name + "\n" + found;
  }
  return text + warnings + (warnings.empty() ? "" : "\n");
}

}  // namespace clprec
