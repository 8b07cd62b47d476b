// Picks the host's vector instructions at run time.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace clprec {

enum class Isa : std::uint8_t { baseline, avx2, avx512 };

std::string_view name_of(Isa isa);
/// What this processor runs, the widest last.
std::vector<Isa> supported_isas();
/// The widest, unless use_isa chose another.
Isa active_isa();
/// For tests. Not while another thread is screening.
void use_isa(Isa isa);

namespace detail {
#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten]] auto run_avx2(Loop loop) {
  return loop();
}
template <class Loop>
[[gnu::target("avx2,fma,avx512f,avx512dq,avx512bw,avx512vl"), gnu::flatten]] auto run_avx512(
    Loop loop) {
  return loop();
}
#endif
}  // namespace detail

/// Runs a plain scalar loop, compiled once for each instruction set. No vector type crosses a
/// function boundary, so nothing that needs AVX can leak into shared code.
template <class Loop>
auto vectorised(Loop loop) {
#ifdef __x86_64__
  const Isa isa = active_isa();
  if (isa == Isa::avx512) return detail::run_avx512(loop);
  if (isa == Isa::avx2) return detail::run_avx2(loop);
#endif
  return loop();
}

}  // namespace clprec
