// Tells from the words beside a printed number whether it may be a measured time or rate.
#pragma once

#include "host/tools/digits/readings.hpp"

namespace clprec {

/// A number of seconds is only `possible`, since it may be a result of the simulation.
enum class TimeLikeness : std::uint8_t { none, possible, clear };

/// It is `none` for the numbers of an array.
TimeLikeness time_likeness(const OutputReading& reading, std::size_t index);

}  // namespace clprec
