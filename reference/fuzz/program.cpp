#include "reference/fuzz/program.hpp"

#include <algorithm>
#include <utility>

namespace clprec::fuzz {

std::vector<int> Program::inputs() const {
  std::vector<int> places;
  for (int place = 0; place < std::ssize(nodes); ++place) {
    if (nodes[place].op == Op::input) places.push_back(place);
  }
  return places;
}

bool Program::uses(const Format& format) const {
  return std::any_of(nodes.begin(), nodes.end(),
                     [&](const Node& node) { return node.type.format == &format; });
}

bool Program::has_barrier() const {
  return stores_follow_barrier || std::any_of(nodes.begin(), nodes.end(), [](const Node& node) {
           return node.follows_barrier;
         });
}

Program pruned(const Program& program) {
  std::vector<bool> is_needed(program.nodes.size());
  for (const int output : program.outputs) is_needed[output] = true;
  for (std::size_t place = program.nodes.size(); place-- > 0;) {
    for (const int operand : program.nodes[place].operands)
      is_needed[operand] = is_needed[operand] || is_needed[place];
  }
  Program result{{}, {}, program.may_contract, program.rows, program.group_size};
  std::vector<int> new_places(program.nodes.size());
  bool has_barrier = false;
  for (std::size_t place = 0; place < program.nodes.size(); ++place) {
    has_barrier = has_barrier || program.nodes[place].follows_barrier;
    if (!is_needed[place]) continue;
    new_places[place] = static_cast<int>(result.nodes.size());
    Node& node = result.nodes.emplace_back(program.nodes[place]);
    for (int& operand : node.operands) operand = new_places[operand];
    // A barrier passes to the next operation that stays.
    node.follows_barrier = !node.is_leaf() && std::exchange(has_barrier, false);
  }
  result.stores_follow_barrier = has_barrier || program.stores_follow_barrier;
  for (const int output : program.outputs) {
    if (!std::ranges::contains(result.outputs, new_places[output]))
      result.outputs.push_back(new_places[output]);
  }
  return result;
}

}  // namespace clprec::fuzz
