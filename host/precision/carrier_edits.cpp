#include "host/precision/carrier_edits.hpp"

#include <fmt/format.h>

#include "host/source/carriers.hpp"

namespace clprec {
namespace {

/// OpenCL has atomic_xchg for float, but for 64 bits only atom_xchg of integers.
void exchange_as_integer(const BuiltInCall& call, Edits& edits) {
  const SyntaxNode& pointer = call.arguments[0];
  const SyntaxNode& value = call.arguments[1];
  edits.replace(call.node.begin, pointer.begin,
                fmt::format("as_double(atom_xchg((volatile {} ulong*)(", pointer.type->base().space));
  edits.replace(pointer.end, value.begin, "), as_ulong((double)(");
  edits.replace(value.end, call.node.end, "))))");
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

void widen_carriers(const Dataflow& flow, const std::function<const Format*(int storage)>& format_of,
                    Edits& edits) {
  for (const SyntaxNode* node : flow.carrying_code) {
    const int storage = flow.storage_at(*node);
    const Format* format = storage < 0 || flow.keeps_type(storage) ? nullptr : format_of(storage);
    if (format != &binary64) continue;
    if (node->is("CallExpr")) {
      widen_call(BuiltInCall(*node), edits);
    } else if (const Element* integer = node->type->base().element) {
      retype_cast(flow.tree, *node, *carrier_element(*integer, element_of(binary64)), edits);
    }
  }
}

}  // namespace clprec
