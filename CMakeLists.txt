cmake_minimum_required(VERSION 4.4)
project(clprec VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "floating-point precision tests for OpenCL devices")

if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
    NOT (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "clprec needs GCC 16, or Clang 22 with the C++ library of GCC 16, but "
    "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}. Name another in CXX, and "
    "delete ${PROJECT_BINARY_DIR}/CMakeCache.txt.")
endif()

option(CLPREC_TESTS "Build the tests" ON)
option(CLPREC_UNITY "Compile the sources of each library as one file" ON)
option(CLPREC_WERROR "Treat warnings as errors" OFF)
option(CLPREC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CLPREC_FUZZ "Build tests/fuzz with Clang's libFuzzer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# There are no modules, and a source that is scanned for them cannot be part of a unity build.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(DTL_INCLUDE_DIR dtl/dtl.hpp REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4.2)
pkg_check_modules(MINIZIP REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(XXHASH REQUIRED libxxhash>=0.8)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
find_path(SPIRV_TOOLS_INCLUDE_DIR spirv-tools/libspirv.hpp REQUIRED)
find_library(SPIRV_TOOLS_LIBRARY NAMES libSPIRV-Tools.a SPIRV-Tools REQUIRED)

set(GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
include_directories(${PROJECT_SOURCE_DIR} ${GENERATED_DIR})
add_compile_options(-pipe -Wall -Wextra -Wshadow $<$<BOOL:${CLPREC_WERROR}>:-Werror>)
# This gives false alarms for a reference returned by a call that also takes a temporary.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference>)
# The judge's arithmetic must be done as written. The last two change no value, and let loops with
# comparisons and square roots vectorise.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-trapping-math -fno-math-errno)
# The system's libstdc++ may be older than the compiler's. And a driver that brings a newer one finds
# it only if none is loaded yet.
add_link_options(-static-libstdc++ -static-libgcc)
if(CLPREC_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(CLPREC_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/layer.cmake)
add_subdirectory(reference)
add_subdirectory(host)
include(cmake/package.cmake)
if(CLPREC_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
