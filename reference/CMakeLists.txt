add_layer(numbers OPTIMISE 3 WITHOUT numbers/fmt_library.cpp)
add_layer(spec OPTIMISE 3 USES numbers)
add_layer(inputs OPTIMISE 2 USES spec)
add_layer(screen OPTIMISE 3 USES spec
  WITHOUT screen/estimators.cpp screen/make_constants.cpp screen/sleef_loops.cpp)
add_layer(catalogue OPTIMISE 3 USES inputs screen)
add_layer(spirv OPTIMISE 1 USES numbers)
add_layer(standards OPTIMISE 3 USES catalogue spirv)
add_layer(check OPTIMISE 3 USES inputs screen)
add_layer(formula OPTIMISE 1 USES standards)
add_layer(fuzz OPTIMISE 1 USES standards)

# The shared fmt would bring the system's libstdc++ into the worker: see ../CMakeLists.txt. Its
# headers alone work with any version, but are compiled again for every library.
if(fmt_VERSION VERSION_GREATER_EQUAL 9 AND fmt_VERSION VERSION_LESS 11)
  add_library(static_fmt STATIC numbers/fmt_library.cpp)
  optimise(static_fmt 1)
  target_include_directories(static_fmt SYSTEM PUBLIC
    $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  add_library(static_fmt ALIAS fmt::fmt-header-only)
endif()

target_link_libraries(clprec_numbers PUBLIC PkgConfig::MPFR static_fmt)
target_link_libraries(clprec_screen PUBLIC PkgConfig::SLEEF)
target_link_libraries(clprec_formula PRIVATE Boost::headers)

# Their hot loops have so few instructions that the loop itself is much of the cost.
compile_apart("inputs/counting.cpp;screen/progression.cpp" -O3 -funroll-loops)
target_compile_options(clprec_check PRIVATE $<$<CONFIG:Release>:-funroll-loops>)
compile_apart(inputs/input_set.cpp -O3)

add_executable(make_constants screen/make_constants.cpp)
optimise(make_constants 0)
target_link_libraries(make_constants PRIVATE PkgConfig::MPFR static_fmt)
set(constants ${GENERATED_DIR}/kernels/math/constants)
set(constant_files ${constants}.cl ${constants}.inc ${constants}_in_integers.inc)
file(MAKE_DIRECTORY ${GENERATED_DIR}/kernels/math)
add_custom_command(OUTPUT ${constant_files}
  COMMAND make_constants ${constant_files} DEPENDS make_constants)
add_custom_target(screen_constants DEPENDS ${constant_files})

# Lists the ESTIMATE(name) and EXPECT(name) definitions of kernels/math and kernels/screen, for
# screen/estimator_ids.hpp and the tests.
file(GLOB screen_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/math/*.cl
  ${PROJECT_SOURCE_DIR}/kernels/screen/*.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${screen_sources})
set(lists "")
foreach(macro ESTIMATE EXPECT)
  set(names "")
  foreach(source ${screen_sources})
    file(READ ${source} text)
    string(REGEX MATCHALL "\n${macro}\\([a-z0-9_]+\\)" definitions "${text}")
    string(APPEND names ${definitions})
  endforeach()
  string(REPLACE "\n${macro}" " X" names "${names}")
  string(APPEND lists "#define CLPREC_${macro}S(X)${names}\n")
endforeach()
file(CONFIGURE OUTPUT ${GENERATED_DIR}/kernels/screen/estimates.inc CONTENT "${lists}")

# Compiles `sources` for one instruction set, with the options that follow.
function(add_for_isa isa sources)
  add_library(screen_${isa} OBJECT ${sources})
  add_dependencies(screen_${isa} screen_constants)
  target_compile_definitions(screen_${isa} PRIVATE CLPREC_ISA=${isa})
  target_compile_options(screen_${isa} PRIVATE -Wno-ignored-attributes ${ARGN})
  target_link_libraries(screen_${isa} PRIVATE PkgConfig::SLEEF)
  target_sources(clprec_screen PRIVATE $<TARGET_OBJECTS:screen_${isa}>)
endfunction()

add_for_isa(baseline "screen/sleef_loops.cpp;screen/estimators.cpp")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_for_isa(avx2 "screen/sleef_loops.cpp;screen/estimators.cpp" -mavx2 -mfma)
  add_for_isa(avx512 screen/sleef_loops.cpp -mavx512f)
endif()
