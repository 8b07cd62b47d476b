#include "host/tools/same_bits/open_ends.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "host/diagnosis/reach.hpp"
#include "host/precision/math_header.hpp"
#include "host/precision/same_bits.hpp"
#include "host/source/tokens.hpp"
#include "host/support/arrays/array.hpp"
#include "host/support/terminal.hpp"
#include "host/trace/hash.hpp"
#include "reference/numbers/counts.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// In the order of the report, from the gravest.
enum class OpenEnd : std::uint8_t {
  unchanged,
  float_atomics,
  other_atomics,
  chosen_group,
  device_source,
  device_choice,
  no_double,
  flushing,
  given_group,
  casts,
  special_values
};

/// Visits the declarations at file scope and the functions that a kernel reaches, without those of
/// the math header.
void visit_own_declarations(const SyntaxTree& tree, const std::string& kernel,
                            const std::function<void(const SyntaxNode&)>& visit) {
  const std::vector<const SyntaxNode*> functions = tree.reached_from({tree.kernel(kernel)});
  for (const SyntaxNode& node : tree.declarations) {
    const bool is_reached = !node.is("FunctionDecl") || std::ranges::contains(functions, &node);
    // A struct without a name is part of the declaration that follows it.
    if (is_reached && !is_from_math_header(node) && !node.name.empty()) visit(node);
  }
}

/// Whether any node of those declarations has the property.
bool has_own_node(const SyntaxTree& tree, const std::string& kernel,
                  const std::function<bool(const SyntaxNode&)>& property) {
  bool has = false;
  visit_own_declarations(tree, kernel, [&](const SyntaxNode& declaration) {
    declaration.visit([&](const SyntaxNode& node) { has = has || property(node); });
  });
  return has;
}

/// The macros that the header tests change no result.
Reach without_header_conditions(const SyntaxTree& tree, Reach reach) {
  if (!has_math_header(tree)) return reach;
  static const Conditions tested(math_header(), IncludedFiles(math_header_name, "", {}));
  for (const std::string& name : tested.names) reach.conditions.erase(name);
  return reach;
}

/// Integer atomics whose results nobody reads leave the same value in any order, unless they swap.
std::set<const SyntaxNode*> atomics_without_order(const SyntaxTree& tree,
                                                  const std::string& kernel) {
  std::set<const SyntaxNode*> calls;
  visit_reached(tree, kernel, [&](const SyntaxNode& node) {
    const bool has_body = node.is("IfStmt") || node.is("ForStmt") || node.is("WhileStmt");
    for (const SyntaxNode& child : node.children) {
      const bool is_statement =
          node.is("CompoundStmt") || (has_body && &child == &node.children.back());
      if (is_statement && calls_built_in(tree, child, Effect::atomic) && !child.type->is_real() &&
          !calls_built_in(tree, child, Effect::exchanges))
        calls.insert(&child);
    }
  });
  return calls;
}

/// Atomics are left out, since the report has their order apart.
bool uses_its_group(Reach reach) {
  std::erase_if(reach.built_ins,
                [](const std::string& name) { return has_effect(name, Effect::atomic); });
  return reach.knows_its_group();
}

/// A compiler's log is cut to the words of its first error.
std::string without_log(std::string_view problem) {
  const std::string_view start = trimmed(problem.substr(0, problem.find('\n')));
  const std::size_t error = problem.find("error: ");
  if (error == std::string_view::npos) return std::string(start);
  const std::string_view words = problem.substr(error, problem.find('\n', error) - error);
  return fmt::format("{} ({})", start.substr(0, start.find(':')),
                     trimmed(words.substr(words.rfind(": ") + 2)));
}

class OpenEnds {
 public:
  explicit OpenEnds(const SwapServer& server) : server_(server) {}

  void add(const SwapNotice& notice) {
    if (!notice.problem.empty()) {
      unchanged_.insert(notice.kernel);
      return note(OpenEnd::unchanged, "Ran unchanged, since " + without_log(notice.problem),
                  notice.kernel);
    }
    const SyntaxTree& tree = *server_.program(notice.key).tree;
    const auto [known, is_new] = reaches_.try_emplace({notice.key, notice.kernel});
    Reach& reach = known->second;
    if (is_new) {
      reach = without_header_conditions(tree, reach_of(tree, notice.kernel));
      changed_.insert(notice.kernel);
      look_at_code(notice, tree, reach);
    }
    if (!uses_its_group(reach)) return;
    const std::string size = shape_text(notice.local);
    parts_.insert(notice.kernel + " " + size);
    if (notice.local.empty()) {
      note(OpenEnd::chosen_group, "Depends on its work-group, whose size the driver chose",
           notice.kernel);
    } else {
      note(OpenEnd::given_group, "May depend on its work-group's size, which the program must keep",
           fmt::format("{} ({})", notice.kernel, size));
    }
  }

  std::string text() const {
    if (changed_.empty() && unchanged_.empty())
      return wrapped(
          "clprec: no kernel was seen, so nothing was changed. The program launched none, reached "
          "its driver without an ICD loader, or brings an old loader of its own, for which it "
          "needs "
          "--icd.");
    std::string text = wrapped(
        changed_.empty()
            ? "clprec: no kernel could be changed."
            : fmt::format(
                  "clprec: {} with the arithmetic that every device shares{}. The fingerprint of "
                  "their code and work-groups is {:08x}. If another device gives another one, the "
                  "program "
                  "chose other kernels or work-groups there.",
                  counted(changed_.size(), "kernel", "ran", "ran"),
                  unchanged_.empty() ? "" : fmt::format(", and {} did not", unchanged_.size()),
                  short_hash(fmt::format("{}", fmt::join(parts_, "\n"))) >> 32));
    text += "What can still differ:\n";
    for (const auto& [end, kernels] : found_) {
      text += wrapped(fmt::format("- {}: {}.", end.second,
                                  fmt::join(at_most({kernels.begin(), kernels.end()}, 6), ", ")),
                      "  ");
    }
    return text +
           wrapped("- The host's own arithmetic and math library, and the bits of a NaN.", "  ");
  }

 private:
  void note(OpenEnd end, const std::string& text, const std::string& kernel) {
    found_[{end, text}].insert(kernel);
  }

  void look_at_code(const SwapNotice& notice, const SyntaxTree& tree, const Reach& reach) {
    const std::string& kernel = notice.kernel;
    const std::vector<const SyntaxNode*> functions = tree.reached_from({tree.kernel(kernel)});
    visit_own_declarations(tree, kernel, [&](const SyntaxNode& node) {
      parts_.insert(fmt::format("{}", fmt::join(preprocessed_tokens(tree.text_of(node)), " ")));
    });
    look_at_atomics(tree, kernel, reach);
    if (const std::string macro = reach.condition_on_device(); !macro.empty())
      note(OpenEnd::device_source, "Its source may depend on the device, since it tests " + macro,
           kernel);
    for (const std::string& name : reach.built_ins) {
      const bool has_own_order =
          has_effect(name, Effect::open_order) && !has_effect(name, Effect::atomic);
      // The built-ins behind INFINITY and NAN only hand on a constant.
      const bool is_vendors =
          has_effect(name, Effect::vendor_specific) && !has_effect(name, Effect::hands_on);
      if (has_own_order || is_vendors || has_effect(name, Effect::open_results))
        note(OpenEnd::device_choice,
             fmt::format("Calls {}, which each device does in its own way", name), kernel);
      if (name.starts_with("read_imagef") || name.starts_with("write_imagef") ||
          name.ends_with("_imageh"))
        note(OpenEnd::device_choice,
             "Uses images, which each device filters and converts in its own way", kernel);
    }
    for (const InexactSite& site : inexact_sites(tree, functions)) {
      if (site.replacement.empty())
        note(OpenEnd::device_choice,
             fmt::format("Calls {} in half, which is not replaced", site.name), kernel);
    }
    if (reach.has_assembly) note(OpenEnd::device_choice, "Has assembly", kernel);
    if (reach.uses(binary16))
      note(OpenEnd::device_choice,
           "Uses half, which a compiler may hold in float between operations", kernel);
    if (!server_.device(notice.key).has_double && has_double_constant(tree, kernel))
      note(OpenEnd::no_double,
           "Has a constant without the suffix f, which is a double on other devices", kernel);
    if (!server_.device(notice.key).keeps_subnormal_floats && reach.uses(binary32))
      note(OpenEnd::flushing, "Its operators take subnormal floats for zero on this device",
           kernel);
    if (has_open_cast(tree, kernel))
      note(OpenEnd::casts, "Casts to an integer, whose result is open for a value out of its range",
           kernel);
    if (reach.has(Effect::open_special_values))
      note(OpenEnd::special_values,
           "Calls min, max or the like, for which a NaN and the sign of a zero are open", kernel);
  }

  void look_at_atomics(const SyntaxTree& tree, const std::string& kernel, const Reach& reach) {
    const std::set<const SyntaxNode*> harmless = atomics_without_order(tree, kernel);
    const bool has_reals = reach.uses(binary32) || reach.uses(binary64);
    const auto look_at = [&](const SyntaxNode& node) {
      if (!calls_built_in(tree, node, Effect::atomic) || harmless.contains(&node)) return;
      if (node.type->is_real() || (has_reals && calls_built_in(tree, node, Effect::exchanges))) {
        note(OpenEnd::float_atomics, "May sum floating-point numbers with atomics, in any order",
             kernel);
      } else {
        note(OpenEnd::other_atomics, "Uses the results of atomics, which run in any order", kernel);
      }
    };
    visit_own_declarations(tree, kernel, [&](const SyntaxNode& node) { node.visit(look_at); });
  }

  static bool has_double_constant(const SyntaxTree& tree, const std::string& kernel) {
    return has_own_node(tree, kernel, [&tree](const SyntaxNode& node) {
      return node.is("FloatingLiteral") && !node.is_in_macro &&
             std::isalpha(static_cast<unsigned char>(tree.text_of(node).back())) == 0;
    });
  }

  static bool has_open_cast(const SyntaxTree& tree, const std::string& kernel) {
    return has_own_node(tree, kernel, [&tree](const SyntaxNode& node) {
      const bool converts =
          node.op == "FloatingToIntegral" || calls_built_in(tree, node, Effect::open_out_of_range);
      return converts && node.children.back().type->is_real() &&
             !node.children.back().bare().is("FloatingLiteral");
    });
  }

  const SwapServer& server_;
  std::map<std::pair<std::uint64_t, std::string>, Reach> reaches_;
  std::set<std::string> changed_;
  std::set<std::string> unchanged_;
  /// For each kind and wording, the kernels.
  std::map<std::pair<OpenEnd, std::string>, std::set<std::string>> found_;
  /// What the fingerprint is made of.
  std::set<std::string> parts_;
};

}  // namespace

std::string open_ends_text(const SwapServer& server, const std::vector<SwapNotice>& notices) {
  OpenEnds ends(server);
  for (const SwapNotice& notice : notices) ends.add(notice);
  return ends.text();
}

}  // namespace clprec
