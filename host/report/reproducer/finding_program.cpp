#include "host/report/reproducer/finding_program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/model/kernel_source.hpp"
#include "host/report/reproducer/c_template.hpp"
#include "host/report/reproducer/legal_results.hpp"
#include "kernels/sources.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

const Format& format_of(const BufferType& buffer) {
  const Format* format = find_format(buffer.type);
  if (format == nullptr || !std::ranges::contains(all_widths, buffer.width))
    throw InputError("a finding has a buffer of an unknown type");
  return *format;
}

/// A vector of three takes the room of four.
unsigned stride_of(const BufferType& buffer) {
  return std::bit_ceil(static_cast<unsigned>(buffer.width));
}

/// C has no literal for a half, so that is written as its bits.
std::string array_definition(const std::string& name, const BufferType& buffer,
                             const std::string& lanes) {
  const Format& format = format_of(buffer);
  std::vector<std::string> literals;
  for (const std::string& lane : split_lists("a finding", {lanes})) {
    const Bits bits = parse_number(Kind::real, format, lane).bits;
    literals.push_back(&format == &binary16 ? fmt::format("{:#x}", bits)
                                            : c_literal(format, format.decode(bits)));
  }
  return fmt::format("static const cl_{} {}[{}] = {{{}}};", format.name, name, stride_of(buffer),
                     fmt::join(literals, ", "));
}

std::string legal_condition_of(const ProgramFinding& finding, const Format& format) {
  std::vector<std::string> terms;
  for (const std::string& text : finding.allowed) {
    const double value = format.decode(parse_number(Kind::real, format, text).bits);
    const std::string literal = c_literal(format.narrow() ? binary32 : format, value);
    terms.push_back(std::isnan(value) ? "isnan(r)"
                    : value == 0
                        ? fmt::format("(r == 0 && {}signbit(r))", std::signbit(value) ? "" : "!")
                        : "r == " + literal);
  }
  return terms.empty() ? "1 /* The driver fails before this line. */"
                       : fmt::format("{}", fmt::join(terms, " || "));
}

}  // namespace

std::string finding_program(const DeviceInfo& device, const ProgramFinding& finding) {
  std::vector<std::string> definitions;
  std::vector<std::string> arguments;
  const auto add = [&](const std::string& name, const BufferType& buffer,
                       const std::string& lanes) {
    definitions.push_back(array_definition(name, buffer, lanes));
    arguments.push_back(fmt::format("{{{0}, sizeof {0}}}", name));
  };
  for (std::size_t a = 0; a < finding.inputs.size(); ++a)
    add(fmt::format("in{}", a), finding.inputs[a], finding.args.at(a));
  std::string other_values;
  for (std::size_t a = 0; a < finding.other_args.size(); ++a) {
    definitions.push_back(
        array_definition(fmt::format("other{}", a), finding.inputs.at(a), finding.other_args[a]));
    other_values += fmt::format(
        "\n    for (size_t i = {0}; a == {1} && i < {2}; ++i) memcpy(data[a] + i * sizeof "
        "other{1}, other{1}, sizeof other{1});",
        finding.item == 0 ? 1 : 0, a, finding.item == 0 ? "items" : "1");
  }
  const std::string has_others = other_values.empty() ? ""
                                 : finding.item == 0  ? "i != 0 || "
                                                      : "i == 0 || ";
  for (std::size_t o = 0; o < finding.outputs.size(); ++o) {
    const std::vector<int> lanes(stride_of(finding.outputs[o]), unwritten_value);
    add(fmt::format("out{}", o), finding.outputs[o], fmt::format("{}", fmt::join(lanes, ",")));
  }
  const BufferType& stored = finding.outputs.at(finding.output);
  const Format& format = format_of(stored);
  const std::string element =
      fmt::format("((cl_{}*)data[{}])[i * {} + {}]", format.name,
                  finding.inputs.size() + finding.output, stride_of(stored), finding.lane);
  const bool is_half = &format == &binary16;
  TemplateParts parts = program_parts(device, finding.source);
  parts.insert(
      {{"DESCRIPTION",
        fmt::format("{}\n * on {}", in_comment(finding.title), in_comment(device_name(device)))},
       {"MORE_HEADERS", is_half ? "\n#include <CL/cl_half.h>" : ""},
       {"ITEMS", std::to_string(finding_work_items)},
       {"COLUMNS", fmt::format("{}", fmt::join(definitions, "\n"))},
       {"OPTIONS", c_string(finding.options, "")},
       {"ARGUMENTS", fmt::format("{}", fmt::join(arguments, ", "))},
       {"OTHER_VALUES", other_values},
       {"GROUP", fmt::format("(const size_t[]){{{}}}", finding.group_size)},
       {"RESULTS", is_half ? fmt::format("    const float r = cl_half_to_float({});", element)
                           : fmt::format("    const {} r = {};", format.name, element)},
       {"LEGAL", has_others + legal_condition_of(finding, format)},
       {"FORMATS", " %a"},
       {"PRINTED", "r"}});
  return filled_template(std::move(parts), kernels::reproducer);
}

}  // namespace clprec
