#include "host/cli/manual.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/cli/commands.hpp"

namespace clprec {
namespace {

/// One line of roff that shows `text` as it is.
std::string roff(std::string_view text) {
  const std::map<char, std::string> escapes{
      {'-', "\\-"}, {'\\', "\\e"}, {'\'', "\\(aq"}, {'^', "\\(ha"}};
  std::string out = "\\&";
  for (const char c : text) out += escapes.contains(c) ? escapes.at(c) : std::string(1, c);
  return out;
}

std::string synopsis(const Command& command) {
  std::string line = fmt::format("\\fBclprec{}{}\\fR [\\fIOPTION\\fR]...",
                                 command.name.empty() ? "" : " ", command.name);
  for (const auto& option : command.options) {
    if (option->is_positional())
      line += fmt::format(" \\fI{}\\fR{}", option->name, option->repeats ? "..." : "");
  }
  return line + "\n.br\n";
}

std::string section(const Command& command) {
  std::string text = fmt::format(".SS \"clprec {}\"\n{}\n", command.name, roff(command.help));
  for (const auto& option : command.options) {
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option->name),
                        roff(option->is_positional() ? "" : option->value), roff(option->help));
  }
  text += ".PP\n.EX\n";
  for (const std::string& example : command.examples) text += roff(example) + "\n";
  return text + ".EE\n";
}

}  // namespace

std::string man_page() {
  std::string synopses;
  std::string sections;
  for (const Command& command : make_commands()) {
    synopses += synopsis(command);
    sections += section(command);
  }
  return fmt::format(R"(.TH CLPREC 1 "" "clprec {}" "User Commands"
.SH NAME
clprec \- measure the floating-point error of OpenCL devices
.SH SYNOPSIS
{}.SH DESCRIPTION
Without a command, clprec tests every function, type and width on every device.
Every command takes \fB\-\-help\fR, and \fBclprec \-\-version\fR shows the version.
{}.SH "EXIT STATUS"
{}
.SH ENVIRONMENT
.TP
\fBOCL_ICD_VENDORS\fR, \fBOPENCL_VENDOR_PATH\fR, \fBOCL_ICD_FILENAMES\fR
Where drivers are looked for, as by the ICD loaders.
.TP
\fBCLPREC_CACHE\fR
The folder in which verdicts are kept between runs, by default \fI~/.cache/clprec\fR or \fIclprec\fR in \fBXDG_CACHE_HOME\fR.
If it is empty, none are kept.
.TP
\fBTMPDIR\fR
Where a run without \fB\-\-json\fR or \fB\-\-resume\fR keeps its finished cases until it ends.
.SH "SEE ALSO"
The manual and the JSON Schema, in \fIshare/doc/clprec\fR under the installation's prefix.
)",
                     CLPREC_VERSION, synopses, sections, roff(exit_status_help));
}

std::string bash_completion() {
  std::vector<std::string> names;
  std::string values;
  std::string flags;
  for (const Command& command : make_commands()) {
    if (!command.name.empty()) names.push_back(command.name);
    std::string options = command.name.empty() ? "--help --version" : "--help";
    std::vector<std::string> positional;
    for (const auto& option : command.options) {
      if (option->is_positional()) {
        positional.append_range(option->facts.choices);
        continue;
      }
      options += " " + option->name;
      if (!option->value.empty()) {
        values += fmt::format("    '{} {}') words='{}' ;;\n", command.name, option->name,
                              fmt::join(option->facts.choices, " "));
      }
    }
    flags += fmt::format("    '{}') flags='{}' words='{}' ;;\n", command.name, options,
                         fmt::join(positional, " "));
  }
  return fmt::format(R"sh(# shellcheck shell=bash
# Bash completion for clprec. Where it offers nothing, bash offers file names.
_clprec() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} commands='{}' command='' flags words word head=''
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ -z $command && " $commands " == *" $word "* ]] && command=$word
  done
  case $command in
{}  esac
  [[ -z $command ]] && words=$commands
  [[ $current == -* ]] && words=$flags
  case "$command ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}  esac
  [[ $current == *,* ]] && head=${{current%,*}},
  mapfile -t COMPREPLY < <(compgen -P "$head" -W "$words" -- "${{current##*,}}")
}}
complete -o default -F _clprec clprec
)sh",
                     fmt::join(names, " "), flags, values);
}

}  // namespace clprec
