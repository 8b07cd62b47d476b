// Turns a screen's estimate into an enclosure of the exact value.
#pragma once

#include "reference/spec/rules.hpp"

namespace clprec {

/// Whether this host's long double is wide enough for Screen::single.
inline constexpr bool wide_screen_available = Screen::single_margin < 0x1p-56;

/// For an estimate from Screen::batch, in half or float.
Position enclose_batch(const Rules& rules, const Output& output, const Call& call, double estimate);

/// The enclosures from Screen::estimator or Screen::single, in any format.
Truth estimate_truth(const Rules& rules, const Arguments& arguments);

/// The audit's question: is the exact value where the screen says it is?
bool encloses(const Format& grid, const Position& enclosure, const Position& exact);

}  // namespace clprec
