#include "host/precision/argument_rounding.hpp"

#include <algorithm>
#include <bit>

#include "host/measure/buffer_values.hpp"

namespace clprec {
namespace {

/// Each run is a whole replay, so there are few. With six, any two of 32 consecutive magnitudes
/// move in the same direction in one run and in opposite directions in another.
constexpr int most_argument_runs = 6;

/// Calls `visit` with the index, format and value of each finite, nonzero float or half in
/// `argument`.
void for_each_rounded(const Packing& packing, const std::string& argument,
                      const std::function<void(std::size_t, const Format&, double)>& visit) {
  if (!packing.has_reals()) return;
  const std::vector<double> values = packing.values_in(argument);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Format* format = packing.numbers[i % packing.numbers.size()].element->format;
    if (format != nullptr && format->narrow() && values[i] != 0 && std::isfinite(values[i]))
      visit(i, *format, values[i]);
  }
}

class ArgumentMover {
 public:
  ArgumentMover(const PrecisionModel& model, const std::optional<std::set<double>>& only)
      : model_(model) {
    for (const auto* launch : model.workload.all<step::Launch>()) {
      for (std::size_t a = 0; a < launch->arguments.size(); ++a) {
        if (launch->arguments[a].value.empty()) continue;
        const SyntaxNode* parameter = model.buffers.parameters_of(*launch)[a];
        if (!packings_.contains(parameter)) packings_[parameter] = packing_of_parameter(*parameter);
        for_each_rounded(packings_[parameter], launch->arguments[a].value,
                         [&](std::size_t /*place*/, const Format& /*format*/, double value) {
                           if (!only || only->contains(std::abs(value)))
                             sizes_.emplace(std::abs(value), sizes_.size());
                         });
      }
    }
  }

  void for_each_variant(const std::function<void(WorkloadVariant)>& visit) const {
    if (sizes_.empty()) return;
    const int runs =
        std::min(1 + static_cast<int>(std::bit_width(sizes_.size() - 1)), most_argument_runs);
    for (int run = 0; run < runs; ++run) {
      // A comparison may flip in one direction alone, so each run is also made the other way round.
      for (const bool is_reversed : {false, true}) {
        WorkloadVariant moved = in_double(model_);
        moved.change_value = [&, held = moved.parameters](const step::Launch& launch, std::size_t a,
                                                          std::string& value) {
          move(launch, a, held.at({launch.program, launch.kernel})[a].get(), run, is_reversed,
               value);
        };
        visit(std::move(moved));
      }
    }
  }

 private:
  /// Arguments of equal magnitude are taken to be one number on the host, so they move together. In
  /// run 0 all grow. In run r, those shrink whose number in `sizes_` has bit r - 1 set.
  void move(const step::Launch& launch, std::size_t a, const Recoding* recoding, int run,
            bool is_reversed, std::string& bytes) const {
    const Packing& native = packings_.at(model_.buffers.parameters_of(launch)[a]);
    const Packing& held = recoding != nullptr ? recoding->held : native;
    const std::size_t width = held.numbers.size();
    for_each_rounded(
        native, launch.arguments[a].value, [&](std::size_t i, const Format& format, double value) {
          const double size = std::abs(value);
          if (!sizes_.contains(size)) return;
          const bool shrinks = (((sizes_.at(size) << 1 >> run) & 1) != 0) != is_reversed;
          const PackedNumber& number = held.numbers[i % width];
          // An argument that is held in a wider type moves by half an ulp, and any other by one.
          const double step =
              format.spacing_at(value) / (number.element->format == &format ? 1 : 2);
          const std::array moved{std::copysign(shrinks ? size - step : size + step, value)};
          bytes.replace(i / width * held.bytes + number.offset, number.element->bytes,
                        packed(*number.element->format, moved));
        });
  }

  const PrecisionModel& model_;
  std::map<const SyntaxNode*, Packing> packings_;
  /// The absolute values of the arguments, numbered in the order in which they first appear.
  std::map<double, std::size_t> sizes_;
};

}  // namespace

void for_each_move_of_arguments(const PrecisionModel& model,
                                const std::optional<std::set<double>>& only,
                                const std::function<void(WorkloadVariant)>& visit) {
  ArgumentMover(model, only).for_each_variant(visit);
}

OutputErrors errors_from_arguments(const Study& study,
                                   const std::optional<std::set<double>>& only) {
  OutputErrors largest(study.outputs.size());
  for_each_move_of_arguments(study.model, only, [&](WorkloadVariant moved) {
    keep_largest(study.errors_of(std::move(moved)), largest);
  });
  return largest;
}

}  // namespace clprec
