#include "host/tools/advise/sum_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/measure/buffer_values.hpp"
#include "host/measure/value_text.hpp"
#include "host/model/kernel_source.hpp"
#include "host/runner/script.hpp"
#include "host/tools/advise/host_sum.hpp"
#include "kernels/sources.hpp"

namespace clprec {

struct SumQuestion::Accumulation {
  TypeChoice choice;
  const Format& value;
  const Format& sum;
  bool is_compensated = false;

  bool is_plain() const { return &value == &sum && !is_compensated; }
  bool has_atomic() const { return is_plain() && &sum == &binary32; }
  std::size_t total_bytes() const { return sum.bytes * (is_compensated ? 2 : 1); }
};

namespace {

LaunchArgument count_argument(std::size_t count) {
  return LaunchArgument::of(static_cast<std::uint32_t>(count));
}

/// Holds the data on a device, and adds it up there in several ways. Each returns the buffer with
/// its total.
class DeviceSum {
 public:
  /// `y` is empty for a plain sum. `level_bytes` is the room for one level of a tree.
  DeviceSum(Script& script, std::uint64_t program, const Format& value, std::span<const double> x,
            std::span<const double> y, std::size_t total_bytes, std::size_t level_bytes,
            bool on_cpu)
      : script_(script),
        program_(program),
        count_(x.size()),
        x_{script.holding(packed(value, x))},
        y_{y.empty() ? x_.range : script.holding(packed(value, y))},
        levels_{{{script.create(level_bytes)}, {script.create(level_bytes)}}},
        total_bytes_(total_bytes),
        on_cpu_(on_cpu) {}

  /// Adds in several launches, since a GPU's watchdog would end one long launch.
  BufferRange sequential(bool fused) {
    const BufferRange total = script_.create(total_bytes_);
    constexpr std::size_t piece = 1 << 20;
    for (std::size_t first = 0; first < count_; first += piece) {
      script_.add(step::Repeat{{program_,
                                "sequential",
                                {1},
                                {1},
                                {x_,
                                 y_,
                                 count_argument(first),
                                 count_argument(std::min(first + piece, count_)),
                                 count_argument(fused),
                                 {total}}},
                               first == 0 ? 2U : 1U});
    }
    return total;
  }

  BufferRange tree(std::size_t group, bool fused) {
    const LaunchArgument total{script_.create(total_bytes_)};
    for (std::size_t count = count_, level = 0; level == 0 || count > 1; ++level) {
      const std::size_t tiles = (count + 2 * group - 1) / (2 * group);
      add_level(group, count, fused, level == 0, levels_.at(level % 2),
                tiles == 1 ? total : levels_.at(1 - level % 2), false);
      count = tiles;
    }
    return total.range;
  }

  BufferRange atomic(std::size_t group) {
    const BufferRange total = script_.create(total_bytes_);
    add_level(group, count_, false, true, levels_[0], {total}, true);
    return total;
  }

 private:
  void add_level(std::size_t group, std::size_t count, bool fused, bool is_first,
                 const LaunchArgument& from, const LaunchArgument& to, bool atomically) {
    // A launch on a CPU stays below 2^16 work-items, from which on PoCL compiles the kernel again.
    const std::size_t groups = std::min((count + 2 * group - 1) / (2 * group),
                                        on_cpu_ || atomically ? (1 << 15) / group : SIZE_MAX);
    script_.add(step::Repeat{{program_,
                              "tree",
                              {groups * group},
                              {group},
                              {x_,
                               y_,
                               count_argument(count),
                               count_argument(fused),
                               count_argument(is_first),
                               from,
                               to,
                               count_argument(atomically),
                               {.local_bytes = group * total_bytes_}}},
                             atomically || (on_cpu_ && count > 1 << 20) ? 1U : 3U});
  }

  Script& script_;
  std::uint64_t program_;
  std::size_t count_;
  LaunchArgument x_;
  LaunchArgument y_;
  std::array<LaunchArgument, 2> levels_;
  std::size_t total_bytes_;
  bool on_cpu_;
};

}  // namespace

SumQuestion::SumQuestion(std::vector<double> x, std::vector<double> y, Tolerance tolerance)
    : x_(std::move(x)),
      y_(std::move(y)),
      exact_(exact_sum(x_, y_, binary64)),
      advice_{y_.empty() ? Question::sum : Question::dot, "", tolerance, x_.size()} {
  advice_.exact = exact_.sum.value();
  advice_.condition = exact_.condition;
  add_host_loops();
}

Method SumQuestion::method(TypeChoice type, std::string name, double value, double seconds) const {
  const ExactValue& exact = exact_.sum;
  return {type,
          std::move(name),
          value,
          exact.relative_error(value),
          exact.absolute_error(value),
          advice_.tolerance.admits(exact, value),
          seconds};
}

void SumQuestion::add_host_loops() {
  const auto add = [this](TypeChoice type, const char* name, std::pair<double, double> found) {
    advice_.host.push_back(method(type, name, found.first, found.second));
  };
  constexpr bool has_x87 = std::numeric_limits<long double>::digits == 64;
  add(TypeChoice::f32, "host loop", host_loop<float, float>(x_, y_));
  if (has_x87) add(TypeChoice::f32, "host loop, x87", host_loop<float, long double>(x_, y_));
  add(TypeChoice::f64, "host loop", host_loop<double, double>(x_, y_));
  if (has_x87) add(TypeChoice::f64, "host loop, x87", host_loop<double, long double>(x_, y_));
}

std::vector<Method> SumQuestion::run(const Target& target, const Accumulation& way) const {
  const bool is_dot = !y_.empty();
  const std::string source = fmt::format(
      "{}#define VALUE {}\n#define SUM {}\n#define PRODUCTS {:d}\n#define COMPENSATED "
      "{:d}\n#define ATOMIC {:d}\n{}",
      pragma_for(way.sum), way.value.name, way.sum.name, is_dot, way.is_compensated,
      way.has_atomic(), kernels::sums);
  const std::size_t largest = group_size_for(target, source, 256);
  std::set<std::size_t> groups{largest};
  if (way.is_plain())
    groups.insert({std::min<std::size_t>(largest, 64), std::min<std::size_t>(largest, 16)});
  Script script(target);
  DeviceSum sum(script, script.build(source), way.value, x_, y_, way.total_bytes(),
                (x_.size() / (2 * *groups.begin()) + 1) * way.total_bytes(),
                target.info.kind == DeviceKind::cpu);
  std::vector<Method> methods;
  const auto add_method = [&](std::string name, const BufferRange& total) -> Method& {
    const double value = unpacked(way.sum, script.read(total))[0];
    return methods.emplace_back(method(way.choice, std::move(name), value, script.finish()));
  };
  for (const bool fused : {false, true}) {
    if (fused && !(is_dot && way.is_plain())) continue;
    const std::string suffix = fused ? ", fma" : "";
    if (way.is_plain()) add_method("sequential" + suffix, sum.sequential(fused));
    for (const std::size_t group : groups)
      add_method(fmt::format("tree, groups of {}{}", group, suffix), sum.tree(group, fused))
          .is_tree = true;
  }
  for (int run = 1; way.has_atomic() && run <= 3; ++run)
    add_method(fmt::format("atomic, run {}", run), sum.atomic(largest));
  return methods;
}

MissCause SumQuestion::cause_of_miss(const Accumulation& way, const TypeAdvice& type) {
  if (!rounded_.contains(&way.value)) rounded_[&way.value] = exact_sum(x_, y_, way.value).sum;
  const ExactValue& ideal = rounded_[&way.value];
  const double condition = exact_.condition;
  if (!std::isfinite(type.max_abs_error))
    return {MissKind::overflow, "", std::nullopt,
            fmt::format("a value or a sum overflows past {}", rough(way.value.max())),
            "Scale the values."};
  if (advice_.tolerance.relative && *advice_.tolerance.relative < pow2(-way.sum.precision) &&
      type.max_rel_error < pow2(4 - way.sum.precision))
    return {MissKind::precision, "", std::nullopt,
            fmt::format("the type holds only {:.1f} digits", way.sum.precision * std::log10(2)),
            "Use a wider type, or ask for less."};
  if (way.value.narrow() && !advice_.tolerance.admits(exact_.sum, ideal.value()))
    return {MissKind::inputs, "", condition,
            fmt::format("rounding the data is already too much, at a condition number of {}",
                        rough(condition)),
            "No order helps: keep the data in a wider type."};
  if (exact_.sum.hi != 0 && exact_.sum.exponent <= way.sum.emin)
    return {MissKind::underflow, "", std::nullopt,
            fmt::format("the sum underflows below {}", rough(way.sum.min_normal())),
            "Scale the values."};
  if (condition >= 8) {
    return {MissKind::cancellation, "", condition,
            exact_.sum.hi == 0
                ? "the terms cancel to exactly zero"
                : fmt::format("the terms cancel, at a condition number of {}", rough(condition)),
            "Add in more precision."};
  }
  return {MissKind::rounding, "", std::nullopt,
          "the rounding errors of the additions add up past the tolerance",
          "Add in more precision."};
}

TypeAdvice SumQuestion::judge(const Accumulation& way, const std::vector<Method>& methods) {
  TypeAdvice type{.type = way.choice, .meets = true, .kernel_ns = infinity};
  std::vector<double> values;
  for (const Method& one : methods) {
    values.push_back(one.value);
    if (!one.is_tree) continue;
    type.meets = type.meets && one.meets;
    type.max_rel_error = std::max(type.max_rel_error.value_or(0), one.rel_error);
    type.max_abs_error = std::max(type.max_abs_error, one.abs_error);
    type.kernel_ns = std::min(type.kernel_ns, one.seconds * 1e9 / static_cast<double>(x_.size()));
  }
  for (const Method& one : advice_.host) {
    if (one.type == way.choice) values.push_back(one.value);
  }
  if (way.is_plain() &&
      std::all_of(values.begin(), values.end(), [](double v) { return std::isfinite(v); })) {
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    type.order_abs_spread = *most - *least;
    if (exact_.sum.value() != 0)
      type.order_rel_spread = (*most - *least) / std::abs(exact_.sum.value());
  }
  if (type.meets) return type;
  type.causes = {cause_of_miss(way, type)};
  if (exact_.sum.hi == 0 && !advice_.tolerance.absolute && std::isfinite(type.max_abs_error))
    type.root_abs_tolerance = rounded_up(2 * type.max_abs_error);
  return type;
}

DeviceAdvice SumQuestion::try_on(const Target& target) {
  DeviceAdvice device{target.info};
  for (const Accumulation& way :
       {Accumulation{TypeChoice::f16, binary16, binary16},
        Accumulation{TypeChoice::f32, binary32, binary32},
        Accumulation{TypeChoice::compensated_float, binary32, binary32, true},
        Accumulation{TypeChoice::double_accumulator, binary32, binary64},
        Accumulation{TypeChoice::f64, binary64, binary64}}) {
    if (!is_tried_on(target.info, way.sum)) continue;
    try {
      const std::vector<Method> methods = run(target, way);
      device.methods.append_range(methods);
      device.types.push_back(judge(way, methods));
    } catch (const WorkerLost& lost) {
      device.types.push_back({way.choice, lost.what()});
    }
  }
  return device;
}

}  // namespace clprec
