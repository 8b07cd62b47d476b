// Compiled once for each instruction set, with CLPREC_ISA naming it. It uses no inline function
// from any header: the linker could hand that copy, with its AVX code, to the rest of the program.
#include <sleef.h>

#include <cstring>

#include "reference/screen/routines.hpp"

#if defined(__AVX512F__)
#define CLPREC_SLEEF(name, accuracy) Sleef_##name##d8_##accuracy##avx512f
#elif defined(__AVX2__)
#define CLPREC_SLEEF(name, accuracy) Sleef_##name##d4_##accuracy##avx2
#elif defined(__SSE2__) || defined(__aarch64__)
#define CLPREC_SLEEF(name, accuracy) Sleef_##name##d2_##accuracy
#else
#define CLPREC_SLEEF(name, accuracy) Sleef_##name##_##accuracy
#endif

namespace clprec {
namespace {

template <class Result, class Argument>
Argument argument_of(Result (*routine)(Argument));
using Pack = decltype(argument_of(CLPREC_SLEEF(exp, u10)));

template <class Body>
void for_packs(const double* x, const double* y, double* out, std::size_t count, Body body) {
  const auto run = [&](std::size_t first, std::size_t bytes) {
    Pack a{};
    Pack b{};
    std::memcpy(&a, x + first, bytes);
    std::memcpy(&b, y + first, bytes);
    const Pack result = body(a, b);
    std::memcpy(out + first, &result, bytes);
  };
  constexpr std::size_t lanes = sizeof(Pack) / sizeof(double);
  const std::size_t whole = count - count % lanes;
  for (std::size_t i = 0; i < whole; i += lanes) run(i, sizeof(Pack));
  if (whole < count) run(whole, count % lanes * sizeof(double));
}

}  // namespace

void sleef::CLPREC_ISA(Routine routine, const double* x, const double* y, double* out,
                       std::size_t count) {
  switch (routine) {
#define CLPREC_UNARY(name, accuracy)   \
  case Routine::name:                  \
    return for_packs(x, x, out, count, \
                     [](Pack a, Pack) { return CLPREC_SLEEF(name, accuracy)(a); });
#define CLPREC_BINARY(name, accuracy)  \
  case Routine::name:                  \
    return for_packs(x, y, out, count, \
                     [](Pack a, Pack b) { return CLPREC_SLEEF(name, accuracy)(a, b); });
    CLPREC_UNARY_ROUTINES(CLPREC_UNARY)
    CLPREC_BINARY_ROUTINES(CLPREC_BINARY)
  }
}

}  // namespace clprec
