#include "host/diagnosis/uninitialised.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/diagnosis/liberties.hpp"
#include "host/precision/dataflow.hpp"
#include "host/source/edits.hpp"
#include "host/workload/replay.hpp"

namespace clprec {
namespace {

/// A maximum hides a low value, and a minimum a high one, so there is a filling of each sign.
constexpr std::array<int, 2> fillings{poison_byte, poison_byte - 128};

/// A variable without an initialiser, or a kernel's parameter for local memory.
struct UnsetVariable {
  const SyntaxNode* declaration;
  /// The statement that declares it in a block. Null for a parameter, or in the head of a loop.
  const SyntaxNode* statement = nullptr;
  /// For a parameter, the size of its memory.
  std::size_t bytes = 0;
};

void add_unset_variables(const SyntaxNode& parent, std::vector<UnsetVariable>& variables) {
  for (const SyntaxNode* statement : parent.all("DeclStmt")) {
    for (const SyntaxNode* variable : statement->all("VarDecl")) {
      const SourceType::Form form = variable->type->item().form;
      if (variable->is_defined || is_constant_variable(*variable) ||
          (form != SourceType::Form::number && form != SourceType::Form::record))
        continue;
      if (parent.is("CompoundStmt")) {
        variables.push_back({variable, statement});
      } else if (variable->type->form == SourceType::Form::number) {
        variables.push_back({variable});
      }
    }
  }
}

std::vector<UnsetVariable> unset_variables(const UserKernel& kernel, const Sizes& local) {
  std::vector<UnsetVariable> variables;
  const auto parameters = kernel.tree->kernel(kernel.name)->all("ParmVarDecl");
  for (std::size_t a = 0; a < kernel.arguments.size(); ++a) {
    if (kernel.arguments[a].role == KernelArgument::Role::local && !parameters.at(a)->name.empty())
      variables.push_back(
          {parameters[a], nullptr, kernel.arguments[a].count.among(product_of(local), 1)});
  }
  visit_reached(*kernel.tree, kernel.name,
                [&variables](const SyntaxNode& node) { add_unset_variables(node, variables); });
  return variables;
}

/// Statements in which one work-item fills local memory, and the others wait.
std::string local_filling(const std::string& address, const std::string& bytes, int filling) {
  return fmt::format(
      " if (get_local_id(0) + get_local_id(1) + get_local_id(2) == 0)"
      " for (size_t clprec_at = 0; clprec_at < {}; ++clprec_at)"
      " ((__local char*){})[clprec_at] = {};"
      " barrier(CLK_LOCAL_MEM_FENCE); ",
      bytes, address, filling);
}

/// Where the first statement of `body` begins that some work-items may not get past.
std::size_t first_exit_of(const SyntaxNode& body) {
  for (const SyntaxNode& statement : body.children) {
    bool leaves = false;
    statement.visit([&leaves](const SyntaxNode& node) {
      leaves = leaves || node.is("ReturnStmt") || node.is("GotoStmt");
    });
    if (leaves) return statement.begin;
  }
  return body.end;
}

class FillingExperiment {
 public:
  FillingExperiment(const UserKernel& kernel, const Target& target, const Sizes& local,
                    const Observations& seen)
      : kernel_(kernel),
        target_(target),
        local_(local),
        seen_(seen),
        body_(*kernel.tree->kernel(kernel.name)->child("CompoundStmt")),
        variables_(unset_variables(kernel, local)) {}

  std::optional<DifferenceCause> find() const {
    const auto changes = [this](const KernelRun& plain, int filling) {
      return !change_from(plain, filling, variables_.size()).empty();
    };
    if (variables_.empty() ||
        std::ranges::none_of(fillings, [&](int filling) { return changes(seen_.base, filling); }))
      return std::nullopt;
    // The added code may change how the compiler rounds, so only filled kernels are compared.
    const KernelRun zeroed = run(0, 0);
    for (const int filling : fillings) {
      // A rare race could give one difference, so it must follow the filling in two more runs.
      if (changes(zeroed, filling) && !changes(zeroed, 0) && changes(zeroed, filling))
        return blame_variable(zeroed, filling);
    }
    return std::nullopt;
  }

 private:
  void fill(const UnsetVariable& variable, int filling, Edits& edits) const {
    const SyntaxNode& node = *variable.declaration;
    const SourceType& type = *node.type;
    if (variable.bytes != 0)
      return edits.insert(body_.begin + 1,
                          local_filling(node.name, std::to_string(variable.bytes), filling));
    if (variable.statement == nullptr) return edits.insert(node.end, fmt::format(" = {}", filling));
    const std::string size = fmt::format("sizeof({})", node.name);
    if (type.item().space != "__local")
      return edits.insert(variable.statement->end,
                          fmt::format(" for (size_t clprec_at = 0; clprec_at < {}; ++clprec_at)"
                                      " ((__private char*)&{})[clprec_at] = {}; ",
                                      size, node.name, filling));
    // Every work-item must reach the barrier, so a declaration after a return moves before it.
    const std::size_t place = std::min(first_exit_of(body_), variable.statement->end);
    if (place != variable.statement->end && &node == variable.statement->all("VarDecl").front()) {
      edits.insert(place, std::string(kernel_.tree->text_of(*variable.statement)));
      edits.replace(variable.statement->begin, variable.statement->end, "");
    }
    edits.insert(place, local_filling("&" + node.name, size, filling));
  }

  /// Runs the kernel with `filling` in the first `count` variables, and zeros in the others.
  KernelRun run(int filling, std::size_t count) const {
    Edits edits;
    for (std::size_t v = 0; v < variables_.size(); ++v)
      fill(variables_[v], v < count ? filling : 0, edits);
    UserKernel filled = kernel_;
    filled.expanded = edits.applied_to(kernel_.tree->expanded.text);
    return filled.run(target_, {local_});
  }

  /// A clause that says how that run differs from `plain`. Empty if it does not.
  std::string change_from(const KernelRun& plain, int filling, std::size_t count) const {
    try {
      RunDifference found = difference_between(run(filling, count), plain).beyond(seen_.noise);
      std::erase_if(found.outputs, [this](const OutputDifference& output) {
        return may_be_padding(kernel_, output);
      });
      return found.differs() ? found.text() : "";
    } catch (const KernelFailure&) {
      return "the launch fails";
    }
  }

  /// Finds by bisection the first variable whose filling changes the results.
  DifferenceCause blame_variable(const KernelRun& zeroed, int filling) const {
    std::size_t harmless = 0;
    std::size_t harmful = variables_.size();
    while (harmful - harmless > 1) {
      const std::size_t count = (harmless + harmful) / 2;
      (change_from(zeroed, filling, count).empty() ? harmless : harmful) = count;
    }
    const SyntaxNode& variable = *variables_[harmless].declaration;
    const SourceLine& line = kernel_.tree->expanded.line_at(variable.name_begin);
    return {.kind = CauseKind::nondeterminism,
            .device = "",
            .evidence = fmt::format(
                "The kernel reads uninitialised memory: {}, declared on line {} of {}. When that "
                "starts with other bytes, {}.",
                variable.name, line.number, line.file, change_from(zeroed, filling, harmful)),
            .change = advice_to_initialise,
            .fails = true,
            .bars_tolerance = true};
  }

  const UserKernel& kernel_;
  const Target& target_;
  const Sizes& local_;
  const Observations& seen_;
  const SyntaxNode& body_;
  std::vector<UnsetVariable> variables_;
};

}  // namespace

std::optional<DifferenceCause> find_uninitialised(const UserKernel& kernel, const Target& target,
                                                  const Sizes& local, const Observations& seen) {
  return FillingExperiment(kernel, target, local, seen).find();
}

}  // namespace clprec
