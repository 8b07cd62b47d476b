// The screen on a device: makes a launch's inputs, and judges its outputs at every width. The
// host defines RULES, SIGNATURE, ESTIMATE0, ESTIMATE1 and SLOTS, the number of widths. The records
// are those of host/screen/records.hpp.

#define BLOCK 1536

FUNCTION ulong read_bits(global const void* column, int kind, Layout layout, uint i) {
  if (kind == KIND_ABSENT) return 0;
  if (kind == KIND_INTEGER || layout.bytes == 4) return ((global const uint*)column)[i];
  return layout.bytes == 2 ? ((global const ushort*)column)[i] : ((global const ulong*)column)[i];
}

FUNCTION void write_bits(global void* column, int kind, Layout layout, uint i, ulong bits) {
  if (kind == KIND_ABSENT) return;
  if (kind == KIND_INTEGER || layout.bytes == 4) {
    ((global uint*)column)[i] = (uint)bits;
  } else if (layout.bytes == 2) {
    ((global ushort*)column)[i] = (ushort)bits;
  } else {
    ((global ulong*)column)[i] = bits;
  }
}

// Each box has three corners and three masks, and takes `per_box` inputs.
kernel void make_inputs(int source, ulong first, ulong seed, uint per_box,
                        global const ulong* boxes, global void* in0, global void* in1,
                        global void* in2) {
  const Ruleset rules = RULES;
  const Signature signature = SIGNATURE;
  // Four inputs a work-item keep a GPU's memory busy.
#pragma unroll 1
  for (uint turn = 0; turn < 4; ++turn) {
    const uint i = (4 * get_group_id(0) + turn) * get_local_size(0) + get_local_id(0);
    ulong bits[3] = {first + i, (first + i) >> 16, 0};
    if (source == SOURCE_RANDOM) {
      Shape shape = draw_shape(seed, first + i, rules.layout);
#pragma unroll
      for (int a = 0; a < 3; ++a) {
        if (signature.arguments[a] == KIND_ABSENT) break;
        bits[a] = signature.arguments[a] == KIND_INTEGER
                      ? draw_integer(&shape.state, rules.layout)
                      : draw_real(&shape, rules.layout, a, shape.exponents[a]);
      }
    } else if (source == SOURCE_BOXES) {
      global const ulong* box = boxes + i / per_box * 6;
#pragma unroll
      for (int a = 0; a < 3; ++a) bits[a] = draw_in_box(box[a], box[3 + a], seed, first + i, a);
    }
    write_bits(in0, signature.arguments[0], rules.layout, i, bits[0]);
    write_bits(in1, signature.arguments[1], rules.layout, i, bits[1]);
    write_bits(in2, signature.arguments[2], rules.layout, i, bits[2]);
  }
}

typedef struct {
  uint offset;
  uint slots;
  ulong got[2];
} Candidate;

typedef struct {
  uint offset;
  int finding;
  double error;
  ulong arguments[3];
  ulong got[2];
  Estimate estimates[2];
} Audit;

typedef struct {
  ulong digest;
  double rank;
  ulong got[2];
  ulong offset;
} Best;

// The counters: three for the launch, then a tally for each slot and one for all slots alike.
#define CANDIDATES 0
#define AUDITS 1
#define WITNESSES 2
#define TALLY (FINDING_COUNT + 33)
#define COUNTERS (3 + (SLOTS + 1) * TALLY)

// What a work-item keeps of one slot. Equal verdicts in a row are counted at once, and those that
// are allowed and in bin 0 not at all.
typedef struct {
  ulong digest;
  double rank;
  uint offset;
  int verdict;
  uint repeats;
} Running;

FUNCTION void flush_counts(Running* running, local uint* tally) {
  if (running->repeats == 0) return;
  atomic_add(tally + (running->verdict >> 8), running->repeats);
  if ((running->verdict & 0xff) != 0xff)
    atomic_add(tally + FINDING_COUNT + (running->verdict & 0xff), running->repeats);
  running->repeats = 0;
}

FUNCTION void count_outcome(Running* running, local uint* tally, Outcome result, uint offset) {
  const bool measured = result.error != INFINITE;
  const int verdict = result.finding << 8 | (measured ? error_bin(result.error) : 0xff);
  if (verdict != 0) {
    if (verdict != running->verdict) flush_counts(running, tally);
    running->verdict = verdict;
    ++running->repeats;
  }
  if (measured && result.error > running->rank && error_rank(result.error) > running->rank) {
    running->rank = error_rank(result.error);
    running->offset = offset;
  }
}

FUNCTION ulong digest_term(int kind, Layout layout, ulong bits, uint in_block) {
  if (kind == KIND_ABSENT) return 0;
  const ulong magnitudes = sign_bit_of(layout) - 1;
  if (kind == KIND_REAL && (bits & magnitudes) > infinity_of(layout)) bits = magnitudes;
  return (bits & 0xffffffffUL) * half_key(2 * in_block) + (bits >> 32) * half_key(2 * in_block + 1);
}

FUNCTION bool is_poison(int kind, Layout layout, ulong bits) {
  return kind != KIND_ABSENT &&
         bits == (kind == KIND_INTEGER ? POISON_OF_INTEGERS : POISON_OF_REALS);
}

#define COLUMNS(slot) global const void *first##slot, global const void *second##slot
#define OF_SLOT(name, slot) \
  (slot == 0   ? name##0    \
   : slot == 1 ? name##1    \
   : slot == 2 ? name##2    \
   : slot == 3 ? name##3    \
   : slot == 4 ? name##4    \
               : name##5)

// Each work-group takes `per_group` inputs, in whole blocks. The first `audited` inputs are
// audited, and one in `audit_mask` + 1 of the rest. Bit f of a slot's `wanted` asks for the results
// with finding f, as witnesses.
kernel void judge(ulong first_index, uint count, uint per_group, uint audited, uint audit_mask,
                  uint8 wanted_by_slot, global uint* counters, global Best* bests,
                  global Candidate* candidates, global Audit* audits, global const void* in0,
                  global const void* in1, global const void* in2, COLUMNS(0), COLUMNS(1),
                  COLUMNS(2), COLUMNS(3), COLUMNS(4), COLUMNS(5)) {
  const Ruleset rules = RULES;
  const Signature signature = SIGNATURE;
  const Layout layout = rules.layout;
  const uint item = get_local_id(0);
  const uint items = get_local_size(0);
  local uint tallies[(SLOTS + 1) * TALLY];
  for (uint i = item; i < (SLOTS + 1) * TALLY; i += items) tallies[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const Running fresh = {0, -1, 0, 0, 0};
  Running alike = fresh;
  Running apart[SLOTS];
  for (int slot = 0; slot < SLOTS; ++slot) apart[slot] = fresh;
  const uint begin = get_group_id(0) * per_group;
  for (uint block = begin; block < begin + per_group && block < count; block += BLOCK) {
    const ulong key0 = block_key(first_index + block);
    const ulong key1 = block_key(first_index + block + 1);
    const uint sampled = ((uint)(key0 >> 40) & audit_mask) == 0 ? (uint)(key0 >> 8) % BLOCK : BLOCK;
    for (uint in_block = item; in_block < BLOCK && block + in_block < count; in_block += items) {
      const uint i = block + in_block;
      const ulong x_bits = read_bits(in0, signature.arguments[0], layout, i);
      const ulong y_bits = read_bits(in1, signature.arguments[1], layout, i);
      const ulong z_bits = read_bits(in2, signature.arguments[2], layout, i);
      ulong got0 = read_bits(first0, signature.outputs[0], layout, i);
      ulong got1 = read_bits(second0, signature.outputs[1], layout, i);
      // Widths that returned the same bits need one judgement.
      ulong differences = 0;
#pragma unroll
      for (int slot = 1; slot < SLOTS; ++slot) {
        differences |= (read_bits(OF_SLOT(first, slot), signature.outputs[0], layout, i) ^ got0) |
                       (read_bits(OF_SLOT(second, slot), signature.outputs[1], layout, i) ^ got1);
      }
      const double x = decoded_as(signature.arguments[0], layout, x_bits);
      const double y = decoded_as(signature.arguments[1], layout, y_bits);
      const double z = decoded_as(signature.arguments[2], layout, z_bits);
      const int arguments = argument_flags(rules, signature.arguments[0], x) |
                            argument_flags(rules, signature.arguments[1], y) |
                            argument_flags(rules, signature.arguments[2], z);
      const Estimate r0 = ESTIMATE0(x, y, z, layout);
      const Estimate r1 = ESTIMATE1(x, y, z, layout);
#pragma unroll 1
      for (int slot = 0; slot < (differences == 0 ? 1 : SLOTS); ++slot) {
        if (slot != 0) {
          got0 = read_bits(OF_SLOT(first, slot), signature.outputs[0], layout, i);
          got1 = read_bits(OF_SLOT(second, slot), signature.outputs[1], layout, i);
        }
        const Outcome result = settle(rules, signature, arguments, got0, got1, r0, r1);
        if (slot == 0 && (i < audited || in_block == sampled)) {
          const Audit audit = {
              i, result.finding, result.error, {x_bits, y_bits, z_bits}, {got0, got1}, {r0, r1}};
          audits[atomic_inc(counters + AUDITS) % MOST_AUDITS] = audit;
        }
        const uint wanted = differences == 0 ? wanted_by_slot.s6 : OF_SLOT(wanted_by_slot.s, slot);
        const bool witness = result.finding > 0 && (wanted >> result.finding & 1) != 0;
        const bool for_host = witness || result.finding == UNSETTLED ||
                              is_poison(signature.outputs[0], layout, got0) ||
                              is_poison(signature.outputs[1], layout, got1);
        if (for_host && *(volatile global uint*)counters <= MOST_CANDIDATES) {
          const Candidate candidate = {
              i, differences == 0 ? (1U << SLOTS) - 1 : 1U << slot, {got0, got1}};
          const uint place = atomic_inc(counters + CANDIDATES);
          if (place < MOST_CANDIDATES) candidates[place] = candidate;
          if (witness) counters[WITNESSES] = 1;
        }
        const ulong digest = digest_term(signature.outputs[0], layout, got0, in_block) * key0 +
                             digest_term(signature.outputs[1], layout, got1, in_block) * key1;
        if (differences == 0) {
          alike.digest += digest;
          if (!for_host) count_outcome(&alike, tallies + SLOTS * TALLY, result, i);
        } else {
          apart[slot].digest += digest;
          if (!for_host) count_outcome(apart + slot, tallies + slot * TALLY, result, i);
        }
      }
    }
  }

  flush_counts(&alike, tallies + SLOTS * TALLY);
  local ulong digests[MOST_ITEMS];
  local double ranks[MOST_ITEMS];
  local uint offsets[MOST_ITEMS];
#pragma unroll 1
  for (int slot = 0; slot < SLOTS; ++slot) {
    Running own = apart[slot];
    flush_counts(&own, tallies + slot * TALLY);
    const bool own_wins =
        own.rank > alike.rank || (own.rank == alike.rank && own.offset < alike.offset);
    digests[item] = own.digest + alike.digest;
    ranks[item] = own_wins ? own.rank : alike.rank;
    offsets[item] = own_wins ? own.offset : alike.offset;
    for (uint span = items / 2; span > 0; span /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint other = item + span;
      if (item < span) digests[item] += digests[other];
      if (item < span && (ranks[other] > ranks[item] ||
                          (ranks[other] == ranks[item] && offsets[other] < offsets[item]))) {
        ranks[item] = ranks[other];
        offsets[item] = offsets[other];
      }
    }
    if (item == 0) {
      const Best best = {
          digests[0],
          ranks[0],
          {read_bits(OF_SLOT(first, slot), signature.outputs[0], layout, offsets[0]),
           read_bits(OF_SLOT(second, slot), signature.outputs[1], layout, offsets[0])},
          offsets[0]};
      bests[get_group_id(0) * SLOTS + slot] = best;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (uint i = item; i < (SLOTS + 1) * TALLY; i += items) {
    if (tallies[i] != 0) atomic_add(counters + 3 + i, tallies[i]);
  }
}
