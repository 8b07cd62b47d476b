// What the built-in functions of OpenCL C do, as far as the analysis of a user's code needs to
// know.
#pragma once

#include <set>

#include "host/source/syntax.hpp"

namespace clprec {

enum class Effect : std::uint8_t {
  // Effects on other work-items.
  atomic,
  compares_and_swaps,
  /// It atomically swaps a value into memory, and computes nothing with it.
  exchanges,
  /// Work-items can pass numbers to each other through it.
  joins_work_items,
  /// It adds or multiplies the numbers of several work-items.
  accumulates,
  /// Its result may change with the size of the work-group.
  depends_on_group,

  // What OpenCL leaves to each device.
  /// Two devices may round it differently.
  inexact,
  /// The device chooses the order of its operations, or how many work-items take part.
  open_order,
  /// The device chooses its result for some ordinary arguments.
  open_results,
  /// The device chooses its result for a NaN, an infinity or a zero of either sign.
  open_special_values,
  /// The device chooses its result for a value that the integer type cannot hold.
  open_out_of_range,
  /// It exists for one compiler or vendor.
  vendor_specific,

  // Effects on types and bits.
  converts,
  reinterprets,
  /// Its result can show the sign or the payload of a NaN.
  reads_bits,
  /// It depends on the bits or the neighbours of a number, so it means something else in double.
  needs_own_type,
  /// It rounds up, down or toward zero.
  rounds_directed,
  /// It picks lanes by a mask, whose integers must have the size of those lanes.
  selects,
  shuffles,
  multiplies_and_adds,
  /// These four are made of several sums and products: dot, cross, mix and smoothstep.
  sums_products,
  multiplies_crosswise,
  blends,
  steps_smoothly,
  /// It nears a limit such as 1, which it reaches at no finite argument but 0.
  saturates,
  /// It can overflow or underflow. So an infinity or a zero is not exact, if its arguments are
  /// finite
  /// and the first is not zero.
  leaves_range,
  /// It never magnifies the relative error of an argument.
  well_conditioned,
  /// Unless it `accumulates`, it computes nothing: its result is a constant, or comes from memory
  /// or
  /// another work-item.
  hands_on,

  // Effects on memory.
  only_loads,
  loads_any_type,
  stores_any_type,
  copies_any_type,
  stores_as_half,
  /// It loads or stores halves that lie side by side, and rounds to nearest.
  converts_plain_halves,
};

bool has_effect(const std::string& built_in, Effect effect);
/// False unless the node is a call of such a built-in. The user's own functions may have any name.
bool calls_built_in(const SyntaxTree& tree, const SyntaxNode& node, Effect effect);
/// The name of the built-in that the node calls. Empty for any other node.
std::string built_in_called(const SyntaxTree& tree, const SyntaxNode& node);
/// One of the built-ins that has the effect. Empty if none has.
std::string first_with_effect(const std::set<std::string>& built_ins, Effect effect);

}  // namespace clprec
