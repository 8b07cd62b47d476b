#include "reference/standards/opencl/groups.hpp"

namespace clprec {
namespace {

/// The calls on constants that have shown a fault which the default mode misses, one for each
/// fault, and those that LLVM is known to rewrite. Each costs about as much as a function's sweep.
void choose_calls_on_constants(std::vector<Function>& all) {
  for (const char* name : {"add", "mul", "div", "fma", "mul_add_off", "nextafter", "ldexp", "pow"})
    entry_named(all, name).testing.literal_in = Type::f32;
  for (const char* name : {"hypot", "rootn"}) entry_named(all, name).testing.literal_in = Type::f64;
  for (const char* name :
       {"exp", "rint", "atan2", "nextafter", "mul_add_off", "convert_uint_sat_rte", "fma", "ldexp"})
    entry_named(all, name).testing.folded_in = Type::f32;
  entry_named(all, "cos").testing.folded_in = Type::f64;
}

}  // namespace

std::vector<Function> opencl_functions() {
  std::vector<Function> all = math_functions();
  add_edge_cases_and_cts(all);
  const auto append = [&all](const std::vector<Function>& group) { all.append_range(group); };
  append(reduced_functions(all));
  for (const auto group : {common_functions, geometric_functions, relational_functions})
    append(group());
  append(scalar_overloads(all));
  append(contractions());
  append(conversions());
  // Shards are dealt in this order, so newer entries come last.
  append(variants(all));
  append(collectives());
  append(image_functions(all));
  const std::size_t first_of_version_4 = all.size();
  append(more_image_functions());
  append(atomic_functions(all));
  append(spirv_only_functions(all));
  append(unordered_comparisons());
  for (Function& function : std::span(all).subspan(first_of_version_4)) function.added_in = 4;
  choose_calls_on_constants(all);
  return all;
}

}  // namespace clprec
