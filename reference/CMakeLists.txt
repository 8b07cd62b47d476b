add_library(clprec_reference STATIC
  catalogue/arithmetic.cpp
  catalogue/catalogue.cpp
  catalogue/common.cpp
  catalogue/contraction.cpp
  catalogue/conversions.cpp
  catalogue/exact.cpp
  catalogue/exponential.cpp
  catalogue/geometric.cpp
  catalogue/in_formulas.cpp
  catalogue/reduced.cpp
  catalogue/relational.cpp
  catalogue/relaxed.cpp
  catalogue/special.cpp
  catalogue/trigonometric.cpp
  formula/enclosure.cpp
  formula/exact_formula.cpp
  formula/exact_sum.cpp
  formula/exact_value.cpp
  formula/parse.cpp
  formula/tokens.cpp
  inputs/binary_families.cpp
  inputs/conversion_families.cpp
  inputs/counting.cpp
  inputs/given.cpp
  inputs/input_set.cpp
  inputs/literals.cpp
  inputs/special_values.cpp
  inputs/unary_families.cpp
  inputs/vector_families.cpp
  judge/block_judge.cpp
  judge/by_ends.cpp
  judge/digest.cpp
  judge/exact.cpp
  judge/rules.cpp
  judge/tally.cpp
  judge/verdict.cpp
  numbers/big.cpp
  numbers/choices.cpp
  numbers/format.cpp
  numbers/kind.cpp
  numbers/position.cpp
  numbers/text.cpp
  screen/estimate.cpp
  screen/isa.cpp
  screen/own.cpp
  screen/progression.cpp
  screen/routines.cpp
  screen/sieve.cpp
  search/beam.cpp)
# The shared fmt would bring the system's libstdc++ into the worker: see host/CMakeLists.txt.
target_link_libraries(clprec_reference PUBLIC PkgConfig::MPFR PkgConfig::SLEEF fmt::fmt-header-only)
target_link_libraries(clprec_reference PRIVATE Boost::headers)

# Their hot loops have so few instructions that the loop itself is much of the cost.
set_source_files_properties(inputs/counting.cpp judge/block_judge.cpp judge/digest.cpp
  screen/progression.cpp PROPERTIES COMPILE_OPTIONS -funroll-loops)

add_executable(make_constants screen/make_constants.cpp)
target_link_libraries(make_constants PRIVATE PkgConfig::MPFR fmt::fmt-header-only)
set(constants ${GENERATED_DIR}/kernels/screen/constants)
file(MAKE_DIRECTORY ${GENERATED_DIR}/kernels/screen)
add_custom_command(OUTPUT ${constants}.cl ${constants}.inc
  COMMAND make_constants ${constants}.cl ${constants}.inc DEPENDS make_constants)
add_custom_target(screen_constants DEPENDS ${constants}.cl ${constants}.inc)

# Compiles `sources` for one instruction set, with the options that follow.
function(add_for_isa isa sources)
  add_library(screen_${isa} OBJECT ${sources})
  add_dependencies(screen_${isa} screen_constants)
  target_compile_definitions(screen_${isa} PRIVATE CLPREC_ISA=${isa})
  target_compile_options(screen_${isa} PRIVATE -Wno-ignored-attributes ${ARGN})
  target_link_libraries(screen_${isa} PRIVATE PkgConfig::SLEEF)
  target_sources(clprec_reference PRIVATE $<TARGET_OBJECTS:screen_${isa}>)
endfunction()

add_for_isa(baseline "screen/sleef_loops.cpp;screen/estimators.cpp")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_for_isa(avx2 "screen/sleef_loops.cpp;screen/estimators.cpp" -mavx2 -mfma)
  add_for_isa(avx512 screen/sleef_loops.cpp -mavx512f)
endif()
