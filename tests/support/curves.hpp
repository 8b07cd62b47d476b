// The cubics of kernels/screen/curves.cl, fitted on the host as a device fits them.
#pragma once

#include "reference/screen/portable_screen.hpp"

namespace clprec::test {

/// For the block that starts at the float with these bits.
inline portable::Cubic cubic_from(const PortableScreen& screen, std::uint32_t first) {
  portable::Nodes nodes{};
  portable::begin_nodes(&nodes, first);
  for (int n = 0; n < CURVE_NODES; ++n) {
    const double x = binary32.decode(first + portable::node_place(first, n));
    portable::add_node(&nodes, n, screen.estimate(x, 0, 0)[0]);
  }
  return portable::cubic_through(&nodes, first);
}

}  // namespace clprec::test
