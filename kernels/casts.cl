// The check of a value that a user's kernel is about to turn into an integer.

// As in CastResult.
#define CLPREC_DEVICES_OWN 0
#define CLPREC_ZERO 1
#define CLPREC_ONE 2

// `whole` is x, rounded as the cast rounds it. The integer type holds the numbers below `end`.
// Returns x if it fits. If not, notes x in site[0], and returns what site[1] asks for. A NaN is
// known by its bits, since fast math lets a comparison with it go either way.
#define CLPREC_CAST_CHECK(T)                                                  \
  T clprec_check_##T(global uint* site, T x, T whole, int is_signed, T end) { \
    const T least = is_signed ? -end : 0;                                     \
    const uint bits = as_uint((float)x);                                      \
    if (whole >= least && whole < end && (bits << 1) <= 0xff000000) return x; \
    atomic_max(site, bits);                                                   \
    if (site[1] == CLPREC_DEVICES_OWN) return x;                              \
    if (site[1] == CLPREC_ZERO) return 0;                                     \
    if (site[1] == CLPREC_ONE) return 1;                                      \
    return x < 0 ? least : floor(end * (1 - 0x1p-24f));                       \
  }
