// Applies one built-in to arrays, at the vector width given at launch. All widths share a kernel
// because compiling is most of the cost of a short run. A program holds this file once for each of
// its functions, after these macros:
//
//   NAME                     the kernel's name
//   SCALAR                   half, float or double
//   X_TYPE, Y_TYPE, Z_TYPE   the scalar types of the arguments that exist
//   RESULT_TYPE              that of the return value
//   SECOND_TYPE              that of the output stored through a pointer, if any
//   EXPRESSION               the call, in terms of x, y, z and &second
//   WIDTHS                   bit n is set if width n is wanted

#ifndef CLPREC_RUN
#define CLPREC_PASTE(a, b) a##b
#define CLPREC_VECTOR(type, suffix) CLPREC_PASTE(type, suffix)
#define clprec_load(i, array) array[i]
#define clprec_store(value, i, array) array[i] = value
// With a single width, the kernel has no branch.
#define CLPREC_CHOSEN(n) (WIDTHS == 1 << n || width == n)
#define CLPREC_RUN(suffix, get, put)                                        \
  {                                                                         \
    const CLPREC_VECTOR(X_TYPE, suffix) x = get(i, xs);                     \
    IF_Y(const CLPREC_VECTOR(Y_TYPE, suffix) y = get(i, ys);)               \
    IF_Z(const CLPREC_VECTOR(Z_TYPE, suffix) z = get(i, zs);)               \
    IF_SECOND(CLPREC_VECTOR(SECOND_TYPE, suffix) second = get(i, seconds);) \
    put(EXPRESSION, i, results);                                            \
    IF_SECOND(put(second, i, seconds);)                                     \
  }
#endif

#ifdef Y_TYPE
#define IF_Y(code) code
#else
#define IF_Y(code)
#endif
#ifdef Z_TYPE
#define IF_Z(code) code
#else
#define IF_Z(code)
#endif
#ifdef SECOND_TYPE
#define IF_SECOND(code) code
#else
#define IF_SECOND(code)
#endif

// `second` starts from the poisoned buffer, so a built-in that fails to store it is caught.
kernel void NAME(int width, global const X_TYPE* restrict xs,
#ifdef Y_TYPE
                 global const Y_TYPE* restrict ys,
#endif
#ifdef Z_TYPE
                 global const Z_TYPE* restrict zs,
#endif
                 global RESULT_TYPE* restrict results
#ifdef SECOND_TYPE
                 ,
                 global SECOND_TYPE* restrict seconds
#endif
) {
  const size_t i = get_global_id(0);
#if WIDTHS & 1 << 1
  if (CLPREC_CHOSEN(1)) CLPREC_RUN(, clprec_load, clprec_store)
#endif
#if WIDTHS & 1 << 2
  if (CLPREC_CHOSEN(2)) CLPREC_RUN(2, vload2, vstore2)
#endif
#if WIDTHS & 1 << 3
  if (CLPREC_CHOSEN(3)) CLPREC_RUN(3, vload3, vstore3)
#endif
#if WIDTHS & 1 << 4
  if (CLPREC_CHOSEN(4)) CLPREC_RUN(4, vload4, vstore4)
#endif
#if WIDTHS & 1 << 8
  if (CLPREC_CHOSEN(8)) CLPREC_RUN(8, vload8, vstore8)
#endif
#if WIDTHS & 1 << 16
  if (CLPREC_CHOSEN(16)) CLPREC_RUN(16, vload16, vstore16)
#endif
}

#undef NAME
#undef SCALAR
#undef X_TYPE
#undef Y_TYPE
#undef Z_TYPE
#undef RESULT_TYPE
#undef SECOND_TYPE
#undef EXPRESSION
#undef WIDTHS
#undef IF_Y
#undef IF_Z
#undef IF_SECOND
