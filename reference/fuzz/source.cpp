#include "reference/fuzz/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/numbers/text.hpp"

namespace clprec::fuzz {
namespace {

constexpr std::string_view barrier = "  barrier(CLK_LOCAL_MEM_FENCE);\n";
constexpr std::string_view work_item = "  const size_t i = get_global_id(0);\n";

std::string number_text(const Format& format, double value) {
  if (!std::isfinite(value)) {
    return fmt::format("{}{}{}", value < 0 ? "-" : "",
                       &format == &binary32 ? "" : fmt::format("({})", format.name),
                       std::isnan(value) ? "NAN" : "INFINITY");
  }
  const bool is_short = std::abs(value) < 1024 && is_integer(value * 16);
  constexpr std::array suffixes{"h", "f", ""};
  return (is_short ? fmt::format("{}{}", value, is_integer(value) ? ".0" : "") : to_hex(value)) +
         suffixes.at(static_cast<std::size_t>(format.type));
}

std::string literal_text(const Node& node) {
  const bool is_uniform = std::all_of(node.values.begin(), node.values.end(),
                                      [&](double v) { return same_value(v, node.values[0]); });
  std::vector<std::string> lanes;
  for (const double value : std::span(node.values).first(is_uniform ? 1 : node.values.size()))
    lanes.push_back(number_text(*node.type.format, value));
  if (node.type.width == 1) return lanes[0];
  return fmt::format("({})({})", name_of(node.type), fmt::join(lanes, ", "));
}

bool rounds(const Node& node) {
  return (node.op >= Op::add && node.op <= Op::div) || node.op == Op::fma || node.op == Op::mad ||
         node.op == Op::sqrt || node.op == Op::ldexp || node.op == Op::convert ||
         node.op == Op::truncate;
}

class Printer {
 public:
  /// With `inlines_all`, only the inputs get names.
  explicit Printer(const Program& program, bool inlines_all = false)
      : program_(program), names_(program.nodes.size()) {
    std::vector<int> uses(program.nodes.size());
    std::vector<bool> feeds_sum(program.nodes.size());
    for (const Node& node : program.nodes) {
      for (const int operand : node.operands) {
        ++uses[operand];
        feeds_sum[operand] = node.op == Op::add || node.op == Op::sub;
      }
    }
    std::vector<int> stores(program.nodes.size());
    for (const int output : program.outputs) ++stores[output];
    char input = 'a';
    int variables = 0;
    for (std::size_t place = 0; place < names_.size(); ++place) {
      const Node& node = program.nodes[place];
      // With FP_CONTRACT ON, a whole expression may be contracted. So each operation that rounds
      // gets its own statement, except a product that feeds a sum.
      const bool must_round = program.may_contract && rounds(node) && uses[place] != 0 &&
                              !(node.op == Op::mul && feeds_sum[place]);
      const bool needs_name =
          node.is_named || must_round || uses[place] + stores[place] > 1 || needs_statement(node);
      if (node.op == Op::input) {
        names_[place] = std::string(1, input++);
      } else if (node.op != Op::literal && needs_name && !inlines_all) {
        names_[place] = fmt::format("v{}", variables++);
      }
    }
  }

  static bool needs_statement(const Node& node) {
    return node.repeats > 1 || node.form == Form::branch || node.follows_barrier;
  }

  /// The statements, which read in0, in1 and so on, and write out0, out1 and so on.
  std::string body() const {
    std::string text;
    int count = 0;
    for (const int place : program_.inputs()) {
      text += fmt::format("  const {} {} = in{}[i];\n", name_of(program_.nodes[place].type),
                          names_[place], count++);
    }
    for (std::size_t place = 0; place < names_.size(); ++place) {
      const Node& node = program_.nodes[place];
      if (node.follows_barrier) text += barrier;
      if (!node.is_leaf() && !names_[place].empty())
        text += fmt::format("  {}\n", statement(node, names_[place]));
    }
    if (program_.stores_follow_barrier) text += barrier;
    for (std::size_t o = 0; o < program_.outputs.size(); ++o)
      text += fmt::format("  out{}[i] = {};\n", o, value(program_.outputs[o]));
    return text;
  }

  std::string value(int place) const {
    if (!names_[place].empty()) return names_[place];
    const Node& node = program_.nodes[place];
    return node.op == Op::literal ? literal_text(node) : operation(node, "");
  }

 private:
  /// A node's text as an operand. It gets parentheses unless it is a name, a call or a positive
  /// number. A cast gets them only with `binds_tightly`, as before a swizzle.
  std::string term(int place, bool binds_tightly = false) const {
    const Node& node = program_.nodes[place];
    std::string text = value(place);
    const bool is_infix = (node.op >= Op::add && node.op <= Op::div) ||
                          (node.op == Op::choose && node.form != Form::call);
    const bool is_whole = !names_[place].empty() ||
                          (!is_infix && text[0] != '-' && (text[0] != '(' || !binds_tightly));
    return is_whole ? text : fmt::format("({})", text);
  }

  std::string condition(const Node& node) const {
    const std::string_view sign = relation_signs.at(node.relation.sign);
    const std::string text =
        node.relation.classifies()
            ? fmt::format("{}({})", sign, value(node.operands[0]))
            : fmt::format("{} {} {}", term(node.operands[0]), sign, term(node.operands[1]));
    return node.relation.is_negated ? fmt::format("!({})", text) : text;
  }

  std::string statement(const Node& node, const std::string& name) const {
    const std::string type = name_of(node.type);
    if (node.form == Form::branch) {
      return fmt::format("{0} {1}; if ({2}) {1} = {3}; else {1} = {4};", type, name,
                         condition(node), value(node.operands[2]), value(node.operands[3]));
    }
    if (node.repeats == 1) return fmt::format("const {} {} = {};", type, name, operation(node, ""));
    const std::string count = node.form == Form::call
                                  ? fmt::format("get_work_dim() + {}", node.repeats - 1)
                                  : std::to_string(node.repeats);
    return fmt::format("{0} {1} = {2}; for (uint k = 0; k < {3}; ++k) {1} = {4};", type, name,
                       value(node.operands[0]), count, operation(node, name));
  }

  /// `to` is a scalar type's name. A scalar without a suffix is cast.
  static std::string converted(std::string_view to, int width, std::string_view suffix,
                               const std::string& text) {
    if (width == 1 && suffix.empty()) return fmt::format("({})({})", to, text);
    return fmt::format("convert_{}{}{}({})", to, width == 1 ? "" : std::to_string(width), suffix,
                       text);
  }

  std::string choice(const Node& node) const {
    const std::vector<int>& operands = node.operands;
    if (node.form != Form::call)
      return fmt::format("{} ? {} : {}", condition(node), term(operands[2]), term(operands[3]));
    constexpr std::array masks{"short", "int", "long"};
    const char* mask = masks.at(static_cast<std::size_t>(node.type.format->type));
    return fmt::format(
        "select({}, {}, {})", value(operands[3]), value(operands[2]),
        node.type.width == 1 ? converted(mask, 1, "", condition(node)) : condition(node));
  }

  /// If `carried` is not empty, it stands for the first operand.
  std::string operation(const Node& node, const std::string& carried) const {
    const std::string_view scalar = node.type.format->name;
    const int width = node.type.width;
    const int first = node.operands[0];
    if (node.op == Op::negate) return "-" + term(first);
    if (node.op == Op::compare) return converted(scalar, width, "", condition(node));
    if (node.op == Op::choose) return choice(node);
    if (node.op == Op::convert)
      return converted(scalar, width, node.rounding_suffix(), value(first));
    if (node.op == Op::truncate) {
      return converted(
          scalar, width, "",
          converted("int", width, node.form == Form::call ? "_sat" : "", value(first)));
    }
    if (node.op == Op::swizzle) {
      if (program_.nodes[first].type.width == 1)
        return fmt::format("({})({})", name_of(node.type), value(first));
      return fmt::format("{}.s{:x}", term(first, true), fmt::join(node.lanes, ""));
    }
    if (node.op >= Op::add && node.op <= Op::div) {
      return fmt::format("{} {} {}", carried.empty() ? term(first) : carried,
                         "+-*/"[static_cast<int>(node.op) - static_cast<int>(Op::add)],
                         term(node.operands[1]));
    }
    std::vector<std::string> arguments;
    arguments.reserve(node.operands.size());
    for (const int operand : node.operands)
      arguments.push_back(arguments.empty() && !carried.empty() ? carried : value(operand));
    if (node.op == Op::ldexp) arguments[1] = converted("int", width, "_sat", arguments[1]);
    return fmt::format("{}({})",
                       node.op == Op::join ? fmt::format("({})", name_of(node.type))
                                           : std::string(name_of(node.op)),
                       fmt::join(arguments, ", "));
  }

  const Program& program_;
  /// Empty for a node that is written where it is used.
  std::vector<std::string> names_;
};

std::string pragmas_of(std::span<const Program> programs) {
  std::string text;
  for (const Format* format : {&binary16, &binary64}) {
    if (std::any_of(programs.begin(), programs.end(),
                    [format](const Program& program) { return program.uses(*format); }))
      text += fmt::format("#pragma OPENCL EXTENSION cl_khr_fp{} : enable\n", 8 * format->bytes);
  }
  return programs.front().may_contract ? text : text + "#pragma OPENCL FP_CONTRACT OFF\n";
}

/// Calls visit(the pointer's type, "in" or "out", its number, the bytes of a value).
void for_each_buffer(const Program& program, auto visit) {
  int count = 0;
  for (const int place : program.inputs()) {
    const ValueType& type = program.nodes[place].type;
    visit(fmt::format("global const {}*", name_of(type)), "in", count++, type.bytes());
  }
  count = 0;
  for (const int place : program.outputs) {
    const ValueType& type = program.nodes[place].type;
    visit(fmt::format("global {}*", name_of(type)), "out", count++, type.bytes());
  }
}

}  // namespace

std::string name_of(const ValueType& type) {
  return fmt::format("{}{}", type.format->name, type.width == 1 ? "" : std::to_string(type.width));
}

std::string source_of(const Program& program) {
  std::vector<std::string> parameters;
  for_each_buffer(program, [&](const std::string& type, std::string_view side, int number,
                               std::size_t /*bytes*/) {
    parameters.push_back(fmt::format("{} {}{}", type, side, number));
  });
  return fmt::format("{}kernel void test({}) {{\n{}{}}}\n", pragmas_of({&program, 1}),
                     fmt::join(parameters, ", "), work_item, Printer(program).body());
}

std::string expression_of(const Program& program) {
  const auto is_compound = [](const Node& node) { return node.repeats > 1; };
  if (std::any_of(program.nodes.begin(), program.nodes.end(), is_compound)) return "";
  return Printer(program, true).value(program.outputs.at(0));
}

std::vector<std::vector<PlacedProgram>> shared_kernels_of(std::span<const Program> programs) {
  // A barrier changes how a whole kernel is compiled, so only programs that have one share a kernel
  // with it. The time to compile a kernel grows faster than its size, above all with barriers.
  constexpr std::array<std::size_t, 2> most_in_kernel{24, 8};
  std::array<std::vector<PlacedProgram>, 2> kinds;
  std::array<std::size_t, 2> ends{};
  for (const Program& program : programs) {
    PlacedProgram& placed = kinds.at(program.has_barrier() ? 1 : 0).emplace_back();
    placed.program = &program;
    for_each_buffer(program, [&](const std::string& /*type*/, std::string_view side, int /*number*/,
                                 std::size_t bytes) {
      const std::size_t buffer = side == "in" ? 0 : 1;
      placed.offsets.at(buffer).push_back(ends.at(buffer));
      ends.at(buffer) += work_items * bytes;
    });
  }
  std::vector<std::vector<PlacedProgram>> kernels;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    const std::size_t count =
        (kinds[kind].size() + most_in_kernel[kind] - 1) / most_in_kernel[kind];
    const std::size_t first = kernels.size();
    kernels.resize(first + count);
    for (std::size_t i = 0; i < kinds[kind].size(); ++i)
      kernels[first + i % count].push_back(kinds[kind][i]);
  }
  return kernels;
}

SharedSource shared_source_of(std::span<const Program> programs) {
  SharedSource shared{pragmas_of(programs), {}};
  for (const std::vector<PlacedProgram>& kernel : shared_kernels_of(programs)) {
    shared.text += fmt::format("kernel void {}(global const uchar* in, global uchar* out) {{\n{}",
                               shared.add_kernel(), work_item);
    for (const PlacedProgram& placed : kernel) {
      shared.text += "{\n";
      for_each_buffer(*placed.program, [&](const std::string& type, std::string_view side,
                                           int number, std::size_t /*bytes*/) {
        shared.text += fmt::format("  {0} {1}{2} = ({0})({1} + {3});\n", type, side, number,
                                   placed.offsets.at(side == "in" ? 0 : 1).at(number));
      });
      shared.text += Printer(*placed.program).body() + "}\n";
    }
    shared.text += "}\n";
  }
  return shared;
}

}  // namespace clprec::fuzz
