#include "host/source/effects.hpp"

#include <algorithm>

#include "host/os/system.hpp"
#include "reference/catalogue/catalogue.hpp"

namespace clprec {
namespace {

/// Shell patterns of the names of the built-ins that have an effect, and of any exceptions.
struct EffectRow {
  Effect effect;
  std::vector<const char*> names;
  const char* except = "";
};

const EffectRow& row_of(Effect effect) {
  static const std::vector<EffectRow> table{
      {Effect::atomic, {"atom_*", "atomic_*"}},
      {Effect::compares_and_swaps, {"*_cmpxchg"}},
      {Effect::joins_work_items,
       {"*barrier", "atom_*", "atomic_*", "work_group_*", "sub_group_*", "intel_sub_group_*"}},
      {Effect::accumulates,
       {"atom*_add", "atom*_sub", "atom*_mul", "atom*_add_explicit", "atom*_sub_explicit",
        "atom*_mul_explicit", "*_group_*_add", "*_group_*_mul"}},
      {Effect::depends_on_group,
       {"get_local_*", "get_group_id", "get_num_groups", "get_enqueued_*", "*sub_group*",
        "work_group_*", "atom_*", "atomic_*"}},
      // The catalogue has the bound of each function, and so decides which of these are inexact.
      {Effect::inexact, {"*"}},
      {Effect::open_order,
       {"atom_*", "atomic_*", "sub_group_*", "get_sub_group*", "get_max_sub_group*",
        "get_num_sub_groups", "intel_sub_group*", "work_group_reduce*", "work_group_scan*"}},
      {Effect::open_results, {"ilogb", "remquo", "nan", "mul24", "mad24"}},
      {Effect::open_special_values,
       {"min", "max", "clamp", "fmin", "fmax", "minmag", "maxmag", "step", "sign"}},
      {Effect::open_out_of_range,
       {"convert_*char*", "convert_*short*", "convert_*int*", "convert_*long*"},
       "*_sat*"},
      {Effect::vendor_specific, {"__builtin*", "__asm*", "amd_*"}},
      {Effect::converts, {"convert_*"}},
      {Effect::reinterprets, {"as_*"}},
      {Effect::reads_bits, {"as_*", "copysign", "signbit"}},
      {Effect::needs_own_type, {"nextafter", "nan", "isnormal", "bitselect"}},
      {Effect::rounds_directed, {"*_rt[pnz]"}},
      {Effect::selects, {"select"}},
      {Effect::shuffles, {"shuffle", "shuffle2"}},
      {Effect::well_conditioned,
       {"*sqrt", "cbrt", "hypot", "*length", "atan", "tanh", "asinh", "erf"}},
      {Effect::only_loads, {"vload*"}},
      {Effect::loads_any_type, {"vload[0-9]*"}},
      {Effect::stores_any_type, {"vstore[0-9]*"}},
      {Effect::copies_any_type, {"async_work_group_*", "prefetch"}},
      {Effect::stores_as_half, {"vstore_half*", "vstorea_half*"}},
  };
  return *std::find_if(table.begin(), table.end(),
                       [effect](const EffectRow& row) { return row.effect == effect; });
}

bool fits_pattern(const char* pattern, const std::string& name) {
  return !name.empty() && os::matches_glob(pattern, name);
}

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
  const EffectRow& row = row_of(effect);
  return !fits_pattern(row.except, built_in) &&
         std::any_of(row.names.begin(), row.names.end(),
                     [&built_in](const char* pattern) { return fits_pattern(pattern, built_in); });
}

std::string built_in_called(const SyntaxTree& tree, const SyntaxNode& node) {
  return node.is("CallExpr") && tree.callee(node) == nullptr ? node.children.at(0).bare().name : "";
}

bool calls_built_in(const SyntaxTree& tree, const SyntaxNode& node, Effect effect) {
  return node.is("CallExpr") && has_effect(built_in_called(tree, node), effect);
}

std::string first_with_effect(const std::set<std::string>& built_ins, Effect effect) {
  for (const char* pattern : row_of(effect).names) {
    for (const std::string& name : built_ins) {
      if (fits_pattern(pattern, name) && has_effect(name, effect)) return name;
    }
  }
  return "";
}

}  // namespace clprec
