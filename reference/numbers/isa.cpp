#include "reference/numbers/isa.hpp"

#include <array>

namespace clprec {
namespace {

Isa& chosen() {
  static Isa isa = supported_isas().back();
  return isa;
}

}  // namespace

std::string_view name_of(Isa isa) {
  constexpr std::array<std::string_view, 3> names{"baseline", "avx2", "avx512"};
  return names.at(static_cast<std::size_t>(isa));
}

std::vector<Isa> supported_isas() {
  std::vector<Isa> isas{Isa::baseline};
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return isas;
  isas.push_back(Isa::avx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    isas.push_back(Isa::avx512);
  }
#endif
  return isas;
}

Isa active_isa() { return chosen(); }

void use_isa(Isa isa) { chosen() = isa; }

}  // namespace clprec
