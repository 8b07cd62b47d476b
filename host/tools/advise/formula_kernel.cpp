// A formula as a kernel, for OpenCL and CUDA.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/measure/buffer_values.hpp"
#include "host/model/kernel_source.hpp"
#include "host/runner/script.hpp"
#include "host/tools/advise/formula_runner.hpp"
#include "kernels/sources.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// A launch on a CPU stays below 2^16 work-items, from which on PoCL compiles the kernel again.
constexpr std::size_t cpu_launch = (1 << 16) - 256;

constexpr std::size_t calls_per_item = 32;

/// Writes a formula as its author would have: one expression for each statement, so that the
/// compiler may contract what it would contract there.
class Writer {
 public:
  /// With `every_part`, each node gets a statement.
  Writer(const Formula& formula, const Format& type, Standard standard, bool every_part)
      : formula_(formula), type_(type), standard_(standard), every_part_(every_part) {}

  std::string statements() const {
    std::string text;
    for (std::size_t p = 0; p < formula_.nodes.size(); ++p) {
      if (has_statement(p)) text += fmt::format("const REAL v{} = {}; ", p, written_out(p));
      if (every_part_) text += fmt::format("PART({0}) = v{0}; ", p);
    }
    return every_part_ ? text
                       : text + fmt::format("const REAL result = {};", number(formula_.result));
  }

 private:
  /// Every hundredth node gets a statement too, since a long sum would nest too deeply for some
  /// compilers.
  bool has_statement(std::size_t p) const {
    return every_part_ || formula_.nodes[p].is_named || p % 100 == 99;
  }
  std::string number(std::size_t p) const {
    return has_statement(p) ? fmt::format("v{}", p) : written_out(p);
  }
  std::string truth(std::size_t p) const { return fmt::format("({} != 0)", number(p)); }

  std::string literal(double value) const {
    if (std::isinf(value)) return "(REAL)INFINITY";
    return type_.type == Type::f64 ? to_hex(value) : fmt::format("(REAL){}f", to_hex(value));
  }

  /// An integer argument of a built-in is written as the user typed it, without rounding.
  std::string integer(std::size_t p) const {
    const Node& node = formula_.nodes[p];
    return node.kind == Node::Kind::negate ? fmt::format("(-{})", integer(node.operands[0]))
                                           : node.word;
  }

  std::string call(const Node& node) const {
    const Function& function = *form_in(*node.symbol.function, type_, standard_);
    std::vector<std::string> operands;
    for (std::size_t i = 0; i < node.operands.size(); ++i)
      operands.push_back(is_integral(function.arguments[i]) ? integer(node.operands[i])
                                                            : number(node.operands[i]));
    if (!function.is_operator)
      return fmt::format(
          "(REAL){}({})",
          standard_ == Standard::opencl ? function.name : function.spelling.name_in(type_),
          fmt::join(operands, ", "));
    std::string expression;
    for (const char c : function.spelling.expression)
      expression += c == 'x' || c == 'y' ? operands.at(c - 'x') : std::string(1, c);
    return "(" + expression + ")";
  }

  std::string written_out(std::size_t p) const {
    const Node& node = formula_.nodes[p];
    const std::vector<std::size_t>& operands = node.operands;
    switch (node.kind) {
      case Node::Kind::variable:
        return fmt::format("INPUT({})", node.variable);
      case Node::Kind::literal:
      case Node::Kind::constant:
        return literal(constant_of(formula_, p, type_));
      case Node::Kind::negate:
        return fmt::format("(-{})", number(operands[0]));
      case Node::Kind::invert:
        return fmt::format("(REAL)!{}", truth(operands[0]));
      case Node::Kind::compare:
        return fmt::format("(REAL)({} {} {})", number(operands[0]), node.word, number(operands[1]));
      case Node::Kind::both:
      case Node::Kind::either:
        return fmt::format("(REAL)({} {} {})", truth(operands[0]), node.word, truth(operands[1]));
      case Node::Kind::choice:
        return fmt::format("({} ? {} : {})", truth(operands[0]), number(operands[1]),
                           number(operands[2]));
      default:
        return call(node);
    }
  }

  const Formula& formula_;
  const Format& type_;
  Standard standard_;
  bool every_part_;
};

class FormulaKernel : public FormulaRunner {
 public:
  FormulaKernel(const Target& target, const Formula& formula, const Format& type);

  std::vector<double> results(const Samples& samples) const override;
  std::vector<double> parts_at(std::span<const double> inputs) const override;
  double nanoseconds(const Samples& samples) const override;

 private:
  /// A launch on `rows` samples from `first` on, wrapping around at the last sample. Its last
  /// argument has room for `outputs` values for each work-item. There is one work-item for each
  /// row, unless `items` asks for more.
  step::Launch launch_on(Script& script, const char* kernel, const Samples& samples,
                         std::size_t first, std::size_t rows, std::size_t outputs,
                         std::size_t items = 0) const;
  std::vector<double> values_of(const char* kernel, const Samples& samples, std::size_t first,
                                std::size_t rows, std::size_t outputs) const;

  const Target& target_;
  const Formula& formula_;
  const Format& type_;
  std::string source_;
  std::size_t group_;
};

FormulaKernel::FormulaKernel(const Target& target, const Formula& formula, const Format& type)
    : target_(target),
      formula_(formula),
      type_(type),
      source_(fmt::format("{}#define TURNS {}\n#define REAL {}\n#define SCALAR REAL\n#define "
                          "FORMULA {}\n#define EVERY_PART {}\n{}",
                          pragma_for(type), calls_per_item, type.name,
                          Writer(formula, type, target.info.standard, false).statements(),
                          Writer(formula, type, target.info.standard, true).statements(),
                          kernels::formula)),
      group_(group_size_for(target, source_, 256)) {}

step::Launch FormulaKernel::launch_on(Script& script, const char* kernel, const Samples& samples,
                                      std::size_t first, std::size_t rows, std::size_t outputs,
                                      std::size_t items) const {
  rows = (rows + group_ - 1) / group_ * group_;
  std::vector<double> columns(rows * samples.variables);
  for (std::size_t i = 0; i < rows; ++i) {
    const auto row = samples.row((first + i) % samples.size());
    for (std::size_t v = 0; v < row.size(); ++v) columns[v * rows + i] = row[v];
  }
  const auto row_mask = static_cast<std::uint32_t>(items != 0 ? rows - 1 : ~0U);
  if (items == 0) items = rows;
  return {script.build(source_),
          kernel,
          {items},
          {group_},
          {{script.holding(packed(type_, columns))},
           LaunchArgument::of(static_cast<std::uint32_t>(rows)),
           LaunchArgument::of(row_mask),
           {script.create(items * outputs * type_.bytes)}}};
}

std::vector<double> FormulaKernel::values_of(const char* kernel, const Samples& samples,
                                             std::size_t first, std::size_t rows,
                                             std::size_t outputs) const {
  Script script(target_);
  const step::Launch launch = launch_on(script, kernel, samples, first, rows, outputs);
  script.add(launch);
  return unpacked(type_, script.read(launch.arguments.back().range));
}

std::vector<double> FormulaKernel::results(const Samples& samples) const {
  std::vector<double> all;
  while (all.size() < samples.size()) {
    const std::size_t rows = std::min(samples.size() - all.size(), cpu_launch);
    const std::vector<double> some = values_of("formula", samples, all.size(), rows, 1);
    all.insert(all.end(), some.begin(), some.begin() + rows);
  }
  return all;
}

std::vector<double> FormulaKernel::parts_at(std::span<const double> inputs) const {
  const Samples one{inputs.size(), {inputs.begin(), inputs.end()}, {{}}};
  const std::vector<double> all = values_of("every_part", one, 0, 1, formula_.nodes.size());
  std::vector<double> parts;
  for (std::size_t i = 0; i < all.size(); i += group_) parts.push_back(all[i]);
  return parts;
}

double FormulaKernel::nanoseconds(const Samples& samples) const {
  // A GPU needs millions of values to hide the cost of a launch, but a long formula must not run
  // into its watchdog.
  const bool on_cpu = target_.info.kind == DeviceKind::cpu;
  const std::size_t items =
      on_cpu ? cpu_launch : std::size_t{1} << (formula_.nodes.size() < 100 ? 20 : 16);
  Script script(target_);
  script.add(step::Repeat{
      launch_on(script, on_cpu ? "formula" : "timed", samples, 0, 1 << 14, 1, items), 12});
  return script.finish() * 1e9 / static_cast<double>(items * (on_cpu ? 1 : calls_per_item));
}

}  // namespace

std::unique_ptr<FormulaRunner> formula_kernel(const Target& target, const Formula& formula,
                                              const Format& type) {
  return std::make_unique<FormulaKernel>(target, formula, type);
}

}  // namespace clprec
