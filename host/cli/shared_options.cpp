#include "host/cli/shared_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>

#include "host/diagnosis/shared_json.hpp"
#include "host/model/c_source.hpp"
#include "host/model/json.hpp"
#include "host/report/documents.hpp"
#include "host/report/summary/summary.hpp"
#include "host/runner/impl.hpp"
#include "host/support/arrays/array_name.hpp"
#include "host/support/output_file.hpp"
#include "host/support/terminal.hpp"
#include "host/support/unified_diff.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

std::pair<std::string, std::string> read_pair(const std::string& option, const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign >= text.size() - 1 || text.empty())
    throw InputError(
        fmt::format("{} takes OLD=NEW, such as 0=0 or pocl=nvidia, not '{}'", option, text));
  return {text.substr(0, sign), text.substr(sign + 1)};
}

void check_patch_replaces_no_other_file(const std::string& path) {
  std::error_code error;
  if (OutputFile(path, "--patch").is_descriptor() || !std::filesystem::is_regular_file(path, error))
    return;
  std::ifstream file(path, std::ios::binary);
  if (!is_unified_diff(file))
    throw InputError(fmt::format(
        "'{}' is not a patch, and --patch replaces nothing else; name a new file, such as fix.diff",
        path));
}

}  // namespace

ValueType<const Format*> floating_type() {
  return {[](const std::string& option, const std::string& text) {
            return all_formats.at(place_of_choice(option, text, type_names()));
          },
          {type_names()}};
}

ValueType<ImplName> impl_name() {
  return {
      [](const std::string& /*option*/, const std::string& text) { return parse_impl_name(text); },
      {.use = FileUse::input,
       .path_in = [](const std::string& text) { return parse_impl_name(text).path; }}};
}

void add_device_options(Command& command, DeviceSelection& devices) {
  const auto selector =
      any_text({"all", "cpu", "gpu", "amd", "intel", "nvidia", "pocl", "rusticl"});
  command
      .add({"--platform", "WHICH",
            "Platforms: all, a number from 'clprec list', part of a name, cpu or gpu"},
           devices.platform, selector)
      .may_lead = true;
  command
      .add({"--device", "WHICH", "Devices of those platforms, chosen the same way"}, devices.device,
           selector)
      .may_lead = true;
  command
      .add_list({"--icd", "FILE", "Use only this driver: an .icd file or a library; may repeat"},
                devices.icds, file_name(FileUse::input))
      .may_lead = true;
  command.add_list(
      {"--expect-driver", "GLOB",
       "Stop unless this is part of each device's names, versions or library path; may repeat"},
      devices.expected_drivers, any_text());
  command
      .add({"--timeout", "SECONDS", "How long a case may go without progress (default 120)"},
           devices.timeout, positive_number("a positive number of seconds"))
      .may_lead = true;
}

void add_options_of_any_device(Command& command, DeviceSelection& devices) {
  const std::vector<std::string> choices{"opencl", "host", "cuda", "all"};
  Option& api = command.add_option(
      {"--api", "LIST", "opencl (default), host for this machine's C library, cuda, or all"},
      {choices}, [&devices, choices](const std::string& list) {
        for (const std::string& word : split_lists("--api", {list})) {
          const std::size_t place = choose("API", word, choices);
          if (place < api_names.size()) {
            devices.apis.insert(static_cast<Api>(place));
          } else {
            devices.apis = {Api::opencl, Api::host, Api::cuda};
            devices.takes_any_api = true;
          }
        }
      });
  api.repeats = api.may_lead = true;
  const ValueType<std::string> library{
      [](const std::string& /*option*/, const std::string& text) {
        parse_library_name(text);
        return text;
      },
      {.use = FileUse::input,
       .path_in = [](const std::string& text) { return parse_library_name(text).file; }}};
  command
      .add_list(
          {"--library", "FILE.so",
           "Test this library of C's math functions; FILE.so:my_* gives their names; may repeat"},
          devices.libraries, library)
      .may_lead = true;
  command
      .add({"--standard", "STANDARD",
            "Whose rules judge a library or a --result: c, opencl or cuda"},
           devices.standard,
           one_of<Standard>(names_of(all_standards, [](Standard s) { return text_of(s).name; })))
      .may_lead = true;
  add_device_options(command, devices);
}

void add_case_options(Command& command, CaseSelection& cases) {
  command.add_list({"--function", "LIST", "Names or globs, such as sin,exp*,div (default: all)"},
                   cases.functions, any_text(function_names()));
  command.add_list({"--type", "LIST", "half, float, double (default: all)"}, cases.types,
                   any_text(type_names()));
  command.add_list({"--width", "LIST", "1, 2, 3, 4, 8, 16 (default: all)"}, cases.widths,
                   any_text(width_names()));
  command.add_list({"--mode", "LIST", fmt::format("{}, or all", fmt::join(mode_names(), ", "))},
                   cases.modes, any_text(mode_names()));
}

void add_strict(Command& command, bool& strict) {
  command.add_switch("--strict", "Fail on disputed results too, not only on certain violations",
                     strict);
}

void add_verbose(Command& command, bool& verbose) {
  command.add_switch("--verbose", "Leave nothing out of the summary", verbose).short_name = "-v";
}

void add_build_options(Command& command, BuildOptions& build) {
  // --options comes first, so that -D can override it.
  Option& options = command.add_option(
      {"--options", "TEXT", "More build options for the device's compiler; may repeat"}, {},
      [&build](const std::string& text) { build.add(text); });
  options.repeats = options.takes_flags = true;
  command
      .add_option({"-D", "NAME[=VALUE]", "Define a macro; may repeat"}, {},
                  [&build](const std::string& macro) { build.add_macro(macro); })
      .repeats = true;
  command
      .add_option({"-I", "DIR", "Look for included files here; may repeat"},
                  {.use = FileUse::input},
                  [&build](const std::string& folder) { build.add_folder(folder); })
      .repeats = true;
}

Option& add_fail_on(Command& command, DiffOptions& diff, const Option* known) {
  const std::vector<std::string> choices{"growth", "bits", "fixed"};
  const OptionText text{"--fail-on", "LIST",
                        "Also fail on growth (of an error within its bound), bits (that changed) "
                        "or fixed (a known failure is gone)"};
  Option& fail_on = command.add_option(
      text, {choices}, [&diff, choices, known, option = text.name](const std::string& list) {
        for (const std::string& word : split_lists(option, {list})) {
          *std::array{&diff.fail_on_growth, &diff.fail_on_bits, &diff.fail_on_fixed}.at(
              choose(option, word, choices)) = true;
          if (known != nullptr && known->is_given() && word != choices.back())
            throw InputError(
                fmt::format("{} {} needs --baseline; --known holds only failures", option, word));
        }
      });
  fail_on.repeats = true;
  return fail_on;
}

Option& add_pairs(Command& command, DiffOptions& diff) {
  return command.add_list(
      {"--pair", "OLD=NEW",
       "Compare just these devices, each by number or part of its name; may repeat"},
      diff.pairs, {read_pair});
}

Option& add_known_options(Command& command, KnownConfig& known) {
  // KnownFailures guards the two, since they may be one file.
  Option& option = command.add(
      {"--known", "FILE", "Fail only on what this file of known failures does not list"},
      known.path, file_name(FileUse::updated));
  command.add({"--write-known", "FILE", "Write the failures to this file, or update it"},
              known.write_path, file_name(FileUse::updated));
  return option;
}

void add_gate_options(Command& command, std::optional<std::string>& baseline, DiffOptions& diff,
                      KnownConfig& known) {
  Option& of_known = add_known_options(command, known);
  const Option& of_baseline =
      command.add({"--baseline", "FILE", "Judge by what changed since this saved run"}, baseline,
                  file_name(FileUse::input));
  of_known.excludes = {&of_baseline};
  Option& fail_on = add_fail_on(command, diff, &of_known);
  fail_on.needs = &of_baseline;
  fail_on.or_needs = &of_known;
  add_pairs(command, diff).needs = &of_baseline;
}

ValueType<double> relative_error() {
  return positive_number("a positive relative error, such as 1e-6");
}

void add_measure(Command& command, Measure& measure) {
  command.add(
      {"--measure", "MEASURE", "What an error is relative to: auto (default), element or norm"},
      measure, one_of<Measure>(measure_names));
}

void add_precision_options(Command& command, PrecisionQuestions& questions) {
  command.add({"--tolerance", "REL",
               "Fail if an output errs by more than this, relatively, and recommend the "
               "cheapest types that do not"},
              questions.tolerance, relative_error());
  add_measure(command, questions.measure);
  command.add_list({"--skip-kernel", "GLOB",
                    "Judge nothing that these kernels write, as for a self-test; may repeat"},
                   questions.choice.skipped_kernels, any_text());
  command.add_switch("--lines", "Rank the source's lines by what mending them gains",
                     questions.ranks_lines);
  const ValueType<std::pair<std::string, std::string>> named_array{
      [](const std::string& option, const std::string& text) {
        const std::size_t sign = text.find('=');
        if (sign == 0 || sign >= text.size() - 1 || text.empty())
          throw InputError(fmt::format(
              "{} takes NAME=FILE, where NAME is an output's parameter, not '{}'", option, text));
        return std::pair(text.substr(0, sign), text.substr(sign + 1));
      },
      {.use = FileUse::input, .path_in = [](const std::string& text) {
         return array_path(text.substr(text.find('=') + 1));
       }}};
  command.add_list({"--reference", "NAME=FILE",
                    "Say whether rounding explains these values of an output; may repeat"},
                   questions.references, named_array);
  command.add_outputs({Document::json, Document::html, Document::patch});
}

void prepare_precision_documents(const OutputPaths& outputs, PrecisionQuestions& questions) {
  if (outputs.contains(Document::html)) questions.ranks_lines = true;
  questions.wants_patch = outputs.contains(Document::patch);
  if (questions.wants_patch) check_patch_replaces_no_other_file(outputs.at(Document::patch));
}

Outcome with_precision_documents(Outcome outcome, const PrecisionFindings& findings,
                                 const OutputPaths& outputs) {
  if (findings.questions.wants_patch && findings.patch) {
    outcome.documents[Document::patch] = [patch = *findings.patch,
                                          path = outputs.at(Document::patch)] {
      // A recorded program may have written the file meanwhile.
      check_patch_replaces_no_other_file(path);
      return patch;
    };
  }
  outcome.documents[Document::html] = [findings, json = outcome.documents.at(Document::json)] {
    return precision_page(findings, json());
  };
  return outcome;
}

void write_known(const KnownFailures& known, std::span<const Run> runs, Outcome& outcome) {
  try {
    outcome.text += known.write(runs);
  } catch (const InputError&) {
    outcome.failure = std::current_exception();
  }
}

std::string reproducers_line(std::size_t count, const std::string& directory) {
  return fmt::format("Wrote {} to {}\n", counted(count, "reproducer"), printable(directory));
}

Outcome with_documents(std::vector<Run> runs, Outcome outcome) {
  const auto shared = std::make_shared<const std::vector<Run>>(std::move(runs));
  outcome.documents.insert({{Document::json, [shared] { return json_document(shared->front()); }},
                            {Document::html, [shared] { return html_document(*shared); }},
                            {Document::junit, [shared] { return junit_document(*shared); }},
                            {Document::csv, [shared] { return csv_document(*shared); }},
                            {Document::markdown, [shared] { return markdown_document(*shared); }}});
  return outcome;
}

Outcome outcome_of_run(Run run, const KnownFailures& known, bool verbose) {
  known.judge({&run, 1});
  Outcome outcome{.text = summary(run, verbose),
                  .status = exit_status(run),
                  .bisect_status = bisect_status(run)};
  write_known(known, {&run, 1}, outcome);
  std::vector<Run> runs;
  runs.push_back(std::move(run));
  return with_documents(std::move(runs), outcome);
}

}  // namespace clprec
