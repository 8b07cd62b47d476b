#include "reference/fuzz/assembly.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/numbers/kind.hpp"

namespace clprec::fuzz {
namespace {

/// Among the work-group, with sequentially consistent local memory.
constexpr std::string_view control_barrier = "OpControlBarrier %uint_2 %uint_2 %uint_272";

/// The instruction of each Relation, and that of its negation if there is one.
constexpr auto relation_instructions = std::to_array<std::array<std::string_view, 2>>({
    {"OpFOrdLessThan", "OpFUnordGreaterThanEqual"},
    {"OpFOrdLessThanEqual", "OpFUnordGreaterThan"},
    {"OpFOrdGreaterThan", "OpFUnordLessThanEqual"},
    {"OpFOrdGreaterThanEqual", "OpFUnordLessThan"},
    {"OpFOrdEqual", "OpFUnordNotEqual"},
    {"OpFUnordNotEqual", "OpFOrdEqual"},
    {"OpIsNan"},
    {"OpIsInf"},
    {"OpIsFinite"},
    {"OpIsNormal"},
    {"OpSignBitSet"},
});
static_assert(relation_instructions.size() == relation_signs.size());

class Assembler {
 public:
  Assembler(spirv::Module& module, const Program& program) : module_(module), program_(program) {}

  /// The pointers are expressions for the start of each input's and each output's values.
  void write(std::span<const std::string> inputs, std::span<const std::string> outputs) {
    std::size_t count = 0;
    for (const int place : program_.inputs()) {
      module_.add(fmt::format("{} = OpLoad %{} {}", value(place), type_of(place),
                              element(place, inputs[count++])));
    }
    for (int place = 0; place < std::ssize(program_.nodes); ++place) {
      if (program_.nodes[place].follows_barrier) module_.add(control_barrier);
      if (!program_.nodes[place].is_leaf()) add_node(place);
      if (program_.nodes[place].op == Op::literal) add_literal(place);
    }
    if (program_.stores_follow_barrier) module_.add(control_barrier);
    for (std::size_t o = 0; o < outputs.size(); ++o) {
      const int place = program_.outputs[o];
      module_.add(fmt::format("OpStore {} {}", element(place, outputs[o]), value(place)));
    }
  }

 private:
  static std::string value(int place) { return fmt::format("%v{}", place); }
  std::string type_of(int place) const { return name_of(program_.nodes[place].type); }
  std::string element(int place, const std::string& start) const {
    return fmt::format("(OpInBoundsPtrAccessChain %global_{} {} %i)", type_of(place), start);
  }

  void add_literal(int place) {
    const Node& node = program_.nodes[place];
    std::string lanes;
    for (const double lane : node.values)
      lanes += " %" + spirv::constant_of(*node.type.format, 1, lane);
    module_.add(fmt::format("{} = {} %{}{}", value(place),
                            node.type.width == 1 ? "OpCopyObject" : "OpConstantComposite",
                            type_of(place), lanes));
  }

  std::string condition(const Node& node) const {
    const std::string truth = spirv::vector_of("bool", program_.nodes[node.operands[0]].type.width);
    const auto& instructions = relation_instructions.at(node.relation.sign);
    if (!node.relation.classifies()) {
      return fmt::format("({} %{} {} {})", instructions.at(node.relation.is_negated ? 1 : 0), truth,
                         value(node.operands[0]), value(node.operands[1]));
    }
    const std::string test =
        fmt::format("({} %{} {})", instructions[0], truth, value(node.operands[0]));
    return node.relation.is_negated ? fmt::format("(OpLogicalNot %{} {})", truth, test) : test;
  }

  /// The condition as OpenCL C's integer: 1 for a scalar, and -1 in a vector.
  std::string truth_value(const Node& node, std::string_view integer) const {
    return fmt::format("(OpSelect %{0} {1} %{0}_{2} %{0}_0)",
                       spirv::vector_of(integer, node.type.width), condition(node),
                       node.type.width == 1 ? "1" : "minus_1");
  }

  std::string choice(const Node& node) const {
    const std::string type = name_of(node.type);
    if (node.form == Form::call) {
      return fmt::format("OpExtInst %{} %std select {} {} {}", type, value(node.operands[3]),
                         value(node.operands[2]),
                         truth_value(node, unsigned_name(node.type.format->bytes)));
    }
    // Before version 1.4, a scalar cannot choose between vectors.
    const bool spreads = program_.nodes[node.operands[0]].type != node.type;
    const std::vector<std::string> lanes(spreads ? node.type.width : 1, condition(node));
    return fmt::format("OpSelect %{} {} {} {}", type,
                       spirv::vector_from(spirv::vector_of("bool", node.type.width), lanes),
                       value(node.operands[2]), value(node.operands[3]));
  }

  std::string rearranged(const Node& node) const {
    const std::string type = name_of(node.type);
    const std::string first = value(node.operands[0]);
    const std::string last = value(node.operands.back());
    if (program_.nodes[node.operands[0]].type.width == 1) {
      std::vector<std::string> lanes(node.type.width, first);
      lanes.back() = last;
      return fmt::format("OpCopyObject %{} {}", type, spirv::vector_from(type, lanes));
    }
    if (node.type.width == 1)
      return fmt::format("OpCompositeExtract %{} {} {}", type, first, node.lanes[0]);
    std::vector<int> lanes = node.lanes;
    while (std::ssize(lanes) < node.type.width) lanes.push_back(static_cast<int>(lanes.size()));
    return fmt::format("OpVectorShuffle %{} {} {} {}", type, first, last, fmt::join(lanes, " "));
  }

  /// Converts an operand of the node at `place` to int, and gives the result's name.
  std::string whole(int place, int operand, bool saturates) {
    std::string name = fmt::format("%whole{}", place);
    module_.add(fmt::format("{} = OpConvertFToS %{} {}", name,
                            spirv::vector_of("uint", program_.nodes[place].type.width),
                            value(operand)));
    if (saturates) module_.add(fmt::format("OpDecorate {} SaturatedConversion", name));
    return name;
  }

  /// The node's instruction, with `first` as its first operand.
  std::string operation(int place, const std::string& first) {
    const Node& node = program_.nodes[place];
    const std::string type = name_of(node.type);
    if (node.op == Op::choose) return choice(node);
    if (node.op >= Op::swizzle) return rearranged(node);
    if (node.op == Op::compare)
      return fmt::format("OpConvertSToF %{} {}", type, truth_value(node, "uint"));
    if (node.op == Op::truncate) {
      return fmt::format("OpConvertSToF %{} {}", type,
                         whole(place, node.operands[0], node.form == Form::call));
    }
    std::string operands = first;
    for (const int operand : std::span(node.operands).subspan(1))
      operands += " " + (node.op == Op::ldexp ? whole(place, operand, true) : value(operand));
    static const std::map<Op, std::string_view> instructions{
        {Op::negate, "OpFNegate"}, {Op::add, "OpFAdd"},      {Op::sub, "OpFSub"},
        {Op::mul, "OpFMul"},       {Op::div, "OpFDiv"},      {Op::convert, "OpFConvert"},
        {Op::min, "fmin_common"},  {Op::max, "fmax_common"}, {Op::clamp, "fclamp"}};
    const std::string_view name =
        instructions.contains(node.op) ? instructions.at(node.op) : name_of(node.op);
    return name.starts_with("Op") ? fmt::format("{} %{} {}", name, type, operands)
                                  : fmt::format("OpExtInst %{} %std {} {}", type, name, operands);
  }

  void add_branch(int place) {
    const Node& node = program_.nodes[place];
    module_.add(fmt::format(R"(
        OpBranchConditional {1} %then{0} %else{0}
        %then{0} = OpLabel
        OpBranch %after{0}
        %else{0} = OpLabel
        OpBranch %after{0}
        %after{0} = OpLabel
        %v{0} = OpPhi %{2} {3} %then{0} {4} %else{0})",
                            place, condition(node), type_of(place), value(node.operands[2]),
                            value(node.operands[3])));
  }

  void add_loop(int place) {
    const Node& node = program_.nodes[place];
    const std::string count =
        node.form == Form::call
            ? fmt::format("(OpIAdd %uint (OpLoad %uint %builtin_WorkDim) %uint_{})",
                          node.repeats - 1)
            : fmt::format("%uint_{}", node.repeats);
    module_.add(fmt::format(R"(
        OpBranch %before{0}
        %before{0} = OpLabel
        OpBranch %loop{0}
        %loop{0} = OpLabel
        %carried{0} = OpPhi %{1} {2} %before{0} %v{0} %loop{0}
        %turn{0} = OpPhi %uint %uint_0 %before{0} %next{0} %loop{0}
        %v{0} = {3}
        %next{0} = OpIAdd %uint %turn{0} %uint_1
        OpBranchConditional (OpULessThan %bool %next{0} {4}) %loop{0} %after{0}
        %after{0} = OpLabel)",
                            place, type_of(place), value(node.operands[0]),
                            operation(place, fmt::format("%carried{}", place)), count));
  }

  void add_node(int place) {
    const Node& node = program_.nodes[place];
    if (node.form == Form::branch) return add_branch(place);
    if (node.repeats > 1) return add_loop(place);
    module_.add(fmt::format("{} = {}", value(place), operation(place, value(node.operands[0]))));
    if (node.op == Op::convert && node.form == Form::call) {
      module_.add(fmt::format("OpDecorate {} FPRoundingMode {}", value(place),
                              spirv::name_of(node.rounding)));
    }
  }

  spirv::Module& module_;
  const Program& program_;
};

void allow_half(spirv::Module& module, const Program& program) {
  if (program.uses(binary16)) module.add("OpCapability Float16");
}

}  // namespace

std::string assembly_of(const Program& program, const spirv::Dialect& dialect) {
  std::vector<spirv::Module::Parameter> parameters;
  std::array<std::vector<std::string>, 2> pointers;
  for (const std::size_t side : {0, 1}) {
    for (const int place : side == 0 ? program.inputs() : program.outputs) {
      const std::string name = fmt::format("{}{}", side == 0 ? "in" : "out", pointers[side].size());
      parameters.push_back({"global_" + name_of(program.nodes[place].type), name});
      pointers[side].push_back("%" + name);
    }
  }
  spirv::Module module(dialect);
  module.begin_kernel("test", parameters, program.may_contract);
  allow_half(module, program);
  Assembler(module, program).write(pointers[0], pointers[1]);
  return module.text();
}

SharedSource shared_assembly_of(std::span<const Program> programs, const spirv::Dialect& dialect) {
  spirv::Module module(dialect);
  SharedSource shared;
  for (const std::vector<PlacedProgram>& kernel : shared_kernels_of(programs)) {
    module.begin_kernel(shared.add_kernel(), {{"global_uchar", "in"}, {"global_uchar", "out"}},
                        programs.front().may_contract);
    for (const auto& [program, offsets] : kernel) {
      std::array<std::vector<std::string>, 2> pointers;
      for (const std::size_t side : {0, 1}) {
        for (const int place : side == 0 ? program->inputs() : program->outputs) {
          pointers[side].push_back(fmt::format(
              "(OpBitcast %global_{} (OpInBoundsPtrAccessChain %global_uchar %{} %SIZE_{}))",
              name_of(program->nodes[place].type), side == 0 ? "in" : "out",
              offsets[side][pointers[side].size()]));
        }
      }
      module.begin_block();
      allow_half(module, *program);
      Assembler(module, *program).write(pointers[0], pointers[1]);
    }
  }
  shared.text = module.text();
  return shared;
}

}  // namespace clprec::fuzz
