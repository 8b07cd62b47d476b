#include "host/report/load.hpp"

#include <algorithm>
#include <set>

#include "host/model/json_types.hpp"
#include "host/model/limited_json.hpp"
#include "host/model/strictness.hpp"
#include "host/report/diff.hpp"
#include "host/report/faults/faults.hpp"
#include "host/report/merge.hpp"
#include "host/report/migration.hpp"
#include "host/support/fingerprint.hpp"
#include "host/support/gzip.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

constexpr const char* foreign = "it is not the JSON of a clprec run";

Json parse(std::string_view text, bool names_format = true) {
  try {
    return parse_limited_json(text);
  } catch (const JsonSyntaxError& error) {
    if (!names_format) throw InputError(foreign);
    throw InputError(fmt::format("it is not the whole JSON of a run: {}", error.what()));
  }
}

void require(const Json& object, std::initializer_list<const char*> names, const char* what) {
  for (const char* name : names) {
    if (!object.contains(name)) throw InputError(fmt::format("{} has no '{}'", what, name));
  }
}

void require_of_results(const Json& device) {
  require(device, {"results"}, "a device");
  for (const Json& result : device["results"])
    require(result, {"function", "type", "width", "mode", "status"}, "a result");
}

Run run_of(const Json& json) {
  if (!json.contains("format") || !json["format"].is_number_unsigned() || json["format"] == 0)
    throw InputError(foreign);
  if (json["format"] != format_version) {
    throw InputError(fmt::format("it has format {}, and this version reads {}; use a newer clprec",
                                 dump(json["format"]), format_version));
  }
  const Json& devices = json.contains("devices") ? json["devices"] : json;
  // The JSON of other commands has "devices" too, but without results.
  if (!devices.is_array() ||
      !(devices.empty() ? json.contains("effort") : devices[0].contains("results")))
    throw InputError(foreign);
  for (const Json& device : devices) {
    require(device, {"platform", "name"}, "a device");
    require_of_results(device);
  }
  return json.get<Run>();
}

/// Escapes control characters in the fields that summaries print unescaped. clprec writes none
/// there, but a file may have been edited.
void make_printable(CaseResult& result) {
  const auto escape = [](auto&... texts) { ((texts = printable(texts)), ...); };
  const auto escape_witness = [&](Witness& w) {
    escape(w.hex.got, w.hex.rounded, w.decimal.got, w.decimal.rounded);
    for (auto* list : {&w.hex.args, &w.decimal.args, &w.vector})
      std::for_each(list->begin(), list->end(), escape);
  };
  escape(result.function, result.type, result.mode, result.bound, result.opencl_bound);
  for (auto* list : {&result.disputed, &result.witnesses, &result.warnings})
    std::for_each(list->begin(), list->end(), escape_witness);
  if (result.worst) escape_witness(*result.worst);
  if (result.contraction) escape(*result.contraction);
  if (result.opencl_c) {
    escape(result.opencl_c->spirv, result.opencl_c->opencl_c);
    for (std::string& argument : result.opencl_c->args) escape(argument);
  }
  if (!result.folding) return;
  escape(result.folding->folded, result.folding->run_time);
  for (std::string& argument : result.folding->args) escape(argument);
}

void check(Run& run) {
  if (run.shard && !run.shard->is_valid()) throw InputError("its 'shard' is out of range");
  for (DeviceResult& device : run.devices) {
    std::set<CaseKey> seen;
    for (CaseResult& result : device.results) {
      make_printable(result);
      for (const PairDifference& difference : result.differences) {
        if (difference.device >= run.devices.size())
          throw InputError("a case's 'differences' name a device that it lacks");
      }
      if (!seen.insert(result.key()).second)
        throw InputError(fmt::format("a device has the case '{}' twice", case_name(result.key())));
    }
  }
  for (std::size_t d = 0; run.diff && d < run.diff->devices.size(); ++d) {
    if (run.diff->devices[d].place >= run.devices.size())
      throw InputError("its 'diff' names a device that it lacks");
  }
}

Run parse_resume_file(std::string_view text) {
  text = text.substr(0, text.rfind('\n') + 1);
  if (text.empty()) throw InputError("it is a resume file that was cut short in its first line");
  Run run = run_of(parse(take_line(text)));
  std::vector<DeviceResult> added(run.devices.size());
  for_each_numbered_line(text, 2, [&](std::string_view line, std::size_t /*number*/) {
    if (trimmed(line).empty()) return;
    const Json json = parse(line);
    require(json, {"device"}, "it");
    require_of_results(json);
    ResumeRecord entry = json.get<ResumeRecord>();
    if (entry.device >= added.size()) throw InputError("it names a device that the run lacks");
    run.seconds = entry.seconds;
    DeviceResult& all = added[entry.device];
    std::move(entry.results.begin(), entry.results.end(), std::back_inserter(all.results));
    std::move(entry.incidents.begin(), entry.incidents.end(), std::back_inserter(all.incidents));
  });
  for (std::size_t d = 0; d < added.size(); ++d) absorb(run.devices[d], std::move(added[d]));
  return run;
}

/// One run, or the list of runs that `clprec report --json` writes.
std::vector<Run> parse_runs(std::string_view text) {
  if (trimmed(text).empty()) throw InputError("it is empty");
  if (!text.contains("\"format\"")) {
    parse(text.substr(0, 1 << 20), false);  // Names any limit that its start exceeds.
    throw InputError(foreign);
  }
  std::vector<Run> runs;
  if (text.starts_with(resume_start)) {
    runs.push_back(parse_resume_file(text));
  } else if (const Json json = parse(text); json.contains("runs") && json["runs"].is_array()) {
    for (const Json& run : json["runs"]) runs.push_back(run_of(run));
  } else {
    runs.push_back(run_of(json));
  }
  if (runs.empty()) throw InputError(foreign);
  std::for_each(runs.begin(), runs.end(), check);
  std::for_each(runs.begin(), runs.end(), migrate);
  return runs;
}

/// One run with the devices of all `runs`.
Run joined(std::vector<Run> runs) {
  Run all = std::move(runs.front());
  for (Run& run : std::span(runs).subspan(1)) {
    std::string problem = why_inputs_differ(all, run);
    if (run.strict != all.strict) problem = "only one was made with --strict";
    if (run.rules != all.rules) problem = "different versions of clprec judged them";
    if (run.shard != all.shard) problem = "they are different shards";
    if (!problem.empty())
      throw InputError(
          fmt::format("it holds {} runs that cannot be taken for one: {}", runs.size(), problem));
    for (DeviceResult& device : run.devices) {
      for (CaseResult& result : device.results) {
        for (PairDifference& difference : result.differences)
          difference.device += all.devices.size();
      }
    }
    std::move(run.devices.begin(), run.devices.end(), std::back_inserter(all.devices));
    all.unavailable.append_range(run.unavailable);
    all.unfinished = all.unfinished || run.unfinished;
    all.diff.reset();
  }
  return all;
}

std::vector<Run> runs_in(const std::string& path) {
  return about_file(path, [&] {
    const std::string text = read_unpacked_text(path, largest_saved_run);
    std::vector<Run> runs = parse_runs(text);
    for (Run& run : runs) {
      run.path = path;
      run.fingerprint = fingerprint(text);
      if (text.starts_with(resume_start)) {
        set_strictness(run, run.strict);
        finish_run(run);
        run.unfinished =
            std::any_of(run.devices.begin(), run.devices.end(), [&](const DeviceResult& d) {
              return d.results.size() < d.shard_cases.value_or(run.shard_cases);
            });
      }
      find_faults(run);
    }
    return runs;
  });
}

}  // namespace

void reject_fuzz(const Run& run) {
  if (run.is_of_fuzz())
    throw InputError(
        "it is from clprec fuzz, and such a run can only be shown whole, by clprec report");
}

Run parse_run(std::string_view text) { return joined(parse_runs(text)); }

Run load_run(const std::string& path) {
  std::vector<Run> runs = runs_in(path);
  return about_file(path, [&runs] {
    std::for_each(runs.begin(), runs.end(), reject_fuzz);
    return joined(std::move(runs));
  });
}

std::vector<Run> load_runs(const std::vector<std::string>& paths) {
  std::vector<Run> runs;
  for (const std::string& path : paths) {
    for (Run& run : runs_in(path)) runs.push_back(std::move(run));
  }
  return runs;
}

}  // namespace clprec
