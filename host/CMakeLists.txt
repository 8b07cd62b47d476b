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
read_sources(ROUNDING_SOURCE kernels rounding.cl)
read_sources(RANDOM_STATE_SOURCE kernels random_state.cl)
read_sources(RANDOM_ROUNDING_SOURCE kernels random_rounding.cl)
read_sources(CASTS_SOURCE kernels casts.cl)
read_sources(REPRODUCER_SOURCE kernels reproducer.c.in)
read_sources(C_REPRODUCER_SOURCE kernels reproducer_of_library.c.in)
read_sources(CUDA_REPRODUCER_SOURCE kernels reproducer.cu.in)
read_sources(OPENCL_IN_CUDA_SOURCE kernels opencl_in_cuda.cu)
read_sources(CUDA_SUPPORT_SOURCE kernels cuda_support.cl)
read_sources(PRELUDE_SOURCE kernels screen/opencl.cl)
read_sources(OPERATIONS_SOURCE kernels screen/operations.cl)
set(estimates math/real.cl math/roots.cl math/exponential.cl math/trigonometric.cl math/special.cl)
read_sources(SCREEN_SOURCE kernels math/doubles.cl math/common.cl screen/bits.cl screen/bounds.cl
  screen/columns.cl screen/draw.cl screen/settle.cl math/pairs.cl ${estimates} math/algebraic.cl
  math/probability.cl math/bessel.cl)
read_sources(FULL_VERDICT_SOURCE kernels screen/full_rules.cl screen/expectations.cl
  screen/geometric.cl screen/full_verdict.cl)
read_sources(MAKE_INPUTS_SOURCE kernels screen/make_inputs.cl)
read_sources(FOLLOW_CURVES_SOURCE kernels screen/curves.cl screen/follow_curves.cl)
read_sources(JUDGE_SOURCE kernels screen/judge.cl)
configure_file(${PROJECT_SOURCE_DIR}/kernels/sources.hpp.in ${GENERATED_DIR}/kernels/sources.hpp @ONLY)

read_sources(LICENCE_TEXT . LICENSE)
read_sources(ESTIMATES_SOURCE kernels ${estimates})
foreach(part doubles floats common pairs integers)
  read_sources(${part}_SOURCE kernels/math ${part}.cl)
endforeach()
foreach(part manual languages unfused rounding vectors functions formulas sums)
  read_sources(${part}_SOURCE kernels/math/header ${part}.cl)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/kernels/math/sources.hpp.in ${GENERATED_DIR}/kernels/math/sources.hpp @ONLY)

read_sources(STYLE_SOURCE pages style.css)
read_sources(COMMON_SOURCE pages dom.js plot.js devices.js)
read_sources(ADVICE_SOURCE pages advice/main.js)
read_sources(PRECISION_SOURCE pages ranking/source.js precision/patch.js precision/growth.js precision/main.js)
read_sources(DIGITS_SOURCE pages ranking/source.js digits/main.js)
read_sources(REPORT_SOURCE pages report/model.js report/address.js report/matrix.js report/plots.js
  report/witnesses.js report/detail.js report/faults.js report/overview.js report/changes.js
  report/sections.js report/main.js)
configure_file(${PROJECT_SOURCE_DIR}/pages/sources.cpp.in ${GENERATED_DIR}/pages/sources.cpp @ONLY)
add_library(clprec_pages STATIC ${GENERATED_DIR}/pages/sources.cpp)

# From the top down, since Ninja starts them in this order, and the large ones must not come last.
add_layer(cli OPTIMISE g USES worker tools WITHOUT cli/main.cpp)
add_layer(tools COMPILED_WITH cli USES diagnosis recording)
add_layer(diagnosis COMPILED_WITH cli USES precision)
add_layer(precision COMPILED_WITH cli USES workload measure)
add_layer(workload COMPILED_WITH cli USES runner source)
add_layer(measure OPTIMISE 3 USES source)
add_layer(recording COMPILED_WITH cli USES runner)
add_layer(interposer MODULE OPTIMISE g USES trace os includes)
add_layer(source COMPILED_WITH cli USES support standards)
add_layer(runner OPTIMISE g USES report)
add_layer(report COMPILED_WITH runner USES model)
add_layer(worker OPTIMISE 1 USES backends)
add_layer(backends COMPILED_WITH worker USES model)
add_layer(model COMPILED_WITH runner USES support trace check formula fuzz)
add_layer(trace OPTIMISE 2)
add_layer(support OPTIMISE 2 USES numbers os includes)
add_layer(includes OPTIMISE g)
add_layer(os OPTIMISE g)

add_dependencies(clprec_model screen_constants)
target_compile_definitions(clprec_model INTERFACE CLPREC_VERSION="${PROJECT_VERSION}")
target_link_libraries(clprec_os PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(clprec_support SYSTEM PRIVATE ${DTL_INCLUDE_DIR})
# A template of dtl 1.20 has an error. Nothing calls it, so these options keep it from being checked.
target_compile_options(clprec_support PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-template-body>
  "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20>")
target_link_libraries(clprec_support PUBLIC Threads::Threads PRIVATE PkgConfig::MINIZIP ZLIB::ZLIB)
target_link_libraries(clprec_model INTERFACE nlohmann_json::nlohmann_json ${SPIRV_TOOLS_LIBRARY})
target_include_directories(clprec_model SYSTEM INTERFACE ${SPIRV_TOOLS_INCLUDE_DIR})
target_include_directories(clprec_trace SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS} PUBLIC ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(clprec_report INTERFACE clprec_pages)
target_link_libraries(clprec_worker PRIVATE OpenCL::OpenCL)
target_link_libraries(clprec_cli PRIVATE CLI11::CLI11)

# The commit has a library of its own, so that a new commit compiles one tiny file.
add_custom_target(find_commit BYPRODUCTS ${GENERATED_DIR}/commit.cpp VERBATIM
  COMMAND ${CMAKE_COMMAND} -D SOURCE=${PROJECT_SOURCE_DIR} -D OUTPUT=${GENERATED_DIR}/commit.cpp
    -P ${PROJECT_SOURCE_DIR}/cmake/commit.cmake)
add_library(clprec_commit STATIC ${GENERATED_DIR}/commit.cpp)
add_dependencies(clprec_commit find_commit)
# As an interface, it does not hold up the start of the largest file.
target_link_libraries(clprec_cli INTERFACE clprec_commit)

# The recorder is loaded into other people's programs, so it brings no library and shows only its entries.
target_include_directories(clprec_interposer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
set_target_properties(clprec_os clprec_includes clprec_trace PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_options(clprec_interposer PRIVATE LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/interposer/exports.map)
set_target_properties(clprec_interposer PROPERTIES OUTPUT_NAME clprec_record
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# These hold loops over millions of values.
compile_apart(worker/launcher.cpp -O3 -funroll-loops)
compile_apart("tools/advise/host_sum.cpp;source/packing.cpp;backends/opencl/digest.cpp" -O2)

add_executable(clprec cli/main.cpp)
optimise(clprec g)
set_target_properties(clprec PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(clprec PRIVATE clprec_cli)
add_dependencies(clprec clprec_interposer)
# The program writes its own man page and completion, and the math header.
add_custom_command(TARGET clprec POST_BUILD VERBATIM
  COMMAND clprec --internal-manuals ${GENERATED_DIR}/clprec.1 ${GENERATED_DIR}/clprec.bash
  COMMAND clprec same-bits --header ${GENERATED_DIR}/clprec_math.h)
