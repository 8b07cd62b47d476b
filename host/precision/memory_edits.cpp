#include "host/precision/memory_edits.hpp"

#include <fmt/format.h>

#include "host/source/carriers.hpp"

namespace clprec {
namespace {

/// OpenCL has atomic_xchg for float, but for 64 bits only atom_xchg of integers.
void exchange_as_integer(const BuiltInCall& call, Edits& edits) {
  const SyntaxNode& pointer = call.arguments[0];
  const SyntaxNode& value = call.arguments[1];
  edits.replace(
      call.node.begin, pointer.begin,
      fmt::format("as_double(atom_xchg((volatile {} ulong*)(", pointer.type->base().space));
  edits.replace(pointer.end, value.begin, "), as_ulong((double)(");
  edits.replace(value.end, call.node.end, "))))");
}

/// Turns vload_half or vstore_half into a plain load or store. A scalar has no built-in for that.
void access_as(const Element& element, const BuiltInCall& call, Edits& edits) {
  const bool stores = call.has(Effect::stores_as_half);
  const int lanes = (stores ? call.arguments[0] : call.node).type->lanes;
  if (lanes > 1)
    return edits.replace(call.node.begin, call.node.children[0].end,
                         fmt::format("{}{}", stores ? "vstore" : "vload", lanes));
  const SyntaxNode& offset = call.arguments.end()[-2];
  const SyntaxNode& pointer = call.arguments.back();
  if (stores)
    edits.replace(call.node.begin, call.arguments[0].begin,
                  fmt::format("({{ const {} clprec_value = ", element.name));
  edits.replace(stores ? call.arguments[0].end : call.node.begin, offset.begin,
                stores ? "; *((" : "(*((");
  edits.replace(offset.end, pointer.begin, ") + (");
  edits.replace(pointer.end, call.node.end, stores ? ")) = clprec_value; })" : ")))");
}

void widen_call(const BuiltInCall& call, Edits& edits) {
  const SourceType& result = *call.node.type;
  const Element& wide = element_of(binary64);
  if (call.has(Effect::exchanges) && result.is_real()) return exchange_as_integer(call, edits);
  const std::string name =
      call.has(Effect::exchanges)
          ? "atom" + call.name.substr(call.name.find('_'))
          : "as_" + vector_name(result.is_real() ? wide : *carrier_element(*result.element, wide),
                                result.lanes);
  edits.replace(call.node.begin, call.node.children[0].end, name);
}

}  // namespace

void widen_memory_code(const Dataflow& flow,
                       const std::function<const Format*(int storage)>& format_of, Edits& edits) {
  for (const SyntaxNode* node : flow.memory_code) {
    const int storage = flow.storage_reached_by(*node);
    const Format* format = storage < 0 || flow.keeps_type(storage) ? nullptr : format_of(storage);
    if (calls_built_in(flow.tree, *node, Effect::converts_plain_halves)) {
      if (format != nullptr && format != &binary16)
        access_as(element_of(*format), BuiltInCall(*node), edits);
      continue;
    }
    if (format != &binary64) continue;
    if (node->is("CallExpr")) {
      widen_call(BuiltInCall(*node), edits);
    } else if (const Element* integer = node->type->base().element) {
      retype_cast(flow.tree, *node, *carrier_element(*integer, element_of(binary64)), edits);
    }
  }
}

}  // namespace clprec
