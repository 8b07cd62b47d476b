// The OpenCL 1.2 host API. Only code that runs in a worker includes this.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <string>

#include "host/model/inventory.hpp"

namespace clprec {

/// Names the call and its error code.
std::string describe(const cl::Error& error);

struct LoadedDriver {
  DriverInfo info;
  /// By platform, as in `info`.
  std::vector<std::vector<cl::Device>> devices;
};

/// Makes `library` the only driver of this process, and asks it what it offers. Call it once,
/// before any other OpenCL call.
LoadedDriver load_driver(const std::string& library);

}  // namespace clprec
