# Sets `variable` to the text of the files in `directory` that follow.
function(read_sources variable directory)
  set(text "")
  foreach(file ${ARGN})
    file(READ ${PROJECT_SOURCE_DIR}/${directory}/${file} part)
    string(APPEND text "${part}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${directory}/${file})
  endforeach()
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

read_sources(SWEEP_SOURCE kernels sweep.cl)
read_sources(SUPPORT_SOURCE kernels support.cl)
read_sources(FORMULA_SOURCE kernels formula.cl)
read_sources(SUMS_SOURCE kernels sums.cl)
read_sources(SOAK_SOURCE kernels soak.cl)
read_sources(REPRODUCER_SOURCE kernels reproducer.c.in)
read_sources(PRELUDE_SOURCE kernels screen/opencl.cl)
read_sources(OPERATIONS_SOURCE kernels screen/operations.cl)
read_sources(SCREEN_SOURCE kernels screen/bits.cl screen/draw.cl screen/settle.cl screen/real.cl
  screen/algebraic.cl screen/exponential.cl screen/trigonometric.cl screen/special.cl screen/judge.cl)
configure_file(${PROJECT_SOURCE_DIR}/kernels/sources.hpp.in ${GENERATED_DIR}/kernels/sources.hpp @ONLY)

read_sources(STYLE_SOURCE pages style.css)
read_sources(COMMON_SOURCE pages dom.js plot.js)
read_sources(ADVICE_SOURCE pages advice/main.js)
read_sources(REPORT_SOURCE pages report/model.js report/matrix.js report/detail.js report/sections.js report/main.js)
configure_file(${PROJECT_SOURCE_DIR}/pages/sources.hpp.in ${GENERATED_DIR}/pages/sources.hpp @ONLY)

# Everything that makes no OpenCL call.
add_library(clprec_host STATIC
  advise/advice_json.cpp
  advise/advice_summary.cpp
  advise/causes.cpp
  advise/conclusion.cpp
  advise/formula_advice.cpp
  advise/formula_kernel.cpp
  advise/samples.cpp
  advise/sum_advice.cpp
  arrays/array.cpp
  arrays/binary.cpp
  arrays/cells.cpp
  arrays/text.cpp
  cli/advise_command.cpp
  cli/command.cpp
  cli/commands.cpp
  cli/device_commands.cpp
  cli/devices.cpp
  cli/difference_commands.cpp
  cli/eval_command.cpp
  cli/manual.cpp
  cli/options.cpp
  cli/parse.cpp
  cli/plan.cpp
  cli/progress.cpp
  cli/replays.cpp
  cli/run_command.cpp
  cli/saved_commands.cpp
  cli/select.cpp
  cli/skips.cpp
  cli/user_files.cpp
  compare/comparison.cpp
  compare/comparison_output.cpp
  compare/differences.cpp
  drivers/icd.cpp
  kernel/across_devices.cpp
  kernel/arguments.cpp
  kernel/diagnosis.cpp
  kernel/diagnosis_output.cpp
  kernel/race_check.cpp
  kernel/source_text.cpp
  kernel/user_kernel.cpp
  profile/probes.cpp
  profile/profile.cpp
  results/csv.cpp
  results/describe.cpp
  results/diff_summary.cpp
  results/documents.cpp
  results/evaluation.cpp
  results/evaluation_summary.cpp
  results/html.cpp
  results/json.cpp
  results/json_fields.cpp
  results/junit.cpp
  results/listing_summary.cpp
  results/markdown.cpp
  results/mode_summary.cpp
  results/notes_summary.cpp
  results/output_file.cpp
  results/page.cpp
  results/phrases.cpp
  results/profile_summary.cpp
  results/reproducer.cpp
  results/result.cpp
  results/run_summary.cpp
  results/terminal.cpp
  saved/diff.cpp
  saved/diff_cases.cpp
  saved/journal.cpp
  saved/load.cpp
  saved/match.cpp
  saved/merge.cpp
  screen/screen_source.cpp
  soak/soak.cpp
  soak/soak_output.cpp
  sweep/call_source.cpp
  sweep/kernel_source.cpp
  sweep/lanes.cpp
  task/remote.cpp
  worker/channel.cpp
  worker/fleet.cpp
  worker/protocol.cpp
  worker/supervise.cpp
  worker/worker.cpp)
add_dependencies(clprec_host screen_constants)
target_compile_definitions(clprec_host PRIVATE CLPREC_VERSION="${PROJECT_VERSION}")
target_link_libraries(clprec_host PUBLIC clprec_reference Threads::Threads PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(clprec
  cli/main.cpp
  drivers/opencl.cpp
  screen/device_judge.cpp
  screen/device_sweep.cpp
  screen/operations_check.cpp
  sweep/launcher.cpp
  sweep/run_job.cpp
  sweep/search.cpp
  sweep/second_look.cpp
  sweep/session.cpp
  sweep/single_launch.cpp
  sweep/sweep.cpp
  task/task_runner.cpp
  worker/serve.cpp)
set_target_properties(clprec PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(clprec PRIVATE clprec_host OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
# A driver may need a newer libstdc++ than the system's, and finds it only if none is loaded yet.
target_link_options(clprec PRIVATE -static-libstdc++ -static-libgcc)
# Little here is hot, and JSON and option parsing are most of the build time at -O3.
target_compile_options(clprec_host PRIVATE $<$<CONFIG:Release>:-O1>)
# The program writes its own man page and completion.
add_custom_command(TARGET clprec POST_BUILD VERBATIM
  COMMAND clprec --internal-manuals ${GENERATED_DIR}/clprec.1 ${GENERATED_DIR}/clprec.bash)
set_source_files_properties(advise/sum_advice.cpp arrays/binary.cpp arrays/cells.cpp
  compare/differences.cpp task/remote.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
set_source_files_properties(sweep/launcher.cpp PROPERTIES COMPILE_OPTIONS -funroll-loops)
