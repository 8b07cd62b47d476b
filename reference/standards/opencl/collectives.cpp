// The reductions and scans of work-groups and sub-groups (OpenCL C 6.15.16 and 6.15.20).
//
// One input is four values. The group takes the input of each of its work-items in turn, and gives
// the values to four work-items, its holders, and a neutral value to the rest. A reduction then
// yields all four combined. A scan is read at each holder.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/screen/sum_of_products.hpp"
#include "reference/standards/opencl/collective.hpp"
#include "reference/standards/opencl/groups.hpp"

namespace clprec {
namespace {

/// The sum of the magnitudes of the finite values among the first Count.
template <std::size_t Count>
double finite_magnitudes(const Call& c) {
  double total = 0;
  for (const double term : c.all.first(Count)) total += std::isfinite(term) ? std::abs(term) : 0;
  return total;
}

template <std::size_t Count>
bool no_order_overflows(const Call& c) {
  return (has_finite_arguments(c) || c.traits.inf_nan) &&
         finite_magnitudes<Count>(c) < c.format.max() * (1 - pow2(4 - c.format.precision));
}

/// In any order, n terms err by less than (n - 1) u times the sum of their magnitudes, where u is
/// the unit roundoff (Jeannerod and Rump, 2013). One more u covers the rounding of the bound
/// itself.
template <std::size_t Count>
Bound any_order_bound(const Call& c) {
  if (!no_order_overflows<Count>(c)) return outside_domain;
  const double u =
      pow2(-c.format.precision) * (c.traits.rounding == Rounding::nearest_even ? 1 : 2);
  return absolute(Count * (u * finite_magnitudes<Count>(c) +
                           (c.traits.subnormals ? 0 : 2 * c.format.min_normal())));
}

template <std::size_t Count>
Output sum_output() {
  return {.exact =
              [](Big& r, const ExactCall& c) {
                Big sum(0, exact_precision(c.plain.format, 1));
                for (const double term : c.plain.all.first(Count))
                  mpfr_add_d(sum.get(), sum.get(), term, MPFR_RNDN);
                return set(r, sum);
              },
          .screen = over_all_arguments([](auto c) {
            SumOfProducts<decltype(c.x)> sum;
            for (const double term : c.all.first(Count)) sum.add(term, 1);
            return sum.value();
          }),
          .own_bound = any_order_bound<Count>};
}

/// Of no values, it is the identity: the infinity that `Choose` never prefers.
template <std::size_t Count, auto Choose>
double extreme_of(std::span<const double> values) {
  double extreme = -Choose(-infinity, infinity);
  for (const double value : values.first(Count)) extreme = Choose(extreme, value);
  return extreme;
}

template <std::size_t Count, auto Choose>
Output extreme_output() {
  Screen screen = over_all_arguments([](auto c) { return extreme_of<Count, Choose>(c.all); });
  screen.accuracy = Screen::Accuracy::exact;
  return {
      .exact = [](Big& r,
                  const ExactCall& c) { return set(r, extreme_of<Count, Choose>(c.plain.all)); },
      .screen = screen,
      .alternative =
          [](const Call& c, double got, double) {
            return allowed_if(got == 0 && extreme_of<Count, Choose>(c.all) == 0);
          }};
}

/// The specification does not say what min and max make of a NaN.
bool has_no_nan(const Call& c) {
  return std::none_of(c.all.begin(), c.all.end(), [](double a) { return std::isnan(a); });
}

/// What a group of fewer than four work-items does, since it cannot hold an input. Each work-item
/// combines its own values, and gives NaN unless the function is right when all of them give it 1.
std::string small_group_source(const Collective& c, const std::vector<std::size_t>& counts) {
  std::vector<std::string> lanes;
  for (const std::size_t count : counts) {
    std::string& lane = lanes.emplace_back(count == 0 ? c.neutral : "x.s0");
    for (std::size_t next = 1; next < count; ++next) {
      lane = c.operation == "add" ? fmt::format("{} + x.s{}", lane, next)
                                  : fmt::format("f{}({}, x.s{})", c.operation, lane, next);
    }
  }
  const char* ones = c.kind == "reduce" ? "size" : c.kind == "scan_inclusive" ? "id + 1" : "id";
  return fmt::format(
      "if (quarter == 0) combined = {}_{}_{}((SCALAR)1) != (SCALAR)({}) ? ({})NAN : ({})({}); ",
      c.scope, c.kind, c.operation,
      c.operation == "add" ? ones : fmt::format("{} == 0 ? {} : 1", ones, c.neutral),
      c.result_type(), c.result_type(), fmt::join(lanes, ", "));
}

/// The holders of the input of work-item j, in rising order.
std::vector<std::string> holders_of(const Collective& c) {
  // Over all j, every work-item is read after three values, and gives the last value to the next.
  if (c.kind != "reduce")
    return {"3 * j % ((last - 1) / 2)", "(last - 1) / 2 + 5 * j % (last / 2)", "last - 1", "last"};
  std::vector<std::string> holders;
  for (const int place : {0, 1, 2, 3})
    holders.push_back(
        fmt::format("{0} * quarter + (j * {1} + {0}) % quarter", place, 2 * place + 1));
  return holders;
}

/// `counts` says for each output how many of the four values it combines.
Spelling collective_spelling(const Collective& c, const std::vector<std::size_t>& counts) {
  const bool is_work_group = c.scope == "work_group";
  // A half travels as a float, so that a fault in broadcasting halves is not blamed on this
  // function.
  const auto broadcast = [&c](std::string_view value, std::string_view from) {
    return fmt::format("(SCALAR){}_broadcast(true ? {} : 0.0f, {})", c.scope, value, from);
  };
  std::string preamble = fmt::format(
      "const uint id = {}, size = {}, quarter = size / 4; {} combined; {}"
      "for (uint j = 0; quarter != 0 && j < size; ++j) {{ const uint last = max(j, 3u); ",
      is_work_group ? "get_local_id(0)" : "get_sub_group_local_id()",
      is_work_group ? "get_local_size(0)" : "get_sub_group_size()", c.result_type(),
      small_group_source(c, counts));
  preamble += fmt::format("const SCALAR a = {}, b = {}, c = {}, d = {}; ", broadcast("x.s0", "j"),
                          broadcast("x.s1", "j"), broadcast("x.s2", "j"), broadcast("x.s3", "j"));
  preamble += fmt::format(
      "const uint4 at = (uint4)({}); const SCALAR mine = id == at.s0 ? a : id == at.s1 ? b : "
      "id == at.s2 ? c : id == at.s3 ? d : (SCALAR){}; ",
      fmt::join(holders_of(c), ", "), c.neutral);
  std::vector<std::string> read;
  for (std::size_t place = 0; place < counts.size(); ++place)
    read.push_back(broadcast("result", c.kind == "reduce" ? "j" : fmt::format("at.s{}", place)));
  preamble += fmt::format(
      "const SCALAR result = {0}_{1}_{2}(mine); const {3} got = ({3})({4}); "
      "if (id == j) combined = got; }} ",
      c.scope, c.kind, c.operation, c.result_type(), fmt::join(read, ", "));
  return {.expression = "combined",
          .preamble = preamble,
          .widths = {4},
          .lanes = 4,
          .facility = is_work_group ? Facility::work_group : Facility::sub_group,
          .spirv = collective_in_spirv(c, counts)};
}

template <std::size_t... Counts>
void add_collectives(std::vector<Function>& functions, std::string_view scope,
                     std::string_view kind) {
  const auto add = [&](std::string_view operation, std::string_view neutral,
                       std::vector<Output> outputs, Bound bound, Predicate domain) {
    Function& function = functions.emplace_back();
    function.name = fmt::format("{}_{}_{}", scope, kind, operation);
    function.reporting.family = scope;
    function.reporting.section = scope == "work_group" ? "6.15.16" : "6.15.20";
    function.spelling = collective_spelling({scope, kind, operation, neutral}, {Counts...});
    function.arguments = reals(4);
    function.outputs = std::move(outputs);
    function.bounds = always(bound);
    function.relaxed = unbounded;
    function.domain = domain;
    function.hard = {families::like_lanes};
    function.testing = light_testing;
    // Each call keeps a whole group busy.
    function.testing.standard_random_bits = 12;
    function.testing.exhaustive_random_bits = 20;
    function.testing.short_significand_bits = 0;
    function.in_formulas = not_in_formulas;
    function.has_unsigned_zero = true;
    function.added_in = 2;
    if (sizeof...(Counts) > 1) function.tightened_in = function.outputs_changed_in = 3;
  };
  // The input counts if any output can be judged.
  constexpr std::size_t fewest = std::max(std::min({Counts...}), std::size_t{1});
  add("add", "0", {sum_output<Counts>()...},
      varying("n u sum|x| absolute", any_order_bound<fewest>), no_order_overflows<fewest>);
  add("min", "INFINITY", {extreme_output<Counts, smaller>()...}, exact, has_no_nan);
  add("max", "-INFINITY", {extreme_output<Counts, larger>()...}, exact, has_no_nan);
}

}  // namespace

std::vector<Function> collectives() {
  std::vector<Function> functions;
  for (const std::string_view scope : {"work_group", "sub_group"}) {
    add_collectives<4>(functions, scope, "reduce");
    add_collectives<1, 2, 3, 4>(functions, scope, "scan_inclusive");
    add_collectives<0, 1, 2, 3>(functions, scope, "scan_exclusive");
  }
  return functions;
}

}  // namespace clprec
