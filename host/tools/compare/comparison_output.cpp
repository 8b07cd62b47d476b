#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/measure/value_text.hpp"
#include "host/model/json_parts.hpp"
#include "host/support/arrays/array.hpp"
#include "host/support/terminal.hpp"
#include "host/tools/compare/comparison.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

std::string place_text(const LogPlace& place) {
  return fmt::format("line {}, column {}", place.line, place.column);
}

std::string worst_text(const ArrayComparison& c) {
  std::vector<Row> rows{{"Worst, at", "A", "B", "ulp", "relative"}};
  for (const Mismatch& one : c.differences.worst) {
    const bool is_finite = std::isfinite(one.ulp);
    rows.push_back(
        {c.logs ? place_text(c.logs->places.at(one.index)) : element_text(one.index, c.shape),
         value_text(c.format, one.a, one.a_remainder), value_text(c.format, one.b, one.b_remainder),
         is_finite ? ulp_text(one.ulp, 0) : "-",
         is_finite ? fmt::format("{:.1e}", one.absolute() / std::abs(one.b)) : "-"});
  }
  return fmt::format("{}", fmt::join(aligned(rows), ""));
}

std::string text_differences_text(const LogDifferences& logs) {
  if (logs.differing_lines == 0) return "The text between the numbers is the same.\n";
  const auto shown = [](const std::optional<std::string>& text) {
    return !text ? "no such line" : text->empty() ? "the line's end" : "'" + printable(*text) + "'";
  };
  std::vector<Row> rows{{"Text, at", "A", "B"}};
  for (const TextDifference& one : logs.texts)
    rows.push_back({place_text(one.place), shown(one.a), shown(one.b)});
  return fmt::format(
      "The text differs in {}. The numbers after such a place in its line are not compared.\n\n{}",
      counted(logs.differing_lines, "line"), fmt::join(aligned(rows), ""));
}

std::string histogram_text(const Differences& d) {
  std::vector<Row> rows{{"Distance, ulp", "elements"}};
  const auto add = [&](std::string label, std::uint64_t count) {
    const double length =
        40 * std::log1p(static_cast<double>(count)) / std::log1p(static_cast<double>(d.elements));
    if (count != 0)
      rows.push_back({std::move(label), with_commas(count),
                      std::string(static_cast<std::size_t>(std::ceil(length)), '#')});
  };
  add("0", d.elements - d.differing);
  for (std::size_t bin = 0; bin < d.histogram.size(); ++bin) {
    // From 2^8 on, four bins share a line.
    const std::size_t first = bin;
    std::uint64_t count = d.histogram[bin];
    while (bin > 8 && bin % 4 != 0) count += d.histogram.at(++bin);
    add(bin < 2     ? std::to_string(bin + 1)
        : bin <= 12 ? fmt::format("{} to {}", (1U << (first - 1)) + 1, 1U << bin)
                    : fmt::format("up to 2^{}", bin),
        count);
  }
  add("NaN or infinity", d.special);
  return fmt::format("{}", fmt::join(aligned(rows), ""));
}

/// A sentence on gross differences, outliers or a lack of evidence. Empty for any other pattern.
std::string extent_text(const ArrayComparison& c) {
  const Differences& d = c.differences;
  if (c.format == nullptr) return "";
  if (d.pattern == Pattern::gross)
    return fmt::format("More than half of the digits differ in {}.",
                       counted(d.outliers, "element"));
  if (d.pattern == Pattern::outliers) {
    return fmt::format(
        "{} far above the {}.", counted(d.outliers, "outlier", "stands", "stand"),
        d.outliers == d.differing ? "other elements, which are equal" : "other differences");
  }
  return d.pattern == Pattern::unknown
             ? "No bias or structure shows, but there is too little evidence for rounding."
             : "";
}

std::string pattern_text(const ArrayComparison& c) {
  const Differences& d = c.differences;
  if (d.pattern == Pattern::noise) {
    return fmt::format("This looks like rounding noise{}: the differences have its size, {}.{}",
                       c.too_few_digits ? " or the printing" : "",
                       d.differing < enough_differences
                           ? "though they are too few to test for a bias"
                           : "and no outlier, bias or structure",
                       d.max_ulp > 1000 && !c.too_few_digits
                           ? " Large distances in ulps are those of elements near zero."
                           : "");
  }
  std::vector<std::string> sentences = d.remarks;
  if (d.pattern == Pattern::float_accuracy) {
    sentences.insert(
        sentences.begin(),
        "These doubles agree only to float's accuracy. Look for a variable, a function "
        "or a constant such as 0.1f that is float in one of the two programs.");
    if (c.logs) sentences.emplace_back("If both compute in float, give --type float.");
    return fmt::format("{}", fmt::join(sentences, " "));
  }
  sentences.insert(sentences.begin(), extent_text(c));
  std::erase(sentences, "");
  sentences.push_back(fmt::format(
      "Two {} cannot show the cause; 'clprec kernel' looks for it in the kernel that made them.",
      c.logs ? "logs" : "arrays"));
  return fmt::format("{}", fmt::join(sentences, " "));
}

/// Whether the numbers' distances alone decide the verdict.
bool depends_on_tolerance(const ArrayComparison& c) {
  return c.differences.elements > c.differences.both_nan &&
         (!c.logs || c.logs->differing_lines + c.logs->ambiguous_lines == 0);
}

std::string tolerances_text(const Differences& d) {
  if (d.special != 0) return "No tolerance passes, since a NaN or an infinity has no counterpart.";
  return fmt::format(
      "The smallest tolerance that passes is --ulp {:.0f}{}, or --atol {:g}.", d.max_ulp,
      std::isfinite(d.max_relative) ? fmt::format(", or --rtol {:g}", at_least(d.max_relative))
                                    : "",
      at_least(d.max_absolute));
}

std::string nearness_text(const ReferenceDistance& n) {
  return fmt::format(
      "Against {}{}, {}: A errs by {:.1e} {} and is closer at {}, B by {:.1e} and at {}.", n.name,
      n.is_absolute ? ", which is all zeros" : "",
      !n.winner()        ? "neither is closer"
      : n.winner() == 0U ? "A is closer"
                         : "B is closer",
      n.normwise[0], n.is_absolute ? "absolute, in the Euclidean norm," : "norm-wise",
      counted(n.closer[0], "element"), n.normwise[1], with_commas(n.closer[1]));
}

Json place_json(const LogPlace& place) { return {{"line", place.line}, {"column", place.column}}; }

Json text_differences_json(const LogDifferences& logs) {
  Json first = Json::array();
  for (const TextDifference& one : logs.texts) {
    first.push_back(place_json(one.place));
    first.back().update({{"a", or_null(one.a)}, {"b", or_null(one.b)}});
  }
  return {{"differing_lines", logs.differing_lines},
          {"ambiguous_lines", logs.ambiguous_lines},
          {"first", first}};
}

}  // namespace

std::string summary(const ArrayComparison& c) {
  const Differences& d = c.differences;
  std::string text =
      fmt::format("A: {}\nB: {}\n{} {}{}, compared as {}. {} differ.\n", printable(c.names[0]),
                  printable(c.names[1]), with_commas(d.elements), c.logs ? "numbers" : "elements",
                  c.shape.size() > 1 ? " (" + shape_text(c.shape) + ")" : "",
                  c.format != nullptr ? c.format->name : "integers",
                  d.differing == 0 ? "None" : with_commas(d.differing));
  text +=
      fmt::format("Any NaN equals any other{}, an infinity only itself, and -0 equals +0{}.\n",
                  d.both_nan != 0 ? fmt::format(" ({} here)", with_commas(d.both_nan)) : "",
                  d.zero_signs != 0 ? fmt::format(" ({} here)", with_commas(d.zero_signs)) : "");
  if (c.format != nullptr && d.max_rounded_away != 0)
    text += fmt::format(
        "Some are equal only after rounding to {}, and differ by up to {:.2e} before it.\n",
        c.format->name, d.max_rounded_away);
  if (c.logs && d.elements + c.logs->differing_lines != 0) text += text_differences_text(*c.logs);
  if (d.differing != 0) {
    text += fmt::format(
        "\n{}\n{}\nLargest error: {} ulp, {:.2e} relative, {:.2e} absolute{}.\n{}{}",
        histogram_text(d), worst_text(c), ulp_text(d.max_ulp, 0), d.max_relative, d.max_absolute,
        std::isfinite(d.normwise) ? fmt::format("; {:.2e} norm-wise", d.normwise) : "",
        wrapped(pattern_text(c)), depends_on_tolerance(c) ? wrapped(tolerances_text(d)) : "");
  }
  if (c.reference) text += wrapped(nearness_text(*c.reference));
  for (const std::string& note : c.notes) text += wrapped(note);
  return text + verdict_text(c) + "\n";
}

std::string json_document(const ArrayComparison& c) {
  const Differences& d = c.differences;
  const ExitStatus status = exit_status(c);
  Json json{{"verdict", status == ExitStatus::good        ? "pass"
                        : status == ExitStatus::violation ? "fail"
                                                          : "unknown"},
            {"conclusion", verdict_text(c)},
            {"elements", d.elements},
            {"mismatches", c.mismatches()},
            {"max_ulp", d.special != 0 ? largest_double : std::min(d.max_ulp, largest_double)},
            {"worst_index", d.worst.empty() ? Json() : Json(d.worst[0].index)},
            {"shape", c.shape},
            {"type", c.format != nullptr ? c.format->name : "integer"},
            {"differences", d.differing},
            {"special", d.special},
            {"zero_signs", d.zero_signs},
            {"max_rel_error", error_json(d.max_relative)},
            {"max_abs_error", error_json(d.max_absolute)},
            {"normwise_error", error_json(d.normwise)},
            {"pattern", pattern_names.at(static_cast<std::size_t>(d.pattern))},
            {"outliers", d.outliers},
            {"traits", d.remarks},
            {"too_few_digits", c.too_few_digits},
            {"passing", nullptr},
            {"reference", nullptr},
            {"notes", c.notes},
            {"histogram", Json::array()},
            {"worst", Json::array()}};
  if (d.special == 0 && depends_on_tolerance(c)) {
    json["passing"] = {
        {"ulp", error_json(d.max_ulp)},
        {"rtol", std::isfinite(d.max_relative) ? Json(at_least(d.max_relative)) : Json()},
        {"atol", error_json(at_least(d.max_absolute))}};
  }
  if (const auto& n = c.reference) {
    json["reference"] = {{"closer", n->winner() ? Json(n->winner() == 0U ? "a" : "b") : Json()},
                         {"a_normwise_error", error_json(n->normwise[0])},
                         {"b_normwise_error", error_json(n->normwise[1])},
                         {"absolute", n->is_absolute},
                         {"a_closer", n->closer[0]},
                         {"b_closer", n->closer[1]}};
  }
  for (std::size_t bin = 0; bin < d.histogram.size(); ++bin) {
    if (d.histogram[bin] != 0)
      json["histogram"].push_back(
          {{"up_to", pow2(static_cast<int>(bin))}, {"count", d.histogram[bin]}});
  }
  const auto exact = [](double value, int remainder) {
    return remainder == 0 ? to_hex(value) : value_text(nullptr, value, remainder);
  };
  for (const Mismatch& one : d.worst) {
    Json item{{"index", one.index},
              {"a", exact(one.a, one.a_remainder)},
              {"b", exact(one.b, one.b_remainder)},
              {"ulp", error_json(one.ulp)}};
    if (c.logs) item.update(place_json(c.logs->places.at(one.index)));
    json["worst"].push_back(item);
  }
  if (c.logs) json["text"] = text_differences_json(*c.logs);
  return document(json);
}

}  // namespace clprec
