#include "host/workload/buffer_types.hpp"

#include <fmt/format.h>

#include <boost/pending/disjoint_sets.hpp>

namespace clprec {

BufferTypes::BufferTypes(const Workload& workload) {
  for (const Step& step : workload.steps) {
    if (step.kind == StepKind::launch) note_signature(workload, step);
  }
  find_types(workload);
  find_results(workload);
}

void BufferTypes::note_signature(const Workload& workload, const Step& launch) {
  const auto [entry, is_new] = signatures_.try_emplace({launch.id, launch.text});
  Signature& signature = entry->second;
  const auto& tree = workload.programs[launch.id].tree;
  const SyntaxNode* kernel = tree ? tree->kernel(launch.text) : nullptr;
  if (is_new && kernel != nullptr) signature.parameters = kernel->all("ParmVarDecl");
  if (kernel != nullptr && signature.parameters.size() != launch.arguments.size())
    throw InputError(
        fmt::format("a launch of {} does not have the arguments of its source", launch.text));
  for (std::size_t a = 0; is_new && a < launch.arguments.size(); ++a) {
    if (kernel == nullptr || may_write(*kernel, *signature.parameters[a]))
      signature.written.push_back(a);
  }
}

void BufferTypes::find_types(const Workload& workload) {
  for (const Step& step : workload.steps) {
    if (step.kind == StepKind::create) family_of.emplace(step.range.buffer, family_of.size());
  }
  boost::disjoint_sets_with_storage<> sets(family_of.size());
  for (const Step& step : workload.steps) {
    if (step.kind == StepKind::copy)
      sets.union_set(family_of.at(step.range.buffer), family_of.at(step.from.buffer));
  }
  for (auto& [buffer, family] : family_of) family = sets.find_set(family);
  families.resize(family_of.size());
  for (const Step& step : workload.steps) {
    for (std::size_t a = 0; step.kind == StepKind::launch && a < parameters_of(step).size(); ++a) {
      if (const std::uint64_t buffer = step.arguments[a].range.buffer; buffer != 0)
        families[family_of.at(buffer)].parameters.insert({step.id, parameters_of(step)[a]});
    }
  }
  std::map<const SyntaxNode*, Packing> packings;
  for (BufferFamily& family : families) {
    for (const auto& [program, parameter] : family.parameters) {
      if (!packings.contains(parameter)) packings[parameter] = packing_of_parameter(*parameter);
      const Packing& packing = packings[parameter];
      if (parameter == family.parameters.begin()->declaration) {
        family.packing = packing;
        family.is_typed = packing.bytes != 0;
      }
      family.is_typed = family.is_typed && packing.is_like(family.packing);
    }
  }
  const auto check = [this](const BufferRange& range, bool has_length) {
    if (range.buffer == 0) return;
    BufferFamily& family = families[family_of.at(range.buffer)];
    family.is_typed = family.is_typed && range.offset % family.packing.bytes == 0 &&
                      (!has_length || range.bytes % family.packing.bytes == 0);
  };
  for (const Step& step : workload.steps) {
    check(step.range, step.kind != StepKind::create);
    check(step.from, true);
    for (const StepArgument& argument : step.arguments) check(argument.range, false);
  }
  for (BufferFamily& family : families) {
    if (!family.is_typed) family.packing = BufferFamily().packing;
  }
}

void BufferTypes::find_results(const Workload& workload) {
  std::map<std::uint64_t, std::string> names;
  for (std::size_t s = 0; s < workload.steps.size(); ++s) {
    const Step& step = workload.steps[s];
    if (step.kind == StepKind::launch) {
      for (const std::size_t a : written_by(step))
        names[step.arguments.at(a).range.buffer] = argument_name(step, a);
    } else if (step.kind == StepKind::copy && names.contains(step.from.buffer)) {
      names[step.range.buffer] = names[step.from.buffer];
    } else if (step.kind == StepKind::read && names.contains(step.range.buffer)) {
      results.push_back({s, names[step.range.buffer]});
    }
  }
}

const std::vector<std::size_t>& BufferTypes::written_by(const Step& launch) const {
  return signatures_.at({launch.id, launch.text}).written;
}

const std::vector<const SyntaxNode*>& BufferTypes::parameters_of(const Step& launch) const {
  return signatures_.at({launch.id, launch.text}).parameters;
}

std::string BufferTypes::argument_name(const Step& launch, std::size_t argument) const {
  const auto& parameters = parameters_of(launch);
  return parameters.empty() ? fmt::format("argument {}", argument) : parameters[argument]->name;
}

}  // namespace clprec
