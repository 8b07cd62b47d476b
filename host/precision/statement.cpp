#include "host/precision/statement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"

namespace clprec {

std::string joined_lines(std::string_view text, std::size_t first, std::size_t last) {
  constexpr std::size_t most_further_lines = 40;
  for (std::size_t number = 1; number < first; ++number) take_line(text);
  std::string joined;
  std::ptrdiff_t open = 0;
  for (std::size_t number = first; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    const std::string_view code = line.substr(0, line.find("//"));
    open += std::count(code.begin(), code.end(), '(') - std::count(code.begin(), code.end(), ')');
    const bool ends = number >= last && (open <= 0 || number - last >= most_further_lines);
    const std::string_view part = trimmed(ends ? line : code);
    if (part.starts_with('#') && !ends) continue;
    if (!joined.empty() && !part.empty()) joined += ' ';
    joined += part;
    if (ends) break;
  }
  return joined;
}

std::string short_place(const SourceLine& line) {
  return fmt::format("{}:{}", std::filesystem::path(line.file).filename().string(), line.number);
}

std::string Statement::place() const {
  std::string own = fmt::format("{}, in {}", short_place(line), function);
  // No kernel calls a constant at file scope.
  if (kernels.empty() || kernels == std::vector{function}) return own;
  return fmt::format("{}, called by {}", own, fmt::join(at_most(kernels, 3), ", "));
}

Statement statement_of(const PrecisionModel& model, const Site& site) {
  Statement statement{
      {model.workload.shown_name(site.line.file), site.line.number}, "", "", site.function->name};
  std::size_t last = site.line.number;
  std::vector<std::pair<const Site*, std::string_view>> operations;
  for (const PrecisionModel::Program& program : model.programs) {
    // Several programs may include the statement's file.
    std::set<const SyntaxNode*> holders;
    for (const Site& other : program.rewritten.sites) {
      if (other.place() != site.place()) continue;
      const SourceLine& end = program.flow.tree.expanded.line_at(other.statement->end - 1);
      if (end.file == site.line.file) last = std::max(last, end.number);
      if (!other.name.empty())
        operations.emplace_back(&other, program.flow.tree.text_of(*other.statement));
      holders.insert(other.function);
      if (site.column != 0)
        statement.text = joined_lines(program.flow.tree.text_of(*other.statement), 1, SIZE_MAX);
    }
    for (const SyntaxNode* kernel : program.kernels) {
      if (holders.empty() || std::ranges::contains(statement.kernels, kernel->name)) continue;
      const std::vector<const SyntaxNode*> reached = program.flow.tree.reached_from({kernel});
      if (std::any_of(reached.begin(), reached.end(),
                      [&](const SyntaxNode* f) { return holders.contains(f); }))
        statement.kernels.push_back(kernel->name);
    }
  }
  if (site.column != 0) return statement;
  statement.text = joined_lines(model.workload.text_of(site.line.file), site.line.number, last);
  for (const auto& [other, expanded] : operations) {
    if (statement.text.contains(other->name)) continue;
    statement.expansion = joined_lines(expanded, 1, SIZE_MAX);
    break;
  }
  return statement;
}

}  // namespace clprec
