# The libraries of the layout, and the options that keep their build short.

# Compiles a target's sources as one file, so that the headers which they share are read, and their
# templates instantiated, once. Names in unnamed namespaces must therefore differ within a target.
function(compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CLPREC_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Gives a target's Release build this optimisation level. Level g compiles as fast as level 0. In
# build type Sanitize, levels 2 and 3 become 1, and the others 0: instrumented code compiles slowly.
function(optimise target level)
  set(lower $<BOOL:$<FILTER:${level},INCLUDE,[23]>>)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${level}>
    "$<$<CONFIG:Sanitize>:-O${lower};-gline-tables-only>")
endfunction()

# Gives a few sources the options that follow, in a Release build.
function(compile_apart sources)
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:${ARGN}>"
    SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# The library headers that much of host/ includes are parsed once, into a precompiled header.
file(CONFIGURE OUTPUT ${GENERATED_DIR}/empty.cpp CONTENT "")
add_library(common_headers OBJECT ${GENERATED_DIR}/empty.cpp)
optimise(common_headers g)
target_link_libraries(common_headers PRIVATE nlohmann_json::nlohmann_json static_fmt Threads::Threads)
target_precompile_headers(common_headers PRIVATE <algorithm> <deque> <filesystem> <fstream>
  <functional> <future> <map> <numeric> <optional> <set> <span> <variant> <fmt/format.h>
  <nlohmann/json.hpp>)

# add_layer(FOLDER [MODULE] [COMMON_HEADERS] OPTIMISE LEVEL [USES LAYER...] [WITHOUT SOURCE...])
# Makes the library clprec_FOLDER of the sources under FOLDER. tests/scenarios/layers_test.py reads
# layers.txt, and fails if the folder includes any layer but those it USES and those they use.
set(LAYERS_FILE ${PROJECT_BINARY_DIR}/layers.txt)
file(WRITE ${LAYERS_FILE} "")
function(add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "MODULE;COMMON_HEADERS" "OPTIMISE" "USES;WITHOUT")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  list(REMOVE_ITEM sources ${layer_WITHOUT})
  set(kind STATIC)
  if(layer_MODULE)
    set(kind MODULE)
  endif()
  add_library(clprec_${folder} ${kind} ${sources})
  compile_together(clprec_${folder})
  optimise(clprec_${folder} ${layer_OPTIMISE})
  if(layer_COMMON_HEADERS)
    target_precompile_headers(clprec_${folder} REUSE_FROM common_headers)
  endif()
  list(TRANSFORM layer_USES PREPEND clprec_ OUTPUT_VARIABLE libraries)
  target_link_libraries(clprec_${folder} PUBLIC ${libraries})
  list(JOIN layer_USES " " uses)
  file(APPEND ${LAYERS_FILE} "${folder} ${uses}\n")
endfunction()
