// `diff`, `merge` and `report`.
#include "host/cli/saved_commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "host/cli/commands.hpp"
#include "host/model/json.hpp"
#include "host/report/documents.hpp"
#include "host/report/load.hpp"
#include "host/report/merge.hpp"
#include "host/report/summary/summary.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

const std::vector<std::string> strictnesses{"growth", "bits"};

Flags comparison_flags(const std::string& needs) {
  return {{.name = "--fail-on",
           .value = "LIST",
           .help = "Also fail on growth (of an error within its bound) or on bits (that changed)",
           .repeats = true,
           .needs = needs,
           .choices = strictnesses},
          {.name = "--pair",
           .value = "OLD=NEW",
           .help = "Compare just these devices, each by number or part of its name; may repeat",
           .repeats = true,
           .needs = needs}};
}

Outcome with_documents(std::vector<Run> shown, Outcome outcome) {
  const auto runs = std::make_shared<const std::vector<Run>>(std::move(shown));
  outcome.documents.insert({{"--json", [runs] { return json_document(runs->front()); }},
                            {"--html", [runs] { return html_document(*runs); }},
                            {"--junit", [runs] { return junit_document(*runs); }},
                            {"--csv", [runs] { return csv_document(*runs); }},
                            {"--markdown", [runs] { return markdown_document(*runs); }}});
  return outcome;
}

std::vector<Run> load_runs(const Words& words, const std::string& name) {
  if (!words.has(name)) throw InputError(fmt::format("{} is required; see --help", name));
  std::vector<Run> runs;
  for (const std::string& path : words.all(name)) runs.push_back(load_run(path));
  return runs;
}

Outcome diff(const Words& words) {
  const DiffOptions options = diff_options(words);
  const std::vector<Run> before = load_runs(words, "OLD.json");
  std::vector<Run> after = load_runs(words, "NEW.json");
  Run& run = after.front();
  run.diff = compare_runs(before.front(), run, options);
  const Outcome outcome{summary(*run.diff, words.has("--verbose")) +
                            unavailable_text(run.unavailable) + verdict_line(run) + "\n",
                        exit_status(run),
                        {{"--json", [found = *run.diff] { return json_document(found); }}}};
  return with_documents(std::move(after), outcome);
}

Outcome merge(const Words& words) {
  const DiffOptions options = diff_options(words);
  Run run = merge_shards(load_runs(words, "PART.json"));
  if (words.has("--baseline"))
    run.diff = compare_runs(load_run(*words.one("--baseline")), run, options);
  return outcome_of(std::move(run), words);
}

/// Each run is set against the baseline's devices that it has too.
void compare_where_matched(const Run& baseline, std::vector<Run>& runs, DiffOptions options) {
  options.matched_only = runs.size() > 1;
  bool any = false;
  for (Run& run : runs) {
    run.diff = compare_runs(baseline, run, options);
    if (run.diff->devices.empty()) run.diff.reset();
    any = any || run.diff;
  }
  if (!any)
    throw InputError(
        "no device of the baseline is in these runs; --pair compares different devices");
}

Outcome report(const Words& words) {
  const DiffOptions options = diff_options(words);
  std::vector<Run> runs = load_runs(words, "RUN.json");
  for (Run& run : runs) {
    if (words.has("--baseline")) run.diff.reset();
  }
  if (words.has("--baseline"))
    compare_where_matched(load_run(*words.one("--baseline")), runs, options);
  const bool writes = std::any_of(all_outputs.begin(), all_outputs.end(),
                                  [&](const auto& name) { return words.has(name); });
  Outcome outcome;
  for (const Run& run : runs) {
    outcome.text += writes
                        ? fmt::format("{}: {}\n", run.path, verdict_line(run))
                        : summary(run, words.has("--verbose")) + (&run == &runs.back() ? "" : "\n");
  }
  if (words.has("--json"))
    outcome.documents["--json"] = [text = json_document(runs)] { return text; };
  return with_documents(std::move(runs), outcome);
}

}  // namespace

Flags baseline_flags() {
  return Flags{
             {"--baseline", "FILE", "Compare with this saved run; only a regression then fails"}} +
         comparison_flags("--baseline");
}

DiffOptions diff_options(const Words& words) {
  DiffOptions options;
  for (const std::string& word : split_lists("--fail-on", words.all("--fail-on")))
    (choose("--fail-on", word, strictnesses) == 0 ? options.fail_on_growth : options.fail_on_bits) =
        true;
  for (const std::string& pair : words.all("--pair")) {
    const std::size_t sign = pair.find('=');
    if (sign == 0 || sign >= pair.size() - 1 || pair.empty())
      throw InputError(
          fmt::format("--pair takes OLD=NEW, such as 0=0 or pocl=nvidia, not '{}'", pair));
    options.pairs.emplace_back(pair.substr(0, sign), pair.substr(sign + 1));
  }
  return options;
}

Outcome outcome_of(Run run, const Words& words) {
  const Outcome outcome{summary(run, words.has("--verbose")), exit_status(run)};
  std::vector<Run> runs;
  runs.push_back(std::move(run));
  return with_documents(std::move(runs), outcome);
}

Command diff_command() {
  const Flags own{{"OLD.json", "FILE", "The baseline"},
                  {"NEW.json", "FILE", "The run to set against it"},
                  verbose_flag};
  return {"diff",
          "Compare the verdicts, errors and bits of two saved runs",
          own + comparison_flags("") + output_flags(all_outputs),
          {"clprec diff before.json after.json --fail-on growth",
           "clprec diff cpu.json gpu.json --pair 0=0"},
          diff};
}

Command merge_command() {
  const Flags own{{"PART.json", "FILE", "Every shard of a run, in any order", true}, verbose_flag};
  return {"merge",
          "Join the shards of a run",
          own + baseline_flags() + output_flags(all_outputs),
          {"clprec merge part-*.json --json run.json"},
          merge};
}

Command report_command() {
  const Flags own{{"RUN.json", "FILE", "Saved runs, or the resume file of an unfinished one", true},
                  verbose_flag};
  return {"report",
          "Show saved runs, or write them as one page or in another format",
          own + baseline_flags() + output_flags(all_outputs),
          {"clprec report nvidia.json pocl.json --html report.html"},
          report};
}

}  // namespace clprec
