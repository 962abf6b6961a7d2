/* From tasks with places to the warps' programs: barriers, exchanges and their cells. */
#include "sched/split/split.h"

#include "sched/cells.h"

#include <string.h>

/* A warp with no more inputs than this asks for all at its start, and so waits for memory once. So
 * does any warp if loops are shared, which would otherwise ask in each round. */
enum { MOST_EARLY_LOADS = 32 };

/* A task, or else a boundary, which all warps run. */
typedef struct {
    uint32_t epoch, task;
    const thread_step *boundary;
} event;

typedef struct {
    uint32_t first, last;
} loop_epochs;

typedef struct {
    arena *memory, *scratch;
    const ir_graph *graph;
    const task_graph *tasks;
    const task_place *places;
    split_schedule *schedule;
    VECTOR(event) events;
    uint32_t *epochs;   /* by task */
    loop_epochs *loops; /* by region */
    uint32_t last_epoch;
    VECTOR(interval) intervals;
    uint32_t *interval_of; /* by node: 1 + its interval, if another warp needs it */
    uint32_t *held_until;  /* by node: 1 + the last epoch in which this warp may use its copy */

    /* While an event is being looked at. */
    uint32_t epoch, region;
    warp_program *program;
} splitter;

/* The visitors get the warp. */
static void visit_range(splitter *s, uint32_t warp, step_range range, value_visitor *on_use,
                        value_visitor *on_definition) {
    for (uint32_t p = range.begin; p < range.end; p++) {
        const thread_step *step = &s->tasks->order->steps.at[p];
        if (on_use)
            visit_uses(s->schedule->outline, step, on_use, s, warp);
        if (on_definition)
            visit_definitions(s->schedule->outline, step, on_definition, s, warp);
    }
}

static void visit_event_uses(splitter *s, event e, value_visitor *on_use) {
    s->epoch = e.epoch;
    if (e.boundary) {
        s->region = s->graph->nodes.at[e.boundary->node].detail;
        for (uint32_t warp = 0; warp < s->schedule->warps; warp++)
            visit_boundary_uses(s->schedule, e.boundary, warp, on_use, s);
        return;
    }
    const task *own = &s->tasks->tasks.at[e.task];
    s->region = s->graph->nodes.at[s->tasks->order->steps.at[own->ranges.at[0].begin].node].region;
    for (uint32_t r = 0; r < own->ranges.count; r++)
        visit_range(s, s->places[e.task].warp, own->ranges.at[r], on_use, NULL);
}

static bool is_foreign(const splitter *s, ir_value value, uint32_t warp) {
    uint32_t maker = s->tasks->makers[ir_number(value)];
    return maker && s->places[maker - 1].warp != warp;
}

static uint32_t birth_of(const splitter *s, ir_value value) {
    return s->epochs[s->tasks->makers[ir_number(value)] - 1];
}

/* ---- Barriers ---- */

static bool needs_barrier(const splitter *s, uint32_t id) {
    const task *user = &s->tasks->tasks.at[id];
    for (uint32_t i = 0; i < user->inputs.count; i++) {
        uint32_t maker = user->inputs.at[i].task;
        if (s->places[maker].warp != s->places[id].warp && s->epochs[maker] == s->last_epoch)
            return true;
    }
    return false;
}

/* The end of one round and the start of the next lie between the same two barriers. So a cell that
 * the one reads must not be written by the other. */
static void guard_end_of_round(void *context, ir_value value, uint32_t warp) {
    splitter *s = context;
    if (is_foreign(s, value, warp) && birth_of(s, value) == s->loops[s->region].first &&
        s->graph->regions.at[s->region].kind == IR_LOOP)
        s->last_epoch = s->epoch + 1;
}

/* Each follows a barrier. */
static void add_boundary(splitter *s, uint32_t number) {
    event e = {++s->last_epoch,
               .boundary = &s->tasks->order->steps.at[s->tasks->boundaries.at[number]]};
    loop_epochs *loop = &s->loops[s->graph->nodes.at[e.boundary->node].detail];
    PUSH(s->scratch, s->events, e);
    if (e.boundary->kind == STEP_OPEN)
        loop->first = e.epoch;
    else
        visit_event_uses(s, e, guard_end_of_round);
    loop->last = s->last_epoch;
}

/* A wave starts with a barrier only if it needs what another warp made since the last one. Its
 * tasks go by level; but a limb's go in the thread tier's order, which holds fewer values. */
static void list_events(splitter *s) {
    const task_graph *tasks = s->tasks;
    uint32_t boundaries = 0, *members = NEW(s->scratch, uint32_t, tasks->tasks.count);
    for (uint32_t wave = 1, done = 0; done < tasks->tasks.count; wave++) {
        uint32_t count = 0;
        for (uint32_t rank = 0; rank < tasks->tasks.count; rank++) {
            members[count] = tasks->limbs ? rank : tasks->by_level[rank];
            count += s->places[members[count]].wave == wave;
        }
        while (boundaries < tasks->tasks.at[members[0]].stretch)
            add_boundary(s, boundaries++);
        bool is_needed = false;
        for (uint32_t i = 0; i < count; i++)
            is_needed |= needs_barrier(s, members[i]);
        s->last_epoch += is_needed;
        for (uint32_t i = 0; i < count; i++, done++) {
            s->epochs[members[i]] = s->last_epoch;
            PUSH(s->scratch, s->events, (event){s->last_epoch, members[i], NULL});
        }
    }
    while (boundaries < tasks->boundaries.count)
        add_boundary(s, boundaries++);
}

/* ---- Cells ---- */

/* A value that a shared loop reads from outside must last through all its rounds. */
static void note_exchange(void *context, ir_value value, uint32_t warp) {
    splitter *s = context;
    uint32_t node = ir_number(value);
    if (!is_foreign(s, value, warp))
        return;
    if (!s->interval_of[node])
        s->interval_of[node] =
            1 + PUSH(s->scratch, s->intervals,
                     (interval){.size = cells_of_type(s->graph->nodes.at[node].type),
                                .born = birth_of(s, value)});
    interval *life = &s->intervals.at[s->interval_of[node] - 1];
    life->dies = life->dies > s->epoch ? life->dies : s->epoch;
    for (uint32_t r = s->region; r && birth_of(s, value) < s->loops[r].first;
         r = s->graph->regions.at[r].parent)
        life->dies = life->dies > s->loops[r].last ? life->dies : s->loops[r].last;
}

/* What the end of a round reads keeps its cell from the start of the round; see guard_end_of_round.
 */
static void note_exchange_at_end(void *context, ir_value value, uint32_t warp) {
    splitter *s = context;
    note_exchange(s, value, warp);
    if (!is_foreign(s, value, warp) || s->graph->regions.at[s->region].kind != IR_LOOP)
        return;
    interval *life = &s->intervals.at[s->interval_of[ir_number(value)] - 1];
    life->born = life->born < s->loops[s->region].first ? life->born : s->loops[s->region].first;
}

static void give_out_cells(splitter *s) {
    for (const event *e = s->events.at; e < s->events.at + s->events.count; e++)
        visit_event_uses(s, *e,
                         e->boundary && e->boundary->kind == STEP_CLOSE ? note_exchange_at_end
                                                                        : note_exchange);
    s->schedule->cells = colour_intervals(s->scratch, s->intervals.at, s->intervals.count);
}

/* ---- Programs ---- */

static void add_step(splitter *s, split_step_kind kind, uint32_t node) {
    uint32_t cell = s->interval_of[node] ? s->intervals.at[s->interval_of[node] - 1].first : 0;
    PUSH(s->memory, *s->program, (split_step){kind, {.node = node, .tag.joint = -1}, cell});
}

static void load_input(void *context, ir_value value, uint32_t warp) {
    splitter *s = context;
    if (s->program != &s->schedule->programs[warp] || !value || ir_is_constant(s->graph, value) ||
        !is_common_value(s->graph, value) || s->held_until[ir_number(value)])
        return;
    s->held_until[ir_number(value)] = UINT32_MAX;
    add_step(s, SPLIT_RUN, ir_number(value));
}

/* A copy is dropped at the next barrier: reading it again is cheaper than holding its register. */
static void fetch_operand(void *context, ir_value value, uint32_t warp) {
    splitter *s = context;
    load_input(s, value, warp);
    if (!is_foreign(s, value, warp) || s->held_until[ir_number(value)] > s->epoch)
        return;
    s->held_until[ir_number(value)] = s->epoch + 1;
    add_step(s, SPLIT_READ, ir_number(value));
}

static void drop_copy(void *context, ir_value value, uint32_t warp) {
    splitter *s = context;
    if (is_foreign(s, value, warp))
        s->held_until[ir_number(value)] = 0;
}

static void share_result(void *context, ir_value value, uint32_t warp) {
    (void)warp;
    splitter *s = context;
    if (s->interval_of[ir_number(value)])
        add_step(s, SPLIT_WRITE, ir_number(value));
}

static void forget_values(splitter *s) {
    memset(s->held_until, 0, s->graph->nodes.count * sizeof *s->held_until);
    s->program->count = 0;
}

static void write_task(splitter *s, uint32_t warp, const task *own) {
    for (const step_range *range = own->ranges.at; range < own->ranges.at + own->ranges.count;
         range++) {
        visit_range(s, warp, *range, fetch_operand, NULL);
        for (uint32_t p = range->begin; p < range->end; p++)
            PUSH(s->memory, *s->program, (split_step){SPLIT_RUN, s->tasks->order->steps.at[p], 0});
        visit_range(s, warp, *range, NULL, share_result);
    }
}

static void pass_barriers(splitter *s, uint32_t until) {
    for (; s->epoch < until; s->epoch++)
        add_step(s, SPLIT_BARRIER, 0);
}

/* The copies that the warp fetched inside a loop are gone after it. */
static void write_boundary(splitter *s, uint32_t warp, const thread_step *step) {
    uint32_t region = s->graph->nodes.at[step->node].detail;
    visit_boundary_uses(s->schedule, step, warp, fetch_operand, s);
    if (step->kind == STEP_CLOSE) {
        pass_barriers(s, s->loops[region].last);
        visit_boundary_uses(s->schedule, step, warp, drop_copy, s);
    }
    PUSH(s->memory, *s->program,
         (split_step){step->kind == STEP_OPEN ? SPLIT_ENTER : SPLIT_LEAVE, *step, 0});
}

static void write_program(splitter *s, uint32_t warp) {
    const event *end = s->events.at + s->events.count;
    s->program = &s->schedule->programs[warp];
    forget_values(s);
    for (const event *e = s->events.at; e < end; e++)
        if (e->boundary || s->places[e->task].warp == warp)
            visit_event_uses(s, *e, load_input);
    if (s->program->count > MOST_EARLY_LOADS && !s->tasks->limbs)
        forget_values(s);

    s->epoch = 0;
    for (const event *e = s->events.at; e < end; e++) {
        pass_barriers(s, e->epoch);
        if (e->boundary)
            write_boundary(s, warp, e->boundary);
        else if (s->places[e->task].warp == warp)
            write_task(s, warp, &s->tasks->tasks.at[e->task]);
    }
}

split_schedule *schedule_split(arena *memory, const task_graph *tasks, uint32_t warps) {
    split_schedule *schedule = NEW(memory, split_schedule, 1);
    *schedule = (split_schedule){.outline = tasks->order->outline, .warps = warps};
    schedule->programs = NEW(memory, warp_program, warps);
    splitter s = {memory, arena_child(memory), schedule->outline->graph, tasks,
                  .schedule = schedule};
    s.places = assign_tasks(s.scratch, tasks, warps);
    s.epochs = NEW(s.scratch, uint32_t, tasks->tasks.count);
    s.loops = NEW(s.scratch, loop_epochs, s.graph->regions.count);
    s.interval_of = NEW(s.scratch, uint32_t, s.graph->nodes.count);
    s.held_until = NEW(s.scratch, uint32_t, s.graph->nodes.count);
    if (tasks->limbs) {
        schedule->carriers = find_carriers(memory, tasks, s.places);
        schedule->array_warp = warps_of_homes(s.scratch, tasks->limbs, warps)[WITH_ARRAYS];
    }

    list_events(&s);
    give_out_cells(&s);
    for (uint32_t warp = 0; warp < warps; warp++)
        write_program(&s, warp);
    schedule->load = split_workload(s.scratch, schedule, tasks->order);
    arena_destroy(s.scratch);
    return schedule;
}
