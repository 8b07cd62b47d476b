// The ways to build a call: with the options that change what a result may be (OpenCL API 5.8.6),
// or with literal arguments.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clprec {

enum class Mode : std::uint8_t {
  standard,
  ftz,
  rounded_divide_sqrt,
  mad_enable,
  relaxed,
  no_opt,
  folded
};

struct ModeText {
  std::string_view name;
  std::string_view options;
};

inline constexpr auto mode_texts = std::to_array<ModeText>({
    {"default", ""},
    {"ftz", "-cl-denorms-are-zero"},
    {"rounded-divide-sqrt", "-cl-fp32-correctly-rounded-divide-sqrt"},
    {"mad-enable", "-cl-mad-enable"},
    {"relaxed", "-cl-fast-relaxed-math"},
    {"no-opt", "-cl-opt-disable"},
    {"folded", ""},
});

constexpr const ModeText& text_of(Mode mode) {
  return mode_texts.at(static_cast<std::size_t>(mode));
}

}  // namespace clprec
