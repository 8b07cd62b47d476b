// Keeps the random inputs of short sweeps, which all functions with the same arguments share.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "reference/inputs/input_set.hpp"
#include "reference/spec/rules.hpp"

namespace clprec {

class DrawCache {
 public:
  /// Does what inputs.fill does. Safe to call from any thread.
  void fill(const Rules& rules, const InputSet& inputs, std::uint64_t first, std::size_t count,
            std::array<std::byte*, max_arguments> columns);

 private:
  void fill_granule(const Rules& rules, const InputSet& inputs, std::uint64_t first,
                    const std::array<std::byte*, max_arguments>& columns);

  using Key = std::pair<InputSet::Draws, std::uint64_t>;
  /// The columns of one granule, end to end, by what is drawn and the first index.
  using Granules = std::map<Key, std::vector<std::byte>>;

  std::mutex mutex_;
  Granules granules_;
  std::deque<Granules::iterator> oldest_first_;
  std::size_t bytes_ = 0;
};

}  // namespace clprec
