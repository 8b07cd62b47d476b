// A user's formula. The host defines:
//
//   REAL        the type under test
//   TURNS       how many inputs a work-item of `timed` takes
//   FORMULA     statements that declare `result`, reading variable v as INPUT(v)
//   EVERY_PART  statements that store the value of each part p as PART(p)

// Each variable has a column of `rows` inputs. To be timed, the kernel goes round a power of two of
// them, so that the caches hold them.
#define INPUT(v) inputs[v * rows + (i & mask)]
#define PART(p) parts[p * rows + i]

kernel void formula(global const REAL* inputs, uint rows, uint mask, global REAL* results) {
  const uint i = get_global_id(0);
  FORMULA
  results[i] = result;
}

// A GPU starts work-items and stores results more slowly than it calculates, so there each one
// takes several inputs.
kernel void timed(global const REAL* inputs, uint rows, uint mask, global REAL* results) {
  REAL sum = 0;
  for (uint turn = 0; turn < TURNS; ++turn) {
    const uint i = get_global_id(0) + 256 * turn;
    FORMULA
    sum += result;
  }
  results[get_global_id(0)] = sum;
}

kernel void every_part(global const REAL* inputs, uint rows, uint mask, global REAL* parts) {
  const uint i = get_global_id(0);
  EVERY_PART
}
