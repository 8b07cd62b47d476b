#include "host/source/effects.hpp"

#include <algorithm>

#include "host/os/system.hpp"
#include "reference/standards/standards.hpp"

namespace clprec {
namespace {

/// Shell patterns of the names of some built-ins, their effects, and a pattern of any exceptions.
struct EffectRow {
  std::vector<const char*> names;
  std::set<Effect> effects;
  const char* except = "";
};

/// A built-in has the effects of every row that names it.
const std::vector<EffectRow>& effect_table() {
  using enum Effect;
  static const std::vector<EffectRow> table{
      {{"atom_*", "atomic_*"}, {atomic, joins_work_items, depends_on_group, open_order}},
      {{"sub_group_*"}, {joins_work_items, depends_on_group, open_order}},
      {{"get_sub_group*", "get_max_sub_group*", "get_num_sub_groups"},
       {depends_on_group, open_order}},
      {{"intel_sub_group_*"}, {joins_work_items, depends_on_group, open_order}},
      {{"work_group_*"}, {joins_work_items, depends_on_group}},
      {{"work_group_reduce*", "work_group_scan*"}, {open_order}},
      {{"get_local_*", "get_group_id", "get_num_groups", "get_enqueued_*"}, {depends_on_group}},
      {{"*barrier"}, {joins_work_items}},
      {{"atom_xchg", "atomic_xchg", "atom_cmpxchg", "atomic_cmpxchg"}, {exchanges}},
      {{"fma", "mad"}, {multiplies_and_adds}},
      {{"dot"}, {sums_products}},
      {{"cross"}, {multiplies_crosswise}},
      {{"mix"}, {blends}},
      {{"smoothstep"}, {steps_smoothly}},
      {{"tanh", "erf", "erfc", "expm1"}, {saturates}},
      {{"*exp", "*exp2", "*exp10", "expm1", "pow", "pown", "*powr", "sinh", "cosh", "erfc",
        "tgamma"},
       {leaves_range},
       "frexp"},
      {{"*_cmpxchg"}, {compares_and_swaps}},
      {{"atom*_add", "atom*_sub", "atom*_mul", "atom*_add_explicit", "atom*_sub_explicit",
        "atom*_mul_explicit", "*_group_*_add", "*_group_*_mul"},
       {accumulates}},
      {{"__builtin*", "__asm*", "amd_*"}, {vendor_specific}},
      {{"ilogb", "remquo", "nan", "mul24", "mad24"}, {open_results}},
      {{"min", "max", "clamp", "fmin", "fmax", "minmag", "maxmag", "step", "sign"},
       {open_special_values}},
      {{"convert_*"}, {converts}},
      {{"convert_*char*", "convert_*short*", "convert_*int*", "convert_*long*"},
       {open_out_of_range},
       "*_sat*"},
      {{"*_rt[pnz]"}, {rounds_directed}},
      {{"as_*"}, {reinterprets, reads_bits}},
      {{"copysign", "signbit"}, {reads_bits}},
      {{"nextafter", "nan", "isnormal", "bitselect"}, {needs_own_type}},
      {{"select"}, {selects}},
      {{"shuffle", "shuffle2"}, {shuffles}},
      {{"*sqrt", "cbrt", "hypot", "*length", "atan", "tanh", "asinh", "erf"}, {well_conditioned}},
      {{"vload*", "read_image*", "atom*", "*_group_*", "__builtin_inf*", "__builtin_huge_val*",
        "__builtin_nan*"},
       {hands_on}},
      {{"vload*"}, {only_loads}},
      {{"vload[0-9]*"}, {loads_any_type}},
      {{"vstore[0-9]*"}, {stores_any_type}},
      {{"vstore_half*", "vstorea_half*"}, {stores_as_half}},
      {{"vload_half*", "vstore_half*", "vloada_half[1248]*", "vstorea_half[1248]*"},
       {converts_plain_halves},
       "*_rt[pnz]"},
      {{"async_work_group_*", "prefetch"}, {copies_any_type}},
  };
  return table;
}

/// This effect has no row, since the catalogue has the bound of each function.
bool is_inexact(const std::string& built_in) {
  const Function* function = find_function(built_in);
  if (function == nullptr || function->is_operator || function->contraction != Contraction::none)
    return false;
  const Bound bound = function->bound(Type::f32, false);
  return !(bound.allows_one_value() && bound.form != Bound::Form::fused_or_twice_rounded) &&
         !(bound.form == Bound::Form::ulp && bound.ulps == 0);
}

}  // namespace

bool has_effect(const std::string& built_in, Effect effect) {
  if (effect == Effect::inexact) return is_inexact(built_in);
  const auto fits = [&built_in](const char* pattern) {
    return !built_in.empty() && os::matches_glob(pattern, built_in);
  };
  return std::any_of(effect_table().begin(), effect_table().end(), [&](const EffectRow& row) {
    return row.effects.contains(effect) && std::any_of(row.names.begin(), row.names.end(), fits) &&
           !fits(row.except);
  });
}

std::string built_in_called(const SyntaxTree& tree, const SyntaxNode& node) {
  return node.is("CallExpr") && tree.callee(node) == nullptr ? node.children.at(0).bare().name : "";
}

bool calls_built_in(const SyntaxTree& tree, const SyntaxNode& node, Effect effect) {
  return node.is("CallExpr") && has_effect(built_in_called(tree, node), effect);
}

std::string first_with_effect(const std::set<std::string>& built_ins, Effect effect) {
  for (const std::string& name : built_ins) {
    if (has_effect(name, effect)) return name;
  }
  return "";
}

}  // namespace clprec
