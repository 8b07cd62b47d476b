#include "reference/fuzz/resemblance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace clprec::fuzz {
namespace {

/// Whether the first two operands can be swapped.
bool commutes(Op op) {
  return op == Op::add || op == Op::mul || op == Op::fma || op == Op::fmin || op == Op::fmax ||
         op == Op::mad || op == Op::min || op == Op::max;
}

std::string node_name(const Program& program, int place) {
  const Node& node = program.nodes[place];
  if (node.op == Op::input) return "x";
  if (node.op == Op::literal) {
    const double value = node.values[0];
    return value == 0 ? "0" : std::isinf(value) ? "inf" : std::isnan(value) ? "nan" : "const";
  }
  std::vector<std::string> operands;
  operands.reserve(node.operands.size());
  for (const int operand : node.operands) operands.push_back(node_name(program, operand));
  if (node.op == Op::swizzle) return operands[0];
  if (commutes(node.op) && operands[1] < operands[0]) std::swap(operands[0], operands[1]);
  if (node.op == Op::compare || node.op == Op::choose) {
    const std::string_view sign = relation_signs.at(node.relation.sign);
    operands[1] =
        (node.relation.is_negated ? "not:" : "") +
        (node.relation.classifies() ? fmt::format("{}({})", sign, operands[0])
                                    : fmt::format("{}{}{}", operands[0], sign, operands[1]));
    operands.erase(operands.begin());
  }
  return fmt::format("{}({})", name_of(node.op), fmt::join(operands, ","));
}

bool has_shape(const Program& program, int place, const Program& reduced, int root) {
  const Node& node = program.nodes[place];
  const Node& wanted = reduced.nodes[root];
  if (wanted.op == Op::input) return true;
  if (node.op == Op::swizzle && wanted.op != Op::swizzle)
    return has_shape(program, node.operands[0], reduced, root);
  if (node.op != wanted.op || node.relation != wanted.relation) return false;
  if (wanted.op == Op::literal) {
    return std::any_of(node.values.begin(), node.values.end(), [&](double value) {
      return same_value(std::abs(value), std::abs(wanted.values[0]));
    });
  }
  const auto has_operands = [&](std::size_t swap) {
    for (std::size_t a = 0; a < node.operands.size(); ++a) {
      if (!has_shape(program, node.operands[a < 2 ? a ^ swap : a], reduced, wanted.operands[a]))
        return false;
    }
    return true;
  };
  return has_operands(0) || (commutes(node.op) && has_operands(1));
}

}  // namespace

bool contains_shape(const Program& program, std::size_t output, const Program& reduced,
                    bool in_any_format) {
  if ((program.may_contract && !reduced.may_contract) ||
      (reduced.has_barrier() && !program.has_barrier()))
    return false;
  Program part = program;
  part.outputs = {program.outputs.at(output)};
  part = pruned(part);
  for (int place = 0; place < std::ssize(part.nodes); ++place) {
    const bool has_format =
        part.nodes[place].type.format == reduced.nodes[reduced.outputs.front()].type.format;
    if ((has_format || in_any_format) && has_shape(part, place, reduced, reduced.outputs.front()))
      return true;
  }
  return false;
}

std::vector<std::string> operations_in(const Program& program) {
  std::array<std::set<Op>, 2> ops;
  for (const Node& node : program.nodes) {
    const bool only_moves = node.op == Op::negate || node.op >= Op::swizzle;
    if (!node.is_leaf()) ops.at(only_moves ? 1 : 0).insert(node.op);
  }
  std::vector<std::string> names;
  for (const Op op : ops[0].empty() ? ops[1] : ops[0]) names.emplace_back(name_of(op));
  return names;
}

std::string cause_of(const Program& reduced) {
  std::set<std::string> traits;
  // Compilers treat each of these like another.
  const std::map<std::string, std::string> kin{
      {"sub", "add"},     {"fmax", "fmin"},  {"choice", "comparison"}, {"ceil", "floor"},
      {"trunc", "floor"}, {"rint", "floor"}, {"round", "floor"},       {"max", "min"}};
  for (const std::string& name : operations_in(reduced))
    traits.insert(kin.contains(name) ? kin.at(name) : name);
  for (const Node& node : reduced.nodes) {
    if (node.op == Op::literal) traits.insert(node.values[0] == 0 ? "zero" : "literal");
  }
  if (reduced.has_barrier()) traits.insert("barrier");
  if (!reduced.may_contract) traits.insert("uncontracted");
  std::string cause = traits.empty() ? "copy" : fmt::format("{}", fmt::join(traits, "+"));
  std::replace(cause.begin(), cause.end(), ' ', '-');
  return cause;
}

std::string shape_name(const Program& reduced, std::size_t output) {
  const int root = reduced.outputs.at(output);
  std::string name =
      fmt::format("{}:{}", reduced.nodes[root].type.format->name, node_name(reduced, root));
  std::replace(name.begin(), name.end(), ' ', '-');
  return name;
}

}  // namespace clprec::fuzz
