#include "host/precision/model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "host/model/kernel_source.hpp"
#include "host/precision/site_forms.hpp"
#include "host/precision/strict.hpp"
#include "host/source/clang.hpp"
#include "host/support/text_file.hpp"
#include "host/workload/images.hpp"

namespace clprec {
namespace {

bool is_narrow(unsigned mode_with_flags) {
  const auto mode = static_cast<SiteMode>(mode_with_flags % observe_bit);
  return mode != SiteMode::in_double && mode != SiteMode::random_double;
}

}  // namespace

unsigned mode_for(const Format& format, const Format& own) {
  return static_cast<unsigned>(format.type == Type::f64   ? SiteMode::in_double
                               : format.type == Type::f32 ? SiteMode::in_float
                               : own.type == Type::f16    ? SiteMode::in_half
                                                          : SiteMode::like_half);
}

unsigned random_mode(const Format& format) {
  return static_cast<unsigned>(SiteMode::random_half) + static_cast<unsigned>(format.type);
}

std::string pragma_for_plan(const TypePlan& plan, const Dataflow& flow) {
  std::vector<std::string> pragmas;
  if (const Format* added = plan.added_type()) pragmas.emplace_back(trimmed(pragma_for(*added)));
  if (plan.added_type() == &binary64 &&
      std::any_of(flow.storages.begin(), flow.storages.end(),
                  [](const Storage& s) { return s.is_swapped && s.kept_by == nullptr; }))
    pragmas.emplace_back("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable");
  std::erase_if(pragmas, [&flow](const std::string& pragma) {
    return flow.tree.expanded.text.contains(pragma);
  });
  return fmt::format("{}", fmt::join(pragmas, "\n"));
}

PrecisionModel::PrecisionModel(const Workload& work, const BufferTypes& buffer_types)
    : workload(work), buffers(buffer_types) {
  std::vector<std::vector<const SyntaxNode*>> kernels(workload.programs.size());
  for (const auto* launch : workload.all<step::Launch>()) {
    const WorkProgram& program = workload.programs[launch->program];
    if (!program.tree) throw ClangFailure(program.problem);
    const SyntaxNode* kernel = program.tree->kernel(launch->kernel);
    if (kernel == nullptr)
      throw ClangFailure(fmt::format("Clang finds no kernel '{}'", launch->kernel));
    if (std::count(kernels[launch->program].begin(), kernels[launch->program].end(), kernel) == 0)
      kernels[launch->program].push_back(kernel);
    for (std::size_t a = 0; a < launch->arguments.size(); ++a) {
      const SyntaxNode& parameter = *buffers.parameters_of(*launch)[a];
      const std::size_t given = launch->arguments[a].value.size();
      if (given != 0 && !parameter.type->inner && parameter.type->form != SourceType::Form::other &&
          given != packing_of(*parameter.type).bytes)
        throw ClangFailure(
            fmt::format("the argument '{}' does not have the size of its type", parameter.name));
    }
  }
  for (std::size_t p = 0; p < kernels.size(); ++p)
    programs.push_back({{*workload.programs[p].tree, kernels[p]}, kernels[p]});
  for (std::size_t p = 0; p < kernels.size(); ++p)
    programs[p].flow.stored_as_half.merge(values_for_half_images(workload, buffers, p));
  find_candidates();
  for (Program& program : programs) {
    program.rewritten = instrument(program.flow);
    program.rewritten.source = without_contraction(program.rewritten.source);
    add_arithmetic(program);
  }
}

/// Storages of different kernels form one candidate if the same buffer is passed to them.
void PrecisionModel::find_candidates() {
  std::vector<std::size_t> firsts{0};
  for (const Program& program : programs)
    firsts.push_back(firsts.back() + program.flow.storages.size());
  const auto reals_of = [&](const BoundParameter& parameter) {
    std::vector<std::size_t> places;
    for (const PackedNumber& number : packing_of_parameter(*parameter.declaration).numbers) {
      if (number.element->format != nullptr)
        places.push_back(firsts[parameter.program] +
                         programs[parameter.program].flow.storage_of(*number.declaration));
    }
    return places;
  };
  boost::disjoint_sets_with_storage<> sets(firsts.back());
  std::map<std::size_t, const SyntaxNode*> untyped;
  std::set<std::set<BoundParameter>> seen;
  for (const BufferFamily& family : buffers.families) {
    if (family.is_typed && !seen.insert(family.parameters).second) continue;
    for (const BoundParameter& parameter : family.parameters) {
      const std::vector<std::size_t> ours = reals_of(parameter);
      const std::vector<std::size_t> theirs = reals_of(*family.parameters.begin());
      for (std::size_t n = 0; n < ours.size(); ++n)
        family.is_typed ? sets.union_set(ours[n], theirs[n])
                        : void(untyped[ours[n]] = parameter.declaration);
    }
  }
  // A simulation cannot round a constant where the initialiser of another reads it.
  for (std::size_t p = 0; p < programs.size(); ++p) {
    const Dataflow& flow = programs[p].flow;
    for (const Expression& expression : flow.expressions) {
      const auto is_constant = [&flow](int storage) {
        return storage >= 0 &&
               std::ranges::any_of(flow.storages[storage].declarations,
                                   [](auto* d) { return is_constant_variable(*d); });
      };
      for (const int read : expression.reads) {
        if (is_constant(expression.destination) && is_constant(read))
          sets.union_set(firsts[p] + expression.destination, firsts[p] + read);
      }
    }
  }
  std::set<std::size_t> of_host;
  std::set<std::size_t> fixed;
  for (std::size_t p = 0; p < programs.size(); ++p) {
    for (const SyntaxNode* kernel : programs[p].kernels) {
      for (const SyntaxNode* parameter : kernel->all("ParmVarDecl")) {
        for (const std::size_t place : reals_of({p, parameter}))
          of_host.insert(sets.find_set(place));
      }
    }
    for (std::size_t s = 0; s < programs[p].flow.storages.size(); ++s) {
      if (programs[p].flow.keeps_type(static_cast<int>(s)) || untyped.contains(firsts[p] + s))
        fixed.insert(sets.find_set(firsts[p] + s));
    }
  }
  std::map<std::size_t, std::size_t> by_set;
  for (std::size_t p = 0; p < programs.size(); ++p) {
    Dataflow& flow = programs[p].flow;
    programs[p].storage_candidates.assign(flow.storages.size(), none);
    std::set<int> used;
    for (const Expression& expression : flow.expressions) {
      used.insert(expression.destination);
      used.insert(expression.reads.begin(), expression.reads.end());
    }
    for (std::size_t s = 0; s < flow.storages.size(); ++s) {
      const std::vector<const SyntaxNode*>& declarations = flow.storages[s].declarations;
      const std::size_t set = sets.find_set(firsts[p] + s);
      if (declarations.empty() || (!used.contains(static_cast<int>(s)) && !of_host.contains(set)))
        continue;
      const Format* format = &declared_format(*declarations[0]);
      if (widest == nullptr || format->bytes > widest->bytes) widest = format;
      if (fixed.contains(set)) {
        flow.keep_type(static_cast<int>(s), *declarations[0]);
        continue;
      }
      if (by_set.emplace(set, candidates.size()).second)
        candidates.push_back(
            {of_host.contains(set) ? Candidate::Kind::host_data : Candidate::Kind::variable,
             {},
             flow.tree.expanded.line_at(declarations[0]->name_begin),
             format});
      std::vector<std::string>& names =
          candidates[programs[p].storage_candidates[s] = by_set[set]].names;
      for (const SyntaxNode* declaration : declarations) {
        // A local integer that only carries the bits is no name for the numbers.
        const bool is_bits = declaration->carrier != 0 && !declaration->type->inner &&
                             !declaration->is("ParmVarDecl");
        if (!declaration->name.empty() && !is_bits &&
            !std::ranges::contains(names, declaration->name))
          names.push_back(declaration->name);
      }
    }
  }
}

/// Arithmetic whose result goes into a variable becomes double with that variable.
void PrecisionModel::add_arithmetic(Program& program) {
  program.expression_candidates.assign(program.flow.expressions.size(), none);
  for (const Site& site : program.rewritten.sites) {
    if (widest == nullptr) widest = &binary32;
    const int destination = program.flow.expressions[site.expression].destination;
    const std::size_t holder = destination >= 0 ? program.storage_candidates[destination] : none;
    if (site.kind == SiteKind::store || site.storage != no_storage ||
        program.expression_candidates[site.expression] != none ||
        (holder != none && candidates[holder].kind == Candidate::Kind::variable))
      continue;
    program.expression_candidates[site.expression] = candidates.size();
    candidates.push_back(
        {Candidate::Kind::arithmetic,
         {destination >= 0 && !program.flow.storages[destination].declarations.empty()
              ? program.flow.storages[destination].declarations[0]->name
              : fmt::format("line {}", site.line.number)},
         site.line,
         site.format});
  }
}

std::vector<const Site*> PrecisionModel::all_sites() const {
  std::vector<const Site*> sites;
  for (const Program& program : programs) {
    for (const Site& site : program.rewritten.sites) sites.push_back(&site);
  }
  return sites;
}

Typing PrecisionModel::typing(const TypePlan& plan, std::size_t program) const {
  const Program& own = programs[program];
  const auto is_widened = [&](int storage) {
    return storage >= 0 && plan.widened.contains(own.storage_candidates[storage]);
  };
  Typing types;
  for (int s = 0; s < std::ssize(own.flow.storages); ++s)
    types.storages.push_back(own.storage_candidates[s] == none ? nullptr
                             : is_widened(s)                   ? plan.wide
                                                               : plan.base);
  for (std::size_t e = 0; e < own.flow.expressions.size(); ++e) {
    const Expression& expression = own.flow.expressions[e];
    const bool is_wide = plan.widened.contains(own.expression_candidates[e]) ||
                         is_widened(expression.destination) ||
                         std::any_of(expression.reads.begin(), expression.reads.end(), is_widened);
    types.expressions.push_back(is_wide ? plan.wide : plan.base);
  }
  return types;
}

const Format& PrecisionModel::format_in_reference(std::size_t program, const Site& site) const {
  if (site.is_stored_as_half) return binary16;
  return programs[program].flow.keeps_type(site.storage) ? *site.format : binary64;
}

bool PrecisionModel::rounds_in_reference() const {
  for (std::size_t p = 0; p < programs.size(); ++p) {
    for (const Site& site : programs[p].rewritten.sites) {
      if (format_in_reference(p, site).narrow()) return true;
    }
  }
  return false;
}

bool PrecisionModel::narrows_round_trip() const {
  if (workload.echoes.empty()) return false;
  const WorkloadVariant wide = relaid({&binary64});
  return std::ranges::any_of(workload.echoes, [&](const auto& entry) {
    const auto [step, argument] = entry.first;
    if (wide.of_buffer(workload.at<step::Read>(entry.second.read).range.buffer) == nullptr)
      return false;
    if (argument == written_data)
      return wide.of_buffer(workload.at<step::Write>(step).range.buffer) == nullptr;
    const auto& launch = workload.at<step::Launch>(step);
    return wide.parameters.at({launch.program, launch.kernel}).at(argument) == nullptr;
  });
}

std::set<std::string> PrecisionModel::unfollowed_names() const {
  std::set<std::string> names = unfollowed_image_rounding(workload, buffers);
  for (const Program& program : programs) {
    const std::set<std::string>& constants = program.rewritten.rounded_constants;
    names.insert(constants.begin(), constants.end());
    visit_built_in_calls(program.flow, [&names](const BuiltInCall& call) {
      if (rounds_inside(call)) names.insert(call.name);
    });
  }
  return names;
}

ElementChoice PrecisionModel::elements_of(const Typing& types, std::size_t program) const {
  return [types, &flow = programs[program].flow](const SyntaxNode& declaration) {
    const Format* format = types.of_storage(flow.storage_of(declaration));
    return format != nullptr ? &element_of(*format) : nullptr;
  };
}

WorkloadVariant PrecisionModel::recoded(const TypePlan& plan,
                                        const std::function<Typing(std::size_t)>& held) const {
  WorkloadVariant variant;
  std::vector<std::array<ElementChoice, 2>> choices;
  for (std::size_t p = 0; p < programs.size(); ++p)
    choices.push_back({elements_of(held(p), p), elements_of(typing(plan, p), p)});
  std::map<const SyntaxNode*, RecodingPointer> by_parameter;
  for (const auto* launch : workload.all<step::Launch>()) {
    if (variant.parameters.contains({launch->program, launch->kernel})) continue;
    std::vector<RecodingPointer>& recodings = variant.parameters[{launch->program, launch->kernel}];
    for (const SyntaxNode* parameter : buffers.parameters_of(*launch)) {
      const Recoding recoding{packing_of_parameter(*parameter),
                              packing_of_parameter(*parameter, choices[launch->program][0]),
                              packing_of_parameter(*parameter, choices[launch->program][1])};
      const bool is_same =
          recoding.native.is_like(recoding.held) && recoding.native.is_like(recoding.through);
      recodings.push_back(by_parameter[parameter] =
                              is_same ? nullptr : std::make_shared<Recoding>(recoding));
    }
  }
  for (const auto& [buffer, place] : buffers.family_of) {
    const BufferFamily& family = buffers.families[place];
    if (family.is_typed)
      variant.buffers[buffer] = by_parameter.at(family.parameters.begin()->declaration);
  }
  return variant;
}

WorkloadVariant PrecisionModel::strict(const std::string& options) const {
  WorkloadVariant variant;
  for (const WorkProgram& program : workload.programs)
    variant.programs.push_back(strict_units(program, options));
  return variant;
}

WorkloadVariant PrecisionModel::rewritten(const SiteChoice& choice, std::uint32_t seed,
                                          const TypePlan& plan) const {
  WorkloadVariant variant = recoded(plan, [this](std::size_t p) { return typing({&binary64}, p); });
  for (std::size_t p = 0; p < programs.size(); ++p) {
    const Instrumented& code = programs[p].rewritten;
    std::vector<std::uint32_t>& table =
        variant.tables.emplace_back(1 + words_of_site * code.sites.size());
    table[0] = seed;
    std::vector<unsigned> modes;
    std::string folded;
    for (std::size_t s = 0; s < code.sites.size(); ++s) {
      const unsigned mode = table[1 + words_of_site * s] = choice(p, code.sites[s]);
      modes.push_back(mode);
      if (code.sites[s].is_folded)
        folded += fmt::format("#define {} {:d}\n", macro_of_folded_site(s), is_narrow(mode));
    }
    BuildOptions options = options_of_rewriting(workload.programs[p].source.options);
    std::erase(options.flags, "-cl-single-precision-constant");
    variant.programs.push_back(
        {{macros_of_form(code.sites, modes, {workload.steps.size(), has_many_variants}) + folded +
              code.source,
          options.for_driver() + rewritten_options}});
  }
  return variant;
}

WorkloadVariant PrecisionModel::simulated(const TypePlan& plan,
                                          std::optional<std::uint32_t> seed) const {
  std::vector<Typing> types;
  for (std::size_t p = 0; p < programs.size(); ++p) types.push_back(typing(plan, p));
  WorkloadVariant variant = rewritten(
      [&](std::size_t p, const Site& site) {
        const Format* format = site.storage != no_storage || site.kind == SiteKind::store
                                   ? types[p].of_storage(site.storage)
                                   : types[p].expressions[site.expression];
        if (format == nullptr) format = site.format;
        const bool is_random = seed && format->narrow() && site.kind != SiteKind::constant &&
                               !site.is_folded && !site.is_compensated;
        return is_random ? random_mode(*format) : mode_for(*format, *site.format);
      },
      seed ? *seed | by_value_bit : 0, plan);
  for (auto& [buffer, recoding] : variant.buffers) {
    if (!seed || recoding == nullptr) continue;
    Recoding at_random = *recoding;
    at_random.seed = seed;
    recoding = std::make_shared<Recoding>(at_random);
  }
  return variant;
}

WorkloadVariant PrecisionModel::relaid(const TypePlan& plan) const {
  return recoded(plan, [&](std::size_t p) { return typing(plan, p); });
}

std::string PrecisionModel::why_unpatchable(const TypePlan& plan) const {
  for (std::size_t p = 0; p < programs.size(); ++p) {
    const Dataflow& flow = programs[p].flow;
    const Typing types = typing(plan, p);
    for (const SyntaxNode* node : flow.memory_code) {
      const Format* format = types.of_storage(flow.storage_reached_by(*node));
      const bool is_of_halves = calls_built_in(flow.tree, *node, Effect::converts_plain_halves);
      if (format == nullptr || (format == &binary16) == is_of_halves) continue;
      return is_of_halves ? "each vload_half and vstore_half of that memory must become a plain "
                            "load or store"
                          : "half cannot pass through integers as the code's floats do";
    }
    for (std::size_t s = 0; s < flow.storages.size(); ++s) {
      const Format* format = types.storages[s];
      if (const SyntaxNode* pointer = flow.storages[s].byte_pointer;
          pointer != nullptr && format != nullptr && format != &binary32)
        return fmt::format(
            "the code counts in bytes at {}:{}, and each of its sizes and offsets must change too",
            workload.shown_name(flow.tree.line_of(*pointer).file),
            flow.tree.line_of(*pointer).number);
    }
  }
  return "";
}

WorkloadVariant PrecisionModel::retyped(const TypePlan& plan) const {
  WorkloadVariant variant = relaid(plan);
  variant.link_options = workload.link_options;
  for (std::size_t p = 0; p < programs.size(); ++p) {
    const SyntaxTree& tree = programs[p].flow.tree;
    Edits edits = clprec::retyped(programs[p].flow, typing(plan, p));
    programs[p].flow.drop_other_code(edits);
    programs[p].flow.scale_byte_offsets(elements_of(typing(plan, p), p), edits);
    variant.programs.push_back(
        {{fmt::format("{}\n{}", pragma_for_plan(plan, programs[p].flow),
                      edits.applied_to(tree.expanded.text)),
          BuildOptions{.flags = workload.programs[p].source.options.flags}.for_driver()}});
  }
  return variant;
}

}  // namespace clprec
