#include "reference/inputs/input_set.hpp"

#include <map>

#include "reference/inputs/families.hpp"
#include "reference/inputs/hard_inputs.hpp"

namespace clprec {
namespace {

// By effort, as powers of two. Without ranges, a function's Testing replaces the last two.
constexpr std::array<int, 3> random_bits{12, 18, 28};
constexpr std::array<int, 3> enumerable_bits{12, 18, 32};

struct Sizes {
  std::uint64_t random = 0;
  std::uint64_t enumerated = 0;
};

Sizes sizes_of(const Function& function, const Format& format, Effort effort) {
  int bits = 0;
  for (const Kind kind : function.arguments)
    bits += 8 * size_of(kind, function.operand_format(format));
  const auto level = static_cast<std::size_t>(effort);
  if (bits > enumerable_bits.at(level) || function.spelling.scalars != 0)
    return {std::uint64_t{1} << std::array{random_bits[0], function.testing.standard_random_bits,
                                           function.testing.exhaustive_random_bits}
                                    .at(level),
            0};
  // The enumeration puts like values side by side, so random inputs still have to mix the lanes.
  return {std::uint64_t{1} << std::min(bits, 18), std::uint64_t{1} << bits};
}

/// Gathers the inputs that share their scalar operands into whole runs. Those that share them with
/// few others come last, and take the scalars of the run that they land in.
std::vector<ArgumentBits> in_runs(const Spelling& spelling,
                                  const std::vector<ArgumentBits>& inputs) {
  std::map<ArgumentBits, std::vector<ArgumentBits>> groups;
  for (const ArgumentBits& input : inputs) {
    ArgumentBits scalars{};
    for (std::size_t a = 0; a < scalars.size(); ++a)
      scalars[a] = spelling.is_scalar(a) ? input[a] : 0;
    groups[scalars].push_back(input);
  }
  std::vector<ArgumentBits> runs;
  std::vector<ArgumentBits> rest;
  for (const auto& [scalars, group] : groups) {
    const bool large = group.size() >= vector_run / 2;
    for (std::size_t i = 0; i < group.size() || (large && i % vector_run != 0); ++i)
      (large ? runs : rest).push_back(group[i % group.size()]);
  }
  runs.append_range(rest);
  return runs;
}

/// Numbers the values of a format in order, -0 just before +0.
std::uint64_t place_of(const Format& f, double value) {
  const Bits magnitude = f.encode(std::abs(value));
  return std::signbit(value) ? f.sign_bit() - 1 - magnitude : f.sign_bit() + magnitude;
}

Bits bits_at(const Format& f, std::uint64_t place) {
  return place >= f.sign_bit() ? place - f.sign_bit() : f.sign_bit() | (f.sign_bit() - 1 - place);
}

/// Zero for 0:-0, whose ends are equal but out of order, and for all 2^64 integers.
std::uint64_t count_in(Kind kind, const Format& f, const Range& range) {
  if (!is_integral(kind)) return place_of(f, range.high) - place_of(f, range.low) + 1;
  return ((encode(kind, f, range.high) - encode(kind, f, range.low)) &
          integer_type(kind, f).all_bits()) +
         1;
}

/// The value `steps` places above the start of the range.
Bits value_in(Kind kind, const Format& f, const Range& range, std::uint64_t steps) {
  if (!is_integral(kind)) return bits_at(f, place_of(f, range.low) + steps);
  return (encode(kind, f, range.low) + steps) & integer_type(kind, f).all_bits();
}

/// Evenly by value or evenly by place, which is by magnitude.
Bits draw_in(Random& random, Kind kind, const Format& f, const Range& range) {
  if (kind == Kind::integer)
    return encode(kind, f,
                  random.between(static_cast<int>(range.low), static_cast<int>(range.high)));
  const std::uint64_t count = count_in(kind, f, range);
  if (is_integral(kind))
    return value_in(kind, f, range, count == 0 ? random.next() : random.next() % count);
  if (random.between(0, 1) == 0 && std::isfinite(range.low) && std::isfinite(range.high)) {
    const double share = random.unit();
    return f.encode(
        std::clamp(f.round(range.low * (1 - share) + range.high * share), range.low, range.high));
  }
  return value_in(kind, f, range, random.next() % std::max<std::uint64_t>(count, 1));
}

void keep_within(const std::vector<Range>& ranges, HardInputs& hard) {
  for (std::size_t a = 0; a < ranges.size(); ++a) {
    std::erase_if(hard.inputs, [&](const ArgumentBits& bits) {
      const double value = decode(hard.rules.function.arguments[a], hard.format, bits[a]);
      const bool other_zero = value == 0 && same_value(ranges[a].low, 0.0) && std::signbit(value);
      return std::isnan(value) || value < ranges[a].low || value > ranges[a].high || other_zero;
    });
  }
}

}  // namespace

InputSet::InputSet(const Function& function, const Format& format, Effort effort,
                   std::uint64_t seed)
    : function_(function), format_(function.operand_format(format)), seed_(seed), generated_(true) {
  list_hard_inputs(format);
  const Sizes sizes = sizes_of(function, format, effort);
  enumeration_begin_ = whole_granules(listed_.size() + sizes.random);
  enumerated_ = sizes.enumerated;
  may_thin_audit_ = effort != Effort::exhaustive;
}

InputSet::InputSet(const Function& function, const Format& format, Effort effort,
                   std::uint64_t seed, std::vector<Range> ranges)
    : function_(function),
      format_(function.operand_format(format)),
      seed_(seed),
      ranges_(std::move(ranges)) {
  const auto level = static_cast<std::size_t>(effort);
  const std::uint64_t count =
      ranges_.size() == 1 ? count_in(function.arguments[0], format_, ranges_[0]) : 0;
  if (count != 0 && count <= std::uint64_t{1} << enumerable_bits.at(level)) {
    walked_ = enumeration_begin_ = count;
    return;
  }
  list_hard_inputs(format);
  enumeration_begin_ = listed_.size() + (std::uint64_t{1} << random_bits.at(level));
}

InputSet::InputSet(const Function& function, const Format& format, CallList calls,
                   bool fill_vectors)
    : function_(function),
      format_(function.operand_format(format)),
      seed_(0),
      listed_(std::move(calls)),
      repeats_(fill_vectors ? vector_run : 1),
      copies_scalars_(false),
      hard_count_(std::min<std::size_t>(listed_.size() * repeats_, 1 << 16)),
      enumeration_begin_(listed_.size() * repeats_) {}

bool InputSet::has_extra(ExtraInputs kind, const Function& function) {
  if (kind == ExtraInputs::range_edges)
    return function.arguments.size() > 1 && function.outputs[0].kind == Kind::real &&
           !function.moves_bits;
  // Each value of a scalar operand would take a whole vector_run.
  return function.arguments[0] == Kind::real && function.spelling.scalars == 0 &&
         function.testing.short_significand_bits != 0;
}

InputSet InputSet::extra(ExtraInputs kind, const Function& function, const Format& format,
                         Effort effort, std::uint64_t seed, const std::vector<Range>& ranges) {
  HardInputs hard(function, format, seed);
  if (kind == ExtraInputs::range_edges) {
    families::several_at_range_edges(hard);
  } else {
    const int bits = function.testing.short_significand_bits;
    families::short_significands(hard, effort == Effort::quick ? std::min(bits, 6) : bits);
  }
  keep_within(ranges, hard);
  const bool has_scalars = function.spelling.scalars != 0;
  if (has_scalars) hard.inputs = in_runs(function.spelling, hard.inputs);
  // A last vector that wrapped around would mix scalar operands.
  while (hard.inputs.size() % vector_run != 0) hard.inputs.push_back(hard.inputs.back());
  InputSet inputs(function, format, CallList(function.arguments.size(), hard.inputs));
  inputs.copies_scalars_ = has_scalars;
  inputs.extra_kind_ = kind;
  // These are many, so the screen is audited on a sample of them, as on random inputs.
  if (kind == ExtraInputs::short_significands) inputs.hard_count_ = 0;
  return inputs;
}

void InputSet::list_hard_inputs(const Format& type) {
  HardInputs hard_inputs(function_, type, seed_);
  for (unsigned corner = 0; !ranges_.empty() && corner < 1U << ranges_.size(); ++corner) {
    Arguments ends{};
    for (std::size_t a = 0; a < ranges_.size(); ++a)
      ends[a] = (corner >> a & 1) != 0 ? ranges_[a].high : ranges_[a].low;
    hard_inputs.add(ends);
  }
  families::special_values(hard_inputs);
  for (const Family family : function_.hard) family(hard_inputs);
  families::every_binade(hard_inputs);
  keep_within(ranges_, hard_inputs);
  if (copies_scalars_) hard_inputs.inputs = in_runs(function_.spelling, hard_inputs.inputs);
  hard_count_ = hard_inputs.inputs.size();

  listed_ = CallList(function_.arguments.size(), hard_inputs.inputs);
  for (std::size_t left = hard_count_; left > 0; --left) {
    ArgumentBits& drawn = hard_inputs.inputs[hard_inputs.random.next() % left];
    listed_.push_back(drawn);
    drawn = hard_inputs.inputs[left - 1];
  }
}

std::uint64_t InputSet::bulk_size(const Function& function, const Format& format, Effort effort) {
  const Sizes sizes = sizes_of(function, format, effort);
  return sizes.random + sizes.enumerated;
}

InputBlock InputSet::block_at(std::uint64_t first) const {
  InputBlock block{first, std::min<std::uint64_t>(block_size, size() - first)};
  if (first >= enumeration_begin_) block.counts_from = first - enumeration_begin_;
  if (first < hard_count_) {
    block.audit_end = std::min<std::uint64_t>(block.count, hard_count_ - first);
    block.may_thin_audit = may_thin_audit_;
    return block;
  }
  const bool early = first < (1 << 20);
  if (early || first / block_size % 64 == 0) {
    block.audit_begin = Random(~seed_, first).next() % block.count;
    block.audit_end = std::min(block.count, block.audit_begin + (early ? 4 : 1));
  }
  return block;
}

ArgumentBits InputSet::at(std::uint64_t index) const {
  ArgumentBits bits = drawn_at(index);
  if (!copies_scalars_) return bits;
  const ArgumentBits leader = drawn_at(index - index % vector_run);
  for (std::size_t a = 0; a < function_.arguments.size(); ++a) {
    if (function_.spelling.is_scalar(a)) bits[a] = leader[a];
  }
  return bits;
}

ArgumentBits InputSet::drawn_at(std::uint64_t index) const {
  if (enumerated_ == 0 && index >= size()) index %= size();
  if (index < listed_.size() * repeats_) return listed_[index / repeats_];
  if (walked_ != 0) return {value_in(function_.arguments[0], format_, ranges_[0], index)};
  if (index < enumeration_begin_)
    return ranges_.empty() ? random_at(index) : random_in_ranges(index);
  ArgumentBits bits{};
  for (std::size_t a = 0; a < function_.arguments.size(); ++a) {
    const int width = 8 * size_of(function_.arguments[a], format_);
    bits[a] = (index - enumeration_begin_) >> (16 * a) & ((Bits{1} << width) - 1);
  }
  return bits;
}

ArgumentBits InputSet::random_at(std::uint64_t index) const {
  const portable::Layout layout = layout_of(format_);
  portable::Shape shape = portable::draw_shape(seed_, index, layout);
  ArgumentBits bits{};
  for (std::size_t a = 0; a < function_.arguments.size(); ++a) {
    bits[a] = portable::draw_argument(&shape, layout, static_cast<int>(a),
                                      portable_kind(function_.arguments[a], format_),
                                      static_cast<int>(function_.spelling.lanes));
  }
  return bits;
}

ArgumentBits InputSet::random_in_ranges(std::uint64_t index) const {
  Random random(seed_, index + 1);
  ArgumentBits bits{};
  for (std::size_t a = 0; a < ranges_.size(); ++a)
    bits[a] = draw_in(random, function_.arguments[a], format_, ranges_[a]);
  return bits;
}

std::optional<InputSet::Draws> InputSet::draws_in(std::uint64_t first, std::size_t count) const {
  if (!generated_ || first - first % vector_run < listed_.size() ||
      first + count > enumeration_begin_)
    return std::nullopt;
  const Spelling& spelling = function_.spelling;
  return Draws{format_.type, function_.arguments, spelling.group(), spelling.scalars, seed_};
}

void InputSet::fill(std::uint64_t first, std::size_t count,
                    const std::array<std::byte*, max_arguments>& columns) const {
  for (std::size_t i = 0; i < count; ++i) {
    const ArgumentBits bits = at(first + i);
    for (std::size_t a = 0; a < function_.arguments.size(); ++a) {
      store_bits(columns[a], size_of(function_.arguments[a], format_), i, bits[a]);
    }
  }
}

}  // namespace clprec
