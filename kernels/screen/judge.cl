// Judges a launch's outputs on a device, at every width. Besides the macros of make_inputs.cl, the
// host defines SLOTS, which is the number of widths, ESTIMATE0 and ESTIMATE1, and either RULES for
// settle.cl or FULL_RULES for full_verdict.cl. It defines WAVE if follow_curves.cl is there. The
// records are those of host/worker/screen/records.hpp.

typedef struct {
  uint offset;
  uint slots;
  ulong got[MOST_OUTPUTS];
} Candidate;

typedef struct {
  uint offset;
  int finding;
  double error;
  double plain_up_to;
  int curve_bin;
  uint curve_slack;
  double curve_error;
  ulong arguments[MOST_ARGUMENTS];
  ulong got[MOST_OUTPUTS];
  Estimate estimates[MOST_OUTPUTS];
} Audit;

typedef struct {
  ulong digest;
  double rank;
  ulong got[MOST_OUTPUTS];
  ulong offset;
} Best;

// The counters: four for the launch, then a tally for each slot and one for all slots alike.
#define CANDIDATES 0
#define AUDITS 1
#define WITNESSES 2
#define FOLLOWED 3
#define TALLY (FINDING_COUNT + 33)

// What a work-item keeps of one slot. Equal verdicts in a row are counted at once, and those that
// are allowed and in bin 0 not at all.
typedef struct {
  ulong digest;
  double rank;
  uint offset;
  ulong got[OUTPUTS];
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
                            const ulong* got) {
  const bool is_measured = result.error != INFINITE;
  const int verdict = result.finding << 8 | (is_measured ? error_bin(result.error) : 0xff);
  if (verdict != 0) {
    if (verdict != running->verdict) flush_counts(running, tally);
    running->verdict = verdict;
    ++running->repeats;
  }
  if (is_measured && result.error > running->rank && error_rank(result.error) > running->rank) {
    running->rank = error_rank(result.error);
    running->offset = offset;
    FOR_EACH(o, OUTPUTS) running->got[o] = got[o];
  }
}

FUNCTION ulong digest_term(int o, ulong bits, uint in_block) {
  const Signature signature = SIGNATURE;
  const Layout layout = RESULT;
  const ulong magnitudes = sign_bit_of(layout) - 1;
  if (signature.outputs[o] == KIND_REAL && (bits & magnitudes) > infinity_of(layout))
    bits = magnitudes;
  return (bits & 0xffffffffUL) * half_key(2 * in_block) + (bits >> 32) * half_key(2 * in_block + 1);
}

FUNCTION ulong poison_of(int o) {
  const ulong poisons[OUTPUTS] = POISONS;
  return poisons[o];
}

FUNCTION bool has_poison(const ulong* got) {
  bool found = false;
  FOR_EACH(o, OUTPUTS) found = found || got[o] == poison_of(o);
  return found;
}

// Of equal errors, the first is the worst.
FUNCTION bool is_worse(double rank, uint offset, double other_rank, uint other_offset) {
  return rank > other_rank || (rank == other_rank && offset < other_offset);
}

#define COLUMNS(slot)                                                              \
  global void *out##slot##0, global void *out##slot##1, global void *out##slot##2, \
      global void *out##slot##3
#define ROW_OF(slot) {out##slot##0, out##slot##1, out##slot##2, out##slot##3}
// A variable index would put the array of columns in memory.
#define COLUMN(slot, o)    \
  (slot == 0   ? out[0][o] \
   : slot == 1 ? out[1][o] \
   : slot == 2 ? out[2][o] \
   : slot == 3 ? out[3][o] \
   : slot == 4 ? out[4][o] \
               : out[5][o])

FUNCTION uint wanted_at(uint8 by_slot, int slot) {
  return slot == 0   ? by_slot.s0
         : slot == 1 ? by_slot.s1
         : slot == 2 ? by_slot.s2
         : slot == 3 ? by_slot.s3
         : slot == 4 ? by_slot.s4
                     : by_slot.s5;
}

// What a work-item reads of one input. It does so an input ahead, to keep a GPU's memory busy.
typedef struct {
  ulong arguments[ARGUMENTS];
  ulong got[SLOTS][OUTPUTS];
} Loaded;

#define LOAD(loaded, i)                                                                     \
  FOR_EACH(a, ARGUMENTS) {                                                                  \
    loaded.arguments[a] =                                                                   \
        counts ? counted(counts_from + (i), a) : read_bits(in[a], argument_bytes(a), i);    \
  }                                                                                         \
  FOR_EACH(slot, SLOTS) {                                                                   \
    FOR_EACH(o, OUTPUTS) loaded.got[slot][o] = read_bits(out[slot][o], output_bytes(o), i); \
  }

// Either verdict works in three steps: what all widths share of an input, a shortcut for results
// that are plainly right, and the outcome of any other result.
#ifdef FULL_RULES

typedef struct {
  Estimate estimates[MOST_OUTPUTS];
} Shared;

FUNCTION void begin_input(Shared* shared, const ulong* arguments) {}

FUNCTION bool is_plain(const Shared* shared, const ulong* got, double to_beat) { return false; }

FUNCTION Outcome outcome_of(Shared* shared, const ulong* arguments, const ulong* got) {
  const FullRules rules = FULL_RULES;
  const Settled settled = settle_fully(rules, arguments, got);
  FOR_EACH(o, OUTPUTS) shared->estimates[o] = settled.outputs[o];
  return settled.outcome;
}

#else

typedef struct {
  Estimate estimates[2];
  double values[3];
} Shared;

FUNCTION void begin_input(Shared* shared, const ulong* arguments) {
  const Signature signature = SIGNATURE;
  const Layout layout = RESULT;
  double* v = shared->values;
  FOR_EACH(a, 3) v[a] = decoded_as(signature.arguments[a], layout, arguments[a % ARGUMENTS]);
  shared->estimates[0] = ESTIMATE0(v[0], v[1], v[2], layout);
  shared->estimates[1] = ESTIMATE1(v[0], v[1], v[2], layout);
}

FUNCTION bool is_plain(const Shared* shared, const ulong* got, double to_beat) {
  const Ruleset rules = RULES;
  const Signature signature = SIGNATURE;
  bool plain = true;
  FOR_EACH(o, OUTPUTS) {
    plain = plain &&
            is_plainly_right(rules, signature.outputs[o], got[o], shared->estimates[o], to_beat);
  }
  return plain;
}

FUNCTION Outcome outcome_of(Shared* shared, const ulong* arguments, const ulong* got) {
  const Ruleset rules = RULES;
  const Signature signature = SIGNATURE;
  int flags = 0;
  FOR_EACH(a, ARGUMENTS) flags |= argument_flags(rules, signature.arguments[a], shared->values[a]);
  return settle(rules, signature, flags, got[0], got[OUTPUTS - 1], shared->estimates[0],
                shared->estimates[1]);
}

#endif

#ifdef WAVE

// Adds to an audit what the curve makes of its result, which is in this row.
FUNCTION void audit_curve(Audit* audit, Column column, int row) {
  ulong position;
  const uint bits = with_one_nan((uint)audit->got[0]);
  const Line line = column.curve->line;
  if (line.error < column.limit && bits == line.first + line.step * place_in(row)) {
    audit->curve_bin = 0;
    audit->curve_slack = line.error;
    return;
  }
  audit->curve_slack = position_in(column, is_on_wave(column), row, &position);
  audit->curve_bin = bin_by_position(bits, position, audit->curve_slack, column.limit);
  audit->curve_error = from_int((long)distance_between((ulong)bits << 32, position)) * 0x1p-32;
}

#endif

// Each work-group takes `per_group` inputs, in whole blocks. The first `audited` inputs are
// audited, and one in `audit_mask` + 1 blocks of the rest. Bit f of a slot's `wanted` asks for the
// results with finding f, as witnesses. An earlier input has an error of rank `known`. In a
// search, which can spare them, each work-item hands back only its first unsettled result.
//
// On its way it readies the next launch: it poisons the outputs again, and if the inputs count up
// from `counts_from`, it writes those that follow. Where such inputs have `curves`, a work-item
// first tries those on its share of each block.
kernel void judge(ulong first_index, uint count, uint per_group, uint audited, uint audit_mask,
                  uint counts, uint counts_from, uint searches, double known, uint8 wanted_by_slot,
                  global uint* counters, global Best* bests, global Candidate* candidates,
                  global Audit* audits, global const void* curves, global const void* turns,
                  INPUT_COLUMNS, COLUMNS(0), COLUMNS(1), COLUMNS(2), COLUMNS(3), COLUMNS(4),
                  COLUMNS(5)) {
  global void* const in[MOST_ARGUMENTS] = {in0, in1, in2, in3, in4, in5, in6, in7};
  global void* const out[6][MOST_OUTPUTS] = {ROW_OF(0), ROW_OF(1), ROW_OF(2),
                                             ROW_OF(3), ROW_OF(4), ROW_OF(5)};
  const uint item = get_local_id(0);
  const uint items = get_local_size(0);
  // The group's share of the counters from FOLLOWED on.
  GROUP_MEMORY uint shares[1 + (SLOTS + 1) * TALLY];
  local uint* const tallies = shares + 1;
  for (uint i = item; i <= (SLOTS + 1) * TALLY; i += items) shares[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const Running fresh = {0, -1, 0, {0}, 0, 0};
  Running alike = fresh;
  Running apart[SLOTS];
  for (int slot = 0; slot < SLOTS; ++slot) apart[slot] = fresh;
  const uint begin = get_group_id(0) * per_group;
  const uint end = begin + per_group < count ? begin + per_group : count;
  bool spares_unsettled = false;
  Loaded next;
#ifdef WAVE
  const Ruleset rules = RULES;
  const uint limits[2] = {limit_for(rules, known, false), limit_for(rules, known, true)};
  const bool has_curves = counts && items == CURVE_COLUMNS;
  uint followed_bins[3] = {0};
  uint followed_columns = 0;
#else
  LOAD(next, begin + item)
#endif
  for (uint block = begin; block < end; block += BLOCK) {
    const ulong key = block_key(first_index + block);
    const uint sampled =
        ((uint)(key >> 40) & audit_mask) == 0 ? block + (uint)(key >> 8) % BLOCK : count;
#ifdef WAVE
    const bool has_curve = has_curves && block + BLOCK <= end;
    Column column = {0};
    Followed followed = {0};
    if (has_curve) {
      column = column_of((global const Curve*)curves + block / BLOCK, (global const Turn*)turns,
                         counts_from + block, limits);
      followed = follow(column, out, block + item, (uint)poison_of(0));
    }
    // An audited input's column is left to the estimates, so that MPFR meets both.
    const bool is_followed =
        followed.is_settled && (sampled == count || sampled % CURVE_COLUMNS != item);
    if (is_followed) {
      alike.digest += followed.digest * key;
      ++followed_columns;
      FOR_EACH(b, 3) followed_bins[b] += followed.bins >> (8 * b + 8) & 0xff;
      ready_column(in[0], out, block + item, (uint)poison_of(0),
                   counts_from + count + block + item);
      continue;
    }
    LOAD(next, block + item)
    const uint loads_end = block + BLOCK < end ? block + BLOCK : end;
#else
    const uint loads_end = end;
#endif
    ulong sums[OUTPUTS] = {0};
    NOT_UNROLLED for (uint i = block + item; i < block + BLOCK && i < end; i += items) {
      const Loaded now = next;
      if (i + items < loads_end) {
        LOAD(next, i + items)
      }
      // Widths that returned the same bits need one judgement.
      ulong differences = 0;
      FOR_EACH(slot, SLOTS) {
        FOR_EACH(o, OUTPUTS) differences |= now.got[slot][o] ^ now.got[0][o];
      }
      Shared shared;
      begin_input(&shared, now.arguments);
      ulong got[OUTPUTS];
      FOR_EACH(o, OUTPUTS) {
        got[o] = now.got[0][o];
        if (differences == 0) sums[o] += digest_term(o, got[o], i - block);
      }
      const double to_beat = known > alike.rank ? known : alike.rank;
      const bool plain = differences == 0 && !has_poison(got) && is_plain(&shared, got, to_beat);
      const bool is_audited = i < audited || i == sampled;
      const int judgements = plain && !is_audited ? 0 : differences == 0 ? 1 : SLOTS;

      NOT_UNROLLED for (int slot = 0; slot < judgements; ++slot) {
        // Read again, since an index into `now` would put it in memory.
        if (slot != 0) {
          FOR_EACH(o, OUTPUTS) got[o] = read_bits(COLUMN(slot, o), output_bytes(o), i);
        }
        const Outcome result = outcome_of(&shared, now.arguments, got);
        if (slot == 0 && is_audited) {
          Audit audit = {i, result.finding, result.error, plain ? to_beat : -1, UNSETTLED};
          FOR_EACH(a, ARGUMENTS) audit.arguments[a] = now.arguments[a];
          FOR_EACH(o, OUTPUTS) {
            audit.got[o] = got[o];
            audit.estimates[o] = shared.estimates[o];
          }
#ifdef WAVE
          if (has_curve) audit_curve(&audit, column, (i - block) / CURVE_COLUMNS);
#endif
          audits[atomic_inc(counters + AUDITS) % MOST_AUDITS] = audit;
        }
        const uint wanted = differences == 0 ? wanted_by_slot.s6 : wanted_at(wanted_by_slot, slot);
        const bool witness = result.finding > 0 && (wanted >> result.finding & 1) != 0;
        const bool for_host = witness || result.finding == UNSETTLED || has_poison(got);
        const bool is_spared = spares_unsettled && !witness && !has_poison(got);
        if (for_host && !is_spared && *(volatile global uint*)counters <= MOST_CANDIDATES) {
          Candidate candidate = {i, differences == 0 ? (1U << SLOTS) - 1 : 1U << slot};
          FOR_EACH(o, OUTPUTS) candidate.got[o] = got[o];
          const uint place = atomic_inc(counters + CANDIDATES);
          if (place < MOST_CANDIDATES) candidates[place] = candidate;
          if (witness) counters[WITNESSES] = 1;
          spares_unsettled = searches;
        }
        if (differences != 0) {
          FOR_EACH(o, OUTPUTS) {
            apart[slot].digest +=
                digest_term(o, got[o], i - block) * block_key(first_index + block + o);
          }
          if (!for_host) count_outcome(apart + slot, tallies + slot * TALLY, result, i, got);
        } else if (!for_host) {
          count_outcome(&alike, tallies + SLOTS * TALLY, result, i, got);
        }
      }
      FOR_EACH(slot, SLOTS) {
        FOR_EACH(o, OUTPUTS) write_bits(out[slot][o], output_bytes(o), i, poison_of(o));
      }
      if (counts) {
        FOR_EACH(a, ARGUMENTS)
        write_bits(in[a], argument_bytes(a), i, counted(counts_from + count + i, a));
      }
    }
    FOR_EACH(o, OUTPUTS) alike.digest += sums[o] * block_key(first_index + block + o);
  }

  flush_counts(&alike, tallies + SLOTS * TALLY);
#ifdef WAVE
  atomic_add(shares, followed_columns * CURVE_ROWS);
  FOR_EACH(b, 3) {
    alike.verdict = FINDING_NONE << 8 | (b + 1);
    alike.repeats = followed_bins[b];
    flush_counts(&alike, tallies + SLOTS * TALLY);
  }
#endif
  GROUP_MEMORY ulong digests[MOST_ITEMS];
  GROUP_MEMORY double ranks[MOST_ITEMS];
  GROUP_MEMORY uint offsets[MOST_ITEMS];
  NOT_UNROLLED for (int slot = 0; slot < SLOTS; ++slot) {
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
      Best best = {digests[0], ranks[0], {0}, offsets[0]};
      FOR_EACH(o, OUTPUTS) best.got[o] = total.got[o];
      bests[get_group_id(0) * SLOTS + slot] = best;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (uint i = item; i <= (SLOTS + 1) * TALLY; i += items) {
    if (shares[i] != 0) atomic_add(counters + FOLLOWED + i, shares[i]);
  }
}
