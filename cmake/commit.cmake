# Run at each build, as cmake -D SOURCE=FOLDER -D OUTPUT=FILE -P commit.cmake. Writes the commit
# that `clprec --version` shows into a C++ file, which it leaves alone if the commit is the same.

# `git archive` puts the commit in place of this text; see .gitattributes.
set(commit "$Format:%h$")
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git rev-parse --short HEAD WORKING_DIRECTORY ${SOURCE}
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit MATCHES "^[0-9a-f]+$")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "host/cli/commit.hpp"
const char* const clprec::source_commit = "@commit@";
]])
