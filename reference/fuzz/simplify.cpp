#include "reference/fuzz/simplify.hpp"

#include <map>
#include <set>

#include "reference/fuzz/source.hpp"

namespace clprec::fuzz {
namespace {

using LegalRows = std::vector<LegalRow>;

/// Turns a node into `leaf`, an input or a literal, that holds one of its legal values. Returns
/// false if it was of that kind already.
bool freeze(Program& program, int place, const LegalRows& legal, Op leaf) {
  Node& node = program.nodes[place];
  Node frozen{.op = leaf, .type = node.type, .follows_barrier = node.follows_barrier};
  for (const LegalRow& row : std::span(legal).first(leaf == Op::input ? legal.size() : 1)) {
    for (const Legal& lane : row[place])
      frozen.values.push_back(lane.values.empty() ? 1 : lane.values[0]);
  }
  const bool changes = node.op != leaf;
  node = frozen;
  return changes;
}

/// The program with only this node as output, and inputs in place of the operations more than
/// `depth` steps before it.
Program excerpt(Program program, int place, int depth, const LegalRows& legal) {
  std::vector<int> distances(program.nodes.size(), depth + 1);
  distances[place] = 0;
  for (int i = place; i >= 0; --i) {
    if (distances[i] > depth && !program.nodes[i].is_leaf()) freeze(program, i, legal, Op::input);
    for (const int operand : program.nodes[i].operands)
      distances[operand] = std::min(distances[operand], distances[i] + 1);
  }
  program.outputs = {place};
  program.nodes[place].is_named = program.has_barrier();
  return program;
}

/// Computes one lane of each output, in scalars.
class Scalariser {
 public:
  Scalariser(const Program& program, int lane) : vector_(program), scalar_(program) {
    std::vector<std::set<int>> wanted(program.nodes.size());
    for (const int output : program.outputs) wanted[output].insert(lane % width_of(output));
    for (int place = static_cast<int>(wanted.size()) - 1; place >= 0; --place) {
      for (const int one : wanted[place]) {
        for (const auto& [operand, from] : sources_of(place, one)) wanted[operand].insert(from);
      }
    }
    scalar_.nodes.clear();
    for (int place = 0; place < std::ssize(wanted); ++place) {
      for (const int one : wanted[place]) add(place, one);
    }
    for (int& output : scalar_.outputs) output = places_.at({output, lane % width_of(output)});
  }

  const Program& result() const { return scalar_; }

 private:
  using Lane = std::pair<int, int>;

  int width_of(int place) const { return vector_.nodes[place].type.width; }

  std::vector<Lane> sources_of(int place, int lane) const {
    const Node& node = vector_.nodes[place];
    if (node.op == Op::swizzle) return {{node.operands[0], node.lanes[lane]}};
    const int half = node.type.width / 2;
    if (node.op == Op::join) return {{node.operands[lane / half], lane % half}};
    std::vector<Lane> sources;
    sources.reserve(node.operands.size());
    for (const int operand : node.operands) sources.emplace_back(operand, lane % width_of(operand));
    return sources;
  }

  void add(int place, int lane) {
    Node node = vector_.nodes[place];
    node.operands.clear();
    for (const Lane& source : sources_of(place, lane)) node.operands.push_back(places_.at(source));
    if (node.op == Op::swizzle || node.op == Op::join) {
      places_[{place, lane}] = node.operands[0];
      return;
    }
    node.values.clear();
    const std::vector<double>& values = vector_.nodes[place].values;
    for (std::size_t i = lane; i < values.size(); i += node.type.width)
      node.values.push_back(values[i]);
    node.type.width = 1;
    places_[{place, lane}] = static_cast<int>(scalar_.nodes.size());
    scalar_.nodes.push_back(node);
  }

  const Program& vector_;
  Program scalar_;
  std::map<Lane, int> places_;
};

/// The program with the node `by` in place of every use of the node `place`.
Program bypassed(Program program, int place, int by) {
  for (Node& node : program.nodes)
    std::replace(node.operands.begin(), node.operands.end(), place, by);
  std::replace(program.outputs.begin(), program.outputs.end(), place, by);
  return program;
}

void add_changes_of_node(const Program& program, int place, const LegalRows& legal, int lane,
                         std::vector<Program>& all) {
  const Node& node = program.nodes[place];
  const auto change = [&](auto edit) { edit(all.emplace_back(program).nodes[place]); };
  for (const Op leaf : {Op::input, Op::literal}) {
    if (Program frozen = program; node.op != Op::input && freeze(frozen, place, legal, leaf))
      all.push_back(frozen);
  }
  if (node.op == Op::literal)
    change([lane](Node& n) {
      n.values.assign(n.values.size(), double{n.values[lane % n.values.size()]});
    });
  if (node.is_leaf()) return;
  for (const int depth : {0, 1, 2, 99}) {
    const Program part = pruned(excerpt(program, place, depth, legal));
    all.push_back(part);
    all.push_back(Scalariser(part, lane).result());
  }
  for (const int operand : node.operands) {
    if (program.nodes[operand].type != node.type) continue;
    all.push_back(bypassed(program, place, operand));
    // Compilers rewrite several operations as a negation, so the fault may lie in that.
    change([operand](Node& n) {
      n = {.op = Op::negate,
           .type = n.type,
           .operands = {operand},
           .is_named = true,
           .follows_barrier = n.follows_barrier};
    });
  }
  change([](Node& n) { n.follows_barrier = false; });
  change([](Node& n) { n.form = Form::plain; });
  change([](Node& n) { n.relation.is_negated = false; });
  if (node.repeats > 1) {
    change([](Node& n) { n.repeats = 2; });
    change([](Node& n) { n.repeats = 1, n.form = Form::plain; });
  }
}

}  // namespace

Program with_rows(Program program, const std::vector<std::size_t>& rows) {
  for (const int place : program.inputs()) {
    Node& input = program.nodes[place];
    std::vector<double> kept;
    for (const std::size_t row : rows) {
      const auto lanes = std::span(input.values).subspan(row * input.type.width, input.type.width);
      kept.append_range(lanes);
    }
    input.values = kept;
  }
  program.rows = rows.size();
  return program;
}

int complexity_of(const Program& program) {
  int total = static_cast<int>(6 * program.outputs.size() + program.rows) +
              (program.stores_follow_barrier ? 7 : 0);
  for (const Node& node : program.nodes) {
    const bool is_mixed = node.op == Op::literal &&
                          std::any_of(node.values.begin(), node.values.end(),
                                      [&](double v) { return !same_value(v, node.values[0]); });
    total += (node.op == Op::input     ? 3
              : node.op == Op::literal ? 5
              : node.op == Op::negate  ? 13
                                       : 16) +
             std::countr_zero(std::bit_ceil(static_cast<unsigned>(node.type.width))) +
             node.repeats + (is_mixed ? 2 : 0) + (node.follows_barrier ? 8 : 0) +
             (node.form != Form::plain ? 2 : 0) + (node.relation.is_negated ? 1 : 0) +
             (node.is_named ? 1 : 0);
  }
  return total;
}

std::vector<Program> simpler_programs(const Program& program, Oracle& oracle, int lane) {
  LegalRows legal;
  while (legal.size() < program.rows) legal.push_back(oracle.evaluate(program, legal.size()));
  std::vector<Program> all{Scalariser(program, lane).result(), program, program};
  for (Node& node : all[1].nodes) node.is_named = false;
  for (Node& node : all[2].nodes) node.follows_barrier = false;
  all[2].stores_follow_barrier = false;
  all.emplace_back(program).stores_follow_barrier = false;
  all.push_back(with_rows(program, {0}));
  for (std::size_t o = 0; program.outputs.size() > 1 && o < program.outputs.size(); ++o)
    std::erase(all.emplace_back(program).outputs, program.outputs[o]);
  for (int place = 0; place < std::ssize(program.nodes); ++place)
    add_changes_of_node(program, place, legal, lane, all);

  std::map<std::pair<int, std::string>, Program> sorted;
  for (const Program& changed : all) {
    const Program candidate = pruned(changed);
    const std::string source = source_of(candidate);
    if (complexity_of(candidate) < complexity_of(program) &&
        std::count(source.begin(), source.end(), '\n') <= most_lines)
      sorted.try_emplace({complexity_of(candidate), source}, candidate);
  }
  all.clear();
  for (const auto& [order, candidate] : sorted) all.push_back(candidate);
  return all;
}

}  // namespace clprec::fuzz
