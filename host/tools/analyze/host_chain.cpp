#include "host/tools/analyze/host_chain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>

#include "host/workload/replay.hpp"

namespace clprec {
namespace {

/// How many of the latest reads are searched for data that is written, and up to which size.
constexpr std::size_t recent_reads = 8;
constexpr std::size_t most_searched_bytes = std::size_t{64} << 20;

bool is_all_zeros(std::string_view bytes) {
  return bytes.find_first_not_of('\0') == std::string_view::npos;
}

bool repeats_every(std::string_view bytes, std::size_t period) {
  return bytes.size() <= period || bytes.substr(period) == bytes.substr(0, bytes.size() - period);
}

/// The bytes of the floating-point numbers in some items. Integers are left out, since they count
/// as the host's decisions, which a replay keeps fixed.
std::string reals_in(std::string_view items, const Packing& packing) {
  std::string reals;
  for (; items.size() >= packing.bytes; items.remove_prefix(packing.bytes)) {
    for (const PackedNumber& number : packing.numbers) {
      if (number.element->format != nullptr)
        reals += items.substr(number.offset, number.element->bytes);
    }
  }
  return reals;
}

std::vector<std::uint64_t> result_hashes(const Recording& recording, const Workload& workload,
                                         const Target& target) {
  Replay replay(workload, recording.data, as_recorded(workload), target);
  return hashes_of(recording.buffers->results, workload, replay);
}

class ChainFollower {
 public:
  explicit ChainFollower(Recording& recording)
      : recording_(recording), workload_(recording.workload), types_(recording.buffers.value()) {}

  HostChain follow() {
    auto result = types_.results.begin();
    // What comes after the last read changes no result.
    for (; result != types_.results.end(); ++at_) {
      const Step& step = workload_.steps[at_];
      if (const auto* write = step.as<step::Write>()) follow_write(*write);
      if (const auto* fill = step.as<step::Fill>()) follow_fill(*fill);
      if (const auto* launch = step.as<step::Launch>()) follow_launch(*launch);
      if (result->step != at_) continue;
      // Chosen integers must not change in double, so neither can what the host computes from them.
      const bool may_change =
          !result->is_chosen || may_hold_reals(types_.of(read_at(at_).range.buffer));
      has_read_ = has_read_ || (!result->is_skipped && may_change);
      ++result;
      if (read_at(at_).pieces.empty()) continue;
      reads_by_data_[read_at(at_).pieces] = at_;
      recent_.push_front(at_);
      if (recent_.size() > recent_reads) recent_.pop_back();
    }
    return chain_;
  }

 private:
  const step::Read& read_at(std::size_t place) const { return workload_.at<step::Read>(place); }
  std::string whole(const Transfer& transfer) const {
    return recording_.data(transfer, 0, transfer.range.bytes);
  }

  void echo(std::size_t argument, const Echo& source) {
    recording_.workload.echoes[{at_, argument}] = source;
    ++chain_.round_trips;
  }

  bool is_alike(const step::Read& read, const Packing& packing) const {
    return types_.of(read.range.buffer).packing.is_like(packing);
  }

  std::optional<Echo> find_in_recent(const std::string& bytes, const Packing& packing,
                                     std::size_t largest) const {
    for (const std::size_t s : recent_) {
      if (!is_alike(read_at(s), packing) || read_at(s).range.bytes < bytes.size() ||
          read_at(s).range.bytes > largest)
        continue;
      const std::string data = whole(read_at(s));
      const void* found = memmem(data.data(), data.size(), bytes.data(), bytes.size());
      const std::size_t offset =
          found != nullptr ? static_cast<const char*>(found) - data.data() : 0;
      if (found != nullptr && offset % packing.bytes == 0) return Echo{s, offset};
    }
    return std::nullopt;
  }

  /// Whether the host gave this parameter the same value before it could see any result. The
  /// parameter must match too, since one number may equal an unrelated one by chance.
  bool had_before(const SyntaxNode* parameter, const std::string& value) {
    if (!has_read_) early_values_.emplace(parameter, value);
    return early_values_.contains({parameter, value});
  }

  bool had_before(const BufferFamily& family, const std::string& item) {
    const std::string value = is_opaque(family) ? item : reals_in(item, family.packing);
    bool found = false;
    for (const BoundParameter& parameter : family.parameters)
      found = had_before(parameter.declaration, value) || found;
    return found;
  }

  /// Whether the buffers' bytes may be numbers of any type.
  bool is_opaque(const BufferFamily& family) const {
    return !family.is_typed || std::any_of(family.parameters.begin(), family.parameters.end(),
                                           [this](const BoundParameter& p) {
                                             return recording_.hidden_reals.contains(p.declaration);
                                           });
  }

  bool may_hold_reals(const BufferFamily& family) const {
    return !family.parameters.empty() && (is_opaque(family) || family.packing.has_reals());
  }

  std::size_t item_bytes(const BufferFamily& family) const {
    return is_opaque(family) ? sizeof(double) : family.packing.bytes;
  }

  void cut_at(const BufferFamily& family, std::string_view how) {
    chain_.cuts.push_back(
        {launches_,
         fmt::format("{} the buffer of {}", how, family.parameters.begin()->declaration->name),
         at_});
  }

  /// A host can write a result into the source or the options of a program that it builds later.
  void follow_constants(const step::Launch& launch) {
    const auto& tree = recording_.workload.programs[launch.program].tree;
    if (!has_read_) early_programs_.insert(launch.program);
    if (!tree || early_programs_.contains(launch.program) ||
        recording_.trace.programs[launch.program].precedes_results ||
        !late_kernels_.emplace(launch.program, launch.kernel).second)
      return;
    bool has_constant = false;
    const auto look = [&](const SyntaxNode& node) {
      has_constant = has_constant || node.is("FloatingLiteral");
    };
    for (const SyntaxNode& declaration : tree->declarations) {
      if (declaration.is("VarDecl")) declaration.visit(look);
    }
    for (const SyntaxNode* function : tree->reached_from({tree->kernel(launch.kernel)}))
      function->visit(look);
    if (has_constant)
      chain_.cuts.push_back(
          {launches_, fmt::format("a constant in the source of {}", launch.kernel), at_});
  }

  void follow_launch(const step::Launch& step) {
    if (!types_.parameters_of(step).empty()) follow_constants(step);
    for (std::size_t a = 0; a < types_.parameters_of(step).size(); ++a) {
      const SyntaxNode* parameter = types_.parameters_of(step)[a];
      const std::string& value = step.arguments[a].value;
      if (value.empty()) continue;
      const Packing packing = packing_of_parameter(*parameter);
      if (!packing.has_reals()) continue;
      const bool is_new = !early_values_.contains({parameter, reals_in(value, packing)});
      const bool is_early = had_before(parameter, reals_in(value, packing));
      if (!is_new) continue;
      // A zero may be the difference of two results, so finding one in a read does not show that it
      // came from there.
      const auto source = !is_all_zeros(value) && value.size() % packing.bytes == 0
                              ? find_in_recent(value, packing, 1 << 16)
                              : std::nullopt;
      if (source) {
        echo(a, *source);
        // Each later launch with this value must get the echo too.
        early_values_.erase({parameter, reals_in(value, packing)});
      } else if (!is_early) {
        chain_.cuts.push_back(
            {launches_, fmt::format("the argument {} of {}", parameter->name, step.kernel), at_});
      }
    }
    ++launches_;
  }

  void follow_fill(const step::Fill& step) {
    const BufferFamily& family = types_.of(step.range.buffer);
    if (!may_hold_reals(family)) return;
    std::string item;
    while (item.size() < std::lcm(step.pattern.size(), item_bytes(family))) item += step.pattern;
    if (repeats_every(item, item_bytes(family))) item.resize(item_bytes(family));
    // A pattern of one byte is not taken for a floating-point number.
    if (!had_before(family, item) && step.pattern.size() > 1) cut_at(family, "a fill of");
  }

  /// Whether each floating-point number of `bytes` is as in `read`, or as in a write to that buffer
  /// from before the first read.
  bool restores_early_data(const step::Write& step, const std::string& bytes,
                           const std::string& read) const {
    const auto early = early_writes_.find({step.range.buffer, step.range.offset, step.range.bytes});
    const std::string first =
        early != early_writes_.end() ? whole(workload_.at<step::Write>(early->second)) : read;
    const Packing& packing = types_.of(step.range.buffer).packing;
    for (std::size_t item = 0; item < bytes.size(); item += packing.bytes) {
      for (const PackedNumber& number : packing.numbers) {
        const auto part = [&](std::string_view all) {
          return all.substr(item + number.offset, number.element->bytes);
        };
        if (number.element->format != nullptr && part(bytes) != part(read) &&
            part(bytes) != part(first))
          return false;
      }
    }
    return true;
  }

  /// Records the write as an echo of a recent read if at least half of it is unchanged: the host
  /// may have changed a few elements, such as a boundary. Returns whether all of its data is
  /// explained.
  bool echo_most(const step::Write& step, const std::string& bytes) {
    const BufferFamily& family = types_.of(step.range.buffer);
    const std::size_t size = family.packing.bytes;
    for (const std::size_t s : recent_) {
      if (!family.is_typed || !is_alike(read_at(s), family.packing) ||
          read_at(s).range.bytes != bytes.size())
        continue;
      const std::string read = whole(read_at(s));
      std::size_t changed = 0;
      for (std::size_t at = 0; at < bytes.size(); at += size)
        changed += bytes.compare(at, size, read, at, size) != 0 ? size : 0;
      if (2 * changed > bytes.size()) continue;
      echo(written_data, {s});
      return !is_opaque(family) && restores_early_data(step, bytes, read);
    }
    return false;
  }

  /// Records the write as an echo of an earlier read, if it is one. Returns whether all of its data
  /// is explained.
  bool echo_write(const step::Write& step, const std::string& bytes) {
    const Packing& packing = types_.of(step.range.buffer).packing;
    const auto same = reads_by_data_.find(step.pieces);
    const std::optional<Echo> source =
        same != reads_by_data_.end() && is_alike(read_at(same->second), packing)
            ? Echo{same->second}
        : bytes.size() >= 4 ? find_in_recent(bytes, packing, most_searched_bytes)
                            : std::nullopt;
    if (source) echo(written_data, *source);
    return source || echo_most(step, bytes);
  }

  void follow_write(const step::Write& step) {
    const BufferFamily& family = types_.of(step.range.buffer);
    const std::string bytes = whole(step);
    // What a skipped kernel wrote cuts nothing, but it is followed if it comes back unchanged.
    if (!has_read_ && may_hold_reals(family) && !early_data_.contains(step.pieces) &&
        !is_all_zeros(bytes) && echo_write(step, bytes))
      return;
    if (!has_read_) {
      early_data_.insert(step.pieces);
      early_writes_[{step.range.buffer, step.range.offset, step.range.bytes}] = at_;
    }
    const bool is_one_value = may_hold_reals(family) && repeats_every(bytes, item_bytes(family));
    if (is_one_value ? had_before(family, bytes.substr(0, item_bytes(family)))
                     : early_data_.contains(step.pieces))
      return;
    if ((is_all_zeros(bytes) || !echo_write(step, bytes)) && may_hold_reals(family))
      cut_at(family, "a write to");
  }

  Recording& recording_;
  const Workload& workload_;
  const BufferTypes& types_;
  HostChain chain_;
  std::size_t at_ = 0;
  std::size_t launches_ = 0;
  /// Whether the host has read a result, or can see one in its own memory.
  bool has_read_ = false;
  /// The data, programs and argument values that the host used before it saw any result.
  std::set<std::vector<std::uint64_t>> early_data_;
  std::set<std::uint64_t> early_programs_;
  std::set<std::pair<const SyntaxNode*, std::string>> early_values_;
  /// The step index of each write before the first result, keyed by its buffer, offset and size.
  std::map<std::array<std::uint64_t, 3>, std::size_t> early_writes_;
  std::map<std::vector<std::uint64_t>, std::size_t> reads_by_data_;
  std::deque<std::size_t> recent_;
  /// The kernels that `follow_constants` has already examined.
  std::set<std::pair<std::uint64_t, std::string>> late_kernels_;
};

}  // namespace

HostChain follow_host(Recording& recording) { return ChainFollower(recording).follow(); }

bool are_harmless(const std::vector<ChainCut>& cuts, const Recording& recording,
                  const Target& target) {
  Workload changed = recording.workload;
  for (const ChainCut& cut : cuts) {
    const auto* write = recording.workload.steps[cut.step].as<step::Write>();
    const auto* fill = recording.workload.steps[cut.step].as<step::Fill>();
    if ((write == nullptr && fill == nullptr) || changed.echoes.contains({cut.step, written_data}))
      return false;
    const BufferRange& range = write != nullptr ? write->range : fill->range;
    const Element* element = recording.buffers->of(range.buffer).packing.uniform_element();
    // Integers are not replaced, since they might be used as indices.
    if (element == nullptr || element->format == nullptr) return false;
    changed.steps[cut.step] = step::Fill{range, {poison_byte}};
  }
  try {
    return result_hashes(recording, changed, target) ==
           result_hashes(recording, recording.workload, target);
  } catch (const WorkerLost&) {
    return false;
  }
}

}  // namespace clprec
