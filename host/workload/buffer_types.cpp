#include "host/workload/buffer_types.hpp"

#include <fmt/format.h>

#include <boost/pending/disjoint_sets.hpp>

#include "host/workload/images.hpp"

namespace clprec {

BufferTypes::BufferTypes(const Workload& workload) {
  for (const auto* launch : workload.all<step::Launch>()) note_signature(workload, *launch);
  find_types(workload);
  find_image_types(workload);
  find_results(workload);
}

void BufferTypes::note_signature(const Workload& workload, const step::Launch& launch) {
  const auto [entry, is_new] = signatures_.try_emplace({launch.program, launch.kernel});
  Signature& signature = entry->second;
  const auto& tree = workload.programs[launch.program].tree;
  const SyntaxNode* kernel = tree ? tree->kernel(launch.kernel) : nullptr;
  if (is_new && kernel != nullptr) signature.parameters = kernel->all("ParmVarDecl");
  if (kernel != nullptr && signature.parameters.size() != launch.arguments.size())
    throw InputError(
        fmt::format("a launch of {} does not have the arguments of its source", launch.kernel));
  for (std::size_t a = 0; is_new && a < launch.arguments.size(); ++a) {
    if (kernel == nullptr || may_write(*tree, *kernel, *signature.parameters[a]) ||
        is_writable_image(*signature.parameters[a]->type))
      signature.written.push_back(a);
  }
}

void BufferTypes::find_types(const Workload& workload) {
  for (const auto* create : workload.all<step::Create>())
    family_of.emplace(create->buffer, family_of.size());
  boost::disjoint_sets_with_storage<> sets(family_of.size());
  for (const auto* copy : workload.all<step::Copy>())
    sets.union_set(family_of.at(copy->to.buffer), family_of.at(copy->from.buffer));
  for (auto& [buffer, family] : family_of) family = sets.find_set(family);
  families.resize(family_of.size());
  for (const auto* launch : workload.all<step::Launch>()) {
    const std::vector<const SyntaxNode*>& parameters = parameters_of(*launch);
    for (std::size_t a = 0; a < parameters.size(); ++a) {
      if (const std::uint64_t buffer = launch->arguments[a].range.buffer; buffer != 0)
        families[family_of.at(buffer)].parameters.insert({launch->program, parameters[a]});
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
  const auto need_whole_items = [this](const BufferRange& range) {
    if (range.buffer == 0) return;
    BufferFamily& family = families[family_of.at(range.buffer)];
    family.is_typed = family.is_typed && range.offset % family.packing.bytes == 0 &&
                      range.bytes % family.packing.bytes == 0;
  };
  for (const auto* write : workload.all<step::Write>()) need_whole_items(write->range);
  for (const auto* read : workload.all<step::Read>()) need_whole_items(read->range);
  for (const auto* fill : workload.all<step::Fill>()) need_whole_items(fill->range);
  for (const auto* copy : workload.all<step::Copy>()) {
    need_whole_items(copy->from);
    need_whole_items(copy->to);
  }
  for (const auto* launch : workload.all<step::Launch>()) {
    // A buffer may end within an item, but a sub-buffer must not start within one.
    for (const LaunchArgument& argument : launch->arguments)
      need_whole_items({argument.range.buffer, argument.range.offset, 0});
  }
  for (BufferFamily& family : families) {
    if (!family.is_typed) family.packing = BufferFamily().packing;
  }
}

void BufferTypes::find_image_types(const Workload& workload) {
  std::map<std::size_t, std::set<const Element*>> channels;
  for (const auto* launch : workload.all<step::Launch>()) {
    for (const auto& [argument, shape] : launch->images)
      channels[family_of.at(launch->arguments[argument].range.buffer)].insert(
          packing_of_channels(shape).uniform_element());
  }
  for (const auto* read : workload.all<step::Read>()) {
    const auto found = channels.find(family_of.at(read->range.buffer));
    if (found != channels.end() &&
        (read->range.offset | read->range.bytes) % (*found->second.begin())->bytes != 0)
      found->second.insert(find_element("uchar"));
  }
  for (const auto& [family, found] : channels) {
    families[family].is_typed = false;
    families[family].packing =
        found.size() == 1 ? Packing::of(**found.begin()) : BufferFamily().packing;
  }
}

void BufferTypes::find_results(const Workload& workload) {
  std::map<std::uint64_t, ResultRead> written;
  for (std::size_t s = 0; s < workload.steps.size(); ++s) {
    const Step& step = workload.steps[s];
    if (const auto* launch = step.as<step::Launch>()) {
      for (const std::size_t a : written_by(*launch)) {
        const std::uint64_t buffer = launch->arguments[a].range.buffer;
        written.insert_or_assign(buffer,
                                 ResultRead{s, launch->kernel, argument_name(*launch, a), buffer});
      }
    } else if (const auto* copy = step.as<step::Copy>()) {
      if (written.contains(copy->from.buffer))
        written.insert_or_assign(copy->to.buffer, written.at(copy->from.buffer));
    } else if (const auto* read = step.as<step::Read>();
               read != nullptr && written.contains(read->range.buffer)) {
      results.emplace_back(written.at(read->range.buffer)).step = s;
    }
  }
  name_outputs(results);
}

std::vector<std::uint64_t> BufferTypes::changed_on_device(const Step& step) const {
  if (const auto* copy = step.as<step::Copy>()) return {copy->to.buffer};
  std::vector<std::uint64_t> buffers;
  if (const auto* launch = step.as<step::Launch>()) {
    for (const std::size_t a : written_by(*launch))
      buffers.push_back(launch->arguments[a].range.buffer);
  }
  return buffers;
}

std::vector<std::size_t> BufferTypes::written_by(const step::Launch& launch) const {
  std::vector<std::size_t> written = signatures_.at({launch.program, launch.kernel}).written;
  std::erase_if(written,
                [&launch](std::size_t a) { return launch.arguments.at(a).range.buffer == 0; });
  return written;
}

const std::vector<const SyntaxNode*>& BufferTypes::parameters_of(const step::Launch& launch) const {
  return signatures_.at({launch.program, launch.kernel}).parameters;
}

std::string BufferTypes::argument_name(const step::Launch& launch, std::size_t argument) const {
  const auto& parameters = parameters_of(launch);
  return parameters.empty() ? fmt::format("argument {}", argument) : parameters[argument]->name;
}

}  // namespace clprec
