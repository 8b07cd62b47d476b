#include "host/report/reproducer/c_program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/model/call_source.hpp"
#include "host/model/constant_source.hpp"
#include "host/model/kernel_source.hpp"
#include "host/model/lanes.hpp"
#include "host/model/spirv_source.hpp"
#include "host/report/reproducer/c_template.hpp"
#include "host/report/reproducer/facility_parts.hpp"
#include "host/report/reproducer/legal_results.hpp"
#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "kernels/sources.hpp"
#include "reference/spec/exact.hpp"

namespace clprec {
namespace {

/// One buffer of the kernel, with the values of one work-item.
struct Buffer {
  std::string name;
  Kind kind;
  const Format* format;
  std::vector<Bits> lanes;

  std::string scalar() const { return std::string(type_name(kind, *format)); }
  std::string vector() const {
    return scalar() + (lanes.size() == 1 ? "" : std::to_string(lanes.size()));
  }
  /// Vectors of three are packed, so the kernel takes a pointer to their scalars.
  std::string pointee() const { return lanes.size() == 3 ? scalar() : vector(); }
  std::string load() const {
    return lanes.size() == 3 ? fmt::format("vload3(i, {})", name) : name + "[i]";
  }
  std::string store(const std::string& value) const {
    return lanes.size() == 3 ? fmt::format("vstore3({}, i, {});", value, name)
                             : fmt::format("{}[i] = {};", name, value);
  }

  /// The buffer as a C array. It holds bits if a value is a half or a signalling NaN, since C has
  /// no literal for those.
  std::string definition(std::string_view remark) const {
    const auto is_plain = [this](Bits bits) { return !is_signalling(format->decode(bits)); };
    const bool as_reals = kind == Kind::real && format->type != Type::f16 &&
                          std::all_of(lanes.begin(), lanes.end(), is_plain);
    std::vector<std::string> literals;
    std::vector<std::string> values;
    for (const Bits bits : lanes) {
      literals.push_back(as_reals ? c_literal(*format, format->decode(bits))
                                  : fmt::format("{:#x}", bits));
      values.push_back(to_decimal(kind, *format, bits));
    }
    return fmt::format(
        "static const cl_{} {}[] = {{{}}}; /* {} */",
        as_reals ? scalar() : std::string(unsigned_name(bytes())), name, fmt::join(literals, ", "),
        remark.empty() ? fmt::format("{}", fmt::join(values, ", ")) : std::string(remark));
  }

  unsigned bytes() const { return size_of(kind, *format); }
};

class Writer {
 public:
  Writer(const Witness& witness, const SavedCall& call)
      : witness_(witness),
        call_(call),
        job_(call.job),
        function_(*call.job.function),
        lanes_(parse_lanes(job_, witness.vector)) {
    if (static_cast<std::size_t>(witness.lane) >= lanes_.size() ||
        !is_launch_size(witness.launch_size, lanes_.size()))
      throw InputError("a witness's lane or launch size is out of range");
    add_inputs();
    add_outputs();
  }

  std::string text(const DeviceInfo& device, const CaseResult& result) const {
    std::vector<std::string> definitions;
    std::vector<std::string> arguments;
    bool has_half = false;
    for (const auto* buffers : {&inputs_, &outputs_}) {
      for (const Buffer& buffer : *buffers) {
        definitions.push_back(buffer.definition(buffers == &inputs_ ? "" : "until it is written"));
        arguments.push_back(fmt::format("{{{0}, sizeof {0}}}", buffer.name));
        has_half = has_half || (buffers == &outputs_ && buffer.scalar() == binary16.name);
      }
    }
    Job without_paths = job_;
    without_paths.user_code.reset();
    TemplateParts parts = checks();
    parts.merge(program_parts(
        device, job_.mode == Mode::spirv ? spirv_single_call(job_, device.dialect()) : kernel()));
    parts.merge(facility_parts(job_, witness_.launch_size));
    parts.insert({{"DESCRIPTION", witness_description(device, result, witness_)},
                  {"MORE_HEADERS", has_half ? "\n#include <CL/cl_half.h>" : ""},
                  {"ITEMS", std::to_string(witness_.launch_size)},
                  {"COLUMNS", fmt::format("{}", fmt::join(definitions, "\n"))},
                  {"OPTIONS", c_string(build_options(without_paths, device), "")},
                  {"ARGUMENTS", fmt::format("{}", fmt::join(arguments, ", "))}});
    return filled_template(std::move(parts), kernels::reproducer);
  }

 private:
  void add_inputs() {
    const Spelling& spelling = function_.spelling;
    for (std::size_t a = 0; a < function_.arguments.size(); a += spelling.group()) {
      Buffer buffer{
          fmt::format("in{}", inputs_.size()), function_.arguments[a], &job_.operand_format(), {}};
      for (int lane = 0; lane < (spelling.is_scalar(a) ? 1 : job_.widths.front()); ++lane)
        buffer.lanes.push_back(spelling.lanes == 0 ? lanes_[lane][a] : lanes_[0][a + lane]);
      inputs_.push_back(buffer);
    }
  }

  /// An output starts with a value that is not its result, so that a missing store shows.
  void add_outputs() {
    const bool is_vector_result = function_.spelling.lanes != 0;
    const OutputBits rounded = rounded_outputs(
        call_.rules(), exact_truth(call_.rules(), call_.rules().decode_arguments(call_.arguments)));
    for (std::size_t o = 0; o < (is_vector_result ? 1 : function_.outputs.size()); ++o) {
      Buffer buffer{fmt::format("out{}", o), function_.outputs[o].kind, &job_.result_format(), {}};
      const Bits marker =
          buffer.kind == Kind::real
              ? buffer.format->encode(buffer.format->decode(rounded[o]) > 0 ? -1234 : 1234)
          : rounded[o] == 77 ? 78
                             : 77;
      buffer.lanes.assign(is_vector_result ? function_.outputs.size() : lanes_.size(), marker);
      outputs_.push_back(buffer);
    }
  }

  std::string kernel() const {
    const bool in_memory = function_.spelling.half_in_memory && !job_.user_code;
    std::vector<std::string> parameters;
    const auto add_parameter = [&](const Buffer& buffer, std::string_view qualifier) {
      const bool is_stored_half =
          function_.spelling.half_in_memory && buffer.scalar() == binary16.name;
      parameters.push_back(fmt::format("global {}{}* restrict {}", qualifier,
                                       !is_stored_half ? buffer.pointee()
                                       : in_memory     ? "half"
                                                       : "ushort",
                                       buffer.name));
    };
    std::string loads;
    std::string constants;
    for (std::size_t a = 0; a < inputs_.size(); ++a) {
      const Buffer& input = inputs_[a];
      add_parameter(input, "const ");
      const bool is_stored_half =
          function_.spelling.half_in_memory && input.scalar() == binary16.name;
      if (is_stored_half && in_memory) continue;
      const std::string declared =
          fmt::format("  const {} {} = ", is_stored_half ? "ushort" : input.vector(), "xyz"[a]);
      loads += declared + input.load() + ";\n";
      if (job_.mode == Mode::folded) constants += declared + literals(a) + ";\n";
    }
    for (const Buffer& output : outputs_) add_parameter(output, "");
    const std::string call = indented(statements(), "  ");
    const std::string body = job_.mode == Mode::literal  ? loads + calls_on_one_literal()
                             : job_.mode != Mode::folded ? loads + call
                             : call_.is_unwritten ? among_branches(constants + call, loads + call)
                                                  : constants + call;
    return fmt::format(
        "{}{}kernel void test({}{}) {{\n{}  const size_t i = get_global_id(0);\n{}}}\n",
        pragmas({&job_, 1}),
        job_.user_code ? with_includes_inlined(*job_.user_code, job_.options) : "",
        fmt::join(parameters, ", "), facility_parameter(job_.facility()),
        facility_declaration(job_.facility()), body);
  }

  /// As in the sweep, work-items take turns if several arguments are constants, and a volatile
  /// choice keeps the compiler from merging their calls.
  std::string calls_on_one_literal() const {
    const std::vector<Constant> constants = constants_in(job_, lanes_);
    std::string code = fmt::format("  volatile int turn = i % {};\n", constants.size());
    for (std::size_t k = 0; k < constants.size(); ++k) {
      code += fmt::format("  if (turn == {}) {{\n    {}\n{}  }}\n", k,
                          constant_declaration(job_, constants[k].argument, constants[k].bits),
                          indented(statements(), "    "));
    }
    return code;
  }

  /// A compiler that takes a folded result for undefined stores nothing, or by chance a legal
  /// value, as the code around it decides. So this has the sweep's branches, of which the first is
  /// taken.
  std::string among_branches(const std::string& folded, const std::string& at_run_time) const {
    const auto held = std::bit_cast<std::array<std::uint8_t, sizeof(Bits)>>(inputs_[0].lanes[0]);
    int other = 1;
    while (std::ranges::contains(held, other)) ++other;
    return fmt::format(
        "  if (*(global const uchar*)in0 != {}) {{\n    volatile int always = 1;\n"
        "    if (always) {{\n{}    }}\n  }} else if (i != 0) {{\n{}  }}\n",
        other, indented(folded, "    "), indented(at_run_time, "  "));
  }

  /// The call and its stores, a line each.
  std::string statements() const {
    const PlainCall call = plain_call(job_, "in0", "out0");
    const bool has_second = outputs_.size() > 1;
    std::vector<std::string> lines{
        has_second ? fmt::format("{} second = {};", outputs_[1].vector(), outputs_[1].load()) : "",
        std::string(trimmed(call.preamble)),
        stores_its_result(job_) ? call.expression + ";" : outputs_[0].store(call.expression),
        call.epilogue, has_second ? outputs_[1].store("second") : ""};
    std::erase(lines, "");
    return fmt::format("{}", fmt::join(lines, "\n"));
  }

  std::string literals(std::size_t input) const {
    std::vector<std::string> values;
    for (const Bits bits : inputs_[input].lanes)
      values.push_back(literal_source(job_, input * function_.spelling.group(), bits));
    return fmt::format("({})({})", inputs_[input].vector(), fmt::join(values, ", "));
  }

  /// The parts of the template that read, check and print work-item i's results.
  TemplateParts checks() const {
    std::vector<std::string> names;
    std::vector<std::string> reads;
    std::vector<std::string> printed;
    std::string formats;
    std::string is_quiet;
    std::string is_written;
    for (std::size_t o = 0; o < function_.outputs.size(); ++o) {
      const bool is_lane = function_.spelling.lanes != 0;
      const Buffer& buffer = outputs_.at(is_lane ? 0 : o);
      const std::size_t lane = is_lane ? o : witness_.lane;
      const std::string element = fmt::format(
          "((cl_{}*)data[{}])[{}]", buffer.scalar(), inputs_.size() + (is_lane ? 0 : o),
          buffer.lanes.size() == 1 ? "i" : fmt::format("i * {} + {}", buffer.lanes.size(), lane));
      const bool is_half = buffer.scalar() == binary16.name;
      const std::string& name =
          names.emplace_back(function_.outputs.size() == 1 ? "r" : fmt::format("r{}", o));
      reads.push_back(
          is_half ? fmt::format("    const float {} = cl_half_to_float({});", name, element)
                  : fmt::format("    const cl_{} {} = {};", buffer.scalar(), name, element));
      const bool is_real = buffer.kind == Kind::real;
      formats += is_real ? " %a" : " %lld";
      printed.push_back(is_real ? name : "(long long)" + name);
      const int quiet_bit = buffer.format->precision - 2;
      is_quiet =
          fmt::format("((cl_uchar*)&{})[{}] & {}", element, quiet_bit / 8, 1 << quiet_bit % 8);
      if (call_.is_unwritten)
        is_written +=
            fmt::format("memcmp(&{0}, {1}, sizeof {1}[0]) &&\n        ", element, buffer.name);
    }
    const std::string legal = legal_condition(call_, witness_.is_disputed(), names, is_quiet);
    return {{"RESULTS", fmt::format("{}", fmt::join(reads, "\n"))},
            {"LEGAL", is_written.empty() ? legal : fmt::format("{}({})", is_written, legal)},
            {"FORMATS", formats},
            {"PRINTED", fmt::format("{}", fmt::join(printed, ", "))}};
  }

  const Witness& witness_;
  const SavedCall& call_;
  const Job& job_;
  const Function& function_;
  std::vector<ArgumentBits> lanes_;
  std::vector<Buffer> inputs_;
  std::vector<Buffer> outputs_;
};

}  // namespace

std::string c_program(const DeviceInfo& device, const CaseResult& result, const Witness& witness,
                      const SavedCall& call) {
  return Writer(witness, call).text(device, result);
}

}  // namespace clprec
