/* ptxas takes more than linear time on a long function, and allocates its registers badly. So long
 * code is cut, where few values are live, into functions that are compiled apart. */
#include "sched/thread/thread.h"

typedef struct {
    const ir_graph *graph;
    thread_schedule *schedule;
    uint32_t budget;
    uint32_t *born, *dies; /* by node: steps, counted from 1 */
    uint32_t *closing;     /* by region: its last step */
    uint32_t *live;        /* by step: the values that are live just before it */
} cutter;

static void note_birth(void *context, ir_value value, uint32_t position) {
    cutter *c = context;
    c->born[ir_number(value)] = c->dies[ir_number(value)] = position + 1;
}

/* A value that a loop reads from outside must last through all its rounds. */
static void note_use(void *context, ir_value value, uint32_t position) {
    cutter *c = context;
    const ir_region *regions = c->graph->regions.at;
    const ir_node *user = &c->graph->nodes.at[c->schedule->steps.at[position].node];
    uint32_t own_depth = regions[ir_get(c->graph, value)->region].depth;
    for (uint32_t r = user->region; regions[r].depth > own_depth; r = regions[r].parent)
        position = c->closing[r];
    if (c->dies[ir_number(value)] < position + 1)
        c->dies[ir_number(value)] = position + 1;
}

static void measure_lifetimes(cutter *c) {
    thread_schedule *schedule = c->schedule;
    for (uint32_t p = 0; p < schedule->steps.count; p++)
        if (schedule->steps.at[p].kind == STEP_CLOSE)
            c->closing[c->graph->nodes.at[schedule->steps.at[p].node].detail] = p;
    for (uint32_t p = 0; p < schedule->steps.count; p++) {
        visit_definitions(schedule->outline, &schedule->steps.at[p], note_birth, c, p);
        visit_uses(schedule->outline, &schedule->steps.at[p], note_use, c, p);
    }
    for (uint32_t n = 1; n < c->graph->nodes.count; n++) {
        c->live[c->born[n]] += c->born[n] != 0;
        c->live[c->dies[n]] -= c->born[n] != 0;
    }
    for (uint32_t p = 1; p <= schedule->steps.count; p++) {
        c->live[p] += c->live[p - 1];
        if (c->live[p] > schedule->peak_live)
            schedule->peak_live = c->live[p];
    }
}

/* The step after a statement, or after a whole loop. */
static uint32_t skip_unit(const cutter *c, uint32_t position) {
    const thread_step *step = &c->schedule->steps.at[position];
    return 1 +
           (step->kind == STEP_OPEN ? c->closing[c->graph->nodes.at[step->node].detail] : position);
}

/* Cuts units that each fit the budget into stages of about equal length. */
static void cut_run(cutter *c, uint32_t begin, uint32_t end) {
    while (begin < end) {
        uint32_t pieces = (end - begin - 1) / c->budget + 1;
        uint32_t shortest = pieces == 1 ? end - begin : (end - begin) / pieces * 3 / 4;
        uint32_t cut = skip_unit(c, begin);
        for (uint32_t p = cut; p < end && (p = skip_unit(c, p)) - begin <= c->budget;)
            if (cut - begin < shortest || c->live[p] <= c->live[cut])
                cut = p;
        c->schedule->stage_count++;
        while (begin < cut)
            c->schedule->steps.at[begin++].stage = c->schedule->stage_count;
    }
}

/* A loop too long for a stage stays with the caller, and its body is cut in turn. */
static void cut_range(cutter *c, uint32_t begin, uint32_t end) {
    for (uint32_t p = begin, next; p < end; p = next) {
        next = skip_unit(c, p);
        if (next - p <= c->budget)
            continue;
        cut_run(c, begin, p);
        cut_range(c, p + 1, next - 1);
        begin = next;
    }
    cut_run(c, begin, end);
}

static void note_crossing(void *context, ir_value value, uint32_t position) {
    cutter *c = context;
    const thread_step *steps = c->schedule->steps.at;
    uint32_t born = c->born[ir_number(value)];
    if (born && (steps[born - 1].stage != steps[position].stage || !steps[position].stage))
        c->schedule->slots[ir_number(value)] = 1;
}

/* Interval colouring: a slot is free again after the step in which its value dies. */
static void assign_slots(arena *scratch, cutter *c) {
    thread_schedule *schedule = c->schedule;
    typedef struct {
        uint32_t first_born, first_dying;
    } events;
    events *at_step = NEW(scratch, events, schedule->steps.count + 1);
    uint32_t *next_born = NEW(scratch, uint32_t, c->graph->nodes.count);
    uint32_t *next_dying = NEW(scratch, uint32_t, c->graph->nodes.count);
    for (uint32_t n = c->graph->nodes.count - 1; n > 0; n--) {
        if (!schedule->slots[n])
            continue;
        next_born[n] = at_step[c->born[n]].first_born;
        next_dying[n] = at_step[c->dies[n]].first_dying;
        at_step[c->born[n]].first_born = at_step[c->dies[n]].first_dying = n;
    }

    VECTOR(uint32_t) spare[COUNT_OF(schedule->slot_counts)] = {0};
    for (uint32_t p = 1; p <= schedule->steps.count; p++) {
        for (uint32_t n = at_step[p].first_born; n; n = next_born[n]) {
            crocket_type type = c->graph->nodes.at[n].type;
            schedule->slots[n] = spare[type].count ? spare[type].at[--spare[type].count]
                                                   : ++schedule->slot_counts[type];
        }
        for (uint32_t n = at_step[p].first_dying; n; n = next_dying[n])
            PUSH(scratch, spare[c->graph->nodes.at[n].type], schedule->slots[n]);
    }
}

void cut_into_stages(arena *memory, thread_schedule *schedule, uint32_t budget) {
    arena *scratch = arena_child(memory);
    cutter c = {.graph = schedule->outline->graph, .schedule = schedule, .budget = budget};
    c.born = NEW(scratch, uint32_t, c.graph->nodes.count);
    c.dies = NEW(scratch, uint32_t, c.graph->nodes.count);
    c.closing = NEW(scratch, uint32_t, c.graph->regions.count);
    c.live = NEW(scratch, uint32_t, schedule->steps.count + 1);
    schedule->slots = NEW(memory, uint32_t, c.graph->nodes.count);
    schedule->budget = budget;
    measure_lifetimes(&c);
    if (schedule->steps.count > budget) {
        cut_range(&c, 0, schedule->steps.count);
        for (uint32_t p = 0; p < schedule->steps.count; p++)
            visit_uses(schedule->outline, &schedule->steps.at[p], note_crossing, &c, p);
        assign_slots(scratch, &c);
    }
    arena_destroy(scratch);
}

workload thread_workload(const thread_schedule *schedule) {
    const ir_graph *graph = schedule->outline->graph;
    workload load = {0};
    for (uint32_t p = 0; p < schedule->steps.count; p++) {
        const thread_step *step = &schedule->steps.at[p];
        const ir_node *node = &graph->nodes.at[step->node];
        double rounds = expected_rounds(graph, node->region);
        uint32_t saves = schedule->slots[step->node] ? 2 : 0;
        load.code += instruction_count(node) + saves;
        load.seldom += seldom_instructions(graph, node);
        load.path += rounds * (step_work(schedule, step) + saves);
        load.accesses += rounds * (saves + touches_memory(node)) / WARP_SIZE;
    }
    load.issued = load.path / WARP_SIZE;
    return load;
}
