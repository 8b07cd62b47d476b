// What a kernel that clprec has rewritten in double needs to round as a narrower type would.
//
// Its table has a seed, and then four words for each site: its mode, and three counts of what was
// seen there. With CLPREC_FULL 0, a site either stays in double or computes in a type of the
// device. CLPREC_EVERY_MODE stands in for a table whose modes are all the same.

#ifdef CLPREC_EVERY_MODE
#define CLPREC_MODE(site) CLPREC_EVERY_MODE
#else
#define CLPREC_MODE(site) clprec_table[1 + 4 * (site)]
#endif

// As in SiteMode.
#define CLPREC_IN_FLOAT 1
#define CLPREC_IN_HALF 2
#define CLPREC_LIKE_HALF 3
#define CLPREC_RANDOM_HALF 4
#define CLPREC_RANDOM_FLOAT 5
#define CLPREC_RANDOM_DOUBLE 6
#define CLPREC_OBSERVE 8

#if CLPREC_FULL
#define CLPREC_TABLE global uint* clprec_table

ulong clprec_mix(ulong bits) {
  bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15UL;
  bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9UL;
  return bits ^ bits >> 32;
}

// The distance between neighbours at x, in half or in float.
double clprec_spacing(double x, int is_half) {
  const int exponent = max((int)(as_ulong(x) >> 52 & 0x7ff), is_half ? 1023 - 14 : 1023 - 126);
  return as_double((ulong)(exponent - (is_half ? 10 : 23)) << 52);
}

double clprec_to_half(double x) {
  if (!(fabs(x) < 65520.0)) return x * INFINITY;
  const double spacing = clprec_spacing(x, 1);
  return rint(x / spacing) * spacing;
}

// `lost` is what the operation's own rounding in double left out, or NaN if that is unknown. The
// choice depends on the value and the site alone. So equal values round alike, as they do in
// hardware, and the error of a constant is the same in every work-item.
double clprec_round(double x, double lost, int mode, ulong salt, int is_arithmetic) {
  if (mode == CLPREC_LIKE_HALF) return clprec_to_half(x);
  if (mode < CLPREC_RANDOM_HALF || !isfinite(x) || x == 0) return x;
  const ulong random = clprec_mix(clprec_mix(as_ulong(x)) + salt);
  if (mode == CLPREC_RANDOM_DOUBLE) {
    if (isnan(lost)) lost = (float)x == x ? 0.0 : (random & 2) != 0 ? 1.0 : -1.0;
    if (lost == 0 || (random & 1) == 0) return x;
    return as_double(as_long(x) + ((lost > 0) == (x > 0) ? 1 : -1));
  }
  const double spacing = clprec_spacing(x, mode == CLPREC_RANDOM_HALF);
  const double steps = x / spacing;
  const double unit = (double)(random >> 11) * 0x1p-53;
  // A sum that is exact by chance would not be so in another order. A short number is no chance.
  if (is_arithmetic && steps == floor(steps) && steps * 0x1p-8 != floor(steps * 0x1p-8))
    return x + spacing * (unit < 0.125 ? -1 : unit > 0.875 ? 1 : 0);
  return floor(steps + unit) * spacing;
}

// Counts the sums, those that lose four bits, and those with a term below an eighth of the result.
void clprec_see_sum(global uint* counts, double a, double b, double sum) {
  atomic_inc(counts + 1);
  if (16 * fabs(sum) < fmax(fabs(a), fabs(b))) atomic_inc(counts + 2);
  if (8 * fmin(fabs(a), fabs(b)) < fabs(sum)) atomic_inc(counts + 3);
}

// Adds to a checksum of who decided what.
void clprec_see_choice(global uint* counts, long choice) {
  const ulong item = get_global_id(0) + 0x10001 * (get_global_id(1) + 0x10001 * get_global_id(2));
  atomic_add(counts + 1, (uint)clprec_mix(clprec_mix(item + 1) + choice));
}
#else
#define CLPREC_TABLE global const uint* restrict clprec_table
#endif

#if CLPREC_INLINES
#define CLPREC_SITE __attribute__((always_inline))
#else
#define CLPREC_SITE __attribute__((noinline))
#endif
