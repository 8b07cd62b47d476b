#include "host/workload/workload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/clang.hpp"
#include "host/source/effects.hpp"
#include "host/source/patch.hpp"
#include "host/source/tokens.hpp"

namespace clprec {
namespace {

bool loads_value(const SyntaxNode& node) {
  return node.op == "LValueToRValue" && !node.type->inner;
}

/// How often the parameter is used, other than to load a number.
int other_uses(const SyntaxTree& tree, const SyntaxNode& node, std::uint64_t parameter) {
  const SyntaxNode* place = loads_value(node) ? node.children.data() : nullptr;
  if (calls_built_in(tree, node, Effect::only_loads)) place = &node.children.back();
  int uses = node.is("DeclRefExpr") && node.target == parameter ? 1 : 0;
  for (const SyntaxNode& child : node.children) uses += other_uses(tree, child, parameter);
  // The way down to the pointer ends at a value, such as a vector literal with loads of its own.
  while (place != nullptr && !place->children.empty() && !place->is("CallExpr") &&
         !place->is("CompoundLiteralExpr") && place->op != "," && !loads_value(*place))
    place = place->children.data();
  return uses -
         (place != nullptr && place->is("DeclRefExpr") && place->target == parameter ? 1 : 0);
}

bool casts_const_away(const SyntaxTree& tree, const SyntaxNode& kernel) {
  const auto leads_to_const = [](const SyntaxNode& n) {
    return n.type->inner && n.type->base().is_const && n.type->base().space != "__constant";
  };
  bool found = false;
  for (const SyntaxNode* function : tree.reached_from({&kernel})) {
    function->visit([&](const SyntaxNode& node) {
      found = found ||
              (node.kind.ends_with("CastExpr") && leads_to_const(node.children.at(0)) &&
               (node.type->inner ? !node.type->base().is_const : node.op == "PointerToIntegral"));
    });
  }
  return found;
}

UserSource as_read_by(const DeviceCompiler& compiler, UserSource source) {
  if (!compiler.has_double) source.options.flags.emplace_back("-cl-single-precision-constant");
  ask_for_macros(compiler, source);
  return source;
}

void join_units(const DeviceCompiler& compiler, WorkProgram& program) {
  std::vector<UserSource> sources;
  for (const UserSource& source : program.unit_sources)
    sources.push_back(as_read_by(compiler, source));
  program.linked = std::make_shared<LinkedUnits>(sources);
  program.source.text = program.linked->text;
}

}  // namespace

std::vector<const SyntaxTree*> WorkProgram::unit_trees() const {
  if (!linked) return {tree.get()};
  std::vector<const SyntaxTree*> trees;
  for (const SyntaxTree& unit : linked->units) trees.push_back(&unit);
  return trees;
}

std::string Workload::shown_name(const std::string& file) const {
  if (file_prefix.empty() || !file.starts_with(file_prefix + "/")) return file;
  const std::size_t start = std::min(file.find('/', file_prefix.size() + 1), file.size());
  return std::filesystem::path(file.substr(start)).lexically_normal();
}

const std::string* Workload::saved_file(const std::string& file) const {
  const auto found = files.find(std::filesystem::path(file).lexically_normal());
  return found != files.end() ? &found->second : nullptr;
}

std::string Workload::text_of(const std::string& file) const try {
  if (const std::string* saved = saved_file(file))
    return std::string(without_byte_order_mark(*saved));
  const auto own = std::find_if(programs.begin(), programs.end(),
                                [&file](const WorkProgram& p) { return p.source.path == file; });
  return text_of_file((own != programs.end() ? *own : programs.at(0)).source, file);
} catch (const InputError&) {
  return "";
}

void parse_for(const DeviceCompiler& compiler, WorkProgram& program) {
  try {
    if (!program.unit_sources.empty()) join_units(compiler, program);
    program.tree = std::make_shared<SyntaxTree>(as_read_by(compiler, program.source));
  } catch (const ClangFailure& failure) {
    program.problem = failure.what();
  } catch (const WorkerLost& lost) {
    program.problem = fmt::format("the device does not tell its macros: {}", lost.what());
  }
}

bool may_write(const SyntaxTree& tree, const SyntaxNode& kernel, const SyntaxNode& parameter) {
  const SourceType& item = parameter.type->base();
  return parameter.type->inner && item.space == "__global" &&
         other_uses(tree, kernel, parameter.id) > 0 &&
         (!item.is_const || casts_const_away(tree, kernel));
}

}  // namespace clprec
