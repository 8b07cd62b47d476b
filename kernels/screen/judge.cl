// The screen on a device: makes a launch's inputs, and judges its outputs at every width. The
// host defines RULES, SIGNATURE, ESTIMATE0, ESTIMATE1 and SLOTS, the number of widths. The records
// are those of host/worker/screen/records.hpp.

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
  double plain_up_to;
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
  ulong got[2];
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

FUNCTION void count_outcome(Running* running, local uint* tally, Outcome result, uint offset,
                            ulong got0, ulong got1) {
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
    running->got[0] = got0;
    running->got[1] = got1;
  }
}

FUNCTION ulong digest_term(int kind, Layout layout, ulong bits, uint in_block) {
  if (kind == KIND_ABSENT) return 0;
  const ulong magnitudes = sign_bit_of(layout) - 1;
  if (kind == KIND_REAL && (bits & magnitudes) > infinity_of(layout)) bits = magnitudes;
  return (bits & 0xffffffffUL) * half_key(2 * in_block) + (bits >> 32) * half_key(2 * in_block + 1);
}

FUNCTION ulong poison_of(int kind) {
  return kind == KIND_INTEGER ? POISON_OF_INTEGERS : POISON_OF_REALS;
}
FUNCTION bool is_poison(int kind, ulong bits) {
  return kind != KIND_ABSENT && bits == poison_of(kind);
}

// Of equal errors, the first is the worst.
FUNCTION bool is_worse(double rank, uint offset, double other_rank, uint other_offset) {
  return rank > other_rank || (rank == other_rank && offset < other_offset);
}

// In an enumeration, the arguments side by side are the bits of a number.
FUNCTION ulong counted(int kind, Layout layout, uint number, int argument) {
  return kind == KIND_ABSENT ? 0
         : layout.bytes == 2 ? (ushort)(number >> (16 * argument & 31))
                             : number;
}

#define COLUMNS(slot) global void *first##slot, global void *second##slot
#define OF_SLOT(name, slot) \
  (slot == 0   ? name##0    \
   : slot == 1 ? name##1    \
   : slot == 2 ? name##2    \
   : slot == 3 ? name##3    \
   : slot == 4 ? name##4    \
               : name##5)

// What a work-item reads of one input. It does so an input ahead, to keep a GPU's memory busy.
typedef struct {
  ulong arguments[3];
  ulong got[SLOTS][2];
} Loaded;

#define LOAD(loaded, i)                                                                          \
  for (int a = 0; a < 3; ++a) {                                                                  \
    loaded.arguments[a] = counts ? counted(signature.arguments[a], layout, counts_from + (i), a) \
                                 : read_bits(a == 0   ? in0                                      \
                                             : a == 1 ? in1                                      \
                                                      : in2,                                     \
                                             signature.arguments[a], layout, i);                 \
  }                                                                                              \
  _Pragma("unroll") for (int slot = 0; slot < SLOTS; ++slot) {                                   \
    loaded.got[slot][0] = read_bits(OF_SLOT(first, slot), signature.outputs[0], layout, i);      \
    loaded.got[slot][1] = read_bits(OF_SLOT(second, slot), signature.outputs[1], layout, i);     \
  }

// Each work-group takes `per_group` inputs, in whole blocks. The first `audited` inputs are
// audited, and one in `audit_mask` + 1 blocks of the rest. Bit f of a slot's `wanted` asks for the
// results with finding f, as witnesses. An earlier input has an error of rank `known`.
//
// On its way it readies the next launch: it poisons the outputs again, and if the inputs count up
// from `counts_from`, it writes those that follow.
kernel void judge(ulong first_index, uint count, uint per_group, uint audited, uint audit_mask,
                  uint counts, uint counts_from, double known, uint8 wanted_by_slot,
                  global uint* counters, global Best* bests, global Candidate* candidates,
                  global Audit* audits, global void* in0, global void* in1, global void* in2,
                  COLUMNS(0), COLUMNS(1), COLUMNS(2), COLUMNS(3), COLUMNS(4), COLUMNS(5)) {
  const Ruleset rules = RULES;
  const Signature signature = SIGNATURE;
  const Layout layout = rules.layout;
  const int kind0 = signature.outputs[0];
  const int kind1 = signature.outputs[1];
  const uint item = get_local_id(0);
  const uint items = get_local_size(0);
  local uint tallies[(SLOTS + 1) * TALLY];
  for (uint i = item; i < (SLOTS + 1) * TALLY; i += items) tallies[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const Running fresh = {0, -1, 0, {0, 0}, 0, 0};
  Running alike = fresh;
  Running apart[SLOTS];
  for (int slot = 0; slot < SLOTS; ++slot) apart[slot] = fresh;
  const uint begin = get_group_id(0) * per_group;
  const uint end = begin + per_group < count ? begin + per_group : count;
  Loaded next;
  LOAD(next, begin + item)
  for (uint block = begin; block < end; block += BLOCK) {
    const ulong key0 = block_key(first_index + block);
    const ulong key1 = block_key(first_index + block + 1);
    const uint sampled =
        ((uint)(key0 >> 40) & audit_mask) == 0 ? block + (uint)(key0 >> 8) % BLOCK : count;
    ulong sum0 = 0;
    ulong sum1 = 0;
#pragma unroll 1
    for (uint i = block + item; i < block + BLOCK && i < end; i += items) {
      const Loaded now = next;
      if (i + items < end) {
        LOAD(next, i + items)
      }
      // Widths that returned the same bits need one judgement.
      ulong differences = 0;
#pragma unroll
      for (int slot = 0; slot < SLOTS; ++slot) {
        differences |= (now.got[slot][0] ^ now.got[0][0]) | (now.got[slot][1] ^ now.got[0][1]);
      }
      const double x = decoded_as(signature.arguments[0], layout, now.arguments[0]);
      const double y = decoded_as(signature.arguments[1], layout, now.arguments[1]);
      const double z = decoded_as(signature.arguments[2], layout, now.arguments[2]);
      const Estimate r0 = ESTIMATE0(x, y, z, layout);
      const Estimate r1 = ESTIMATE1(x, y, z, layout);
      ulong got0 = now.got[0][0];
      ulong got1 = now.got[0][1];
      if (differences == 0) {
        sum0 += digest_term(kind0, layout, got0, i - block);
        sum1 += digest_term(kind1, layout, got1, i - block);
      }
      const double to_beat = known > alike.rank ? known : alike.rank;
      const bool plain = differences == 0 && !is_poison(kind0, got0) && !is_poison(kind1, got1) &&
                         is_plainly_right(rules, kind0, got0, r0, to_beat) &&
                         is_plainly_right(rules, kind1, got1, r1, to_beat);
      const bool is_audited = i < audited || i == sampled;

#pragma unroll 1
      for (int slot = 0; slot < (plain && !is_audited ? 0 : differences == 0 ? 1 : SLOTS); ++slot) {
        // Read again, since an index into `now` would put it in memory.
        if (slot != 0) {
          got0 = read_bits(OF_SLOT(first, slot), kind0, layout, i);
          got1 = read_bits(OF_SLOT(second, slot), kind1, layout, i);
        }
        const int arguments = argument_flags(rules, signature.arguments[0], x) |
                              argument_flags(rules, signature.arguments[1], y) |
                              argument_flags(rules, signature.arguments[2], z);
        const Outcome result = settle(rules, signature, arguments, got0, got1, r0, r1);
        if (slot == 0 && is_audited) {
          const Audit audit = {i,
                               result.finding,
                               result.error,
                               plain ? to_beat : -1,
                               {now.arguments[0], now.arguments[1], now.arguments[2]},
                               {got0, got1},
                               {r0, r1}};
          audits[atomic_inc(counters + AUDITS) % MOST_AUDITS] = audit;
        }
        const uint wanted = differences == 0 ? wanted_by_slot.s6 : OF_SLOT(wanted_by_slot.s, slot);
        const bool witness = result.finding > 0 && (wanted >> result.finding & 1) != 0;
        const bool for_host = witness || result.finding == UNSETTLED || is_poison(kind0, got0) ||
                              is_poison(kind1, got1);
        if (for_host && *(volatile global uint*)counters <= MOST_CANDIDATES) {
          const Candidate candidate = {
              i, differences == 0 ? (1U << SLOTS) - 1 : 1U << slot, {got0, got1}};
          const uint place = atomic_inc(counters + CANDIDATES);
          if (place < MOST_CANDIDATES) candidates[place] = candidate;
          if (witness) counters[WITNESSES] = 1;
        }
        if (differences != 0) {
          apart[slot].digest += digest_term(kind0, layout, got0, i - block) * key0 +
                                digest_term(kind1, layout, got1, i - block) * key1;
          if (!for_host) count_outcome(apart + slot, tallies + slot * TALLY, result, i, got0, got1);
        } else if (!for_host) {
          count_outcome(&alike, tallies + SLOTS * TALLY, result, i, got0, got1);
        }
      }
#pragma unroll
      for (int slot = 0; slot < SLOTS; ++slot) {
        write_bits(OF_SLOT(first, slot), kind0, layout, i, poison_of(kind0));
        write_bits(OF_SLOT(second, slot), kind1, layout, i, poison_of(kind1));
      }
      if (counts) {
        write_bits(in0, signature.arguments[0], layout, i, counts_from + count + i);
        write_bits(in1, signature.arguments[1], layout, i, (counts_from + count + i) >> 16);
      }
    }
    alike.digest += sum0 * key0 + sum1 * key1;
  }

  flush_counts(&alike, tallies + SLOTS * TALLY);
  local ulong digests[MOST_ITEMS];
  local double ranks[MOST_ITEMS];
  local uint offsets[MOST_ITEMS];
#pragma unroll 1
  for (int slot = 0; slot < SLOTS; ++slot) {
    Running total = apart[slot];
    flush_counts(&total, tallies + slot * TALLY);
    digests[item] = total.digest + alike.digest;
    if (is_worse(alike.rank, alike.offset, total.rank, total.offset)) total = alike;
    ranks[item] = total.rank;
    offsets[item] = total.offset;
    for (uint span = items / 2; span > 0; span /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint other = item + span;
      if (item < span) digests[item] += digests[other];
      if (item < span && is_worse(ranks[other], offsets[other], ranks[item], offsets[item])) {
        ranks[item] = ranks[other];
        offsets[item] = offsets[other];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // The work-item that had that input.
    if (item == offsets[0] % items) {
      const Best best = {digests[0], ranks[0], {total.got[0], total.got[1]}, offsets[0]};
      bests[get_group_id(0) * SLOTS + slot] = best;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (uint i = item; i < (SLOTS + 1) * TALLY; i += items) {
    if (tallies[i] != 0) atomic_add(counters + 3 + i, tallies[i]);
  }
}
