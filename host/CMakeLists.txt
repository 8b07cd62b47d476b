# Sets `variable` to the text of the files in kernels/ that follow.
function(read_kernels variable)
  set(text "")
  foreach(file ${ARGN})
    file(READ ${PROJECT_SOURCE_DIR}/kernels/${file} part)
    string(APPEND text "${part}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/${file})
  endforeach()
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

read_kernels(SWEEP_SOURCE sweep.cl)
read_kernels(SUPPORT_SOURCE support.cl)
read_kernels(REPRODUCER_SOURCE reproducer.c.in)
read_kernels(PRELUDE_SOURCE screen/opencl.cl)
read_kernels(OPERATIONS_SOURCE screen/operations.cl)
read_kernels(SCREEN_SOURCE screen/bits.cl screen/draw.cl screen/settle.cl screen/real.cl
  screen/algebraic.cl screen/exponential.cl screen/trigonometric.cl screen/special.cl screen/judge.cl)
configure_file(${PROJECT_SOURCE_DIR}/kernels/sources.hpp.in ${GENERATED_DIR}/kernels/sources.hpp @ONLY)

# Everything that makes no OpenCL call.
add_library(clprec_host STATIC
  cli/choices.cpp
  cli/commands.cpp
  cli/options.cpp
  cli/plan.cpp
  cli/progress.cpp
  cli/saved_run.cpp
  cli/select.cpp
  cli/user_files.cpp
  drivers/icd.cpp
  profile/probes.cpp
  profile/profile.cpp
  results/describe.cpp
  results/evaluation.cpp
  results/evaluation_summary.cpp
  results/json.cpp
  results/listing_summary.cpp
  results/mode_summary.cpp
  results/notes_summary.cpp
  results/output_file.cpp
  results/profile_summary.cpp
  results/reproducer.cpp
  results/result.cpp
  results/run_summary.cpp
  results/terminal.cpp
  screen/screen_source.cpp
  sweep/call_source.cpp
  sweep/kernel_source.cpp
  sweep/lanes.cpp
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
  sweep/session.cpp
  sweep/single_launch.cpp
  sweep/sweep.cpp
  worker/serve.cpp)
set_target_properties(clprec PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(clprec PRIVATE clprec_host OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
# A driver may need a newer libstdc++ than the system's, and finds it only if none is loaded yet.
target_link_options(clprec PRIVATE -static-libstdc++ -static-libgcc)
# Nothing here is hot, and JSON and option parsing are most of the build time at -O3.
target_compile_options(clprec_host PRIVATE $<$<CONFIG:Release>:-O1>)
