foreach(file sweep.cl support.cl reproducer.c.in)
  set(path ${PROJECT_SOURCE_DIR}/kernels/${file})
  get_filename_component(name ${file} NAME_WE)
  string(TOUPPER ${name} name)
  file(READ ${path} ${name}_SOURCE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/kernels/sources.hpp.in generated/kernels/sources.hpp @ONLY)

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
  sweep/call_source.cpp
  sweep/kernel_source.cpp
  sweep/lanes.cpp
  worker/channel.cpp
  worker/fleet.cpp
  worker/protocol.cpp
  worker/supervise.cpp
  worker/worker.cpp)
target_include_directories(clprec_host PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(clprec_host PRIVATE CLPREC_VERSION="${PROJECT_VERSION}")
target_link_libraries(clprec_host PUBLIC clprec_reference Threads::Threads PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(clprec
  cli/main.cpp
  drivers/opencl.cpp
  sweep/launcher.cpp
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
