#include "host/workload/images.hpp"

#include <algorithm>

#include "host/trace/image.hpp"

namespace clprec {
namespace {

bool has_access(const SourceType& type, std::string_view qualifier) {
  return type.name.contains(qualifier);
}

/// Whether the node calls a built-in on an image.
bool is_image_call(const SyntaxTree& tree, const SyntaxNode& node) {
  return node.is("CallExpr") && node.children.size() > 1 && is_image(*node.children[1].type) &&
         tree.callee(node) == nullptr;
}

/// Whether the code makes a sampler with CLK_FILTER_LINEAR, which is this bit in Clang's header.
bool makes_linear_sampler(const SyntaxNode& code) {
  constexpr unsigned long linear_bit = 0x20;
  bool found = false;
  code.visit([&found](const SyntaxNode& node) {
    if (node.op != "IntToOCLSampler") return;
    node.visit([&found](const SyntaxNode& part) {
      // A named constant may hold anything.
      found = found || part.is("DeclRefExpr") ||
              (std::strtoul(part.value.c_str(), nullptr, 10) & linear_bit) != 0;
    });
  });
  return found;
}

bool has_linear_sampler(const SyntaxTree& tree, const SyntaxNode& kernel) {
  std::set<std::uint64_t> used;
  for (const SyntaxNode* function : tree.reached_from({&kernel})) {
    if (makes_linear_sampler(*function)) return true;
    function->visit([&used](const SyntaxNode& node) { used.insert(node.target); });
  }
  return std::any_of(
      tree.declarations.begin(), tree.declarations.end(), [&used](const SyntaxNode& node) {
        return node.is("VarDecl") && used.contains(node.id) && makes_linear_sampler(node);
      });
}

bool interpolates(const Workload& workload) {
  std::set<const SyntaxNode*> kernels;
  for (const auto* launch : workload.all<step::Launch>()) {
    for (const SamplerArgument& sampler : launch->samplers) {
      if (sampler.filter == linear_filter) return true;
    }
    const SyntaxTree& tree = *workload.programs[launch->program].tree;
    const SyntaxNode* kernel = tree.kernel(launch->kernel);
    if (!launch->images.empty() && kernels.insert(kernel).second &&
        has_linear_sampler(tree, *kernel))
      return true;
  }
  return false;
}

bool reads_normalized_result(const Workload& workload, const BufferTypes& buffers) {
  std::set<std::size_t> rounded;
  const auto family = [&buffers](const BufferRange& range) {
    return buffers.family_of.at(range.buffer);
  };
  for (std::size_t s = 0; s < workload.steps.size(); ++s) {
    if (const auto echo = workload.echoes.find({s, written_data});
        echo != workload.echoes.end() &&
        rounded.contains(family(workload.at<step::Read>(echo->second.read).range)))
      rounded.insert(family(workload.at<step::Write>(s).range));
    const auto* launch = workload.steps[s].as<step::Launch>();
    if (launch == nullptr) continue;
    for (const std::size_t a : buffers.written_by(*launch)) {
      const ImageShape* shape = launch->image_at(a);
      if (shape != nullptr && channel_format_of(*shape)->is_normalized)
        rounded.insert(family(launch->arguments[a].range));
    }
    for (std::size_t a = 0; a < launch->arguments.size(); ++a) {
      const BufferRange& range = launch->arguments[a].range;
      if (range.buffer != 0 && rounded.contains(family(range)) &&
          !has_access(*buffers.parameters_of(*launch)[a]->type, "write_only"))
        return true;
    }
  }
  return false;
}

}  // namespace

bool is_image(const SourceType& type) {
  return type.form == SourceType::Form::other &&
         std::any_of(image_types().begin(), image_types().end(),
                     [&type](const ImageType& known) { return type.name.ends_with(known.name); });
}

bool is_sampler(const SourceType& type) { return type.name == "sampler_t"; }

bool is_writable_image(const SourceType& type) {
  return is_image(type) && (has_access(type, "write_only") || has_access(type, "read_write"));
}

Packing packing_of_channels(const ImageShape& shape) {
  return Packing::of(*find_element(channel_format_of(shape)->element));
}

bool uses_real_pixels(const SyntaxTree& tree, const SyntaxNode& function,
                      const SyntaxNode& parameter) {
  bool found = false;
  function.visit([&](const SyntaxNode& call) {
    for (std::size_t i = 1; call.is("CallExpr") && i < call.children.size(); ++i) {
      if (call.children[i].bare().target != parameter.id) continue;
      if (const SyntaxNode* callee = tree.callee(call)) {
        found = found || (callee != &function &&
                          uses_real_pixels(tree, *callee, *callee->all("ParmVarDecl").at(i - 1)));
      } else {
        const bool reads = call.type->element != nullptr;
        found = found || (reads ? call : call.children.back()).type->is_real();
      }
    }
  });
  return found;
}

std::set<const SyntaxNode*> values_for_half_images(const Workload& workload,
                                                   const BufferTypes& buffers,
                                                   std::size_t program) {
  const SyntaxTree& tree = *workload.programs[program].tree;
  std::set<const SyntaxNode*> kernels;
  for (const auto* launch : workload.all<step::Launch>()) {
    for (const std::size_t a : buffers.written_by(*launch)) {
      const ImageShape* shape = launch->image_at(a);
      if (launch->program == program && shape != nullptr &&
          channel_format_of(*shape)->element == "half")
        kernels.insert(tree.kernel(launch->kernel));
    }
  }
  std::set<const SyntaxNode*> values;
  for (const SyntaxNode* function : tree.reached_from({kernels.begin(), kernels.end()})) {
    function->visit([&](const SyntaxNode& node) {
      if (is_image_call(tree, node) && node.type->element == nullptr)
        values.insert(&node.children.back());
    });
  }
  return values;
}

std::set<std::string> unfollowed_image_rounding(const Workload& workload,
                                                const BufferTypes& buffers) {
  std::set<std::string> names;
  if (interpolates(workload)) names.insert("a sampler that interpolates");
  if (reads_normalized_result(workload, buffers))
    names.insert("a normalized image that kernels write and then read");
  return names;
}

}  // namespace clprec
