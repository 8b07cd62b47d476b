#include "host/tools/analyze/recording.hpp"

#include <algorithm>

#include "host/support/text_file.hpp"
#include "host/tools/analyze/direct_reads.hpp"
#include "host/tools/analyze/hidden_reals.hpp"
#include "host/workload/images.hpp"
#include "host/workload/program_reader.hpp"

namespace clprec {

Recording::Recording(const std::string& path, const std::vector<std::string>& command)
    : trace(path) {
  about_file(path, [&] {
    ProgramReader reader(trace.programs, command, files_, workload);
    const auto kernels = launched_kernels(trace.steps, trace.programs.size());
    for (std::size_t p = 0; p < kernels.size(); ++p) reader.add(trace.programs[p], kernels[p]);
  });
  for (std::size_t p = 0; p < trace.programs.size(); ++p)
    workload.link_options[p] = trace.programs[p].link_options;
  workload.steps = std::move(trace.steps);
  find_launches();
  data = [this](const Transfer& transfer, std::size_t offset, std::size_t bytes) {
    return trace.data(transfer, offset, bytes);
  };
}

void Recording::find_launches() {
  launches.clear();
  for (std::size_t s = 0; s < workload.steps.size(); ++s) {
    if (workload.steps[s].as<step::Launch>() != nullptr) launches.push_back(s);
  }
}

bool Recording::was_made_on(const DeviceInfo& device) const {
  if (trace.devices.size() != 1) return false;
  const auto& [platform, name, driver_version] = trace.devices[0];
  return trimmed(platform) == device.platform && trimmed(name) == device.name &&
         trimmed(driver_version) == device.driver_version;
}

const Element* Recording::hidden_real(const step::Launch& launch, std::size_t argument) const {
  if (launch.image_at(argument) != nullptr) return nullptr;
  const auto& parameters = buffers.value().parameters_of(launch);
  if (parameters.empty()) {
    // Without a syntax tree, the narrowest likely type is assumed. A search for its NaNs finds
    // those of the wider types too.
    const std::string& text = workload.programs[launch.program].source.text;
    return find_element(text.contains("half") ? "half" : "float");
  }
  const auto found = hidden_reals.find(parameters[argument]);
  return found != hidden_reals.end() ? found->second : nullptr;
}

bool Recording::sees_all_memory() const {
  return std::all_of(workload.steps.begin(), workload.steps.end(), [](const Step& step) {
    const auto* create = step.as<step::Create>();
    return create == nullptr || create->home == BufferHome::driver;
  });
}

/// The recorder cannot tell a null pointer from a number, or from eight bytes of local memory.
void Recording::find_null_pointers(const BufferTypes& types) {
  for (const std::size_t s : launches) {
    auto& launch = std::get<step::Launch>(workload.steps[s]);
    for (std::size_t a = 0; a < types.parameters_of(launch).size(); ++a) {
      const SourceType& type = *types.parameters_of(launch)[a]->type;
      const auto is_here = [a](const SamplerArgument& sampler) { return sampler.argument == a; };
      const bool is_missing =
          is_image(type) ? launch.image_at(a) == nullptr
                         : is_sampler(type) && std::none_of(launch.samplers.begin(),
                                                            launch.samplers.end(), is_here);
      if (unknown_pointer.empty() && is_missing)
        unknown_pointer =
            fmt::format("the argument {} of {}", types.argument_name(launch, a), launch.kernel);
      if (!type.inner || type.base().space == "__local" || launch.arguments[a].range.buffer != 0)
        continue;
      if (unknown_pointer.empty() &&
          launch.arguments[a].value.find_first_not_of('\0') != std::string::npos)
        unknown_pointer =
            fmt::format("the argument {} of {}", types.argument_name(launch, a), launch.kernel);
      launch.arguments[a] = {};
    }
  }
}

void Recording::read_what_is_left(const BufferTypes& types) {
  std::vector<Step>& steps = workload.steps;
  std::map<std::uint64_t, BufferRange> written;
  for (std::size_t s = 0; s <= launches.back(); ++s) {
    if (const auto* release = steps[s].as<step::Release>()) written.erase(release->buffer);
    const auto* launch = steps[s].as<step::Launch>();
    if (launch == nullptr) continue;
    for (const std::size_t a : types.written_by(*launch)) {
      BufferRange range = launch->arguments[a].range;
      if (range.buffer == 0) continue;
      range.bytes -= range.bytes % types.of(range.buffer).packing.bytes;
      if (range.bytes != 0) written[range.buffer] = range;
    }
  }
  steps.resize(launches.back() + 1);
  for (const auto& [buffer, range] : written) steps.emplace_back(step::Read{{range}});
}

void Recording::parse(const Target& target) {
  for (WorkProgram& program : workload.programs) parse_for(compiler_of(target), program);
  about_file(trace.path, [this] { buffers.emplace(workload); });
  find_null_pointers(*buffers);
  if (drop_idle_reads(workload, *buffers)) {
    find_launches();
    buffers.emplace(workload);
  }
  std::set<const SyntaxNode*> kernels;
  for (const auto* launch : workload.all<step::Launch>()) {
    const auto& tree = workload.programs[launch->program].tree;
    const SyntaxNode* kernel = tree ? tree->kernel(launch->kernel) : nullptr;
    if (kernel != nullptr && kernels.insert(kernel).second)
      hidden_reals.merge(hidden_reals_of(*tree, *kernel));
  }
  reads_nothing = buffers->results.empty();
  if (!reads_nothing) return;
  read_what_is_left(*buffers);
  buffers.emplace(workload);
}

}  // namespace clprec
