find_package(Catch2 REQUIRED)

if(Catch2_VERSION VERSION_LESS 3)
  add_library(test_main STATIC support/catch2_main.cpp)
  optimise(test_main 0)
  target_link_libraries(test_main PUBLIC Catch2::Catch2)
else()
  add_library(test_main INTERFACE)
  target_link_libraries(test_main INTERFACE Catch2::Catch2WithMain)
endif()

set(test_environment CLPREC_BUILD=${PROJECT_BINARY_DIR} CLPREC_CACHE=${PROJECT_BINARY_DIR}/cache)

function(add_catch_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_main clprec_cli)
  target_compile_definitions(${name} PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  optimise(${name} 0)
  compile_together(${name})
  # One CTest test for each file, so that they can run side by side.
  foreach(source ${ARGN})
    get_filename_component(file ${source} NAME_WE)
    if(file MATCHES "_test$")
      add_test(NAME ${name}.${file} COMMAND ${name} --filenames-as-tags "[#${file}]~[.]")
      set_tests_properties(${name}.${file} PROPERTIES ENVIRONMENT "${test_environment}")
    endif()
  endforeach()
endfunction()

# These need no OpenCL driver.
add_catch_tests(unit
  fuzz/targets.cpp
  unit/array_test.cpp
  unit/beam_test.cpp
  unit/block_judge_test.cpp
  unit/catalogue_test.cpp
  unit/curves_test.cpp
  unit/cut_bits_test.cpp
  unit/derivation_test.cpp
  unit/digits_discrete_test.cpp
  unit/digits_limit_test.cpp
  unit/digits_test.cpp
  unit/formula_test.cpp
  unit/full_verdict_test.cpp
  unit/fuzz_test.cpp
  unit/gate_test.cpp
  unit/given_inputs_test.cpp
  unit/host_test.cpp
  unit/inputs_test.cpp
  unit/known_test.cpp
  unit/measure_test.cpp
  unit/numbers_test.cpp
  unit/precision_test.cpp
  unit/profile_test.cpp
  unit/saved_test.cpp
  unit/screen_test.cpp
  unit/source_test.cpp
  unit/spirv_test.cpp
  unit/standards_test.cpp
  unit/trace_test.cpp
  unit/verdict_cache_test.cpp
  unit/verdict_test.cpp)

# These run the program on PoCL, and on a driver that forwards to PoCL and plants faults.
add_library(faulty_driver MODULE faulty_driver/faulty_driver.cpp)
target_include_directories(faulty_driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(faulty_driver PRIVATE ${CMAKE_DL_LIBS})
target_link_options(faulty_driver PRIVATE LINKER:--exclude-libs,ALL)

# One library stands in for both NVIDIA's driver and NVRTC.
add_library(fake_cuda MODULE fake_cuda/fake_cuda.cpp)
target_compile_definitions(fake_cuda PRIVATE COMPILE_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/fake_cuda/compile")
target_link_libraries(fake_cuda PRIVATE ${CMAKE_DL_LIBS})
target_link_options(fake_cuda PRIVATE LINKER:--exclude-libs,ALL)
optimise(fake_cuda 0)

add_catch_tests(system
  support/run_clprec.cpp
  system/command_line_test.cpp
  system/faults_test.cpp
  system/mutation_test.cpp
  system/recovery_test.cpp
  system/run_config_test.cpp
  system/screen_and_search_test.cpp
  system/script_test.cpp
  system/sweep_test.cpp
  system/user_code_test.cpp)
add_dependencies(system clprec faulty_driver)
target_compile_definitions(system PRIVATE
  C_COMPILER="${CMAKE_CXX_COMPILER} -x c -I${OpenCL_INCLUDE_DIR}"
  OPENCL_LIBRARY="${OpenCL_LIBRARY}"
  CLPREC_PROGRAM="$<TARGET_FILE:clprec>"
  FAULTY_DRIVER="$<TARGET_FILE:faulty_driver>")

add_executable(standard_calls header/standard_calls.cpp)
target_link_libraries(standard_calls PRIVATE clprec_standards)
optimise(standard_calls 0)

# These use the program as scripts, CI servers and browsers do. The Python that has the modules need
# not be the first on the PATH.
foreach(candidate python3 /usr/bin/python3)
  execute_process(COMMAND ${candidate} -c "import pytest, jsonschema, junitparser, mpmath, numpy, pyopencl, selenium"
    RESULT_VARIABLE lacking OUTPUT_QUIET ERROR_QUIET)
  set(python ${candidate})
  if(NOT lacking)
    break()
  endif()
endforeach()
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*_test.py)
foreach(source ${scenarios})
  get_filename_component(file ${source} NAME_WE)
  add_test(NAME scenarios.${file} COMMAND ${python} -B -m pytest -q --tb=short -p no:cacheprovider ${source})
  set_tests_properties(scenarios.${file} PROPERTIES ENVIRONMENT "${test_environment}")
endforeach()

if(CLPREC_FUZZ)
  add_executable(fuzz fuzz/targets.cpp)
  target_link_libraries(fuzz PRIVATE clprec_cli)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
