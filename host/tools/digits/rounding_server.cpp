#include "host/tools/digits/rounding_server.hpp"

#include <algorithm>

#include "host/precision/strict.hpp"
#include "host/precision/widen_inside.hpp"
#include "host/source/clang.hpp"
#include "host/support/text_file.hpp"
#include "host/workload/images.hpp"

namespace clprec {
namespace {

MathOptions math_options_of(const WorkProgram& program) {
  MathOptions math;
  for (const std::string& flag : program.source.options.flags) math.add(flag);
  return math;
}

bool is_local_floats(const SourceType& parameter) {
  const SourceType& base = parameter.base();
  return base.space == "__local" &&
         (base.is_real() ? base.element->format->narrow() : base.form == SourceType::Form::record);
}

/// The program with these kernels in double inside. Throws ClangFailure.
WorkProgram with_widened(const DeviceCompiler& compiler, const WorkProgram& program,
                         const std::set<std::string>& kernels) {
  if (!compiler.has_double) throw ClangFailure("the device has no double");
  WorkProgram wide{{}, {program.source.path, widened_inside(*program.tree, kernels)}};
  wide.source.options.flags = program.source.options.flags;
  std::erase(wide.source.options.flags, "-cl-single-precision-constant");
  wide.units = {{wide.source.text, wide.source.options.for_driver()}};
  parse_for(compiler, wide);
  if (!wide.tree) throw ClangFailure(wide.problem);
  return wide;
}

}  // namespace

void LaunchedKernels::add(const LaunchedKernels& more) {
  names.insert(more.names.begin(), more.names.end());
  unswapped.insert(more.unswapped.begin(), more.unswapped.end());
  rounding.add(more.rounding);
  for (const auto& [line, kernels] : more.of_line)
    of_line[line].insert(kernels.begin(), kernels.end());
  have_double = have_double && more.have_double;
  use_fast_math = use_fast_math || more.use_fast_math;
  take_local_floats = take_local_floats || more.take_local_floats;
  written_images.insert(more.written_images.begin(), more.written_images.end());
}

std::string RoundingServer::start(const SwappedCode& code) {
  code_ = code;
  const std::string& name =
      variants_.emplace(code, fmt::format("variant-{}", variants_.size())).first->second;
  swaps_.start(name);
  return name;
}

std::vector<ProgramUnit> RoundingServer::rewritten(const ServedProgram& served) {
  const auto& [key, own, compiler] = served;
  const bool widens = std::ranges::any_of(code_.widened, [&served](const std::string& name) {
    return served.program.tree->kernel(name) != nullptr;
  });
  const WorkProgram program = widens ? with_widened(compiler, own, code_.widened) : own;
  if (!code_.form) return strict_units(program, code_.options);
  RandomRounding rounding = round_at_random(
      *program.tree,
      {compiler.has_double, code_.form.value(), math_options_of(program).rounds_divide_sqrt},
      lines_);
  kernels_[{key, variants_.at(code_)}] = std::move(rounding.kernels);
  return {{std::move(rounding.source),
           options_of_rewriting(program.source.options).for_driver() + code_.options}};
}

LaunchedKernels RoundingServer::finish() {
  LaunchedKernels launched;
  for (const SwapNotice& notice : swaps_.finish()) {
    launched.names.insert(notice.kernel);
    if (!notice.problem.empty()) {
      launched.unswapped[notice.kernel] = notice.problem;
      continue;
    }
    launched.have_double = launched.have_double && swaps_.device(notice.key).has_double;
    const WorkProgram& program = swaps_.program(notice.key);
    launched.use_fast_math = launched.use_fast_math || math_options_of(program).is_unsafe;
    if (const SyntaxNode* function = program.tree->kernel(notice.kernel)) {
      const std::vector<const SyntaxNode*> parameters = function->all("ParmVarDecl");
      for (std::size_t p = 0; p < parameters.size(); ++p) {
        const SourceType& type = *parameters[p]->type;
        if (is_writable_image(type)) launched.written_images.emplace(notice.kernel, p);
        if (is_local_floats(type)) launched.take_local_floats = true;
      }
    }
    const KernelRounding& kernel = kernels_[{notice.key, variants_.at(code_)}][notice.kernel];
    launched.rounding.add(kernel);
    for (const std::uint32_t line : kernel.lines) launched.of_line[line].insert(notice.kernel);
  }
  return launched;
}

std::string RoundingServer::source_of(std::uint32_t number) const {
  return swaps_.workload().text_of(line(number).place.line.file);
}

Statement RoundingServer::statement(std::uint32_t number) const {
  const RoundingLine& own = line(number);
  const SourceLine& place = own.place.line;
  const std::string text = joined_lines(source_of(number), place.number, own.last_line);
  const bool is_apart = own.place.column == 0 && own.argument.empty() && !text.empty();
  return {{swaps_.workload().shown_name(place.file), place.number},
          is_apart ? text : joined_lines(own.expansion, 1, SIZE_MAX),
          "",
          own.function};
}

}  // namespace clprec
