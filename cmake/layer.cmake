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
  # Tracking where each temporary's life ends takes a twelfth of GCC's time, and gains little here.
  if(level STREQUAL g AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(${target} PRIVATE -fno-lifetime-dse -fstack-reuse=none)
  endif()
endfunction()

# Gives a few sources the options that follow, in a Release build.
function(compile_apart sources)
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:${ARGN}>")
endfunction()

# add_layer(FOLDER [MODULE] OPTIMISE LEVEL [USES LAYER...] [WITHOUT SOURCE...])
# add_layer(FOLDER COMPILED_WITH HIGHER_LAYER [USES LAYER...])
# Makes the library clprec_FOLDER of the sources under FOLDER. tests/scenarios/layers_test.py reads
# layers.txt, and fails if the folder includes any layer but those it USES and those they use.
# With COMPILED_WITH, its sources go into the one file of a higher layer, with which it shares many
# templates. A program that needs their code must link that layer.
set(LAYERS_FILE ${PROJECT_BINARY_DIR}/layers.txt)
file(WRITE ${LAYERS_FILE} "")
function(add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "MODULE" "OPTIMISE;COMPILED_WITH" "USES;WITHOUT")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  list(REMOVE_ITEM sources ${layer_WITHOUT})
  list(JOIN layer_USES " " uses)
  file(APPEND ${LAYERS_FILE} "${folder} ${uses}\n")
  list(TRANSFORM layer_USES PREPEND clprec_ OUTPUT_VARIABLE libraries)
  if(layer_COMPILED_WITH)
    target_sources(clprec_${layer_COMPILED_WITH} PRIVATE ${sources})
    add_library(clprec_${folder} INTERFACE)
    target_link_libraries(clprec_${folder} INTERFACE ${libraries})
    return()
  endif()
  set(kind STATIC)
  if(layer_MODULE)
    set(kind MODULE)
  endif()
  add_library(clprec_${folder} ${kind} ${sources})
  compile_together(clprec_${folder})
  optimise(clprec_${folder} ${layer_OPTIMISE})
  target_link_libraries(clprec_${folder} PUBLIC ${libraries})
endfunction()
