#include "host/tools/analyze/host_chain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>

namespace clprec {
namespace {

/// How many of the latest reads are searched for data that is written, and up to which size.
constexpr std::size_t recent_reads = 8;
constexpr std::size_t most_searched_bytes = std::size_t{64} << 20;

/// A number that a person chose has few decimal digits or few bits. A computed one has neither.
bool looks_chosen(double value, const Format& format) {
  if (!std::isfinite(value)) return true;
  int exponent = 0;
  const double fraction = std::ldexp(std::frexp(value, &exponent), 10);
  return fraction == std::floor(fraction) ||
         format.round(std::atof(fmt::format("{:.3g}", value).c_str())) == value;
}

class ChainFollower {
 public:
  explicit ChainFollower(Recording& recording)
      : recording_(recording),
        steps_(recording.workload.steps),
        types_(recording.buffers.value()) {}

  HostChain follow() {
    auto result = types_.results.begin();
    // What comes after the last read changes no result.
    for (; result != types_.results.end(); ++at_) {
      const Step& step = steps_[at_];
      if (step.kind == StepKind::write) follow_write(step);
      if (step.kind == StepKind::fill)
        follow_value(step.text, types_.of(step.range.buffer).packing, std::nullopt, "a fill");
      for (std::size_t a = 0;
           step.kind == StepKind::launch && a < types_.parameters_of(step).size(); ++a) {
        const SyntaxNode& parameter = *types_.parameters_of(step)[a];
        if (!step.arguments[a].value.empty())
          follow_value(step.arguments[a].value, packing_of_parameter(parameter), a,
                       fmt::format("the argument {} of {}", parameter.name, step.text));
      }
      if (step.kind == StepKind::launch) ++launches_;
      if (result->step != at_) continue;
      ++result;
      has_read_ = true;
      if (step.pieces.empty()) continue;
      reads_by_data_[step.pieces] = at_;
      recent_.push_front(at_);
      if (recent_.size() > recent_reads) recent_.pop_back();
    }
    return chain_;
  }

 private:
  std::string whole(const Step& step) const { return recording_.data(step, 0, step.range.bytes); }

  void echo(std::size_t argument, const Echo& source) {
    recording_.workload.echoes[{at_, argument}] = source;
    ++chain_.round_trips;
  }

  bool is_alike(const Step& read, const Packing& packing) const {
    return types_.of(read.range.buffer).packing.is_like(packing);
  }

  std::optional<Echo> find_in_recent(const std::string& bytes, const Packing& packing,
                                     std::size_t largest) const {
    for (const std::size_t s : recent_) {
      if (!is_alike(steps_[s], packing) || steps_[s].range.bytes < bytes.size() ||
          steps_[s].range.bytes > largest)
        continue;
      const std::string data = whole(steps_[s]);
      const void* found = memmem(data.data(), data.size(), bytes.data(), bytes.size());
      const std::size_t offset =
          found != nullptr ? static_cast<const char*>(found) - data.data() : 0;
      if (found != nullptr && offset % packing.bytes == 0) return Echo{s, offset};
    }
    return std::nullopt;
  }

  /// Whether each floating-point number that `is_new` picks looks chosen.
  static bool are_chosen(const std::string& bytes, const Packing& packing,
                         const std::function<bool(std::size_t item)>& is_new) {
    const std::size_t width = packing.numbers.size();
    std::set<double> seen;
    for (std::size_t item = 0; item < bytes.size() / packing.bytes; ++item) {
      if (!is_new(item)) continue;
      const std::vector<double> values =
          packing.values_in(std::string_view(bytes).substr(item * packing.bytes, packing.bytes));
      for (std::size_t n = 0; n < width; ++n) {
        const Format* format = packing.numbers[n].element->format;
        if (format == nullptr || values[n] == 0 || std::isnan(values[n]) ||
            seen.contains(values[n]))
          continue;
        // Many short numbers may be results that the host has rounded.
        if (!looks_chosen(values[n], *format) || seen.size() == 16) return false;
        seen.insert(values[n]);
      }
    }
    return true;
  }

  void follow_value(const std::string& value, const Packing& packing,
                    std::optional<std::size_t> argument, const std::string& what) {
    if (!has_read_) early_values_.insert(value);
    if (!packing.has_reals() || early_values_.contains(value) ||
        are_chosen(value, packing, [](std::size_t) { return true; }))
      return;
    const auto source = argument && value.size() % packing.bytes == 0
                            ? find_in_recent(value, packing, 1 << 16)
                            : std::nullopt;
    source ? echo(*argument, *source) : chain_.cuts.push_back({launches_, what});
  }

  void follow_write(const Step& step) {
    if (!has_read_) early_data_.insert(step.pieces);
    const BufferFamily& family = types_.of(step.range.buffer);
    const Packing& packing = family.packing;
    if (early_data_.contains(step.pieces)) return;
    const std::string bytes = whole(step);
    if (bytes.find_first_not_of('\0') == std::string::npos) return;
    const auto same = reads_by_data_.find(step.pieces);
    if (same != reads_by_data_.end() && is_alike(steps_[same->second], packing))
      return echo(written_data, {same->second});
    if (const auto source = find_in_recent(bytes, packing, most_searched_bytes);
        source && bytes.size() >= 4)
      return echo(written_data, *source);
    // The host may have changed a few elements of what it read, such as a boundary.
    std::string before;
    const auto is_new = [&](std::size_t item) {
      return before.empty() || bytes.compare(item * packing.bytes, packing.bytes, before,
                                             item * packing.bytes, packing.bytes) != 0;
    };
    for (const std::size_t s : recent_) {
      if (!family.is_typed || !is_alike(steps_[s], packing) ||
          steps_[s].range.bytes != bytes.size())
        continue;
      before = whole(steps_[s]);
      std::size_t changed = 0;
      for (std::size_t item = 0; item < bytes.size() / packing.bytes; ++item)
        changed += is_new(item) ? 1 : 0;
      if (2 * changed * packing.bytes <= bytes.size()) {
        echo(written_data, {s});
        break;
      }
      before.clear();
    }
    // Integers are the host's decisions. Bytes of an unknown type may be anything.
    const bool is_opaque = !family.is_typed || packing.bytes == 1;
    if (family.parameters.empty() || (!is_opaque && are_chosen(bytes, packing, is_new))) return;
    chain_.cuts.push_back(
        {launches_, "a write to the buffer of " + family.parameters.begin()->declaration->name});
  }

  Recording& recording_;
  const std::vector<Step>& steps_;
  const BufferTypes& types_;
  HostChain chain_;
  std::size_t at_ = 0;
  std::size_t launches_ = 0;
  bool has_read_ = false;
  /// What the host had before it saw any result.
  std::set<std::vector<std::uint64_t>> early_data_;
  std::set<std::string> early_values_;
  std::map<std::vector<std::uint64_t>, std::size_t> reads_by_data_;
  std::deque<std::size_t> recent_;
};

}  // namespace

HostChain follow_host(Recording& recording) { return ChainFollower(recording).follow(); }

}  // namespace clprec
