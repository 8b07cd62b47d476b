#include "host/tools/advise/advise.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/measure/value_text.hpp"
#include "host/runner/apis.hpp"
#include "host/runner/selected_devices.hpp"
#include "host/support/arrays/array.hpp"
#include "host/support/text_file.hpp"
#include "host/tools/advise/formula_advice.hpp"
#include "host/tools/advise/sum_advice.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

/// The notes and assumptions that arise from reading the arrays, to be added to an `Advice`.
struct Remarks {
  std::vector<std::string> notes;
  std::vector<std::string> assumptions;

  void add_to(Advice& advice) const {
    advice.notes.insert(advice.notes.begin(), notes.begin(), notes.end());
    advice.assumptions.append_range(assumptions);
  }
};

Array load_noting(const std::string& name, Remarks& remarks, const TableUse& use) {
  Array array = load_array(name, use);
  if (array.info.is_complex)
    throw InputError(name + ": it holds complex numbers, and advise takes only real ones");
  if (!array.remainders.empty())
    throw InputError(fmt::format("{}: its integer {} has more digits than a double holds", name,
                                 array.integer(array.remainders.size() - 1)));
  for (const std::string& note : notes_on(name, array.info)) remarks.notes.push_back(note);
  if (!array.info.possible_header.empty())
    remarks.assumptions.push_back(fmt::format("{}, of {} read as data, though it may be a header",
                                              array.info.possible_header, name));
  if (array.info.has_row_names)
    remarks.assumptions.push_back(fmt::format("the unnamed first column of {} left out", name));
  return array;
}

Range range_of(const std::string& word, std::string_view ends) {
  const std::size_t colon = std::min(ends.find(':'), ends.size());
  const auto end = [&](std::string_view text) {
    return about_file("--range " + word, [&] {
      return binary64.decode(parse_number(Kind::real, binary64, text).bits);
    });
  };
  const Range range{end(ends.substr(0, colon)),
                    end(colon == ends.size() ? ends : ends.substr(colon + 1))};
  if (!std::isfinite(range.low) || !std::isfinite(range.high) || range.low > range.high)
    throw InputError(fmt::format("--range {} needs finite ends, the lower one first", word));
  return range;
}

std::vector<Range> ranges_for(const Formula& formula, const AdviseConfig& config,
                              std::vector<std::string>& gaps) {
  const std::vector<std::string>& names = formula.variables;
  std::map<std::string, Range> given;
  for (const std::string& word : config.ranges) {
    const std::size_t sign = word.find('=');
    if (sign == std::string::npos && names.size() != 1)
      throw InputError(fmt::format("--range takes NAME=LO:HI, not '{}'", word));
    if (names.empty()) throw InputError("the formula has no variable, so it takes no --range");
    const std::string name =
        sign == std::string::npos ? names[0] : std::string(trimmed(word.substr(0, sign)));
    choose("variable", name, names);
    if (!given.emplace(name, range_of(word, std::string_view(word).substr(sign + 1))).second)
      throw InputError(fmt::format("{} has two ranges", name));
  }
  std::vector<Range> ranges;
  for (const std::string& name : names) {
    if (!given.contains(name))
      throw InputError(
          fmt::format("{0} has no inputs; add --range {0}=LO:HI, or --data FILE", name));
    const Range& range = ranges.emplace_back(given.at(name));
    if (range.low <= 0 && range.high >= 0 && range.low != range.high) {
      gaps.push_back(fmt::format("0 < |{}| < {}", name, rough(Sampler::least_magnitude(range))));
    }
  }
  return ranges;
}

std::vector<double> data_for(const Formula& formula, const std::string& name, Remarks& remarks) {
  const std::vector<std::string>& variables = formula.variables;
  if (variables.empty()) throw InputError("the formula has no variable, so it takes no --data");
  Array array = load_noting(
      name, remarks, {.columns = variables, .counts_rows = false, .width = variables.size()});
  const std::vector<std::size_t>& shape = array.info.shape;
  const bool fits = variables.size() == 1 ? array.info.element != nullptr || shape.size() == 1
                    : array.info.is_flat  ? array.values.size() % variables.size() == 0
                                          : shape.size() == 2 && shape[1] == variables.size();
  if (!fits) {
    throw InputError(fmt::format(
        "{}: its shape is {}, but the formula needs a column for each of its variables: {}", name,
        shape_text(shape), fmt::join(variables, ", ")));
  }
  if (array.values.size() / variables.size() > most_advised_rows)
    throw InputError(name + ": it has more than the limit of 2^24 rows");
  if (variables.size() > 1 && (array.info.names.empty() || !parse_array_name(name).parts.empty()))
    remarks.notes.push_back(
        fmt::format("{}: its columns are taken for {}, in the order of their first use.", name,
                    fmt::join(variables, ", ")));
  return std::move(array.values);
}

Advice advise_on_formula(const AdviseConfig& config) {
  const auto& path = config.formula_file;
  FormulaQuestion question{
      path ? about_file(*path, [&] { return parse_formula(read_text(*path, 1 << 20)); })
           : parse_formula(config.formula.value()),
      config.tolerance,
      {},
      {}};
  const Formula& formula = question.formula;
  Remarks remarks;
  std::vector<std::string> gaps;
  std::vector<double> inputs;
  if (config.data_array) {
    inputs = data_for(formula, *config.data_array, remarks);
  } else if (std::vector<Range> ranges = ranges_for(formula, config, gaps); !ranges.empty()) {
    // A long formula gets fewer samples, to keep the time in bounds.
    const std::size_t usual = std::clamp<std::size_t>(
        std::bit_floor((std::size_t{1} << 21) / formula.nodes.size()), 2048, 32768);
    question.sampler.emplace(std::move(ranges), config.seed);
    inputs = question.sampler->spread(config.samples.value_or(usual));
  }
  const SelectedDevices devices(config.devices);
  question.samples = samples_at(formula, std::move(inputs));
  if (question.sampler) question.jumps = find_jumps(formula, question.samples, *question.sampler);
  Advice advice = describe_question(question);
  advice.gaps = gaps;
  remarks.add_to(advice);
  advice.unavailable = devices.all_unavailable();
  if (selects(config.devices, Api::host))
    advice.notes.emplace_back(
        "On the host, each operator rounds its result, as with -ffp-contract=off, and no time is "
        "measured. A function with no vector form is called as a scalar.");
  for (const Target& target : devices.targets)
    advice.devices.push_back(try_formula(question, target));
  return advice;
}

Advice advise_on_sum(const AdviseConfig& config) {
  const std::vector<std::string> names =
      config.sum_array ? std::vector{*config.sum_array} : config.dot_arrays;
  Remarks remarks;
  std::array<std::vector<double>, 2> arrays;
  for (std::size_t i = 0; i < names.size(); ++i) {
    Array array = load_noting(names[i], remarks, {.counts_rows = names.size() == 2});
    const auto odd = std::find_if(array.values.begin(), array.values.end(),
                                  [](double v) { return !std::isfinite(v); });
    if (odd != array.values.end())
      throw InputError(fmt::format("{}: value {} (from 0) is {}, so there is no sum", names[i],
                                   odd - array.values.begin(), *odd));
    if (array.info.shape.size() > 1)
      remarks.notes.push_back(fmt::format("{}: all {} values are taken, row by row.", names[i],
                                          shape_text(array.info.shape)));
    arrays.at(i) = std::move(array.values);
  }
  if (names.size() == 2 && arrays[0].size() != arrays[1].size())
    throw InputError(fmt::format("{} has {} values, but {} has {}", names[0], arrays[0].size(),
                                 names[1], arrays[1].size()));
  const SelectedDevices devices(config.devices);
  SumQuestion question(std::move(arrays[0]), std::move(arrays[1]), config.tolerance);
  Advice advice = question.advice();
  advice.subject = fmt::format("{}", fmt::join(names, " and "));
  remarks.add_to(advice);
  advice.unavailable = devices.all_unavailable();
  for (const Target& target : devices.targets) {
    if (target.info.api != Api::host) advice.devices.push_back(question.try_on(target));
  }
  if (advice.devices.empty() && !devices.targets.empty())
    throw InputError(
        "a sum calls no library; select an OpenCL or CUDA device, and the host's own loop is shown "
        "beside it");
  return advice;
}

}  // namespace

Advice advise(const AdviseConfig& config) {
  const std::array subjects{config.formula.has_value(), config.formula_file.has_value(),
                            config.sum_array.has_value(), !config.dot_arrays.empty()};
  if (std::count(subjects.begin(), subjects.end(), true) != 1)
    throw InputError(
        "give one of: a formula in quotes, --file FILE, --sum FILE or --dot FILE FILE");
  if (!config.tolerance.relative && !config.tolerance.absolute)
    throw InputError("say how much error you accept, as in --tolerance 1e-6");
  Advice advice =
      config.formula || config.formula_file ? advise_on_formula(config) : advise_on_sum(config);
  conclude(advice);
  return advice;
}

}  // namespace clprec
