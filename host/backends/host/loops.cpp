#include "host/backends/host/loops.hpp"

#include <map>

namespace clprec::backend::host {
namespace {

/// An integer argument is passed as a long long. That suits a function of an int too, which reads
/// the low half of the same register.
template <class Parameter>
Parameter argument_at(const std::byte* column, std::size_t i) {
  return load<std::conditional_t<std::is_integral_v<Parameter>, int, Parameter>>(column, i);
}

template <class Result, class... Parameters>
void with_one_output(void* function, const CallColumns& given) {
  const CallColumns columns = given;
  const auto call = reinterpret_cast<Result (*)(Parameters...)>(function);
  [&]<std::size_t... A>(std::index_sequence<A...> /*arguments*/) {
    for (std::size_t i = 0; i < columns.count; ++i)
      store(columns.outputs[0], i, call(argument_at<Parameters>(columns.inputs[A], i)...));
  }(std::index_sequence_for<Parameters...>());
}

template <class Real, class Second, class... Parameters>
void with_pointer(void* function, const CallColumns& columns) {
  const auto call = reinterpret_cast<Real (*)(Parameters..., Second*)>(function);
  [&]<std::size_t... A>(std::index_sequence<A...> /*arguments*/) {
    for (std::size_t i = 0; i < columns.count; ++i)
      store(columns.outputs[0], i,
            call(argument_at<Parameters>(columns.inputs[A], i)...,
                 reinterpret_cast<Second*>(columns.outputs[1]) + i));
  }(std::index_sequence_for<Parameters...>());
}

template <class Real>
void with_two_pointers(void* function, const CallColumns& columns) {
  const auto call = reinterpret_cast<void (*)(Real, Real*, Real*)>(function);
  for (std::size_t i = 0; i < columns.count; ++i)
    call(load<Real>(columns.inputs[0], i), reinterpret_cast<Real*>(columns.outputs[0]) + i,
         reinterpret_cast<Real*>(columns.outputs[1]) + i);
}

template <class Real>
void with_pair(void* function, const CallColumns& columns) {
  struct Pair {
    Real first;
    Real second;
  };
  const auto call = reinterpret_cast<Pair (*)(Real)>(function);
  for (std::size_t i = 0; i < columns.count; ++i) {
    const Pair pair = call(load<Real>(columns.inputs[0], i));
    store(columns.outputs[0], i, pair.first);
    store(columns.outputs[1], i, pair.second);
  }
}

template <class Real>
Loop scalar_loop(const Job& job, const std::string& symbol) {
  const Function& function = *job.function;
  const std::size_t arity = function.arguments.size();
  if (function.outputs.size() == 1) {
    if (function.outputs[0].kind != Kind::real) return with_one_output<int, Real>;
    if (arity == 1) return with_one_output<Real, Real>;
    if (arity == 3) return with_one_output<Real, Real, Real, Real>;
    return function.arguments[1] == Kind::real ? with_one_output<Real, Real, Real>
                                               : with_one_output<Real, Real, long long>;
  }
  if (function.outputs[1].kind != Kind::real)
    return arity == 1 ? with_pointer<Real, int, Real> : with_pointer<Real, int, Real, Real>;
  if (returns_pair(job, symbol)) return with_pair<Real>;
  return stores_all_outputs_in_c(function) ? with_two_pointers<Real>
                                           : with_pointer<Real, Real, Real>;
}

// A vector travels in a register only in code that is compiled for its instruction set. A function
// of one argument ignores the register of the second.
#define CLPREC_VECTOR_LOOP(BYTES, ATTRIBUTES)                                         \
  ATTRIBUTES void with_vectors_of_##BYTES(void* function, const CallColumns& columns, \
                                          std::size_t size) {                         \
    using Vector = float __attribute__((vector_size(BYTES)));                         \
    const auto call = reinterpret_cast<Vector (*)(Vector, Vector)>(function);         \
    const std::byte* second = columns.inputs[columns.inputs[1] != nullptr ? 1 : 0];   \
    for (std::size_t at = 0; at < columns.count * size; at += (BYTES)) {              \
      Vector x;                                                                       \
      Vector y;                                                                       \
      std::memcpy(&x, columns.inputs[0] + at, BYTES);                                 \
      std::memcpy(&y, second + at, BYTES);                                            \
      const Vector result = call(x, y);                                               \
      std::memcpy(columns.outputs[0] + at, &result, BYTES);                           \
    }                                                                                 \
  }

CLPREC_VECTOR_LOOP(16, )
#ifdef __x86_64__
CLPREC_VECTOR_LOOP(32, [[gnu::target("avx2")]])
CLPREC_VECTOR_LOOP(64, [[gnu::target("avx512f")]])
#endif
#undef CLPREC_VECTOR_LOOP

template <auto With, class Real>
void of_elements(void* function, const CallColumns& columns) {
  With(function, columns, sizeof(Real));
}

template <class Real>
Loop loop_in(const Job& job, int width, const std::string& symbol) {
  if (width == 1) return scalar_loop<Real>(job, symbol);
  const Function& function = *job.function;
  if (function.outputs.size() != 1 || function.outputs[0].kind != Kind::real ||
      function.arguments.size() > 2 || function.arguments.back() != Kind::real)
    return nullptr;
#ifdef __x86_64__
  if (width * sizeof(Real) == 32) return of_elements<with_vectors_of_32, Real>;
  if (width * sizeof(Real) == 64) return of_elements<with_vectors_of_64, Real>;
#endif
  return of_elements<with_vectors_of_16, Real>;
}

template <class Real>
void* operator_in(const std::string& name) {
  static const std::map<std::string_view, void*> operators{
      {"add", reinterpret_cast<void*>(+[](Real x, Real y) { return x + y; })},
      {"sub", reinterpret_cast<void*>(+[](Real x, Real y) { return x - y; })},
      {"mul", reinterpret_cast<void*>(+[](Real x, Real y) { return x * y; })},
      {"div", reinterpret_cast<void*>(+[](Real x, Real y) { return x / y; })},
      {"recip", reinterpret_cast<void*>(+[](Real x) { return 1 / x; })}};
  return operators.at(name);
}

}  // namespace

Loop loop_for(const Job& job, int width, const std::string& symbol) {
  return (job.format == &binary32 ? loop_in<float> : loop_in<double>)(job, width, symbol);
}

void* operator_function(const Job& job) {
  return (job.format == &binary32 ? operator_in<float> : operator_in<double>)(job.function->name);
}

}  // namespace clprec::backend::host
