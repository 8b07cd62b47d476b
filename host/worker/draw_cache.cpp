#include "host/worker/draw_cache.hpp"

#include "host/worker/schedule.hpp"

namespace clprec {

void DrawCache::fill(const Rules& rules, const InputSet& inputs, std::uint64_t first,
                     std::size_t count, std::array<std::byte*, max_arguments> columns) {
  if (count % granule != 0 || inputs.enumeration_begin() > Schedule::fixed_inputs)
    return inputs.fill(first, count, columns);
  for (std::size_t done = 0; done < count; done += granule) {
    fill_granule(rules, inputs, first + done, columns);
    for (std::size_t a = 0; a < rules.function.arguments.size(); ++a)
      columns[a] += granule * rules.argument_bytes(a);
  }
}

void DrawCache::fill_granule(const Rules& rules, const InputSet& inputs, std::uint64_t first,
                             const std::array<std::byte*, max_arguments>& columns) {
  constexpr std::size_t most_bytes = 80 << 20;
  const std::optional<InputSet::Draws> draws = inputs.draws_in(first, granule);
  if (!draws) return inputs.fill(first, granule, columns);
  const Key key{*draws, first};
  const std::size_t arity = rules.function.arguments.size();
  std::unique_lock lock(mutex_);
  if (const auto found = granules_.find(key); found != granules_.end()) {
    const std::byte* kept = found->second.data();
    for (std::size_t a = 0; a < arity; kept += granule * rules.argument_bytes(a++))
      std::copy_n(kept, granule * rules.argument_bytes(a), columns[a]);
    return;
  }
  lock.unlock();
  inputs.fill(first, granule, columns);
  std::vector<std::byte> bytes;
  for (std::size_t a = 0; a < arity; ++a)
    bytes.insert(bytes.end(), columns[a], columns[a] + granule * rules.argument_bytes(a));
  bytes.shrink_to_fit();
  lock.lock();
  const auto [added, is_new] = granules_.emplace(key, std::move(bytes));
  if (!is_new) return;
  oldest_first_.push_back(added);
  for (bytes_ += added->second.size(); bytes_ > most_bytes; oldest_first_.pop_front()) {
    bytes_ -= oldest_first_.front()->second.size();
    granules_.erase(oldest_first_.front());
  }
}

}  // namespace clprec
