// Gives some of a program's variables and expressions another type, as its author would.
#pragma once

#include "host/precision/dataflow.hpp"
#include "host/source/edits.hpp"

namespace clprec {

/// The new type of each storage and each expression of a `Dataflow`, by index. Null keeps the old.
struct Typing {
  std::vector<const Format*> storages;
  std::vector<const Format*> expressions;

  const Format* of_storage(int storage) const { return storage < 0 ? nullptr : storages[storage]; }
};

Edits retyped(const Dataflow& flow, const Typing& typing);

}  // namespace clprec
