#include "host/tools/digits/any_device.hpp"

#include <algorithm>
#include <map>

#include "host/measure/value_text.hpp"
#include "host/support/arrays/line_patterns.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"
#include "host/tools/digits/judge_output.hpp"

namespace clprec {
namespace {

/// This device may err to one side of the exact value, and another to the other.
constexpr double both_sides = 2;

/// A number's magnitude, and how far it may be on another device.
struct NeededRoom {
  double size;
  double distance;
};

/// What is left for `atol` to cover, where `rtol` does not.
double absolute_part(const std::vector<NeededRoom>& needs, double rtol) {
  double atol = 0;
  for (const auto& [size, distance] : needs)
    atol = std::max(atol, distance > rtol * size ? distance : 0);
  return atol;
}

/// The mean logarithm of what a tolerance allows a number, relative to its size. A tolerance with
/// less of it catches more faults.
double looseness(const std::vector<NeededRoom>& needs, double rtol, double atol) {
  constexpr std::size_t sample_size = 4096;
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < needs.size(); i += (needs.size() / sample_size) | 1) {
    if (needs[i].size == 0) continue;
    sum += std::log(std::max(rtol + atol / needs[i].size, pow2(-binary64.precision)));
    ++count;
  }
  return count == 0 ? -infinity : sum / count;
}

DeviceTolerance tightest_for(const std::vector<NeededRoom>& needs) {
  DeviceTolerance best{.atol = absolute_part(needs, 0)};
  double least = looseness(needs, 0, best.atol);
  for (int exponent = -binary64.precision; exponent < 0; ++exponent) {
    const double rtol = rounded_up(pow2(exponent));
    const double atol = absolute_part(needs, rtol);
    if (const double loose = looseness(needs, rtol, atol); loose < least) {
      least = loose;
      best = {.rtol = rtol, .atol = atol};
    }
    if (atol == 0) break;
  }
  best.atol = rounded_up(best.atol);
  return best;
}

/// What the last digit of a reference's number is worth.
double unit_in(const OutputReading& reference, std::size_t i) {
  if (reference.array && reference.array->element != nullptr) return 0;
  const PrintedDigits& printed =
      reference.array ? reference.array->printed : reference.numbers[i].printed;
  return is_count(printed) ? 0 : printed_unit(reference.values[i], printed);
}

bool is_result(const OutputMoves& moves, std::size_t i) {
  return moves.largest_move(i) != 0 || moves.on_devices.largest(i) != 0 ||
         moves.is_changed_by_shaking(i);
}

/// The lines of a text that have the same words.
struct LineKind {
  const PrintedLine* first;
  /// Which of a line's numbers are not judged, counted from 0.
  std::set<std::size_t> ignored_places{};
  bool has_result = false;
};

std::string pattern_of(const OutputReading& plain, const LineKind& kind) {
  const PrintedLine& line = *kind.first;
  std::string pattern;
  std::size_t copied = 0;
  for (std::size_t i = line.first; i < line.end; ++i) {
    pattern.append(line.text, copied, plain.numbers[i].begin - copied) +=
        kind.ignored_places.contains(i - line.first) ? ignored_number_mark : compared_number_mark;
    copied = plain.numbers[i].end;
  }
  pattern.append(line.text, copied);
  std::ranges::replace(pattern, '\t', ' ');
  return std::string(trimmed(pattern));
}

/// The options that keep `compare` to the lines with results, and there away from times. Other
/// lines may name the device. Empty if the text has nothing else.
std::string selecting_options(const OutputMoves& moves, Repeatability repeatability) {
  const OutputReading& plain = moves.plain;
  const auto is_judged = [&](std::size_t i) {
    return moves.role(i, repeatability) == NumberRole::judged;
  };
  // Lines with the same words share a pattern, which ignores what any of them sets aside.
  std::map<std::string_view, LineKind> kinds;
  for (const PrintedLine& line : plain.lines) {
    if (line.words.empty()) continue;
    LineKind& kind = kinds.try_emplace(line.words, LineKind{&line}).first->second;
    for (std::size_t i = line.first; i < line.end; ++i) {
      if (!is_judged(i)) kind.ignored_places.insert(i - line.first);
      kind.has_result = kind.has_result || (is_judged(i) && is_result(moves, i));
    }
  }
  std::string options;
  bool leaves_out = false;
  for (const auto& [words, kind] : kinds) {
    leaves_out = leaves_out || !kind.has_result || !kind.ignored_places.empty();
    if (kind.has_result)
      options += fmt::format("--select={} ", shell_word(pattern_of(plain, kind)));
  }
  return leaves_out ? options : "";
}

}  // namespace

std::string add_device_tolerance(const OutputMoves& moves, Repeatability repeatability,
                                 OutputDigits& digits) {
  for (const Envelope* runs : {&moves.random, &moves.on_devices}) {
    if (std::string change = moves.change_of_form(*runs, repeatability); !change.empty())
      return change;
  }
  std::vector<NeededRoom> needs;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (moves.role(i, repeatability) != NumberRole::judged) continue;
    const double move = std::max(moves.largest_move(i), moves.on_devices.largest(i));
    if (move == infinity)
      return fmt::format("{} is finite on some devices only", number_and_place(moves, i));
    // A result that lies near the edge between two printed values may cross it.
    if (std::isfinite(moves.plain.values[i]))
      needs.push_back({std::abs(moves.plain.values[i]),
                       both_sides * move + (is_result(moves, i) ? moves.unit(i) : 0)});
  }
  if (needs.empty()) return "no number is judged";
  DeviceTolerance tolerance = tightest_for(needs);
  if (looseness(needs, tolerance.rtol, tolerance.atol) >= 0)
    return "the numbers may change by as much as their size";
  const Element* element = moves.plain.array ? moves.plain.array->element : nullptr;
  const Format* format = element != nullptr ? element->format : &binary64;
  if (format != nullptr) tolerance.ulp = std::ceil(tolerance.rtol * pow2(format->precision));
  digits.tolerance = tolerance;
  digits.command =
      fmt::format("clprec compare {}--rtol {:g} --atol {:g}",
                  digits.is_text ? "--numbers " + selecting_options(moves, repeatability) : "",
                  tolerance.rtol, tolerance.atol);
  return "";
}

void judge_reference(const OutputMoves& moves, Repeatability repeatability,
                     const DeviceTolerance& tolerance, const OutputReading& reference,
                     ReferenceFinding& finding) {
  const PairedNumbers paired = paired_with(moves.plain, reference);
  std::size_t compared = 0;
  std::size_t beyond = 0;
  std::optional<std::size_t> missing;
  std::size_t worst = 0;
  double largest_part = 0;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (moves.role(i, repeatability) != NumberRole::judged) continue;
    const std::size_t partner = paired.partner_of(i);
    if (partner == PairedNumbers::unpaired) {
      // The line with a device's name has no partner either.
      if (!missing && is_result(moves, i)) missing = i;
      continue;
    }
    ++compared;
    const double value = moves.plain.values[i];
    const double unit = unit_in(reference, partner);
    const double allowed =
        tolerance.atol + tolerance.rtol * std::abs(value) + (unit > moves.unit(i) ? unit / 2 : 0);
    const double part = relative_distance(reference.values[partner], value, allowed);
    beyond += part > 1 ? 1 : 0;
    if (part > largest_part) worst = i;
    largest_part = std::max(largest_part, part);
  }
  if (beyond != 0) {
    finding.verdict = ReferenceVerdict::not_rounding;
    finding.evidence = fmt::format(
        "{} of {} beyond what another device may give. For {}, it has {}.", with_commas(beyond),
        counted(compared, "number", "is", beyond == 1 ? "is" : "are"),
        number_and_place(moves, worst), reference.values[paired.partner_of(worst)]);
  } else if (compared == 0 || missing) {
    finding.evidence =
        moves.plain.array || reference.array || !missing
            ? fmt::format("It has {}, which do not pair up with the output's {}.",
                          counted(reference.values.size(), "number"), with_commas(moves.size()))
            : fmt::format("Its text differs: it has no partner for {}.",
                          number_and_place(moves, *missing));
  } else {
    finding.verdict = ReferenceVerdict::rounding;
    finding.evidence =
        fmt::format("Its {} within what another device may give. The farthest uses {}% of that.",
                    counted(compared, "number", "is", "are"), rough(100 * largest_part));
  }
}

}  // namespace clprec
