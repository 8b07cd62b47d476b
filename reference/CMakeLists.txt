add_library(clprec_reference STATIC
  catalogue/arithmetic.cpp
  catalogue/catalogue.cpp
  catalogue/common.cpp
  catalogue/contraction.cpp
  catalogue/conversions.cpp
  catalogue/exact.cpp
  catalogue/exponential.cpp
  catalogue/geometric.cpp
  catalogue/reduced.cpp
  catalogue/relational.cpp
  catalogue/relaxed.cpp
  catalogue/special.cpp
  catalogue/trigonometric.cpp
  inputs/binary_families.cpp
  inputs/conversion_families.cpp
  inputs/given.cpp
  inputs/input_set.cpp
  inputs/literals.cpp
  inputs/special_values.cpp
  inputs/unary_families.cpp
  inputs/vector_families.cpp
  judge/block_judge.cpp
  judge/digest.cpp
  judge/exact.cpp
  judge/rules.cpp
  judge/tally.cpp
  judge/verdict.cpp
  numbers/big.cpp
  numbers/format.cpp
  numbers/kind.cpp
  numbers/position.cpp
  numbers/text.cpp
  screen/estimate.cpp
  screen/isa.cpp
  screen/routines.cpp
  screen/sieve.cpp)
target_include_directories(clprec_reference SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
# The shared fmt would bring the system's libstdc++ into the worker: see host/CMakeLists.txt.
target_link_libraries(clprec_reference PUBLIC PkgConfig::MPFR PkgConfig::SLEEF fmt::fmt-header-only)

function(add_sleef_loops isa)
  add_library(sleef_${isa} OBJECT screen/sleef_loops.cpp)
  target_compile_definitions(sleef_${isa} PRIVATE CLPREC_ISA=${isa})
  target_compile_options(sleef_${isa} PRIVATE -Wno-ignored-attributes ${ARGN})
  target_link_libraries(sleef_${isa} PRIVATE PkgConfig::SLEEF)
  target_sources(clprec_reference PRIVATE $<TARGET_OBJECTS:sleef_${isa}>)
endfunction()

add_sleef_loops(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_sleef_loops(avx2 -mavx2 -mfma)
  add_sleef_loops(avx512 -mavx512f)
endif()
