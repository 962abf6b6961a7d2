/* A barrier goes only before a step that reads what another lane wrote since the last one, and
 * round a loop that writes. Slots are then coloured by the epochs between those barriers. */
#include "sched/cells.h"
#include "sched/lanes/passes.h"
#include "util/compare.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    uint32_t born, dies;
    uint32_t writer;   /* a step, as they were before the barriers */
    uint32_t interval; /* 1 + the one that it lies in */
} slot_life;

typedef struct {
    arena *memory, *scratch;
    lane_schedule *schedule;
    const lane_step *steps;
    slot_life *lives;
    VECTOR(interval) intervals;
    uint32_t epoch;
    bool has_read, has_written; /* in this epoch */
    uint32_t last_barrier;      /* 1 + its place among the new steps */
    bool is_wide;               /* whether this epoch's accesses reach past the first warp */
} placer;

static void add_barrier(placer *p, bool for_loop) {
    bool is_wide = p->is_wide || (for_loop && p->schedule->lanes > WARP_SIZE);
    lane_step barrier = {.kind = is_wide ? LANE_BLOCK_BARRIER : LANE_WARP_BARRIER};
    p->last_barrier = 1 + PUSH(p->memory, p->schedule->steps, barrier);
    p->epoch++;
    p->has_read = p->has_written = p->is_wide = false;
}

/* Whether item k of a step is the work of lane k % lanes. */
static bool keeps_lanes(const lane_step *step) {
    return step->kind == LANE_ITEMS || (step->kind == LANE_LEVELS && !step->is_packed);
}

static bool output_needs_barrier(const placer *p, const lane_step *step) {
    const ir_graph *graph = p->schedule->outline->graph;
    uint32_t lanes = p->schedule->lanes;
    for (size_t i = 0; i < graph->ports.at[step->subject].width; i++) {
        lane_source from = source_of(graph, step->elements[i]);
        const slot_life *life = &p->lives[p->schedule->slot_of[from.node]];
        bool same_lane = keeps_lanes(&p->steps[life->writer]) && from.item % lanes == i % lanes;
        if (life->born == p->epoch && !same_lane)
            return true;
    }
    return false;
}

static bool needs_barrier(const placer *p, const lane_step *step) {
    if (step->kind == LANE_OUTPUT)
        return output_needs_barrier(p, step);
    for (uint32_t i = 0; i < step->fetches.count; i++)
        if (p->lives[step->fetches.at[i]].born == p->epoch)
            return true;
    for (uint32_t i = 0; i < step->reads.count; i++) {
        const slot_life *life = &p->lives[step->reads.at[i].slot];
        if (life->born == p->epoch && !(keeps_lanes(step) && keeps_lanes(&p->steps[life->writer])))
            return true;
    }
    return false;
}

/* What a step reads must last to this epoch, if a step before `written_before` wrote it. */
static void prolong_lives(placer *p, const lane_step *step, uint32_t written_before) {
    for (uint32_t i = 0; i < step->fetches.count + step->reads.count; i++) {
        uint32_t slot = i < step->reads.count ? step->reads.at[i].slot
                                              : step->fetches.at[i - step->reads.count];
        if (p->lives[slot].writer < written_before)
            p->lives[slot].dies = p->epoch;
    }
}

static void note_accesses(placer *p, uint32_t position) {
    const lane_step *step = &p->steps[position];
    prolong_lives(p, step, position);
    for (uint32_t i = 0; i < step->writes.count; i++)
        p->lives[step->writes.at[i].slot] = (slot_life){p->epoch, p->epoch, position, 0};

    bool reads = step->fetches.count || step->reads.count;
    p->has_read |= reads;
    p->has_written |= step->writes.count != 0;
    p->is_wide |= step->width > WARP_SIZE && (reads || (step->writes.count && step->domain));
    if (p->is_wide && p->last_barrier)
        p->schedule->steps.at[p->last_barrier - 1].kind = LANE_BLOCK_BARRIER;
}

static uint32_t place_step(placer *p, uint32_t position);

static uint32_t place_loop(placer *p, uint32_t open) {
    uint32_t close = open;
    bool reads = false, writes = false;
    for (; p->steps[close].kind != LANE_CLOSE || p->steps[close].subject != p->steps[open].subject;
         close++) {
        reads |= p->steps[close].fetches.count || p->steps[close].reads.count;
        writes |= p->steps[close].writes.count != 0;
    }
    if ((p->has_written && (reads || writes)) || (p->has_read && writes))
        add_barrier(p, true);
    PUSH(p->memory, p->schedule->steps, p->steps[open]);
    for (uint32_t position = open + 1; position < close;)
        position = place_step(p, position);

    /* What the loop reads from outside must last through all its rounds. */
    for (uint32_t position = open + 1; position < close; position++)
        prolong_lives(p, &p->steps[position], open);
    if (writes)
        add_barrier(p, true);
    PUSH(p->memory, p->schedule->steps, p->steps[close]);
    return close + 1;
}

/* Gives the position after the step, or after its loop. */
static uint32_t place_step(placer *p, uint32_t position) {
    const lane_step *step = &p->steps[position];
    if (step->kind == LANE_OPEN)
        return place_loop(p, position);
    if (needs_barrier(p, step))
        add_barrier(p, false);
    if (step->nodes.count || step->writes.count || step->assignments.count ||
        step->kind == LANE_OUTPUT)
        PUSH(p->memory, p->schedule->steps, *step);
    note_accesses(p, position);
    return position + 1;
}

/* Puts a slot into the newest interval, which grows to hold it. */
static void add_to_interval(placer *p, uint32_t id, uint32_t offset, uint32_t stride) {
    interval *block = &p->intervals.at[p->intervals.count - 1];
    lane_slot *slot = &p->schedule->slots.at[id];
    slot_life *life = &p->lives[id];
    slot->first = offset;
    slot->stride = stride;
    life->interval = p->intervals.count;
    uint32_t end =
        rounded_to_quads(offset + (slot->count - 1) * stride + cells_of_type(slot->type));
    block->size = end > block->size ? end : block->size;
    block->born = life->born < block->born ? life->born : block->born;
    block->dies = life->dies > block->dies ? life->dies : block->dies;
}

static void open_interval(placer *p) {
    PUSH(p->scratch, p->intervals, (interval){.born = UINT32_MAX});
}

/* A row per component. An odd number of quads apart, the lanes' rows fall in different banks. */
static void lay_out_sums(placer *p, const lane_step *step) {
    const lane_slot *first = &p->schedule->slots.at[step->writes.at[0].slot];
    uint32_t stride = cells_of_type(first->type),
             row = rounded_to_quads(first->count * stride) | QUAD;
    open_interval(p);
    for (uint32_t c = 0; c < step->writes.count; c++) {
        add_to_interval(p, step->reads.at[c].slot, c * row, stride);
        add_to_interval(p, step->writes.at[c].slot, c * row, stride);
    }
}

typedef struct {
    uint32_t dies, readers, slot;
} slot_key;

static int compare_keys(const void *left, const void *right) {
    const slot_key *a = left, *b = right;
    const uint32_t first[] = {a->dies, a->readers, a->slot};
    const uint32_t second[] = {b->dies, b->readers, b->slot};
    return compare_in_turn(first, second, COUNT_OF(first));
}

static bool can_interleave(const lane_slot *slot) {
    return cells_of_type(slot->type) == 1 && (slot->readers != READ_ONE_BY_ONE || slot->count == 1);
}

static void lay_out_writes(placer *p, const lane_step *step) {
    const lane_slot *slots = p->schedule->slots.at;
    slot_key *keys = NEW(p->scratch, slot_key, step->writes.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < step->writes.count; i++) {
        uint32_t id = step->writes.at[i].slot;
        if (!p->lives[id].interval)
            keys[count++] = (slot_key){p->lives[id].dies, slots[id].readers, id};
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (uint32_t i = 0, run; i < count; i += run) {
        for (run = 1; run < QUAD && i + run < count; run++)
            if (keys[i + run].dies != keys[i].dies || keys[i + run].readers != keys[i].readers ||
                !can_interleave(&slots[keys[i].slot]) ||
                !can_interleave(&slots[keys[i + run].slot]))
                break;
        uint32_t stride = run > 2 ? QUAD : run * cells_of_type(slots[keys[i].slot].type);
        open_interval(p);
        for (uint32_t k = 0; k < run; k++)
            add_to_interval(p, keys[i + k].slot, k, stride);
    }
}

void place_barriers_and_slots(arena *memory, lane_schedule *schedule) {
    placer p = {memory, arena_child(memory), schedule, schedule->steps.at, .epoch = 0};
    uint32_t count = schedule->steps.count;
    p.lives = NEW(p.scratch, slot_life, schedule->slots.count);
    schedule->steps.at = NULL;
    schedule->steps.count = schedule->steps.capacity = 0;
    for (uint32_t position = 0; position < count;)
        position = place_step(&p, position);

    for (uint32_t position = 0; position < count; position++)
        if (p.steps[position].kind == LANE_SUMS)
            lay_out_sums(&p, &p.steps[position]);
    for (uint32_t position = 0; position < count; position++)
        lay_out_writes(&p, &p.steps[position]);
    schedule->cells = colour_intervals(p.scratch, p.intervals.at, p.intervals.count);
    for (uint32_t slot = 1; slot < schedule->slots.count; slot++) {
        assert(p.intervals.at && p.lives[slot].interval);
        schedule->slots.at[slot].first += p.intervals.at[p.lives[slot].interval - 1].first;
    }
    arena_destroy(p.scratch);
}
