// Atomic add, min and max of cl_ext_float_atomics.
//
// Each work-item stores x in a cell of its own, and applies y to it. The outputs are what the cell
// then holds, and what the operation returned. Under contention, other work-items apply a neutral
// value to that cell meanwhile. That changes no result, unless an update is lost.
#include <fmt/format.h>

#include "reference/standards/opencl/groups.hpp"

namespace clprec {
namespace {

struct AtomicOperation {
  std::string_view name;
  /// The entry that has its exact value.
  std::string_view twin;
  std::string_view instruction;
  /// The value that changes no cell, in OpenCL C and in SPIR-V.
  std::string_view neutral;
  std::string_view neutral_constant;

  bool adds() const { return name == "add"; }
};

constexpr auto atomic_operations = std::to_array<AtomicOperation>({
    {"add", "add", "OpAtomicFAddEXT", "-0.0f", "minus_0"},
    {"min", "fmin", "OpAtomicFMinEXT", "INFINITY", "inf"},
    {"max", "fmax", "OpAtomicFMaxEXT", "-INFINITY", "minus_inf"},
});

/// Under contention, a work-item takes this many turns, of which one is on its own cell. It spends
/// the others on the cell of the work-item that started last before it, on whichever core. Since
/// neighbours differ in their own turn, the lanes of one instruction meet too.
constexpr int atomic_turns = 4;

struct AtomicCall {
  AtomicOperation operation;
  std::string_view space;
  bool is_contended;
  const Format& format;

  bool is_global() const { return space == "global"; }
  bool is_half() const { return format.type == Type::f16; }

  /// The bits of CL_DEVICE_*_FP_ATOMIC_CAPABILITIES_EXT that it needs.
  unsigned capabilities() const {
    return ((operation.adds() ? 2U : 4U) | (is_half() ? 1U : 0U)) << (is_global() ? 0 : 16);
  }

  std::string order() const {
    return fmt::format("memory_order_relaxed, memory_scope_{}",
                       is_global() ? "device" : "work_group");
  }

  /// The id of the last work-item to start lies after the cells, which take 8 bytes at most.
  std::string preamble() const {
    const std::string start = fmt::format(
        "volatile {0} atomic_SCALAR* cells = (volatile {0} atomic_SCALAR*)scratch; "
        "const uint id = get_{0}_id(0); atomic_store_explicit(cells + id, x, {1}); ",
        space, order());
    if (!is_contended) {
      return fmt::format("{}second = atomic_fetch_{}_explicit(cells + id, y, {}); ", start,
                         operation.name, order());
    }
    return fmt::format(
        "{5}const uint size = get_{0}_size(0), other = atomic_exchange_explicit("
        "(volatile {0} atomic_uint*)scratch + 2 * size, id, {1}) % size; "
        "for (uint turn = 0; turn < {2}; ++turn) {{ const bool own = turn == id % {2}; "
        "const SCALAR old = atomic_fetch_{3}_explicit(cells + (own ? id : other), "
        "own ? y : (SCALAR){4}, {1}); if (own) second = old; }} ",
        space, order(), atomic_turns, operation.name, operation.neutral, start);
  }

  /// The scope, Device or Workgroup, and relaxed semantics.
  std::string_view spirv_order() const {
    return is_global() ? "%uint_1 %uint_0" : "%uint_2 %uint_0";
  }

  /// The operands of an atomic instruction that come before its value.
  std::string cell(std::string_view type, std::string_view index) const {
    return fmt::format("(OpInBoundsPtrAccessChain %{0}_{1} (OpBitcast %{0}_{1} %scratch) {2}) {3}",
                       space, type, index, spirv_order());
  }

  std::string spirv_turns() const {
    std::string text = fmt::format(
        "%size = OpResize %uint (OpCompositeExtract %SIZE (OpLoad %SIZE3 %builtin_{}Size) 0)\n"
        "%other = OpUMod %uint (OpAtomicExchange %uint {} %id) %size\n",
        is_global() ? "Global" : "Workgroup", cell("uint", "(OpIMul %uint %size %uint_2)"));
    for (int turn = 0; turn < atomic_turns; ++turn) {
      const std::string own = fmt::format("%own{}", turn);
      text += fmt::format(
          "{0} = OpIEqual %bool (OpUMod %uint %id %uint_{1}) %uint_{2}\n"
          "%old{2} = {3} %SCALAR {4} (OpSelect %SCALAR {0} %y %SCALAR_{5})\n"
          "OpStore %second (OpSelect %SCALAR {0} %old{2} (OpLoad %SCALAR %second))\n",
          own, atomic_turns, turn, operation.instruction,
          cell("SCALAR", fmt::format("(OpSelect %uint {} %id %other)", own)),
          operation.neutral_constant);
    }
    return text;
  }

  std::string assembly() const {
    std::string text = fmt::format(
        "OpCapability AtomicFloat{}{}EXT\nOpExtension \"SPV_EXT_shader_atomic_float_{}\"\n"
        "%id = OpResize %uint {}\n",
        8 * format.bytes, operation.adds() ? "Add" : "MinMax", operation.adds() ? "add" : "min_max",
        is_global() ? "%i" : spirv::local_id);
    if (is_half() && operation.adds())
      text += "OpExtension \"SPV_EXT_shader_atomic_float16_add\"\n";
    // A cell that no other work-item touches needs no second kind of atomic instruction.
    if (!is_contended) {
      return fmt::format(
          "{0}%cell = OpInBoundsPtrAccessChain %{1}_SCALAR (OpBitcast %{1}_SCALAR %scratch) %id\n"
          "OpStore %cell %x\nOpStore %second ({2} %SCALAR %cell {3} %y)\n"
          "%result = OpLoad %SCALAR %cell",
          text, space, operation.instruction, spirv_order());
    }
    if (is_half()) {
      return fmt::format("{0}OpAtomicStore {1} %x\n{2}%result = OpAtomicLoad %half {1}", text,
                         cell("half", "%id"), spirv_turns());
    }
    // The environment promises atomic loads and stores of these sizes only for integers.
    if (format.type == Type::f64) text += "OpCapability Int64Atomics\n";
    const std::string_view word = unsigned_name(format.bytes);
    return fmt::format(
        "{0}OpAtomicStore {1} (OpBitcast %{2} %x)\n"
        "{3}%result = OpBitcast %SCALAR (OpAtomicLoad %{2} {1})",
        text, cell(word, "%id"), word, spirv_turns());
  }
};

/// The operation may return a subnormal that it took for zero. Where an embedded device adds, any
/// zero may become +0.
std::optional<Finding> returned_unflushed(const Call& c, double got, double /*wanted*/) {
  return allowed_if(c.x == 0 && ((!c.traits.subnormals && c.format.is_subnormal(got)) ||
                                 (c.traits.embedded && same_value(got, 0.0))));
}

/// The neutral value of min and max would replace a NaN.
bool starts_as_number(const Call& c) { return !std::isnan(c.x); }

Function atomic_function(const std::vector<Function>& plain, const AtomicCall& call) {
  const AtomicOperation& operation = call.operation;
  Function function = lightly_tested(copy_of(plain, operation.twin),
                                     fmt::format("atomic_{}_{}{}", operation.name, call.space,
                                                 call.is_contended ? "_contended" : ""));
  function.reporting = {.family = operation.adds() ? "atomic_add" : "atomic_min",
                        .section = "",
                        .document = "cl_ext_float_atomics"};
  function.spelling = {
      .expression = fmt::format("atomic_load_explicit(cells + id, {})", call.order()),
      .preamble = call.preamble(),
      .widths = {1},
      .facility = call.is_global() ? Facility::global_atomics : Facility::local_atomics,
      .atomic_capabilities = call.capabilities(),
      .spirv = {.instruction = std::string(operation.instruction), .assembly = call.assembly()}};
  function.outputs.push_back({.exact = unary<mpfr_set>,
                              .screen = exactly([](auto c) { return c.x; }),
                              .alternative = returned_unflushed});
  function.bounds = only_in(call.format.type, function.bounds.f32);
  if (call.is_contended && !operation.adds()) function.domain = starts_as_number;
  return function;
}

}  // namespace

std::vector<Function> atomic_functions(const std::vector<Function>& plain) {
  std::vector<Function> functions;
  for (const std::string_view space : {"global", "local"}) {
    for (const AtomicOperation& operation : atomic_operations) {
      for (const bool is_contended : {false, true}) {
        for (const Format* format : all_formats)
          functions.push_back(atomic_function(plain, {operation, space, is_contended, *format}));
      }
    }
  }
  return functions;
}

}  // namespace clprec
