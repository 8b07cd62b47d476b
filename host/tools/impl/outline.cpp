#include "host/tools/impl/outline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/model/kernel_source.hpp"
#include "host/runner/selected_devices.hpp"
#include "host/source/clang.hpp"
#include "host/source/syntax.hpp"
#include "host/support/terminal.hpp"
#include "host/workload/device_macros.hpp"

namespace clprec {
namespace {

/// A type's name, spelled as in signature_of: an address space is shown only behind a pointer, and
/// only if it is global or local.
std::string plain_name(const SourceType& type, bool is_pointed_to = false) {
  if (type.inner) return plain_name(*type.inner, true) + "*";
  const bool has_space = is_pointed_to && (type.space == "__global" || type.space == "__local");
  return (has_space ? type.space.substr(2) + " " : "") +
         (type.element != nullptr ? vector_name(*type.element, type.lanes) : type.name);
}

std::vector<DefinedFunction> defined_functions(const SyntaxTree& tree) {
  std::vector<DefinedFunction> functions;
  for (const SyntaxNode& node : tree.declarations) {
    if (tree.definition(node.id) != &node || node.is_kernel()) continue;
    std::vector<std::string> parameters;
    for (const SyntaxNode* parameter : node.all("ParmVarDecl"))
      parameters.push_back(plain_name(*parameter->type));
    functions.push_back(
        {node.name, fmt::format("{}({})", plain_name(*node.type), fmt::join(parameters, ", "))});
  }
  return functions;
}

std::vector<std::string> included_files(const Preprocessed& expanded, const std::string& path) {
  std::set<std::string> files = expanded.files();
  files.erase(path);
  return {files.begin(), files.end()};
}

std::string first_error(const std::string& messages) {
  const std::size_t error = messages.find("error:");
  return std::string(
      first_line(std::string_view(messages).substr(messages.rfind('\n', error) + 1)));
}

/// Reads the library once for each set of macros that it meets on the devices and in the modes.
class LibraryReader {
 public:
  explicit LibraryReader(UserSource source) : source_(std::move(source)) {}

  void read_for(const Target& target, const Job& job) {
    UserSource source = source_;
    source.options.flags = parse_build_options(build_options(job, target.info)).flags;
    try {
      if (target.info.unusable.empty()) ask_for_macros(compiler_of(target), source);
    } catch (const WorkerLost& lost) {
      outline.problem = fmt::format("the macros of {} are unknown: {}", target.info.name,
                                    first_line(lost.what()));
    }
    outline.functions[{target.info.index, job.mode}] = read(source);
  }

  const std::vector<DefinedFunction>& read(const UserSource& source) {
    const auto [entry, is_new] = by_macros_.try_emplace(
        {source.device_macros, source.device_features, language_options(source)});
    if (!is_new) return entry->second;
    const SyntaxTree tree(source, true);
    for (const std::string& file : included_files(tree.expanded, source.path))
      outline.included.push_back(file);
    if (outline.problem.empty()) outline.problem = first_error(tree.errors);
    return entry->second = defined_functions(tree);
  }

  ImplOutline outline;

 private:
  UserSource source_;
  std::map<std::tuple<decltype(UserSource::device_macros), decltype(UserSource::device_features),
                      std::vector<std::string>>,
           std::vector<DefinedFunction>>
      by_macros_;
};

ImplOutline outline_of_library(const UserSource& source, const RunConfig& config) {
  // Loading the drivers twice costs a moment, but the plan of the run depends on their macros.
  const SelectedDevices devices(config.devices);
  CaseSelection one_case{{"fabs"}, {"float"}, {"1"}, config.cases.modes};
  if (config.replay_file && one_case.modes.empty()) one_case.modes = {"all"};
  LibraryReader reader(source);
  for (Job& job : plan_jobs(one_case)) {
    job.options = config.build.text();
    for (const Target& target : devices.targets) reader.read_for(target, job);
  }
  if (devices.targets.empty()) reader.outline.functions[{}] = reader.read(source);
  return reader.outline;
}

}  // namespace

void add_outline(RunConfig& config) {
  ImplName& impl = config.impl.value();
  const UserSource source = or_untestable([&] { return read_source(impl.path, config.build); });
  try {
    if (impl.is_pattern()) {
      impl.outline = outline_of_library(source, config);
    } else if (IncludedFiles(impl.path, source.text, config.build.folders).has_unread_names) {
      impl.outline = {{}, included_files(Preprocessed(source), impl.path)};
    }
  } catch (const ClangFailure& failure) {
    if (impl.is_pattern()) throw Untestable(fmt::format("{}: {}", impl.path, failure.what()));
  }
}

}  // namespace clprec
