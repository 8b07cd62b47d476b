// The tables of largest errors that open a summary.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "host/report/summary/parts.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

/// The cases of a function and type that have a verdict, in the first mode that the device ran.
Cases judged_cases(const DeviceResult& device, const Function& function, const Format& type) {
  Cases cases;
  for (const CaseResult& result : device.results) {
    if (result.function == function.name && result.type == type.name && is_judged(result.status) &&
        result.mode == device.results.front().mode)
      cases.push_back(&result);
  }
  return cases;
}

/// The first fault that fails one of these cases. Null if there is none.
const Fault* gravest_fault(const DeviceResult& device, const Cases& cases) {
  for (const Fault& fault : device.faults) {
    for (const CaseResult* result : having(cases, Status::fail)) {
      if (std::ranges::contains(fault.cases, result->key())) return &fault;
    }
  }
  return nullptr;
}

/// If the cases fail although their largest error is legal, the rule that they break. Else empty.
std::string hidden_failure(const Cases& cases) {
  const Cases failed = having(cases, Status::fail);
  const bool is_shown = std::any_of(failed.begin(), failed.end(), [](const CaseResult* c) {
    return c->worst && c->worst->status == Status::fail &&
           (!c->bound_ulp || c->max_ulp > c->bound_ulp);
  });
  return is_shown || failed.empty() || failed[0]->witnesses.empty()
             ? ""
             : std::string(text_of(failed[0]->witnesses[0].rule).meaning);
}

/// Such as "0.92 FAIL (A4)". Adds to `hidden` a failure that the error does not show.
std::string error_cell(const Run& run, std::size_t d, const Cases& cases,
                       std::vector<std::string>& hidden) {
  std::optional<double> largest;
  for (const CaseResult* result : cases) largest = std::max(largest, result->max_ulp);
  if (having(cases, Status::fail).empty()) return ulp_text(largest, 2);
  const Fault* fault = gravest_fault(run.devices[d], cases);
  if (const std::string rule = hidden_failure(cases); !rule.empty())
    hidden.push_back(
        fmt::format("{} {} on {} ({})", cases[0]->type, cases[0]->function, device_label(d), rule));
  return ulp_text(largest, 2) + " FAIL" +
         (fault == nullptr
              ? ""
              : fmt::format(" ({}{})", device_label(d), fault - run.devices[d].faults.data() + 1));
}

/// For each bound, the labels of the devices that have it.
using BoundsOfDevices = std::map<std::string, std::string>;

/// Where standards differ, it says whose bound each is.
std::string bounds_text(const Run& run, const BoundsOfDevices& bounds) {
  const bool is_mixed =
      bounds.size() > 1 && std::ranges::any_of(run.devices, [&](const DeviceResult& d) {
        return d.device.standard != run.devices[0].device.standard;
      });
  std::vector<std::string> texts;
  texts.reserve(bounds.size());
  for (const auto& [bound, labels] : bounds)
    texts.push_back(is_mixed ? fmt::format("{}: {}", labels, bound) : bound);
  std::ranges::sort(texts);
  return fmt::format("{}", fmt::join(texts, is_mixed ? ", " : " or "));
}

/// Whether the table lacks OpenCL's bounds, unless it puts them beside C's.
bool lacks_opencl(const Run& run) {
  return std::ranges::none_of(
      run.devices, [](const DeviceResult& d) { return d.device.standard == Standard::opencl; });
}

std::string beside_opencl(const Run& run, const CaseResult& result, const std::string& bound) {
  return result.opencl_bound.empty() || !lacks_opencl(run)
             ? bound
             : fmt::format("{} (OpenCL: {})", bound, result.opencl_bound);
}

/// Adds the column of the type's bounds, and a column for each device that ran the type.
void add_type_columns(const Run& run, const Format& type,
                      const std::vector<const Function*>& functions, std::vector<Row>& rows,
                      std::vector<std::string>& hidden) {
  std::vector<Row> columns(rows.size());
  std::vector<BoundsOfDevices> bounds(rows.size());
  for (std::size_t d = 0; d < run.devices.size(); ++d) {
    Row cells{device_label(d)};
    bool has_type = false;
    for (const Function* function : functions) {
      const Cases cases = judged_cases(run.devices[d], *function, type);
      if (!cases.empty())
        bounds[cells.size()][beside_opencl(run, *cases.front(), short_bound(*cases.front()))] +=
            device_label(d);
      has_type = has_type || !cases.empty();
      cells.push_back(error_cell(run, d, cases, hidden));
    }
    for (std::size_t i = 0; has_type && i < rows.size(); ++i) columns[i].push_back(cells[i]);
  }
  for (std::size_t i = 0; !columns[0].empty() && i < rows.size(); ++i) {
    rows[i].push_back(i == 0 ? fmt::format("| {} bound", type.name)
                             : "| " + bounds_text(run, bounds[i]));
    rows[i].append_range(columns[i]);
  }
}

}  // namespace

std::string short_bound(const CaseResult& result) {
  if (result.bound_ulp) return fmt::format("{}", *result.bound_ulp);
  if (result.bound == Bound{Bound::Form::correctly_rounded}.describe()) return "c.r.";
  const bool is_short =
      result.bound == Bound{}.describe() || result.bound == Bound{Bound::Form::exact}.describe();
  return is_short ? result.bound : "varies";
}

/// With one device there is room to say where the largest error is.
std::string largest_errors(const Run& run) {
  std::vector<Row> rows{heading(run, {"Largest error, ulp", "bound"})};
  for (const Group& group : grouped(run, true)) {
    Row row{group.name, ""};
    BoundsOfDevices bounds;
    for (const Cases& cases : group.by_device) {
      if (cases.empty()) {
        row.emplace_back("-");
        continue;
      }
      const CaseResult& worst = **std::max_element(
          cases.begin(), cases.end(), [](auto* a, auto* b) { return a->max_ulp < b->max_ulp; });
      const std::string status = status_word(cases);
      row.push_back(worst.max_ulp ? fmt::format("{} {}", ulp_text(worst.max_ulp, 4), status)
                                  : status);
      if (const std::string rule = hidden_failure(cases); !rule.empty()) row.back() += ": " + rule;
      if (worst.exhaustive) row.back() += ", all inputs";
      if (cases[0]->cost.kernel_ns)
        row.back() += fmt::format(", {:.3g} ns", *cases[0]->cost.kernel_ns);
      if (worst.builtin && worst.builtin->kernel_ns) {
        row.back() +=
            fmt::format(" (built-in: {} {}, {:.3g} ns)", ulp_text(worst.builtin->max_ulp, 4),
                        name_of(worst.builtin->status), *worst.builtin->kernel_ns);
      }
      if (worst.status != Status::skip)
        bounds[beside_opencl(run, worst, worst.bound)] +=
            device_label(&cases - group.by_device.data());
      // A failing case shows no input here: its largest error may be legal, and would be mistaken
      // for the failure.
      if (run.devices.size() == 1 && worst.worst && worst.max_ulp > 0.0 && status != "FAIL")
        row.push_back("at " + arguments_text(worst.worst->hex.args));
    }
    row[1] = bounds_text(run, bounds);
    if (!bounds.empty()) rows.push_back(row);
  }
  return rows.size() == 1
             ? ""
             : fmt::format("{}A largest error is a lower bound, unless it is over all inputs.\n\n",
                           fmt::join(aligned(rows), ""));
}

std::string headline_errors(const Run& run) {
  std::vector<const Function*> functions;
  std::vector<Row> rows{{"Largest error, ulp"}};
  std::string mode;
  for (const Function& function : functions_of(Standard::opencl)) {
    const auto has_it = [&function](const DeviceResult& device) {
      return std::any_of(all_formats.begin(), all_formats.end(), [&](const Format* type) {
        return !judged_cases(device, function, *type).empty();
      });
    };
    if (!function.reporting.is_headline) continue;
    const auto device = std::find_if(run.devices.begin(), run.devices.end(), has_it);
    if (device == run.devices.end()) continue;
    mode = device->results.front().mode;
    functions.push_back(&function);
    rows.push_back({function.name});
  }
  if (functions.empty()) return "--verbose shows the largest error of every function.\n\n";
  rows[0][0] += mode_suffix(mode);
  std::vector<std::string> hidden;
  for (const Format* type : all_formats) add_type_columns(run, *type, functions, rows, hidden);
  return fmt::format(
      "{}c.r. is correctly rounded. An untried input may err more. FAIL names a fault. --verbose "
      "shows every function.\n{}\n",
      fmt::join(aligned(rows), ""),
      hidden.empty()
          ? ""
          : wrapped(fmt::format("A result can fail with no error over the bound, as in {}.",
                                fmt::join(hidden, ", "))));
}

}  // namespace clprec
