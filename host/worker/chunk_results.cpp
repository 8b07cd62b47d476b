#include "host/worker/chunk_results.hpp"

#include <algorithm>

#include "host/trace/hash.hpp"

namespace clprec {

ChunkResults::ChunkResults(const Rules& rules, const Workspace& workspace, const Chunk& of_chunk,
                           std::span<const Launched> launches, std::size_t to_judge)
    : chunk(of_chunk), count(to_judge), rules_(rules), outputs_(launches.size()) {
  for (std::size_t a = 0; !chunk.enumerate_from && a < rules.function.arguments.size(); ++a)
    inputs_[a] = workspace.inputs[a]->host;
  for (std::size_t slot = 0; slot < outputs_.size(); ++slot) {
    for (std::size_t o = 0; o < rules.function.outputs.size(); ++o)
      outputs_[slot].columns[o] = workspace.outputs[slot][o]->host;
    if (!launches[slot].unwritten.empty())
      outputs_[slot].unwritten = launches[slot].unwritten.data();
  }
}

template <class Byte>
void ChunkResults::hold(const Byte*& column, std::size_t bytes) {
  hashes += column != nullptr ? '+' : '-';
  if (column == nullptr) return;
  const std::string_view given(reinterpret_cast<const char*>(column), bytes);
  const auto same = std::find_if(copies_.rbegin(), copies_.rend(),
                                 [given](const Copy& copy) { return copy.bytes == given; });
  const Copy& copy = same != copies_.rend()
                         ? *same
                         : copies_.emplace_back(Copy{std::string(given), long_hash(given)});
  column = reinterpret_cast<const Byte*>(copy.bytes.data());
  for (const std::uint64_t word : {copy.hash.first, copy.hash.second})
    hashes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

void ChunkResults::hold() {
  for (std::size_t a = 0; a < rules_.function.arguments.size(); ++a)
    hold(inputs_[a], count * rules_.argument_bytes(a));
  for (OutputBlock& slot : outputs_) {
    for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o)
      hold(slot.columns[o], count * rules_.output_bytes(o));
    hold(slot.unwritten, count);
  }
}

std::vector<OutputBlock> ChunkResults::view(InputBlock& block) const {
  const std::size_t offset = block.first - chunk.first;
  block.launch = static_cast<std::uint32_t>(chunk.size);
  for (std::size_t a = 0; !chunk.enumerate_from && a < rules_.function.arguments.size(); ++a)
    block.columns[a] = inputs_[a] + offset * rules_.argument_bytes(a);
  std::vector<OutputBlock> outputs = outputs_;
  for (OutputBlock& slot : outputs) {
    for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o)
      slot.columns[o] += offset * rules_.output_bytes(o);
    if (slot.unwritten != nullptr) slot.unwritten += offset;
  }
  return outputs;
}

}  // namespace clprec
