#include "host/tools/analyze/analysis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/diagnosis/shared_json.hpp"
#include "host/measure/value_text.hpp"
#include "host/precision/findings_text.hpp"
#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// A text plot of the error against the launch's number, with one row for each power of ten.
std::string growth_plot(const std::vector<GrowthPoint>& points) {
  constexpr std::size_t columns = 72;
  constexpr int lowest = -8;
  const std::size_t last = std::max<std::size_t>(points.back().launch, 1);
  std::map<std::size_t, int> rows_by_column;
  int highest = lowest + 2;
  for (const GrowthPoint& point : points) {
    const auto decade = static_cast<int>(
        std::lround(std::log10(std::clamp(point.error, std::pow(10.0, lowest), 1.0))));
    int& row =
        rows_by_column.try_emplace(point.launch * (columns - 1) / last, decade).first->second;
    highest = std::max(highest, row = std::max(row, decade));
  }
  std::string text = "Norm-wise error against double, by launch\n";
  for (int decade = highest; decade >= lowest; --decade) {
    std::string marks;
    for (const auto& [column, row] : rows_by_column) {
      if (row == decade) marks.append(column - marks.size(), ' ') += '*';
    }
    text += fmt::format("{:>7} |{}\n", decade == 0 ? "1" : fmt::format("1e{}", decade), marks);
  }
  return text + fmt::format("{:>9}0{:>{}}\n", "", with_commas(last), columns - 1);
}

std::string place_text(const NamedEvent& event) {
  return fmt::format("launch {}, kernel {}, argument {}", with_commas(event.launch), event.kernel,
                     event.argument_name);
}

std::string nonfinite_text(const std::vector<NamedEvent>& events) {
  constexpr std::size_t most_shown = 8;
  std::string text;
  for (const NamedEvent& event : std::span(events).first(std::min(events.size(), most_shown))) {
    text += wrapped(fmt::format("{}, on {}: {}. Element {} becomes {}, as {} in all do.{}",
                                text.empty() ? "First NaN or infinity" : "First in another kernel",
                                event.where, place_text(event), event.element, event.values.at(0),
                                with_commas(event.count), event.remark));
    if (!event.trace.origins.empty()) text += wrapped(origins_text(event.trace), "  ");
  }
  if (events.size() > most_shown)
    text += fmt::format("The JSON lists {}.\n", counted(events.size() - most_shown, "more kernel"));
  return text + (events.size() > 1
                     ? "--skip-kernel leaves out a kernel that makes them on purpose.\n"
                     : "");
}

std::string events_text(const Analysis& analysis) {
  std::string text = analysis.partial.empty() && analysis.program_status == 0
                         ? "No launch stores a new NaN or infinity in a buffer.\n"
                         : "Whether the whole program makes a NaN or an infinity is unknown. The "
                           "replayed launches store none.\n";
  if (const auto& event = analysis.possible_nonfinite) {
    text = wrapped(fmt::format(
        "Whether a launch makes a NaN or an infinity is unknown: {} is not declared as floating "
        "point, but may be used so. Element {} then becomes {}, as {} in all do.",
        place_text(*event), event->element, event->values.at(0), with_commas(event->count)));
  }
  if (!analysis.nonfinite.empty()) text = nonfinite_text(analysis.nonfinite);
  const auto& event = analysis.first_difference;
  const auto replayed =
      std::count_if(analysis.devices.begin(), analysis.devices.end(),
                    [](const DeviceReplay& d) { return d.check != ReplayCheck::failed; });
  if (!event)
    return text + (replayed > 1 ? "The replays that ran agree after every launch.\n" : "");
  text += wrapped(fmt::format(
      "First difference, between {}: {}.{}{}", event->where, place_text(*event),
      event->count == 0
          ? ""
          : fmt::format(" Element {} is {}, and {} differ in all.", event->element,
                        fmt::join(event->values, " against "), with_commas(event->count)),
      event->remark));
  for (const DifferenceCause& cause : analysis.causes)
    text += fmt::format("  Cause: {}\n{}{}", name_of(cause.kind), wrapped(cause.evidence, "    "),
                        wrapped(cause.change, "    "));
  return text + (analysis.command.empty()
                     ? ""
                     : "  This repeats the launch alone:\n" + indented(analysis.command, "    "));
}

std::string digits_table(const PrecisionFindings& precision) {
  std::vector<Row> rows{{"Read back", "norm-wise error", "largest error"}};
  for (const OutputFinding& output : precision.outputs) {
    rows.push_back({output_label(precision, output),
                    output.relative_to == RelativeTo::exact ? "-"
                    : output.possible_error ? "unknown"
                                            : relative_text(output.error.norms.relative()),
                    error_text(output)});
  }
  return fmt::format("{}", fmt::join(aligned(rows), ""));
}

/// Why the search for NaNs and differences has no answer. Empty if it has one.
std::string why_incomplete(const Analysis& analysis) {
  if (!analysis.partial.empty()) return "the trace is not the whole program";
  if (analysis.program_status != 0)
    return fmt::format("the program failed with exit status {}", analysis.program_status);
  if (!analysis.from_garbage.empty()) return garbage_clause(analysis);
  if (!analysis.problem.empty()) return "nothing could be concluded from the replay";
  if (any_error(analysis.unavailable) ||
      std::any_of(analysis.devices.begin(), analysis.devices.end(),
                  [](const DeviceReplay& d) { return d.check == ReplayCheck::failed; }))
    return "the replay did not run on every device";
  if (analysis.confirmation == Confirmation::none)
    return "no replay is confirmed by what the program read";
  return analysis.possible_nonfinite ? "a buffer of bytes or integers may hold a NaN or an infinity"
                                     : "";
}

std::string closing_line(const Analysis& analysis) {
  if (!analysis.nonfinite.empty()) {
    std::vector<std::string> kernels;
    const bool makes = !std::ranges::all_of(analysis.nonfinite, &LaunchEvent::is_passed_on);
    for (const NamedEvent& event : analysis.nonfinite) {
      if (!makes || !event.is_passed_on) kernels.push_back(event.kernel);
    }
    return fmt::format("FAIL: a launch {}, in {}",
                       makes ? "makes a NaN or an infinity"
                             : "passes on a NaN or an infinity from the host's data",
                       fmt::join(at_most(kernels, 4), ", "));
  }
  const std::string precision = verdict_clause(analysis.precision);
  if (analysis.first_difference)
    return "FAIL: the results differ between devices or runs" +
           (exit_status(analysis.precision) == ExitStatus::violation ? "; and " + precision : "");
  if (!analysis.failing_causes.empty() &&
      analysis.failing_causes[0].kind == CauseKind::out_of_range_cast)
    return "FAIL: a cast gets a value that is out of range";
  const ExitStatus status = exit_status(analysis);
  if (status == ExitStatus::violation) return "FAIL: " + precision;
  const std::string why = why_incomplete(analysis);
  const OutputChoice& choice = analysis.precision.questions.choice;
  if (status == ExitStatus::incomplete) return "INCOMPLETE: " + (why.empty() ? precision : why);
  return fmt::format(
      "PASS: no launch stores a new NaN or infinity in a half, float or double{}, {}{}{}{}",
      choice.names.empty() && choice.skipped_kernels.empty() ? "" : " that you chose",
      analysis.confirmation == Confirmation::bits ? "and the replay gives what the program read"
      : analysis.confirmation == Confirmation::rounding
          ? "and the replay gives what the program read up to rounding, though not its bits"
          : "but the trace has no read to check the replay against",
      precision.empty() ? "" : "; ", precision,
      analysis.devices.size() == 1 && precision.empty() ? "; only one device was tried" : "");
}

Json event_json(const std::optional<NamedEvent>& event) {
  if (!event) return nullptr;
  return {{"launch", event->launch},
          {"kernel", event->kernel},
          {"argument", event->argument_name},
          {"element", event->count != 0 ? Json(event->element) : Json()},
          {"values", event->values},
          {"count", event->count},
          {"where", event->where},
          {"remark", std::string(trimmed(event->remark))},
          {"origins", event->trace}};
}

Json point_json(const GrowthPoint& point) {
  return {{"launch", point.launch},
          {"kernel", point.kernel},
          {"error", error_json(point.error)},
          {"argument", point.argument}};
}

Json growth_json(const std::optional<Growth>& growth) {
  if (!growth) return nullptr;
  Json points = Json::array();
  for (const GrowthPoint& point : growth->points) points.push_back(point_json(point));
  return {{"kind", name_of(growth->kind)},
          {"launch", or_null(growth->launch)},
          {"onset", growth->onset ? point_json(*growth->onset) : Json()},
          {"text", growth->text},
          {"points", points}};
}

}  // namespace

std::string garbage_clause(const Analysis& analysis) {
  const std::set<std::string>& names = analysis.from_garbage;
  return fmt::format("the kernels compute {} from memory that the program never wrote",
                     fmt::join(at_most({names.begin(), names.end()}, 6), ", "));
}

ExitStatus exit_status(const Analysis& analysis) {
  const ExitStatus of_precision = exit_status(analysis.precision);
  if (!analysis.nonfinite.empty() || analysis.first_difference ||
      !analysis.failing_causes.empty() || of_precision == ExitStatus::violation)
    return ExitStatus::violation;
  return why_incomplete(analysis).empty() ? of_precision : ExitStatus::incomplete;
}

std::string summary(const Analysis& analysis) {
  std::string text = wrapped(fmt::format("{} of {}{}{}.", counted(analysis.launches, "launch"),
                                         counted(analysis.programs, "program"),
                                         analysis.recorded_on.empty() ? "" : ", recorded on ",
                                         fmt::join(analysis.recorded_on, " and ")));
  if (!analysis.partial.empty())
    text += wrapped(fmt::format("That is not the whole program, since {}.", analysis.partial));
  if (analysis.program_status != 0)
    text += fmt::format("The program failed with exit status {}, so it may have stopped early.\n",
                        analysis.program_status);
  for (std::size_t d = 0; d < analysis.devices.size(); ++d)
    text += fmt::format("{}  {}\n{}", device_label(d),
                        printable(device_name(analysis.devices[d].device)),
                        wrapped(analysis.devices[d].text, "   "));
  text += unavailable_text(analysis.unavailable);
  for (const std::string& note : analysis.notes) text += wrapped(note);
  if (!analysis.problem.empty())
    return fmt::format("{}{}{}", text,
                       wrapped(fmt::format("Nothing is concluded, since {}.", analysis.problem)),
                       wrapped(closing_line(analysis)));
  text += "\n" + events_text(analysis) + summary(analysis.cure, analysis.precision);
  for (const DifferenceCause& fault : analysis.failing_causes)
    text += fmt::format("Cause: {}\n{}{}", name_of(fault.kind), wrapped(fault.evidence, "  "),
                        wrapped(fault.change, "  "));
  const PrecisionFindings& precision = analysis.precision;
  if (analysis.growth)
    text += "\n" + growth_plot(analysis.growth->points) + wrapped(analysis.growth->text);
  if (precision.questions.are_asked()) {
    text += summary(precision);
  } else if (!precision.problem.empty()) {
    text += "\nNot compared with double:\n" + indented(precision.problem, "  ");
  } else {
    text += "\n" + digits_table(precision);
    for (const std::string& note : precision.notes) text += wrapped(note);
    text +=
        "--tolerance REL says whether that is enough, and --lines where the error comes from.\n";
  }
  return text + wrapped(closing_line(analysis));
}

std::string json_document(const Analysis& analysis) {
  Json body{
      {"launches", analysis.launches},
      {"recorded_on", analysis.recorded_on},
      {"whole", analysis.partial.empty()},
      {"partial", analysis.partial},
      {"gaps", analysis.gaps},
      {"verdict", closing_line(analysis)},
      {"confirmed", name_in(confirmation_names, analysis.confirmation)},
      {"possible_nonfinite", event_json(analysis.possible_nonfinite)},
      {"problem", analysis.problem},
      {"first_nonfinite", analysis.nonfinite.empty() ? Json() : event_json(analysis.nonfinite[0])},
      {"nonfinite", Json::array()},
      {"first_difference", event_json(analysis.first_difference)},
      {"command", analysis.command},
      {"same_bits", or_null(analysis.cure)},
      {"causes", analysis.causes},
      {"growth", growth_json(analysis.growth)},
      {"round_trips", analysis.chain.round_trips},
      {"cuts", Json::array()},
      {"outputs", Json::array()},
      {"notes", analysis.notes},
      {"absent", analysis.unavailable},
      {"devices", Json::array()}};
  for (const NamedEvent& event : analysis.nonfinite) body["nonfinite"].push_back(event_json(event));
  for (const DifferenceCause& fault : analysis.failing_causes) body["causes"].push_back(fault);
  for (const auto& [launch, what, step] : analysis.chain.cuts)
    body["cuts"].push_back({{"launch", launch}, {"what", what}});
  for (const OutputFinding& output : analysis.precision.outputs) {
    const Format* format = output.low_parts == LowPartUse::added ? &binary64 : output.format;
    body["outputs"].push_back(
        {{"name", output.name},
         {"kernel", output.kernel},
         {"digits",
          format == nullptr ? Json() : Json(digits_for(output.error.norms.relative(), *format))},
         {"changed_in_double", output.error.changed},
         {"tolerance", output.spread && output.spread->absolute < infinity
                           ? Json(CompareTolerance{.atol = at_least(2 * output.spread->absolute)})
                           : Json()}});
  }
  for (const DeviceReplay& d : analysis.devices) {
    body["devices"].push_back(device_json({{"label", device_label(body["devices"].size())}},
                                          d.device,
                                          {{"recorded_here", d.is_recorded_device},
                                           {"replay", name_in(replay_check_names, d.check)},
                                           {"text", d.text},
                                           {"seconds", d.seconds}}));
  }
  add_to_json(analysis.precision, body);
  return document(body);
}

}  // namespace clprec
